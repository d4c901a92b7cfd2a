"""The `{{ ... }}` directives of `report.md`. They name things; they run nothing."""

import re
import shlex
from dataclasses import dataclass, replace

from runcard.common.errors import RuncardError, suggest
from runcard.compare.experiments import experiment_on
from runcard.compare.results import Experiment, Group, Report
from runcard.compare.score_results import ScoreTable
from runcard.present.authored.blocks import Block, FigureBlock, FindingsBlock, TableBlock, TextOnly
from runcard.present.authored.curves import curve_figure
from runcard.present.authored.labels import relabelled_plots, relabelled_table, with_axis_titles
from runcard.present.authored.lookup import (
    comparison_options,
    find_groups,
    find_metric,
    find_one,
    names_in,
    share_a_scale,
    shown_names,
    tasks_of,
)
from runcard.present.authored.options import choice, decimals, is_on, label_pairs, refuse
from runcard.present.authored.scores import find_score_table, means_benchmarks, score_figure
from runcard.present.charts.figures import Figure
from runcard.present.charts.ranking_figures import forest
from runcard.present.tables.cells import Table
from runcard.present.tables.curves import results_table, runs_table
from runcard.present.tables.numbers import Notation, is_share
from runcard.present.tables.scores import table_of_scores

_OPTIONS = {
    "chart": "runs caption id width labels panels xlabel ylabel x xlim ylim scale smoothing raw legend",
    "differences": "runs caption id width labels panels xlabel at",
    "table": "runs caption id width labels at percent decimals",
    "findings": "",
    "automatic": "",
    "value": "digits at",
    "ref": "",
}
_FOR_CURVES = ("xlim", "ylim", "scale", "smoothing", "raw", "legend")
INLINE = ("value", "ref")
WIDTHS = ("column", "full")


@dataclass(frozen=True)
class Directive:
    verb: str
    words: list[str]
    options: dict[str, str]


def parse_directive(source: str) -> Directive:
    # Word processors curl quotes and add no-break spaces. A backslash is literal, since names may hold one.
    lexer = shlex.shlex(re.sub("[“”]", '"', source), posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    lexer.whitespace += "\xa0"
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
    width = choice(options, "width", WIDTHS)
    if directive.verb == "table":
        table = _table(report, metrics, options)
        return TableBlock(
            name, replace(table, caption=f"{caption} {table.caption}".strip()), number, width=width
        )
    figure = with_axis_titles(_figure(report, directive.verb, metrics, options), options)
    numbered = replace(figure, id=f"ref-{name}", number=number, caption=f"{caption} {figure.caption}".strip())
    return FigureBlock(name, numbered, width)


def _table(report: Report, metrics: list[str], options: dict[str, str]) -> Table:
    names = shown_names(report)
    if means_benchmarks(report, metrics):
        refuse(options, ("percent", "decimals"), "benchmarks, whose shares are in percent with one decimal")
        return relabelled_table(
            table_of_scores(_score_table(report, metrics, options), report.groups), options, names
        )
    groups = find_groups(report, names_in(options.get("runs", "")))
    results = [member for group in groups for member in group.members]
    if metrics or (len(tasks_of(report, groups)) == 1 and len(results) > 1):
        labels = label_pairs(options)
        labels |= {names[old]: new for old, new in labels.items() if old in names}
        notation = Notation(is_on(options, "percent", default=False), decimals(options), labels)
        experiment = _experiment(report, groups, metrics, options.get("at"))
        if notation.percent and not any(map(is_share, experiment.rankings)):
            raise RuncardError("percent=on needs a reward, accuracy or other share between 0 and 1.")
        titles = [ranking.metric.label for ranking in experiment.rankings]
        return relabelled_table(results_table(experiment, notation), options, names, titles)
    refuse(options, ("percent", "decimals"), "a list of verdicts: name a metric")
    return relabelled_table(runs_table(results), options, names)


def _figure(report: Report, verb: str, metrics: list[str], options: dict[str, str]) -> Figure:
    if means_benchmarks(report, metrics):
        refuse(options, _FOR_CURVES, "benchmarks")
        score_table = _score_table(report, metrics, options)
        return relabelled_plots(score_figure(score_table, verb, options), options, shown_names(report))
    groups = find_groups(report, names_in(options.get("runs", "")))
    if verb == "differences":
        refuse(options, ("panels",), "the differences in a logged metric")
        return relabelled_plots(
            _differences(report, groups, metrics, options.get("at")), options, shown_names(report)
        )
    return curve_figure(report, groups, metrics, options)


def _score_table(report: Report, names: list[str], options: dict[str, str]) -> ScoreTable:
    if "at" in options:
        raise RuncardError(
            "at= does not go with benchmarks, which are shown at each model's last checkpoint."
        )
    return find_score_table(report, names, names_in(options.get("runs", "")))


def _differences(report: Report, groups: list[Group], names: list[str], at: str | None) -> Figure:
    figure = forest(_experiment(report, groups, names, at).rankings[0], "")
    if figure is None:
        raise RuncardError("differences need two groups of at least two seeds each.")
    return figure


def _experiment(report: Report, groups: list[Group], names: list[str], at: str | None) -> Experiment:
    metrics = [find_metric(groups, name, everywhere=len(tasks_of(report, groups)) == 1) for name in names]
    if not share_a_scale(report, groups, metrics):
        raise RuncardError(
            'these runs are of different tasks, so they cannot be ranked. Choose some with runs="...".'
        )
    experiment = experiment_on(tasks_of(report, groups), comparison_options(report, groups, at), metrics)
    if experiment is None:
        raise RuncardError("these runs have nothing to be ranked on.")
    return experiment
