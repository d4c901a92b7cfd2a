"""The front page: the whole folder at a glance."""

from collections import Counter
from collections.abc import Sequence

from runcard.common.wording import capital, counted, listed, spelled, uncapital
from runcard.compare.conclusion import conclusion
from runcard.compare.results import Report, RunResult
from runcard.compare.scores.sentences import board_conclusion, gain_from_training
from runcard.diagnose.rule import Severity
from runcard.diagnose.rules import RULES
from runcard.diagnose.verdict import Verdict
from runcard.present.authored.blocks import Authored
from runcard.present.charts.overlays import headline_figure
from runcard.present.pages.authored_view import authored_html
from runcard.present.pages.experiment_view import experiment_view
from runcard.present.pages.page import Links, Page, for_browser, plot_kinds, render
from runcard.present.pages.page_data import PageDataByRun
from runcard.present.pages.runs_view import outcome_counts, run_rows
from runcard.present.pages.score_view import provenance, score_view

_SHORT_NAME = 24
# A longer table scrolls by itself.
_MOST_ROWS_IN_FULL = 12


def overview(report: Report, data_by_run: PageDataByRun, authored: Authored | None, link: Links) -> Page:
    views = [experiment_view(experiment) for experiment in report.experiments]
    multiples = [headline_figure(e, e.shown.headline) for e in report.uncompared if e.shown.headline]
    score_views = [score_view(score_table, report) for score_table in report.benchmarks.tables]
    placed = [block.figure for block in authored.figures] if authored else []
    figures = [
        *placed,
        *(figure for view in views for figure in view.figures if figure.lines or figure.plot),
        *multiples,
        *(figure for view in score_views for figure in view.figures),
    ]
    rows = run_rows(report, data_by_run)
    body = render(
        "overview.html",
        report=report,
        link=link,
        lead=lead(report),
        rows=rows,
        outcomes=outcome_counts(rows),
        heading=authored.heading(report) if authored else report.title,
        authored=authored_html(authored, data_by_run, link) if authored else None,
        has_controls=bool(placed),
        views=views,
        score_views=score_views,
        provenance=provenance(report.benchmarks),
        multiples=multiples,
        table_scrolls=len(rows) > _MOST_ROWS_IN_FULL,
        figures=for_browser(figures),
    )
    return Page("index", report.title, body, plot_kinds(figures))


def text_page(report: Report, data_by_run: PageDataByRun, authored: Authored, link: Links) -> Page:
    """The author's text, without the automatic sections."""
    figures = [block.figure for block in authored.figures]
    html = authored_html(authored, data_by_run, link)
    body = render(
        "text.html",
        report=report,
        heading=authored.heading(report),
        authored=html,
        figures=for_browser(figures),
    )
    return Page("index", report.title, body, plot_kinds(figures))


def lead(report: Report) -> str:
    return " ".join(filter(None, [_about_scores(report), _about_runs(report)]))


def _about_scores(report: Report) -> str:
    """What the conclusions of the experiments, or a lone run's paragraph, do not say."""
    if not report.benchmarks.tables:
        return ""
    score_table = report.benchmarks.tables[0]
    trained = [model for model in score_table.models if not model.is_base]
    if len(report.results) == len(trained) == 1 and trained[0].group_id:
        return ""
    if not any(each.by_scores for each in report.experiments):
        return board_conclusion(score_table)
    return gain_from_training(score_table)


def _about_runs(report: Report) -> str:
    results = report.results
    if not results:
        return ""
    if len(results) == 1:
        return f"{capital(results[0].diagnosis.qualified_verdict)}. {results[0].account.paragraph}"
    sentences = [conclusion(report.experiments[0])] if len(report.experiments) == 1 else []
    sentences.append(_outcomes(report))
    sentences.append(_doubts(results))
    muted = sorted(set().union(*(result.account.muted for result in results)))
    sentences.append(_common_trouble(results, some_muted=bool(muted)))
    if muted:
        sentences.append(f"The author muted {listed(muted)}.")
    if report.skipped:
        sentences.append(f"{capital(counted(len(report.skipped), 'log'))} could not be read.")
    return " ".join(filter(None, sentences))


def _doubts(results: Sequence[RunResult]) -> str:
    doubted = [result for result in results if result.diagnosis.doubted_by]
    if not doubted:
        return ""
    claim = f"The improvement of {listed([result.run.name for result in doubted], 2)} is in doubt"
    first = doubted[0]
    reasons = [found for found in first.account.findings if found.id in first.diagnosis.doubted_by]
    if not reasons:
        return f"{claim}."
    reason = min(reasons, key=lambda found: RULES[found.id].mention.value).gist
    if reason[1].islower():
        reason = reason[0].lower() + reason[1:]
    return f"{claim}: {reason}" if len(doubted) == 1 else f"{claim}. In the first, {reason}"


def _outcomes(report: Report) -> str:
    results, runs = report.results, counted(len(report.results), "run")
    where = f" in {counted(len(report.experiments), 'experiment')}" if len(report.experiments) > 1 else ""
    verdicts = {result.diagnosis.verdict for result in results}
    if len(verdicts) == 1:
        every = "Both runs" if len(results) == 2 else f"All {runs}"
        return f"{every}{where} {_predicate(verdicts.pop(), len(results))}."
    outcomes = [_outcome(verdict, results) for verdict in Verdict if verdict in verdicts]
    return f"Of {runs}{where}, {listed(outcomes)}."


def _predicate(verdict: Verdict, runs: int) -> str:
    if verdict in (Verdict.FLAT, Verdict.INCONCLUSIVE):
        return f"is {verdict}" if runs == 1 else f"are {verdict}"
    return str(verdict)


def _outcome(verdict: Verdict, results: Sequence[RunResult]) -> str:
    names = [result.run.name for result in results if result.diagnosis.verdict == verdict]
    predicate = _predicate(verdict, len(names))
    if len(names) <= 2 and max(map(len, names)) <= _SHORT_NAME:
        return f"{spelled(len(names))} {predicate} ({listed(names)})"
    return f"{spelled(len(names))} {predicate}"


def _common_trouble(results: Sequence[RunResult], *, some_muted: bool) -> str:
    counts = Counter[str]()
    affected = 0
    for result in results:
        if grave := [f.id for f in result.account.findings if f.severity.reaches(Severity.WARNING)]:
            counts.update(grave)
            affected += 1
    if not affected:
        checks = "that could run and are not muted" if some_muted else "that could run"
        return f"None of the checks {checks} raised a warning."
    if affected == len(results):
        subject = "Each has"
    elif affected == 1:
        subject = "One has"
    else:
        subject = f"{capital(spelled(affected))} have"
    ((rule, count),) = counts.most_common(1)
    if count == 1:
        return f"{subject} a warning or an error."
    title = uncapital(RULES[rule].title)
    return f"{subject} a warning or an error; the most common is “{title}”, in {spelled(count)}."
