"""Keep names as text in LaTeX, Markdown and spreadsheets."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence

_LATEX = {character: "\\" + character for character in "_%&#${}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}", '"': "''", "`": "'",
    "±": r"\ensuremath{\pm}", "×": r"\ensuremath{\times}", "→": r"\ensuremath{\to}", "–": "--",
    "↓": r"\ensuremath{\downarrow}", "…": r"\ldots{}", "ß": r"\ss{}", "·": r"\ensuremath{\cdot}",
}  # fmt: skip
_MARKDOWN = re.compile(r"[\\`*_\[\]|~$#@<>&]")
_CODE_OR_MARKDOWN = re.compile(rf"(?P<code>`[^`<]+`)|{_MARKDOWN.pattern}")
_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon
    phi chi psi omega"""
_ACCENTS = {
    "\u0300": "`",
    "\u0301": "'",
    "\u0302": "^",
    "\u0303": "~",
    "\u0308": '"',
    "\u0327": "c",
    "\u030c": "v",
}


def latex(text: str) -> str:
    """Plain ASCII that pdflatex compiles with no package. What it cannot set becomes a question mark."""
    escaped = "".join(map(_latex_character, unicodedata.normalize("NFC", text)))
    return re.sub(r"(?<![\w}-])-(?=\d)", r"\\ensuremath{-}", escaped)


def _latex_character(character: str) -> str:
    if character in _LATEX or " " <= character <= "~":
        return _LATEX.get(character, character)
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha():
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}" if marks and marks[0] in _ACCENTS else base
    letter = (
        unicodedata.name(character, "").removeprefix("GREEK SMALL LETTER ").lower().replace("lamda", "lambda")
    )
    return f"\\ensuremath{{\\{letter}}}" if letter in _GREEK.split() else " " if character.isspace() else "?"


def markdown(text: str) -> str:
    return _MARKDOWN.sub(lambda match: _markdown_character(match[0]), " ".join(text.split()))


def markdown_prose(text: str) -> str:
    """For our own sentences: their code spans stay, and the rest is escaped."""

    def escaped(match: re.Match[str]) -> str:
        return match["code"] or _markdown_character(match[0])

    return _CODE_OR_MARKDOWN.sub(escaped, " ".join(text.split()))


def _markdown_character(character: str) -> str:
    # Not every dialect knows a backslash before the rest.
    return "\\" + character if character in "\\`*_[]#" else f"&#{ord(character)};"


def spreadsheet_text(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    out = io.StringIO()
    safe = ([spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(out, lineterminator="\n").writerows(safe)
    return out.getvalue()
