"""LaTeX formulas as safe MathML."""

import re
import unicodedata
from collections.abc import Sequence
from html import unescape
from xml.etree.ElementTree import Element, tostring

import nh3

from runcard.common.errors import RuncardError
from runcard.present.authored.spans import Formula, Words

_TAGS = """math mrow mi mn mo ms mtext mspace msub msup msubsup mfrac msqrt mroot mstyle mover munder
    munderover mtable mtr mtd mpadded mphantom menclose mmultiscripts mprescripts"""
_ATTRIBUTES = """display displaystyle mathvariant stretchy fence separator form accent width minsize
    maxsize lspace rspace linethickness columnalign scriptlevel movablelimits notation"""
# What the converter does not know, in terms that it does.
_REWRITES = (
    (r"\\label\{[^{}]*\}|\\(?:nonumber|notag)\b(?![^$]*\\end\{align\})", ""),
    (r"\\(begin|end)\{(?:aligned|eqnarray\*?|flalign\*?)\}", r"\\\1{align*}"),
    (r"\\begin\{(?:gathered|gather\*?|multline\*?)\}", r"\\begin{array}{c}"),
    (r"\\end\{(?:gathered|gather\*?|multline\*?)\}", r"\\end{array}"),
    (r"\\(?:begin|end)\{equation\*?\}", ""),
    (
        r"\\operatorname\*?\{arg(?:\\,|\s)*(max|min)\}|\\arg(?:\\,|\s)*\\?(max|min)(?![a-z])",
        r"\\operatorname{arg\1\2}",
    ),
    (r"\\operatorname\*", r"\\operatorname"),
    (r"\\arg(?![A-Za-z])", r"\\operatorname{arg}"),
    (r"\\tag\{([^{}]*)\}", r"\\qquad\\text{(\1)}"),
)
_DEFINITION = re.compile(r"\s*\\(?:newcommand|def|DeclareMathOperator)\b")
_NUMBER = re.compile(r"(?P<digits>[-+−]?[\d,.]+)(?:e(?P<power>[-+−]?\d+))?(?P<percent>%)?")
_MACRO = re.compile(r"\\[A-Za-z]+")
_ESCAPED = re.compile(r"\\([&%_#${}])")
_STAND_IN = re.compile(r"xruncard(\d+)x")


def as_latex(value: str) -> str | Words:
    """A value, for its place in a formula."""
    number = _NUMBER.fullmatch(value)
    if number is None:
        return Words(value)
    latex = number["digits"].replace("−", "-").replace(",", "{,}")
    if number["power"]:
        latex += rf"\times 10^{{{int(number['power'].replace('−', '-'))}}}"
    if number["percent"]:
        latex += r"\%"
    return f"{{{latex}}}"


def _put_style_into_letters(element: Element) -> None:
    """Browsers ignore `mathvariant`: a bold or double-struck letter must be a character of its own."""
    style = element.get("mathvariant", "normal").upper().replace("BOLD-ITALIC", "BOLD ITALIC")
    if style != "NORMAL" and element.text:
        element.text = "".join(_styled(character, style) for character in element.text)


def _styled(character: str, style: str) -> str:
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(character, ""))
    try:
        return unicodedata.lookup(f"MATHEMATICAL {style} {name}")
    except KeyError:
        return character


class Formulas:
    """Those of one text. A formula that only defines macros holds for all after it."""

    def __init__(self) -> None:
        self.definitions = ""

    def convert(self, parts: Sequence[str | Words], *, display: bool) -> tuple[Formula, list[str]]:
        """The formula, and what in it could not be set."""
        words = {str(at): part.text for at, part in enumerate(parts) if isinstance(part, Words)}
        latex = "".join(
            part if isinstance(part, str) else rf"\text{{xruncard{at}x}}" for at, part in enumerate(parts)
        )
        math = self._element(latex, display=display)
        unknown: list[str] = []
        for element in math.iter():
            text = unescape(element.text or "")
            unknown += ["&"] if element.text == "&" else _MACRO.findall(text)
            element.text = _STAND_IN.sub(
                lambda match: words.get(match[1], match[0]), _ESCAPED.sub(r"\1", text)
            )
            _put_style_into_letters(element)
            if element.tag == "mi" and text in ("±", "∓"):
                element.tag = "mo"  # Only an operator gets space around it.
            if element.get("linebreak") == "newline":
                unknown.append(r"\\")
        text = "".join(math.itertext())
        if not text and _DEFINITION.match(latex):
            self.definitions += latex
        mathml = nh3.clean(
            tostring(math, encoding="unicode"),
            tags=set(_TAGS.split()),
            attributes={"*": set(_ATTRIBUTES.split())},
        )
        return Formula(tuple(parts), mathml, text), list(dict.fromkeys(unknown))

    def _element(self, latex: str, *, display: bool) -> Element:
        from latex2mathml.converter import convert_to_element

        rewritten = latex
        for pattern, replacement in _REWRITES:
            rewritten = re.sub(pattern, replacement, rewritten)
        if display and r"\\" in rewritten and r"\begin" not in rewritten and r"\substack" not in rewritten:
            rewritten = rf"\begin{{align*}}{rewritten}\end{{align*}}"
        for attempt in (self.definitions + rewritten, latex):
            try:
                return convert_to_element(attempt.strip() or "{}", display="block" if display else "inline")
            except Exception:  # The converter's errors share no base class.
                continue
        raise RuncardError(f"the formula '{latex.strip()}' is not valid LaTeX.")
