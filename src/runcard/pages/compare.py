"""The Compare page. The browser builds its charts from this catalogue of runs, groups and metrics."""

from typing import Any

from runcard.charts.overlays import BAND
from runcard.charts.run_figures import y_title
from runcard.comparison.table import setting_text
from runcard.metrics import Meaning
from runcard.pages.material import Materials
from runcard.pages.page import Links, Page, render
from runcard.results import Report
from runcard.wording import digits_to_tell, number

_MOST_SETTING_COLUMNS = 6


def compare_page(report: Report, materials: Materials, link: Links) -> Page:
    columns = list(dict.fromkeys(v.label for task in report.tasks for v in task.varied))[
        :_MOST_SETTING_COLUMNS
    ]
    body = render(
        "compare.html",
        link=link,
        columns=columns,
        rows=_rows(report, columns),
        catalogue=_catalogue(report),
        several_tasks=len(report.tasks) > 1,
        has_groups=any(group.has_seeds for group in report.groups),
        axes=sorted({axis for entry in report.entries for axis in materials[entry.original_name].axes}),
        band=BAND,
    )
    return Page("compare", f"Compare: {report.title}", body)


def _rows(report: Report, columns: list[str]) -> list[dict[str, Any]]:
    rows = []
    for position, task in enumerate(report.tasks, 1):
        varied = {setting.label: setting.by_group for setting in task.varied}
        if task.rankings:
            levels = {
                m: level for s in task.rankings[0].standings for m, level in zip(s.group.members, s.levels)
            }
        else:
            headlines = {e: e.shown.metrics.get(e.shown.headline or "") for e in task.entries}
            levels = {entry: metric.late.value if metric else None for entry, metric in headlines.items()}
        known = sorted(level for level in levels.values() if level is not None)
        digits = digits_to_tell(known[0], known[len(known) // 2], known[-1]) if known else 3
        for group in task.groups:
            values = [varied.get(column, {}).get(group.id) for column in columns]
            rows += [
                {
                    "entry": entry,
                    "task": position,
                    "level": levels[entry],
                    "level_text": number(levels[entry], digits),
                    "settings": list(map(setting_text, values)),
                }
                for entry in group.members
            ]
    return rows


def _catalogue(report: Report) -> dict[str, Any]:
    metrics: dict[str, Meaning] = {}
    spellings: dict[tuple[tuple[str, str], ...], int] = {}
    leading = [task.rankings[0].metric for task in report.tasks if task.rankings]
    leading += [e.shown.vocabulary.meanings[e.shown.headline] for e in report.entries if e.shown.headline]
    for meaning in leading:
        metrics.setdefault(meaning.identity, meaning)
    runs = []
    for position, task in enumerate(report.tasks):
        for group, entry in ((each, member) for each in task.groups for member in each.members):
            meanings = entry.shown.vocabulary.meanings.values()
            for meaning in meanings:
                metrics.setdefault(meaning.identity, meaning)
            spelling = spellings.setdefault(tuple((m.identity, m.key) for m in meanings), len(spellings))
            own = {"id": entry.id, "label": entry.run.name, "task": position, "spelling": spelling}
            runs.append(own | vars(entry.style) | {"group": group.id if group.has_seeds else None})
    first = {meaning.identity for meaning in leading}
    ordered = sorted(metrics.values(), key=lambda m: (m.identity not in first, m.order))
    return {
        "runs": runs,
        "groups": [{"id": g.id, "label": g.label} | vars(g.style) for g in report.groups if g.has_seeds],
        "spellings": list(spellings),
        "metrics": [{"id": m.identity, "title": m.label, "yTitle": y_title(m)} for m in ordered],
    }
