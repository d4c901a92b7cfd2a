"""The `{{ ... }}` directives of `report.md`. They name things; they run nothing."""

import re
import shlex
from dataclasses import dataclass, replace

from runcard.authored.blocks import Block, FigureBlock, FindingsBlock, TableBlock
from runcard.authored.lookup import find_groups, find_metric, find_one, names_in, task_of
from runcard.charts.figures import Figure
from runcard.charts.overlays import overlay
from runcard.charts.ranking_figures import forest
from runcard.charts.run_figures import finding_spans
from runcard.comparison.ranking import rank
from runcard.comparison.table import results_table, runs_table
from runcard.errors import RuncardError, suggest
from runcard.palette import DASHES, nth_style
from runcard.results import Group, Report, Task
from runcard.wording import listed

_OPTIONS = {
    "chart": "runs caption id width",
    "differences": "runs caption id width",
    "table": "runs caption id",
    "findings": "",
    "value": "digits",
    "ref": "",
}
INLINE = ("value", "ref")
WIDTHS = ("column", "full")


@dataclass(frozen=True)
class Directive:
    verb: str
    words: list[str]
    options: dict[str, str]


def parse_directive(source: str) -> Directive:
    # Word processors curl quotes. A backslash is literal, since names may hold one.
    lexer = shlex.shlex(re.sub("[“”]", '"', source), posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    try:
        verb, *rest = list(lexer) or [""]
    except ValueError:
        raise RuncardError("a quote is not closed.") from None
    if verb not in _OPTIONS:
        raise RuncardError(f"there is no directive '{verb}'. {suggest(verb, _OPTIONS)}")
    words, options, known = [], {}, _OPTIONS[verb].split()
    for word in rest:
        name, equals, value = word.partition("=")
        if equals and name in known:
            options[name] = value
        elif equals and verb not in (*INLINE, "findings"):
            raise RuncardError(f"{verb} has no option '{name}'. {suggest(name, known)}")
        else:
            words.append(word)
    return Directive(verb, words, options)


def block_of(directive: Directive, report: Report, number: int) -> Block:
    options = directive.options
    if directive.verb == "findings":
        group = find_one(report, " ".join(directive.words))
        if group.has_seeds:
            raise RuncardError(f"findings belong to one run, such as {group.members[0].run.name}.")
        return FindingsBlock(group.members[0])
    name = options.get("id", f"{'table' if directive.verb == 'table' else 'figure'}-{number}")
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,60}", name):
        raise RuncardError(f"the id '{name}' may hold only small letters, digits and hyphens.")
    groups = find_groups(report, names_in(options.get("runs", "")))
    metrics, caption = names_in(",".join(directive.words)), options.get("caption", "")
    if directive.verb == "table":
        ranked = metrics or (task_of(report, groups) and len([m for g in groups for m in g.members]) > 1)
        entries = [member for group in groups for member in group.members]
        table = results_table(_ranked_task(report, groups, metrics)) if ranked else runs_table(entries)
        return TableBlock(name, replace(table, caption=f"{caption} {table.caption}".strip()), number)
    if options.get("width", "full") not in WIDTHS:
        raise RuncardError(f"width must be {listed(WIDTHS).replace(' and ', ' or ')}.")
    figure = (
        _chart(report, groups, metrics)
        if directive.verb == "chart"
        else _differences(report, groups, metrics)
    )
    numbered = replace(figure, id=f"ref-{name}", number=number, caption=f"{caption} {figure.caption}".strip())
    return FigureBlock(name, numbered, options.get("width"))


def _chart(report: Report, groups: list[Group], names: list[str]) -> Figure:
    metrics = [find_metric(groups, name) for name in names] or [find_metric(groups, None)]
    figures = [overlay(groups, metric, "") for metric in metrics]
    figure = figures[0]
    if figures[1:]:
        lines = [
            replace(
                line,
                label=metric.label
                if len(groups) == 1 and not line.faint
                else f"{line.label}, {metric.label}",
                colour=nth_style(at).colour if len(groups) == 1 else line.colour,
                dash=DASHES[at % len(DASHES)],
            )
            for at, (metric, each) in enumerate(zip(metrics, figures))
            for line in each.lines
        ]
        same = len({metric.topic for metric in metrics}) == 1 or len({each.y_title for each in figures}) == 1
        title = listed([metric.label for metric in metrics])
        figure = replace(figure, title=title, y_title=figure.y_title if same else "value", lines=tuple(lines))
    if len(groups) == 1 and not groups[0].has_seeds:
        return replace(figure, spans=finding_spans(groups[0].members[0], {metric.key for metric in metrics}))
    if task_of(report, groups) is None:
        return replace(
            figure, caption=f"These runs are of different tasks, on different scales. {figure.caption}"
        )
    return figure


def _differences(report: Report, groups: list[Group], names: list[str]) -> Figure:
    figure = forest(_ranked_task(report, groups, names).rankings[0], "")
    if figure is None:
        raise RuncardError("differences need two groups of at least two seeds each.")
    return figure


def _ranked_task(report: Report, groups: list[Group], names: list[str]) -> Task:
    task = task_of(report, groups)
    if task is None:
        raise RuncardError(
            'these runs are of different tasks, so they cannot be ranked. Choose some with runs="...".'
        )
    usual = task.rankings[0].baseline.group if task.rankings else None
    baseline = usual if usual in groups else groups[0]
    metrics = [find_metric(groups, name, everywhere=True) for name in names]
    metrics = metrics or [ranking.metric for ranking in task.rankings] or [find_metric(groups, None)]
    rankings = tuple(filter(None, (rank(groups, baseline, metric) for metric in metrics)))
    if not rankings:
        raise RuncardError(f"not all of these runs log '{metrics[0].key}'.")
    return replace(task, rankings=rankings)
