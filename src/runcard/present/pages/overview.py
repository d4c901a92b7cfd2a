"""The front page: the whole folder at a glance (`overview`), or the author's text alone (`text_page`)."""

from dataclasses import replace

from markupsafe import Markup

from runcard.compare.results import Report
from runcard.present.authored.blocks import Authored, FigureBlock, FindingsBlock, PageLink, TableBlock
from runcard.present.authored.spans import Caption, span_html
from runcard.present.charts.overlays import headline_figure
from runcard.present.pages.experiment_view import experiment_view
from runcard.present.pages.findings_view import incidents
from runcard.present.pages.page import Links, Page, for_browser, plot_kinds, render
from runcard.present.pages.page_data import PageDataByRun
from runcard.present.pages.runs_view import outcome_counts, run_rows
from runcard.present.pages.score_view import score_view
from runcard.present.prose.passages import kept_apart, lead
from runcard.present.understanding.facts import of_report
from runcard.present.understanding.outline import outline

# A longer table scrolls by itself.
_MOST_ROWS_IN_FULL = 12
_MOST_LISTED = 200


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
        authored=_authored_html(authored, data_by_run, link) if authored else None,
        has_controls=bool(placed),
        views=views,
        score_views=score_views,
        understood=outline(of_report(report), most_names=_MOST_LISTED, most_entries=_MOST_LISTED),
        multiples=multiples,
        table_scrolls=len(rows) > _MOST_ROWS_IN_FULL,
        figures=for_browser(figures),
    )
    return Page("index", report.title, body, plot_kinds(figures))


def text_page(report: Report, data_by_run: PageDataByRun, authored: Authored, link: Links) -> Page:
    """The author's text, without the automatic sections."""
    figures = [block.figure for block in authored.figures]
    html = _authored_html(authored, data_by_run, link)
    body = render(
        "text.html",
        report=report,
        heading=authored.heading(report),
        authored=html,
        figures=for_browser(figures),
    )
    return Page("index", report.title, body, plot_kinds(figures))


def _authored_html(authored: Authored, data_by_run: PageDataByRun, link: Links) -> Markup:
    first_chart = next(iter(authored.figures), None)
    parts = []
    for piece in authored.pieces:
        if isinstance(piece, Markup):
            parts.append(piece)
        elif isinstance(piece, PageLink):
            title = Markup(' title="{}"').format(piece.title) if piece.title else ""
            parts.append(Markup('<a href="{}"{}>').format(link(piece.page, piece.anchor), title))
        elif isinstance(piece, FigureBlock):
            figure = replace(piece.figure, caption=_html(piece.caption))
            parts.append(render("blocks/figure.html", figure=figure, first=piece is first_chart))
        elif isinstance(piece, TableBlock):
            parts.append(render("blocks/table.html", block=piece, caption=_html(piece.caption), link=link))
        elif isinstance(piece, FindingsBlock):
            views = incidents(piece.result, data_by_run[piece.result.original_name].samples)
            parts.append(render("blocks/findings.html", result=piece.result, incidents=views, link=link))
    return Markup().join(parts)


def _html(caption: Caption) -> Markup:
    return Markup("".join(map(span_html, caption)))
