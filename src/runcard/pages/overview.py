"""The front page: the whole folder at a glance."""

from collections import Counter

from runcard.charts.run_figures import early_to_late
from runcard.charts.sketch import sketch
from runcard.pages.page import Links, Page, render
from runcard.pages.run_page import KINDS, steps_done
from runcard.results import Entry, Report
from runcard.wording import capital, counted, listed, spelled


def overview(report: Report, link: Links) -> Page:
    body = render(
        "overview.html", report=report, link=link, lead=_lead(report), rows=[_row(e) for e in report.entries]
    )
    return Page("index", report.title, body)


def _row(entry: Entry) -> dict[str, object]:
    summary = entry.summary
    return {
        "entry": entry,
        "kind": KINDS[summary.words.kind],
        "sketch": sketch(entry.curves.headline, 60),
        "headline": summary.words.meanings[summary.headline].label if summary.headline else "",
        "change": early_to_late(summary, summary.headline),
        "steps": steps_done(entry),
    }


def _lead(report: Report) -> str:
    kinds = Counter(KINDS[entry.summary.words.kind] for entry in report.entries)
    parts = [f"{spelled(count)} {kind}" for kind, count in kinds.items()]
    return f"{capital(counted(len(report.entries), 'run'))}: {listed(parts)}."
