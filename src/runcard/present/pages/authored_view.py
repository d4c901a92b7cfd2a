"""The author's text, arranged for the front page."""

from dataclasses import replace

from markupsafe import Markup

from runcard.present.authored.blocks import Authored, FigureBlock, FindingsBlock, PageLink, TableBlock
from runcard.present.authored.spans import Caption, span_html
from runcard.present.pages.findings_view import incidents
from runcard.present.pages.page import Links, render
from runcard.present.pages.page_data import PageDataByRun


def authored_html(authored: Authored, data_by_run: PageDataByRun, link: Links) -> Markup:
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
