"""A Markdown extension that sets directives and formulas aside, each with its line.

It runs before the text is cut into blocks, since a formula may hold a `|` or a line that looks like a list.
A plain word stands in for each while Markdown and the sanitiser run.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from markdown import Extension, Markdown
from markdown.preprocessors import Preprocessor

_IN_PARAGRAPH = r"(?:[^\n]|\n(?!\n))"
_SPECIAL = re.compile(
    rf"""^```math[ ]*\n(?P<fenced>.+?)\n```[ ]*$
      | \$`(?P<quoted>[^`\n]+)`\$
      | ^(?P<margin>[ >]*)(?P<fence>`{{3,}}+|~{{3,}}+)[^`\n]*\n.*?^(?P=margin)(?P=fence)
      | (?P<ticks>`+)(?P<code>[^`]+?)(?P=ticks)
      | <!--.*?-->
      | \\\\(?!\$)
      | (?P<dollar>\\\$)
      | \$\$(?P<display>.+?)\$\$
      | \$(?P<inline>[^\s$`](?:(?:[^$`\n]|\n(?!\n))*?[^\s$`\\])?)\$(?!\d)
      | \\\((?P<round>(?:(?!\\\(|\{{\{{\s*ref){_IN_PARAGRAPH})+?)\\\)
      | \\\[(?P<square>(?:(?!(?<!\\)\\\[){_IN_PARAGRAPH})+?)\\\]
      | (?P<environment>\\begin\{{(?P<name>(?:equation|align|aligned|gather|multline)\*?)\}}
        .+?\\end\{{(?P=name)\}})
      | (?P<command>\\(?:label|ref|eqref|cite[pt]?|textbf|textit|emph|begin)(?=\{{))
      | \{{\{{(?P<directive>(?:"[^"]*"|“[^”"\n]*”|[^"])*?|[^\n]*?)\}}\}}""",
    re.X | re.S | re.M,
)
_STAND_IN = re.compile(r"(xruncard\d+x)")
_MATHEMATICAL = re.compile(r"\\[A-Za-z]|[=^]|_\{")
_WORD = re.compile(r"[^\W\d_]{3,}(?![\w(])")
# A directive within a formula or a caption.
INNER_DIRECTIVE = re.compile(r"\{\{(\s*(?:value|ref)\s[^{}]*)\}\}")


class Kind(Enum):
    DIRECTIVE = auto()
    INLINE_FORMULA = auto()
    DISPLAY_FORMULA = auto()
    DOLLAR = auto()
    # LaTeX outside any formula.
    COMMAND = auto()
    CODE = auto()


_KINDS = {
    "directive": Kind.DIRECTIVE,
    **dict.fromkeys(("inline", "round", "quoted"), Kind.INLINE_FORMULA),
    **dict.fromkeys(("display", "square", "fenced", "environment"), Kind.DISPLAY_FORMULA),
    "dollar": Kind.DOLLAR,
    "command": Kind.COMMAND,
    "code": Kind.CODE,
}


@dataclass(frozen=True)
class Special:
    kind: Kind
    # As typed, and without its delimiters.
    source: str
    content: str
    line: int
    # Whether a mistake in it stops the build. If not, it is shown as typed, with a warning.
    is_strict: bool


def scan(text: str, line: int, *, strict: bool) -> Iterator[str | Special]:
    """The text in pieces. It starts at `line`."""
    end = position = 0
    # What may be meant as code never stops a build.
    strict = strict and not _has_stray_fence(text)
    while match := _SPECIAL.search(text, position):
        group = next((name for name in _KINDS if match[name] is not None), None)
        position = match.end()
        if group is None:
            continue
        if _is_escaped_bracket(match):
            position = match.start() + len(r"\(")
            continue
        yield text[end : match.start()]
        line += text.count("\n", end, match.start())
        is_strict = strict and group in ("directive", "inline", "display")
        is_strict = is_strict and not text.startswith(("    ", "\t"), text.rfind("\n", 0, match.start()) + 1)
        yield Special(_KINDS[group], match[0], match[group], line, is_strict)
        line += match[0].count("\n")
        end = match.end()
    yield text[end:]


def _has_stray_fence(text: str) -> bool:
    rest = _SPECIAL.sub(lambda match: "" if match["fence"] or match["fenced"] else match[0], text)
    return "```" in rest or "~~~" in rest


def _is_escaped_bracket(match: re.Match[str]) -> bool:
    r"""In Markdown, `\[1\]` and `\(see below\)` are plain brackets."""
    inside = match["round"] or match["square"]
    if inside is None or _MATHEMATICAL.search(inside):
        return False
    return bool(_WORD.search(inside)) if match["round"] else not inside.startswith("\n")


class Specials(Extension):
    """Of one text, which starts at `line`."""

    def __init__(self, line: int = 1, *, strict: bool = True) -> None:
        super().__init__()
        self.line, self.strict = line, strict
        self.by_stand_in: dict[str, Special] = {}

    def extendMarkdown(self, md: Markdown) -> None:
        # First of all, while the lines are still those of the file.
        md.preprocessors.register(_SetAside(self), "specials", 100)

    def split(self, text: str) -> list[str | Special]:
        return [self.by_stand_in.get(part, part) for part in _STAND_IN.split(text) if part]

    def restored(self, text: str) -> str:
        return "".join(part if isinstance(part, str) else part.source for part in self.split(text))


class _SetAside(Preprocessor):
    def __init__(self, specials: Specials) -> None:
        super().__init__()
        self.specials = specials

    def run(self, lines: list[str]) -> list[str]:
        pieces = scan("\n".join(lines), self.specials.line, strict=self.specials.strict)
        return "".join(map(self._stand_in, pieces)).split("\n")

    def _stand_in(self, piece: str | Special) -> str:
        if isinstance(piece, str):
            return piece
        if piece.kind is Kind.CODE:
            return piece.source
        word = f"xruncard{len(self.specials.by_stand_in)}x"
        self.specials.by_stand_in[word] = piece
        return word
