"""The front page: the whole folder at a glance (`overview`), or the author's text alone (`text_page`)."""

from dataclasses import replace

from markupsafe import Markup

from runcard.compare.results import Report
from runcard.present.authored.blocks import Authored, FigureBlock, FindingsBlock, PageLink, TableBlock
from runcard.present.authored.spans import Caption, span_html
from runcard.present.charts.progress import progress_chart
from runcard.present.pages.attention import concerns
from runcard.present.pages.findings_view import incidents
from runcard.present.pages.first_lines import first_lines
from runcard.present.pages.opening import address_of, linked, opening
from runcard.present.pages.page import Links, Page, for_browser, plot_kinds, render
from runcard.present.pages.page_data import PageDataByRun
from runcard.present.pages.runs_view import outcome_counts, run_rows
from runcard.present.pages.sections import experiment_sections, lone_figures, score_sections
from runcard.present.prose.lead import lead_of
from runcard.present.prose.outlook import how_unfinished_runs_stand
from runcard.present.prose.passages import kept_apart
from runcard.present.understanding.facts import of_report
from runcard.present.understanding.outline import outline

# A longer table scrolls by itself.
_MOST_ROWS_IN_FULL = 12
_MOST_CONCERNS, _MOST_LISTED = 5, 200
# More names than this do not fit under the chart of progress.
_MOST_NAMED_MARKS = 10


def overview(report: Report, data_by_run: PageDataByRun, authored: Authored | None, link: Links) -> Page:
    lead = lead_of(report)
    first_screen = opening(lead, report)
    experiments = experiment_sections(report, first_screen, link)
    scores = score_sections(report, first_screen)
    multiples = lone_figures(report, first_screen)
    placed = [block.figure for block in authored.figures] if authored else []
    figures = [*placed, *first_screen.charts, *multiples]
    for experiment in experiments:
        figures += [*filter(None, [experiment.curves]), *experiment.further]
    for section in scores:
        figures += section.further
    rows = run_rows(report, data_by_run)
    body = render(
        "overview.html",
        report=report,
        link=link,
        address_of=lambda runs: address_of(runs, report, link),
        heading=authored.heading(report) if authored else report.title,
        authored=_authored_html(authored, data_by_run, link) if authored else None,
        lead=lead.text,
        caveats=lead.caveats,
        linked_lead=linked(lead, report, link),
        first_lines=first_lines(report),
        unfinished=how_unfinished_runs_stand(report),
        progress=progress_chart(report),
        most_named_marks=_MOST_NAMED_MARKS,
        opening=first_screen,
        has_controls=bool(placed),
        has_curves=any(figure.lines for figure in figures),
        experiments=experiments,
        score_sections=scores,
        concerns=concerns(report),
        most_concerns=_MOST_CONCERNS,
        open_questions=sum(decision.answer is None for decision in set(report.decisions)),
        kept_apart=kept_apart(report),
        rows=rows,
        outcomes=outcome_counts(rows),
        levels_sort=len({row.scale for row in rows}) < len(rows),
        table_scrolls=len(rows) > _MOST_ROWS_IN_FULL,
        multiples=multiples,
        understood=outline(of_report(report), most_names=_MOST_LISTED, most_entries=_MOST_LISTED),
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
