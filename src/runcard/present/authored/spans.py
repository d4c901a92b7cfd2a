"""The parts of a caption, which the page and each export set in their own way."""

from dataclasses import dataclass
from html import escape


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Words:
    """Text from the logs within a formula. It is never read as LaTeX."""

    text: str


@dataclass(frozen=True)
class Formula:
    latex: tuple[str | Words, ...]
    mathml: str
    text: str


@dataclass(frozen=True)
class Reference:
    name: str
    text: str


Span = str | Code | Formula | Reference
Caption = tuple[Span, ...]


def plain_text(*spans: Span) -> str:
    return "".join(span if isinstance(span, str) else span.text for span in spans)


def span_html(span: Span) -> str:
    if isinstance(span, Formula):
        return span.mathml
    if isinstance(span, Reference):
        return f'<a href="#ref-{span.name}">{span.text}</a>'
    return escape(span) if isinstance(span, str) else f"<code>{escape(span.text)}</code>"
