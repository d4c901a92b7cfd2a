"""Everything that `runcard export` writes."""

import re
from collections.abc import Iterator

import vl_convert

from runcard.authored.blocks import Authored, FigureBlock, TableBlock
from runcard.charts.group_curves import shared_packs
from runcard.charts.pack import unpack
from runcard.charts.run_figures import metric_figure, topics
from runcard.charts.runtime import VEGA_LITE_VERSION
from runcard.charts.specs import Spec
from runcard.charts.standalone import standalone
from runcard.comparison import sentences
from runcard.comparison.table import results_table, runs_table
from runcard.export.escaping import markdown, spreadsheet_text
from runcard.export.macros import macros
from runcard.export.tables import csv_table, latex_table, markdown_table
from runcard.pages.overview import lead
from runcard.pages.task_view import task_view
from runcard.results import Report

# In points: 3.25 and 6.75 inches, as in most two-column templates.
_WIDTHS = {"column": 234, "full": 486}
_PNG_PIXELS_PER_POINT = 300 / 72
_MOST_RUNS_TOLD = 10


def export_files(report: Report, authored: Authored | None, width: str) -> dict[str, str | bytes]:
    files: dict[str, str | bytes] = {
        "macros.tex": macros(report),
        "summary.md": _summary(report),
        "data.csv": _tidy(report),
    }
    for block in (authored and authored.tables) or _usual_tables(report):
        files[f"tables/{block.name}.tex"] = latex_table(block.table, block.name, full_width=width == "full")
        files[f"tables/{block.name}.md"] = markdown_table(block.table)
        files[f"tables/{block.name}.csv"] = csv_table(block.table)
    figures = (authored and authored.figures) or list(_usual_figures(report))
    packs = shared_packs(report) | {entry.id: entry.curves.packed for entry in report.entries}
    curves = {name: unpack(packs[name]) for name in {line.pack for f in figures for line in f.figure.lines}}
    for figure in figures:
        spec = standalone(figure.figure, curves, _WIDTHS[figure.width or width])
        svg = _svg(spec)
        files[f"figures/{figure.name}.svg"] = svg
        files[f"figures/{figure.name}.pdf"] = _pdf(svg)
        files[f"figures/{figure.name}.png"] = vl_convert.svg_to_png(svg, ppi=72 * _PNG_PIXELS_PER_POINT)
    return files


def _svg(spec: Spec) -> str:
    """Vega numbers its clip paths through the whole process; equal input must give equal bytes."""
    svg = vl_convert.vegalite_to_svg(spec, vl_version=VEGA_LITE_VERSION, allowed_base_urls=[])
    numbers: dict[str, int] = {}
    return re.sub(
        r'(id="|url\(#)clip(\d+)', lambda m: f"{m[1]}clip{numbers.setdefault(m[2], len(numbers))}", svg
    )


def _pdf(svg: str) -> bytes:
    """svg2pdf lists a page's resources in a random order. Sorting them moves no object."""
    resources = rb"(?m)(?:^ +/[a-z]{2}\d+ \d+ 0 R\n)+"
    return re.sub(
        resources, lambda m: b"".join(sorted(m[0].splitlines(keepends=True))), vl_convert.svg_to_pdf(svg)
    )


def _usual_tables(report: Report) -> list[TableBlock]:
    ranked = [task for task in report.tasks if task.rankings]
    tables = [
        TableBlock(f"results-{task.id}" if ranked[1:] else "results", results_table(task)) for task in ranked
    ]
    return [*tables, TableBlock("runs", runs_table(report.entries))]


def _usual_figures(report: Report) -> Iterator[FigureBlock]:
    for task in report.tasks:
        if task.rankings:
            for figure in task_view(task).figures:
                name = figure.id.replace("--", "-") if report.tasks[1:] else figure.id.partition("--")[2]
                yield FigureBlock(name, figure)
            continue
        for entry in task.entries:
            if key := entry.shown.headline:
                meanings = topics(entry.shown)[entry.shown.vocabulary.meanings[key].topic]
                yield FigureBlock(entry.id, metric_figure(entry, meanings, entry.id))


def _prose(text: str) -> str:
    """Our own sentences: their code spans stay, and the rest is escaped."""
    parts = re.split(r"(`[^`<\n]+`)", text)
    return "".join(
        p if at % 2 else " " * p.startswith(" ") + markdown(p) + " " * (p.endswith(" ") and p != " ")
        for at, p in enumerate(parts)
    )


def _summary(report: Report) -> str:
    parts = [f"## {markdown(report.title)}", _prose(lead(report))]
    for task in (task for task in report.tasks if task.rankings):
        parts += [
            *map(_prose, sentences.small_print(task)),
            markdown_table(results_table(task)).strip(),
        ]
    alone = [entry for task in report.tasks if not task.rankings for entry in task.entries]
    if len(alone) > _MOST_RUNS_TOLD:
        parts.append(markdown_table(runs_table(alone)).strip())
    elif report.entries[1:]:
        parts += [
            f"- **{markdown(e.run.name)}**: {e.diagnosis.qualified_verdict}. {_prose(e.account.paragraph)}"
            for e in alone
        ]
    return "\n\n".join(parts) + "\n"


def _tidy(report: Report) -> str:
    import pandas as pd

    frames = [
        pd.DataFrame(
            {
                "run": spreadsheet_text(entry.run.name),
                "group": spreadsheet_text(group.name),
                "metric": spreadsheet_text(key),
                "step": entry.run.series[key].steps,
                "value": entry.run.series[key].values,
            }
        )
        for group in report.groups
        for entry in group.members
        for key in entry.shown.vocabulary.meanings
    ]
    table = pd.concat(frames) if frames else pd.DataFrame(columns=["run", "group", "metric", "step", "value"])
    return table.to_csv(index=False, na_rep="NaN", lineterminator="\n")
