"""The `{{ ... }}` directives of `report.md`. They name things; they run nothing."""

import re
import shlex
from dataclasses import dataclass, replace

from runcard.authored.blocks import Block, FigureBlock, FindingsBlock, TableBlock, TextOnly
from runcard.authored.lookup import find_groups, find_metric, find_one, names_in, tasks_of, terms_of
from runcard.authored.scores import find_board, means_benchmarks, score_figure
from runcard.boards import Board
from runcard.charts.figures import Figure
from runcard.charts.overlays import overlay
from runcard.charts.ranking_figures import forest
from runcard.charts.run_figures import finding_spans
from runcard.comparison.experiments import experiment_on
from runcard.comparison.kinship import shared_metrics
from runcard.comparison.scores.table import board_table
from runcard.comparison.table import Table, results_table, runs_table
from runcard.errors import RuncardError, suggest
from runcard.metrics import Meaning
from runcard.palette import DASHES, nth_style
from runcard.results import Experiment, Group, Report
from runcard.wording import listed

_OPTIONS = {
    "chart": "runs caption id width x",
    "differences": "runs caption id width at",
    "table": "runs caption id at",
    "findings": "",
    "automatic": "",
    "value": "digits at",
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
    if directive.verb == "automatic":
        if directive.words != ["off"]:
            raise RuncardError("write {{ automatic off }} to leave out the automatic sections.")
        return TextOnly()
    if directive.verb == "findings":
        group = find_one(report, " ".join(directive.words))
        if group.has_seeds:
            raise RuncardError(f"findings belong to one run, such as {group.members[0].run.name}.")
        return FindingsBlock(group.members[0])
    name = options.get("id", f"{'table' if directive.verb == 'table' else 'figure'}-{number}")
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,60}", name):
        raise RuncardError(f"the id '{name}' may hold only small letters, digits and hyphens.")
    metrics, caption = names_in(",".join(directive.words)), options.get("caption", "")
    if directive.verb == "table":
        table = _table(report, metrics, options)
        return TableBlock(name, replace(table, caption=f"{caption} {table.caption}".strip()), number)
    if options.get("width", "full") not in WIDTHS:
        raise RuncardError(f"width must be {listed(WIDTHS).replace(' and ', ' or ')}.")
    figure = _figure(report, directive.verb, metrics, options)
    numbered = replace(figure, id=f"ref-{name}", number=number, caption=f"{caption} {figure.caption}".strip())
    return FigureBlock(name, numbered, options.get("width"))


def _table(report: Report, metrics: list[str], options: dict[str, str]) -> Table:
    if means_benchmarks(report, metrics):
        return board_table(_board(report, metrics, options), report.groups)
    groups = find_groups(report, names_in(options.get("runs", "")))
    entries = [member for group in groups for member in group.members]
    if metrics or (len(tasks_of(report, groups)) == 1 and len(entries) > 1):
        return results_table(_experiment(report, groups, metrics, options.get("at")))
    return runs_table(entries)


def _figure(report: Report, verb: str, metrics: list[str], options: dict[str, str]) -> Figure:
    if means_benchmarks(report, metrics):
        return score_figure(_board(report, metrics, options), verb, options.get("x"))
    groups = find_groups(report, names_in(options.get("runs", "")))
    if verb == "differences":
        return _differences(report, groups, metrics, options.get("at"))
    if options.get("x", "step") != "step":
        raise RuncardError("x must be step.")
    return _chart(report, groups, metrics)


def _board(report: Report, names: list[str], options: dict[str, str]) -> Board:
    if "at" in options:
        raise RuncardError(
            "at= does not go with benchmarks, which are shown at each model's last checkpoint."
        )
    return find_board(report, names, names_in(options.get("runs", "")))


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
    if not _share_a_scale(report, groups, metrics):
        return replace(
            figure, caption=f"These runs are of different tasks, on different scales. {figure.caption}"
        )
    return figure


def _differences(report: Report, groups: list[Group], names: list[str], at: str | None) -> Figure:
    figure = forest(_experiment(report, groups, names, at).rankings[0], "")
    if figure is None:
        raise RuncardError("differences need two groups of at least two seeds each.")
    return figure


def _share_a_scale(report: Report, groups: list[Group], metrics: list[Meaning]) -> bool:
    tasks = tasks_of(report, groups)
    if len(tasks) == 1:
        return True
    shared = {metric.identity for metric in shared_metrics(tasks)}
    return bool(shared) and all(metric.identity in shared or metric.function for metric in metrics)


def _experiment(report: Report, groups: list[Group], names: list[str], at: str | None) -> Experiment:
    metrics = [find_metric(groups, name, everywhere=len(tasks_of(report, groups)) == 1) for name in names]
    if not _share_a_scale(report, groups, metrics):
        raise RuncardError(
            'these runs are of different tasks, so they cannot be ranked. Choose some with runs="...".'
        )
    experiment = experiment_on(tasks_of(report, groups), terms_of(report, groups, at), metrics)
    if experiment is None:
        raise RuncardError("these runs have nothing to be ranked on.")
    return experiment
