"""Markdown and mathematics as safe HTML."""

import re
from collections.abc import Callable
from html import escape, unescape

import markdown
import nh3

from runcard.errors import RuncardError

_MATHML = """math mrow mi mn mo ms mtext mspace msub msup msubsup mfrac msqrt mroot mstyle mover munder
    munderover mtable mtr mtd mpadded mphantom menclose mmultiscripts mprescripts"""
_MATHML_ATTRIBUTES = """display displaystyle mathvariant stretchy fence separator form accent width minsize
    maxsize lspace rspace linethickness columnalign scriptlevel movablelimits notation"""
# The report's own pages, charts and data go by such ids.
_RESERVED_ID = re.compile(r"(index|compare)$|(run|task|ref|small)-|pack:|.*-template$|vega|runcard", re.I)
_IMAGE = re.compile(r'<img\b((?:"[^"]*"|[^">])*)>')


def safe_html(text: str, image: Callable[[str], str] | None = None) -> str:
    """`image` turns a path into a data URI. Without it this is a run's notes: no ids, and images as words."""
    html = markdown.markdown(
        text,
        extensions=["tables", "fenced_code", "sane_lists", "toc", *(["footnotes"] if image else [])],
        extension_configs={"toc": {"baselevel": 1 if image else 3}, "tables": {"use_align_attribute": True}},
    )
    ids = {"*": {"id"}, "div": {"class"}} if image else {}
    clean = nh3.clean(
        html,
        tags=nh3.ALLOWED_TAGS - {"map", "area", "article", "header", "footer", "nav"},
        attributes=nh3.ALLOWED_ATTRIBUTES | ids,
        attribute_filter=_kept,
    )
    return _IMAGE.sub(lambda match: _image(match[1], image), clean)


def _kept(_: str, attribute: str, value: str) -> str | None:
    refused = (attribute == "id" and _RESERVED_ID.match(value)) or (
        attribute == "class" and value != "footnote"
    )
    return None if refused else value


def _image(attributes: str, embed: Callable[[str], str] | None) -> str:
    found = dict(re.findall(r'(\w+)="([^"]*)"', attributes))
    if embed is None:
        return f"[image: {escape(unescape(found.get('alt', '')))}]"
    width = f' width="{found["width"]}"' if found.get("width", "").isdigit() else ""
    return f'<img src="{embed(unescape(found.get("src", "")))}" alt="{found.get("alt", "")}"{width}>'


def mathml(latex: str, *, display: bool) -> str:
    from latex2mathml.converter import convert

    try:
        converted = convert(latex, display="block" if display else "inline")
    except Exception as error:  # The converter's errors share no base class.
        raise RuncardError(f"the formula '{latex.strip()}' is not valid LaTeX.") from error
    return nh3.clean(converted, tags=set(_MATHML.split()), attributes={"*": set(_MATHML_ATTRIBUTES.split())})
