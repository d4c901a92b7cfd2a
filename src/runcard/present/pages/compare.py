"""The Compare page, by `compare_page`.

The browser builds its charts from a catalogue of runs, groups and metrics, and only picks among the levels
that are worked out here.
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import chain, zip_longest
from typing import Any

from runcard.common.palette import DASHES, PALETTE
from runcard.common.wording import capital, counted, listed, number
from runcard.compare.curve_ranking import levels_at
from runcard.compare.levels import spent
from runcard.compare.results import CurveRanking, Differences, Group, Report, RunResult, Task, Varied
from runcard.compare.scales import scales_of
from runcard.compare.sweep import differences
from runcard.diagnose.verdict import Verdict
from runcard.model.point import AXES, Point, Where
from runcard.names.metrics import Meaning
from runcard.present.charts.overlays import BAND
from runcard.present.charts.run_figures import y_title
from runcard.present.pages.late_masking import masker
from runcard.present.pages.page import Links, Page, render
from runcard.present.pages.page_data import PageDataByRun
from runcard.present.pages.runs_view import filter_words
from runcard.present.prose.labels import level_text, setting_text

_MOST_SETTING_COLUMNS = 12
_MOST_SETTINGS = 300
_MOST_MARKS = 5
# As many as there are pairs of a colour and a dash.
_MOST_RUNS = len(PALETTE) * len(DASHES)
# As many as a legend names.
_MOST_GROUPS = 12
# The best and one that failed, however many seeds they have.
_FEWEST_GROUPS = 2


def compare_page(report: Report, data_by_run: PageDataByRun, link: Links) -> Page:
    found = _differences(report)
    settings = _setting_texts(report, found.varied)
    columns = _columns(report, found.varied)
    points = _offered_points(report)
    body = render(
        "compare.html",
        link=link,
        columns=columns,
        not_shown=_not_shown(found),
        points=[(point.text, capital(point.words)) for point in points],
        rows=_rows(report, [settings[column] for column in columns], points),
        catalogue=_catalogue(report) | {"differences": _side_by_side(report, found, settings)},
        several_tasks=len(report.tasks) > 1,
        several_experiments=len(report.experiments) > 1,
        has_groups=any(group.has_mean for group in report.groups),
        axes=sorted({axis for result in report.results for axis in data_by_run[result.original_name].axes}),
        band=BAND,
    )
    return Page("compare", f"Compare: {report.title}", body)


def _differences(report: Report) -> Differences:
    """Between all groups, whatever their experiments, as far as they may be told."""
    found = report.options.naming.settings(differences(report.groups))
    # One value that may not be shown withholds all the others, which an experiment may yet show.
    within: dict[str, Varied] = {}
    for experiment in report.experiments:
        for setting in experiment.differences.varied:
            if setting.name in found.withheld:
                known = within.setdefault(setting.name, setting)
                within[setting.name] = replace(known, by_group=known.by_group | setting.by_group)
    return replace(found, varied=(*found.varied, *within.values()))


def _setting_texts(report: Report, varied: Iterable[Varied]) -> dict[str, dict[str, str]]:
    """By label, then by group."""
    mask = cache(masker(report))
    return {
        setting.label: {group: mask(setting_text(value)) for group, value in setting.by_group.items()}
        for setting in varied
    }


def _columns(report: Report, varied: Iterable[Varied]) -> list[str]:
    """Those that an experiment varies come first. One that only follows another needs no column."""
    in_experiments = {s.name for experiment in report.experiments for s in experiment.differences.independent}
    telling = [setting for setting in varied if setting.name in in_experiments or setting.follows is None]
    telling.sort(key=lambda setting: setting.name not in in_experiments)
    return [setting.label for setting in telling[:_MOST_SETTING_COLUMNS]]


def _side_by_side(report: Report, found: Differences, texts: dict[str, dict[str, str]]) -> dict[str, Any]:
    """For `differences.js`. A setting's values are in the order of the groups."""
    return {
        "groups": [
            {
                "name": group.name,
                "runs": [run.id for run in group.members],
                "known": group not in found.unknown,
            }
            for group in report.groups
        ],
        "settings": [
            {"label": label, "values": [by_group.get(group.id) for group in report.groups]}
            for label, by_group in list(texts.items())[:_MOST_SETTINGS]
        ],
    }


def _not_shown(found: Differences) -> str:
    names = [name for name in found.withheld if name]
    if unnamed := found.withheld.count(None):
        names.append(counted(unnamed, "unlisted setting"))
    if (further := len(found.varied) - _MOST_SETTINGS) > 0:
        names.append(counted(further, "further setting"))
    return listed(names, _MOST_SETTING_COLUMNS) if names else ""


def _rows(report: Report, columns: list[dict[str, str]], points: list[Point]) -> list[dict[str, Any]]:
    rankings: dict[RunResult, CurveRanking] = {}
    for experiment in reversed(report.experiments):
        rankings |= dict.fromkeys(experiment.results, experiment.rankings[0])
    keys = {}
    for result in report.results:
        ranking = rankings.get(result)
        if (
            key := result.summary.vocabulary.counterpart(ranking.metric)
            if ranking
            else result.summary.headline
        ):
            keys[result] = key
    by_point = [levels_at(report, keys, point) for point in points]
    rows = []
    # Levels sort only among the rows that may be ranked together.
    scales = scales_of(report)
    numbers: dict[object, int] = {}
    for position, task in enumerate(report.tasks, 1):
        for group, result in _members(task):
            levels = [found.get(result) for found in by_point]
            rows.append(
                {
                    "result": result,
                    "task": position,
                    "experiments": ", ".join(
                        experiment.name for experiment in report.experiments if group in experiment.groups
                    ),
                    "metric": keys.get(result, ""),
                    "levels": [f"{level:.7g}" if level is not None else "NaN" for level in levels],
                    "texts": [
                        _level_text(level, point, rankings.get(result), report)
                        for level, point in zip(levels, points)
                    ],
                    "settings": [column.get(group.id, "–") for column in columns],
                    "scale": numbers.setdefault(scales[group], len(numbers)),
                    "words": filter_words(result, report),
                }
            )
    return rows


def _level_text(level: float | None, point: Point, ranking: CurveRanking | None, report: Report) -> str:
    """Where all runs of a ranking are unfinished, their ends give way to the last step that all reached."""
    if ranking is None:
        return number(level)
    is_moved = point.where == report.options.point.where == Where.END and ranking.point.where == Where.STEP
    if level is not None and is_moved:
        return f"{level_text(level, ranking)} at {ranking.point.words}"
    return level_text(level, ranking)


def _members(task: Task) -> list[tuple[Group, RunResult]]:
    return [(group, member) for group in task.groups for member in group.members]


def _catalogue(report: Report) -> dict[str, Any]:
    metrics: dict[str, Meaning] = {}
    spellings: dict[tuple[tuple[str, str], ...], int] = {}
    leading = [experiment.rankings[0].metric for experiment in report.experiments]
    leading += [e.shown.vocabulary.meanings[e.shown.headline] for e in report.results if e.shown.headline]
    shown = {meaning.identity for e in report.results for meaning in e.shown.vocabulary.meanings.values()}
    for meaning in (meaning for meaning in leading if meaning.identity in shown):
        metrics.setdefault(meaning.identity, meaning)
    ticked = _ticked_at_first(report)
    runs = []
    for position, task in enumerate(report.tasks):
        for group, result in _members(task):
            meanings = result.shown.vocabulary.meanings.values()
            for meaning in meanings:
                metrics.setdefault(meaning.identity, meaning)
            spelling = spellings.setdefault(tuple((m.identity, m.key) for m in meanings), len(spellings))
            runs.append(
                {
                    "id": result.id,
                    "label": result.run.name,
                    **vars(result.style),
                    "task": position,
                    "spelling": spelling,
                    "group": group.id if group.has_seeds else None,
                    "averaged": result in group.averaged,
                    "ticked": result in ticked,
                }
            )
    first = {meaning.identity for meaning in leading}
    ordered = sorted(metrics.values(), key=lambda m: (m.identity not in first, m.order))
    return {
        "runs": runs,
        "groups": [{"id": g.id, "label": g.label} | vars(g.style) for g in report.groups if g.has_mean],
        "palette": PALETTE,
        "spellings": list(spellings),
        "metrics": [{"id": m.identity, "title": m.label, "yTitle": y_title(m)} for m in ordered],
    }


def _offered_points(report: Report) -> list[Point]:
    """The report's own comes first."""
    points = [report.options.point, Point(Where.END), Point(Where.BEST), Point(Where.COMMON)]
    for axis in AXES:
        most = max(spent(result, axis) or 0 for result in report.results)
        points += [
            Point(axis, mark) for mark in _round_marks(most) if axis != Where.STEP or mark.is_integer()
        ]
    return list(dict.fromkeys(points))


def _round_marks(most: float) -> list[float]:
    if not 1e-6 < most < 1e18:
        return []
    power = 10.0 ** math.floor(math.log10(most / _MOST_MARKS))
    gap = next(power * factor for factor in (1, 2, 2.5, 5, 10) if most / (power * factor) <= _MOST_MARKS)
    return [round(gap * count, 9) for count in range(1, int(most / gap + 1e-9) + 1)]


def _ticked_at_first(report: Report) -> set[RunResult]:
    """All of a few runs. Of many, the best and the failed in turn, each with its fellow seeds."""
    if len(report.results) <= _MOST_RUNS:
        return set(report.results)
    rankings = [experiment.rankings[0].placed for experiment in report.experiments]
    best = _in_turn([row.group for row in placed] for placed in rankings)
    failed = [group for group in report.groups if _has_failure(group)]
    wanted = list(dict.fromkeys([*_in_turn([best, failed]), *report.groups]))
    ticked: set[RunResult] = set()
    for position, group in enumerate(wanted[:_MOST_GROUPS]):
        if position >= _FEWEST_GROUPS and len(ticked) + len(group.members) > _MOST_RUNS:
            break
        ticked.update(group.members)
    return ticked


def _has_failure(group: Group) -> bool:
    return any(member.diagnosis.verdict == Verdict.FAILED for member in group.members)


def _in_turn(lists: Iterable[list[Group]]) -> list[Group]:
    """The first of every list, then the second of each, and so on."""
    return [group for group in chain.from_iterable(zip_longest(*lists)) if group]
