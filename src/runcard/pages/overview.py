"""The front page: the whole folder at a glance."""

from collections import Counter

from runcard.authored.blocks import Authored
from runcard.charts.group_curves import headline_figure
from runcard.charts.run_figures import early_to_late
from runcard.charts.sketch import sketch
from runcard.comparison.sentences import conclusion
from runcard.findings.rule import MUTED
from runcard.findings.rules import RULES
from runcard.findings.verdict import VERDICTS
from runcard.pages.authored_view import authored_html
from runcard.pages.page import Links, Page, for_browser, plot_kinds, render
from runcard.pages.run_page import KINDS
from runcard.pages.task_view import task_view
from runcard.results import Entry, Report
from runcard.wording import capital, counted, listed, spelled, uncapital

_SHORT_NAME = 24
_FEW_RUNS = 6


def overview(report: Report, authored: Authored | None, link: Links) -> Page:
    views = [task_view(task) for task in report.tasks if task.rankings]
    alone = [entry for task in report.tasks if not task.rankings for entry in task.entries]
    multiples = [headline_figure(entry, entry.summary.headline) for entry in alone if entry.summary.headline]
    placed = [block.figure for block in authored.figures] if authored else []
    figures = [*placed, *(figure for view in views for figure in view.figures), *multiples]
    body = render(
        "overview.html",
        report=report,
        link=link,
        lead=lead(report),
        rows=[_row(entry) for entry in report.entries],
        authored=authored_html(authored, link) if authored else None,
        has_controls=bool(placed),
        views=views,
        multiples=multiples,
        comparison_first=len(report.tasks) == 1 and bool(views) and len(report.entries) > _FEW_RUNS,
        figures=for_browser(figures),
    )
    return Page("index", report.title, body, plot_kinds(figures))


def _row(entry: Entry) -> dict[str, object]:
    summary, findings = entry.summary, entry.diagnosis.findings
    return {
        "entry": entry,
        "kind": KINDS[summary.words.kind],
        "sketch": sketch(entry.curves.headline, 60),
        "headline": summary.words.meanings[summary.headline].label if summary.headline else "",
        "change": early_to_late(summary, summary.headline),
        "finding": findings[0] if findings else None,
        "finding_title": RULES[findings[0].id].title if findings else "",
        "more": max(sum(finding.cause is None for finding in findings) - 1, 0),
        "steps": entry.steps_done,
    }


def lead(report: Report) -> str:
    entries = report.entries
    if len(entries) == 1:
        return f"{capital(entries[0].diagnosis.verdict)}. {entries[0].diagnosis.paragraph}"
    outcomes = []
    for verdict in VERDICTS:
        if names := [entry.run.name for entry in entries if entry.diagnosis.verdict == verdict]:
            verb = ("is " if len(names) == 1 else "are ") * (verdict in ("flat", "inconclusive")) + verdict
            if len(names) == len(entries):
                outcomes.append(f"all {verb}" if names[2:] else f"both {verb}")
            else:
                brief = len(names) <= 2 and max(map(len, names)) <= _SHORT_NAME
                outcomes.append(f"{spelled(len(names))} {verb}" + (f" ({listed(names)})" if brief else ""))
    sentences = [f"Of {counted(len(entries), 'run')}, {listed(outcomes)}.", _common_trouble(report)]
    if muted := sorted(
        {rule for e in entries for rule, why in e.diagnosis.not_checked.items() if why == MUTED}
    ):
        sentences.append(f"The author muted {listed(muted)}.")
    if len(report.tasks) == 1 and report.tasks[0].rankings:
        sentences.append(conclusion(report.tasks[0].rankings[0]))
    if report.skipped:
        sentences.append(f"{capital(counted(len(report.skipped), 'log'))} could not be read.")
    return " ".join(filter(None, sentences))


def _common_trouble(report: Report) -> str:
    grave = [[f.id for f in entry.diagnosis.findings if f.severity != "note"] for entry in report.entries]
    if not any(grave):
        return "None of the checks that could run raised a warning."
    affected = sum(map(bool, grave))
    subject = (
        "Each has" if affected == len(grave) else "One has" if affected == 1 else f"{spelled(affected)} have"
    )
    sentence = f"{capital(subject)} a warning or an error"
    ((rule, count),) = Counter(rule for rules in grave for rule in rules).most_common(1)
    return sentence + (
        f"; the most common is “{uncapital(RULES[rule].title)}”, in {spelled(count)}." if count > 1 else "."
    )
