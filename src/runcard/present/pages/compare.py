"""The Compare page. The browser builds its charts from this catalogue of runs, groups and metrics."""

from typing import Any

from runcard.common.wording import capital, listed, number
from runcard.compare.curve_ranking import levels_at
from runcard.compare.results import CurveRanking, Report, RunResult
from runcard.model.point import Point
from runcard.names.hyperparameters import Setting
from runcard.names.metrics import Meaning
from runcard.present.charts.overlays import BAND
from runcard.present.charts.run_figures import y_title
from runcard.present.pages.compare_points import offered_points
from runcard.present.pages.compare_ticks import ticked_at_first
from runcard.present.pages.page import Links, Page, render
from runcard.present.pages.page_data import PageDataByRun
from runcard.present.prose.labels import level_text, setting_text

_MOST_SETTING_COLUMNS = 12


def compare_page(report: Report, data_by_run: PageDataByRun, link: Links) -> Page:
    settings = _settings(report)
    columns = list(settings)[:_MOST_SETTING_COLUMNS]
    points = offered_points(report)
    body = render(
        "compare.html",
        link=link,
        columns=columns,
        further_settings=listed(list(settings)[_MOST_SETTING_COLUMNS:], most=50),
        points=[(point.text, capital(point.words)) for point in points],
        rows=_rows(report, [settings[column] for column in columns], points),
        catalogue=_catalogue(report),
        several_tasks=len(report.tasks) > 1,
        several_experiments=len(report.experiments) > 1,
        has_groups=any(group.has_mean for group in report.groups),
        axes=sorted({axis for result in report.results for axis in data_by_run[result.original_name].axes}),
        band=BAND,
    )
    return Page("compare", f"Compare: {report.title}", body)


def _settings(report: Report) -> dict[str, dict[str, Setting]]:
    """By label, then by group: those that differ within any experiment, the independent ones first."""
    varied = [setting for experiment in report.experiments for setting in experiment.differences.varied]
    settings: dict[str, dict[str, Setting]] = {}
    for setting in sorted(varied, key=lambda setting: setting.follows is not None):
        settings.setdefault(setting.label, {}).update(setting.by_group)
    return settings


def _rows(report: Report, columns: list[dict[str, Setting]], points: list[Point]) -> list[dict[str, Any]]:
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
    for position, task in enumerate(report.tasks, 1):
        for group, result in ((each, member) for each in task.groups for member in each.members):
            levels = [found.get(result) for found in by_point]
            rows.append(
                {
                    "result": result,
                    "task": position,
                    "experiments": ", ".join(
                        each.name for each in report.experiments if group in each.groups
                    ),
                    "metric": keys.get(result, ""),
                    "levels": [f"{level:.7g}" if level is not None else "NaN" for level in levels],
                    "texts": [
                        level_text(v, rankings[result]) if result in rankings else number(v) for v in levels
                    ],
                    "settings": [setting_text(column.get(group.id)) for column in columns],
                }
            )
    return rows


def _catalogue(report: Report) -> dict[str, Any]:
    metrics: dict[str, Meaning] = {}
    spellings: dict[tuple[tuple[str, str], ...], int] = {}
    leading = [experiment.rankings[0].metric for experiment in report.experiments]
    leading += [e.shown.vocabulary.meanings[e.shown.headline] for e in report.results if e.shown.headline]
    shown = {meaning.identity for e in report.results for meaning in e.shown.vocabulary.meanings.values()}
    for meaning in (meaning for meaning in leading if meaning.identity in shown):
        metrics.setdefault(meaning.identity, meaning)
    ticked = ticked_at_first(report)
    runs = []
    for position, task in enumerate(report.tasks):
        for group, result in ((each, member) for each in task.groups for member in each.members):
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
        "spellings": list(spellings),
        "metrics": [{"id": m.identity, "title": m.label, "yTitle": y_title(m)} for m in ordered],
    }
