"""The front page: the whole folder at a glance."""

from runcard.compare.results import Report
from runcard.present.authored.blocks import Authored
from runcard.present.charts.overlays import headline_figure
from runcard.present.pages.authored_view import authored_html
from runcard.present.pages.experiment_view import experiment_view
from runcard.present.pages.page import Links, Page, for_browser, plot_kinds, render
from runcard.present.pages.page_data import PageDataByRun
from runcard.present.pages.runs_view import outcome_counts, run_rows
from runcard.present.pages.score_view import provenance, score_view
from runcard.present.prose.passages import kept_apart, lead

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
        kept_apart=kept_apart(report),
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
