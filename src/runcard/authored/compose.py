"""Turn `report.md` into HTML and blocks.

Plain words stand in for directives and formulas while Markdown and the sanitiser run.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from html import escape
from typing import TypeVar

from markupsafe import Markup

from runcard.authored.blocks import Authored, Block, FindingsBlock, TableBlock, TextOnly
from runcard.authored.directives import INLINE, block_of, parse_directive
from runcard.authored.fallbacks import fallbacks
from runcard.authored.markup import mathml, safe_html
from runcard.authored.values import value_text
from runcard.errors import RuncardError, suggest
from runcard.readers.project import Manuscript, embedded_image
from runcard.results import Report
from runcard.settings import REPORT_FILE
from runcard.wording import listed, plural

T = TypeVar("T")
_SPECIAL = re.compile(
    r"""(?P<code>^(?P<fence>`{3,}|~{3,}).*?^(?P=fence) | (?P<ticks>`+)[^`]+?(?P=ticks) | <!--.*?-->)
      | (?P<dollar>\\\$)
      | \$\$(?P<display>.+?)\$\$
      | \$(?P<inline>[^\s$`](?:(?:[^$`\n]|\n(?!\n))*?[^\s$`\\])?)\$(?!\d)
      | \{\{(?P<directive>(?:"[^"]*"|[^"])*?|[^\n]*?)\}\}""",
    re.X | re.S | re.M,
)
_TOKEN = r"xruncard(\d+)x"
_HOLES = re.compile(rf'<code>.*?</code>|<p>{_TOKEN}</p>|<(?:"[^"]*"|[^">])*>|{_TOKEN}', re.S)


def compose(manuscript: Manuscript, report: Report) -> Authored:
    return _Composer(manuscript, report).compose()


class _Composer:
    def __init__(self, manuscript: Manuscript, report: Report) -> None:
        self.manuscript, self.report = manuscript, report
        self.specials: list[re.Match[str]] = []
        self.blocks: dict[int, Block] = {}
        self.labels: dict[str, str] = {}
        self.lines_by_caveat: dict[str, set[int]] = defaultdict(set)

    def compose(self) -> Authored:
        html = safe_html(_SPECIAL.sub(self._hide, self.manuscript.text), self._image)
        holes = list(_HOLES.finditer(html))
        # Blocks come first, so that a reference may point forwards.
        self._make_blocks([int(hole[1]) for hole in holes if hole[1]])
        pieces: list[Markup | Block] = []
        end = 0
        for hole in holes:
            block = self.blocks.get(int(hole[1])) if hole[1] else None
            pieces += [Markup(html[end : hole.start()]), block or Markup(self._fill(hole))]
            end = hole.end()
        return Authored((*pieces, Markup(html[end:])), self._warnings())

    def _hide(self, match: re.Match[str]) -> str:
        if match["code"] or match["dollar"]:
            return match["code"] or "$"
        self.specials.append(match)
        return f"xruncard{len(self.specials) - 1}x"

    @contextmanager
    def _at(self, position: int) -> Iterator[None]:
        try:
            yield
        except RuncardError as error:
            raise RuncardError(f"{REPORT_FILE}, line {self._line(position)}: {error}") from error

    def _line(self, position: int) -> int:
        return self.manuscript.text.count("\n", 0, position) + 1

    def _resolved(self, special: re.Match[str], resolve: Callable[[Report], T]) -> T:
        try:
            return resolve(self.report)
        except RuncardError:
            for fallback in fallbacks(self.report, special[0]):
                with suppress(RuncardError):
                    found = resolve(fallback.report)
                    self.lines_by_caveat[fallback.caveat].add(self._line(special.start()))
                    return found
            raise

    def _warnings(self) -> tuple[str, ...]:
        warnings = []
        for caveat, numbers in self.lines_by_caveat.items():
            lines = [str(line) for line in sorted(numbers)]
            warnings.append(f"{REPORT_FILE}, {plural('line', len(lines))} {listed(lines)}: {caveat}")
        return tuple(warnings)

    def _image(self, source: str) -> str:
        with self._at(max(self.manuscript.text.find(source), 0)):
            return embedded_image(self.manuscript.folder, source)

    def _make_blocks(self, standing_alone: list[int]) -> None:
        counts = Counter[str]()
        for index in (index for index in standing_alone if index < len(self.specials)):
            special = self.specials[index]
            with self._at(special.start()):
                if (
                    special["directive"] is None
                    or (directive := parse_directive(special["directive"])).verb in INLINE
                ):
                    continue
                series = "Figure" if directive.verb in ("chart", "differences") else directive.verb
                counts[series] += 1
                block = self._resolved(special, partial(block_of, directive, number=counts[series]))
                self.blocks[index] = block
                if isinstance(block, FindingsBlock | TextOnly):
                    continue
                if block.name in self.labels:
                    raise RuncardError(f"the id '{block.name}' is used twice.")
                self.labels[block.name] = (
                    f"{'Table' if isinstance(block, TableBlock) else series} {counts[series]}"
                )

    def _fill(self, hole: re.Match[str]) -> str:
        index = int(hole[1] or hole[2] or len(self.specials))
        if index >= len(self.specials):  # Inside code or a tag, the author's words come back as they were.
            return re.sub(_TOKEN, self._source, hole[0])
        with self._at(self.specials[index].start()):
            inline = self._inline(self.specials[index])
        return f"<p>{inline}</p>" if hole[1] else inline

    def _source(self, token: re.Match[str]) -> str:
        return escape(self.specials[int(token[1])][0]) if int(token[1]) < len(self.specials) else token[0]

    def _inline(self, special: re.Match[str]) -> str:
        if special["directive"] is None:
            return mathml(special["display"] or special["inline"], display=bool(special["display"]))
        directive = parse_directive(special["directive"])
        if directive.verb == "value":
            digits = directive.options.get("digits", "3")
            if not re.fullmatch("[1-9]", digits):
                raise RuncardError("digits must be from 1 to 9.")
            return escape(
                self._resolved(
                    special,
                    partial(
                        value_text, words=directive.words, digits=int(digits), at=directive.options.get("at")
                    ),
                )
            )
        if directive.verb != "ref":
            raise RuncardError(
                f"a {directive.verb} needs a paragraph of its own, with an empty line around it."
            )
        name = " ".join(directive.words)
        if name not in self.labels:
            raise RuncardError(f"no figure or table has the id '{name}'. {suggest(name, self.labels)}")
        return f'<a href="#ref-{name}">{self.labels[name]}</a>'
