"""Everything that `runcard export` writes."""

from runcard.common.masking import masked
from runcard.compare.results import Report
from runcard.present.authored.blocks import Authored, TableBlock
from runcard.present.export.appendix import appendix_files
from runcard.present.export.escaping import csv_text, spreadsheet_text
from runcard.present.export.figures import figure_files, usual_figures
from runcard.present.export.macros import macros
from runcard.present.export.model_card import model_cards
from runcard.present.export.summary import summary_markdown
from runcard.present.export.tables import csv_table, latex_table, markdown_table
from runcard.present.tables.curves import results_table, runs_table
from runcard.present.tables.scores import table_of_scores

_DATA_COLUMNS = ("run", "group", "metric", "step", "value")


def export_files(report: Report, authored: Authored | None, width: str) -> dict[str, str | bytes]:
    """The author's tables and figures, or where there are none, the usual ones."""
    tables = authored.tables if authored else []
    figures = authored.figures if authored else []
    files: dict[str, str | bytes] = {
        "macros.tex": macros(report),
        "summary.md": summary_markdown(report),
        "data.csv": _every_value(report),
    }
    files |= _settled_prompts(report) | model_cards(report)
    # Before the author's tables, which may take these names.
    files |= appendix_files(report, full_width=width == "full")
    for block in tables or _usual_tables(report):
        files[f"tables/{block.name}.tex"] = latex_table(
            block.table, block.name, full_width=(block.width or width) == "full", caption=block.caption
        )
        files[f"tables/{block.name}.md"] = markdown_table(block.table, block.caption)
        files[f"tables/{block.name}.csv"] = csv_table(block.table)
    return files | figure_files(report, figures or list(usual_figures(report)), width)


def _usual_tables(report: Report) -> list[TableBlock]:
    tables = []
    for experiment in report.experiments:
        name = f"results-{experiment.id}" if len(report.experiments) > 1 else "results"
        tables.append(TableBlock(name, results_table(experiment)))
    tables += [
        TableBlock(score_table.id, table_of_scores(score_table, report.groups))
        for score_table in report.benchmarks.every_table
    ]
    return [*tables, TableBlock("runs", runs_table(report.results))] if report.results else tables


def _settled_prompts(report: Report) -> dict[str, str]:
    """For cleaning the data: prompts that teach nothing, since they are always solved or never."""
    files = {}
    for result in report.results:
        writing = result.summary.writing
        if writing and writing.has_text and writing.solving and writing.solving.settled:
            rows = [
                ["always" if settled.solved else "never", settled.tries, masked(settled.prompt)]
                for settled in writing.solving.settled
            ]
            files[f"prompts/{result.id.removeprefix('run-')}.csv"] = csv_text(
                [["solved", "tries", "prompt"], *rows]
            )
    return files


def _every_value(report: Report) -> str:
    import pandas as pd

    frames = []
    for group in report.groups:
        for result in group.members:
            for key in result.shown.vocabulary.meanings:
                series = result.run.series[key]
                names = map(spreadsheet_text, (result.run.name, group.name, key))
                frames.append(pd.DataFrame(dict(zip(_DATA_COLUMNS, (*names, series.steps, series.values)))))
    table = pd.concat(frames) if frames else pd.DataFrame(columns=list(_DATA_COLUMNS))
    return table.to_csv(index=False, na_rep="NaN", lineterminator="\n")
