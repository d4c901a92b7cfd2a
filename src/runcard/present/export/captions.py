"""A caption, with its formulas and code, as LaTeX and as Markdown."""

import re

from runcard.present.authored.spans import Caption, Code, Formula, Span, Words, plain_text
from runcard.present.export.escaping import latex, markdown

# In a formula, what would end the line or needs a package.
_UNSAFE = re.compile(r"(?<!\\)[%#]|[^\x00-\x7f]")


def latex_caption(caption: Caption) -> str:
    return "".join(map(_latex_span, caption))


def markdown_caption(caption: Caption) -> str:
    return " ".join("".join(map(_markdown_span, caption)).split())


def _latex_span(span: Span) -> str:
    if isinstance(span, Code):
        return rf"\texttt{{{latex(span.text).replace('--', '-{}-')}}}"
    if isinstance(span, Formula):
        parts = (
            rf"\mbox{{{latex(part.text)}}}"
            if isinstance(part, Words)
            else _UNSAFE.sub(lambda match: latex(match[0]), part)
            for part in span.latex
        )
        return f"${' '.join(''.join(parts).split())}$"
    return latex(plain_text(span))


def _markdown_span(span: Span) -> str:
    if isinstance(span, Code):
        return f"`{span.text}`"
    if isinstance(span, Formula):
        source = [part for part in span.latex if isinstance(part, str)]
        # Markdown has no way to keep words from the logs as text within a formula.
        return f"${''.join(source).strip()}$" if len(source) == len(span.latex) else markdown(span.text)
    # Word by word, since the spaces beside a formula must stay.
    return " ".join(map(markdown, re.split(r"\s", plain_text(span))))
