"""Turn `report.md` into HTML and blocks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import TypeVar

from markupsafe import Markup

from runcard.common.errors import RuncardError, suggest
from runcard.common.wording import listed, plural
from runcard.compare.results import Report
from runcard.config.settings import REPORT_FILE
from runcard.model import notice
from runcard.model.notice import Notice
from runcard.present.authored.blocks import Authored, Block, FigureBlock, Piece, TableBlock, TextOnly, Title
from runcard.present.authored.directives import INLINE, Directive, block_of, parse_directive
from runcard.present.authored.formulas import Formulas, as_latex
from runcard.present.authored.images import published_image
from runcard.present.authored.links import Places, lines_with
from runcard.present.authored.markup import End, Node, Start, document, html_of, phrase, starts
from runcard.present.authored.spans import (
    Caption,
    Code,
    Formula,
    Reference,
    Span,
    Words,
    plain_text,
    span_html,
)
from runcard.present.authored.specials import INNER_DIRECTIVE, Kind, Special, scan
from runcard.present.authored.values import value_text
from runcard.read.authors_files import Manuscript
from runcard.read.manuscript import impersonal_fields

T = TypeVar("T")
# Keeps the place of the author's caption among the sentences that a block adds to it.
_CAPTION = "\0"
_HIDDEN = re.compile("\0(\\d+)\0")
_IN_REPORT = notice.Code("in-report", "{subject}, {word} {lines}: {problem}")


def compose(manuscript: Manuscript, report: Report) -> Authored:
    return _Composer(manuscript, report).compose()


class _Composer:
    def __init__(self, manuscript: Manuscript, report: Report) -> None:
        self.manuscript, self.report = manuscript, report
        self.is_anonymous = report.options.naming.hides_author
        self.formulas = Formulas()
        self.labels: dict[str, str] = {}
        self.lines_by_warning: dict[str, set[int]] = defaultdict(set)

    def compose(self) -> Authored:
        nodes = self._front_matter() + document(self.manuscript.body)
        heading = phrase(self.manuscript.title or "", self.manuscript.title_line)
        # Blocks come first, so that a reference may point forwards.
        blocks = self._blocks(nodes)
        self._embed_images(nodes)
        text_only = TextOnly() in blocks.values()
        places = Places(
            nodes, self.report, list(self.labels), self.manuscript.title or "", text_only=text_only
        )
        for link in places.mend_links(nodes):
            self.lines_by_warning[link.problem].update(lines_with(link.typed, self.manuscript.text))
        for link in places.mend_links(heading):
            self._warn(self.manuscript.title_line, link.problem)
        pieces = self._pieces(nodes, blocks, places)
        # A title given to the command goes before the author's.
        title = self._title(heading) if self.report.title == self.manuscript.title else None
        return Authored(pieces, self._warnings(), title)

    def _front_matter(self) -> list[Node]:
        nodes: list[Node] = []
        for field in impersonal_fields(self.manuscript) if self.is_anonymous else self.manuscript.fields:
            value = phrase(field.value, field.line)
            nodes += [Start("dt"), field.name, End("dt"), Start("dd"), *value, End("dd")]
        return [Start("dl", {"class": "front-matter"}), *nodes, End("dl")] if nodes else []

    def _title(self, nodes: list[Node]) -> Title:
        parts = [self._span(node) if isinstance(node, Special) else node for node in nodes]
        html = "".join(html_of(part) if isinstance(part, Start | End) else span_html(part) for part in parts)
        text = plain_text(*(part for part in parts if not isinstance(part, Start | End)))
        return Title(Markup(html), text.strip() or self.report.title)

    def _pieces(self, nodes: list[Node], blocks: dict[int, Block], places: Places) -> tuple[Piece, ...]:
        pieces: list[Piece] = []
        for at, node in enumerate(nodes):
            if at - 1 in blocks or at + 1 in blocks:
                continue  # The paragraph around a block.
            if not isinstance(node, Special):
                pieces.append(places.page_link(node) or Markup(html_of(node)))
            elif at in blocks:
                pieces.append(self._captioned(blocks[at], node))
            else:
                pieces.append(Markup(span_html(self._span(node))))
        return tuple(pieces)

    @contextmanager
    def _at(self, line: int) -> Iterator[None]:
        try:
            yield
        except RuncardError as error:
            raise RuncardError(f"{REPORT_FILE}, line {line}: {error}") from error

    def _warn(self, line: int, warning: str) -> None:
        self.lines_by_warning[warning].add(line)

    def _warnings(self) -> tuple[Notice, ...]:
        warnings = list(self.manuscript.warnings)
        for warning, numbers in sorted(self.lines_by_warning.items(), key=lambda item: min(item[1])):
            lines = [str(line) for line in sorted(numbers)]
            warnings.append(
                _IN_REPORT.notice(
                    REPORT_FILE, word=plural("line", len(lines)), lines=listed(lines), problem=warning
                )
            )
        return tuple(warnings)

    def _embed_images(self, nodes: list[Node]) -> None:
        for image in starts(nodes, "img"):
            source, alt, width = (image.attributes.get(name, "") for name in ("src", "alt", "width"))
            with self._at(lines_with(source, self.manuscript.text)[0]):
                data = published_image(self.manuscript.folder, source, bare=self.is_anonymous)
            image.attributes = {"src": data, "alt": alt}
            if width.isdigit():
                image.attributes["width"] = width

    def _blocks(self, nodes: list[Node]) -> dict[int, Block]:
        """By the position of their directives."""
        blocks: dict[int, Block] = {}
        counts = Counter[str]()
        for at, special in list(_standing_alone(nodes)):
            try:
                with self._at(special.line) if special.is_strict else nullcontext():
                    if block := self._block(special, counts):
                        blocks[at] = block
            except RuncardError as error:
                if special.is_strict:
                    raise
                self._warn(special.line, str(error))
                nodes[at] = special.source
        return blocks

    def _block(self, special: Special, counts: Counter[str]) -> Block | None:
        """None for a directive that gives text. `counts` numbers the figures and the tables."""
        directive = _parsed(special)
        if directive.verb in INLINE:
            return None
        if directive.options.get("caption"):
            directive = replace(directive, options=directive.options | {"caption": _CAPTION})
        series = "Figure" if directive.verb in ("chart", "differences") else directive.verb.capitalize()
        block = block_of(directive, self.report, counts[series] + 1)
        if isinstance(block, FigureBlock | TableBlock):
            if block.name in self.labels:
                raise RuncardError(f"the id '{block.name}' is used twice.")
            counts[series] += 1
            self.labels[block.name] = f"{series} {counts[series]}"
        return block

    def _captioned(self, block: Block, special: Special) -> Block:
        if isinstance(block, FigureBlock):
            caption = self._caption(block.figure.caption, special)
            return replace(block, caption=caption, figure=replace(block.figure, caption=plain_text(*caption)))
        if isinstance(block, TableBlock):
            caption = self._caption(block.table.caption, special)
            return replace(block, caption=caption, table=replace(block.table, caption=plain_text(*caption)))
        return block

    def _caption(self, whole: str, special: Special) -> Caption:
        before, _, after = whole.partition(_CAPTION)
        typed = scan(_parsed(special).options.get("caption", ""), special.line, strict=False)
        return (before, *(part if isinstance(part, str) else self._span(part) for part in typed), after)

    def _span(self, special: Special) -> Span:
        if special.is_strict:
            with self._at(special.line):
                return self._meaning(special)
        try:
            return self._meaning(special)
        except RuncardError as error:
            self._warn(special.line, str(error))
            return special.source

    def _meaning(self, special: Special) -> Span:
        match special.kind:
            case Kind.DOLLAR:
                return "$"
            case Kind.CODE:
                return Code(special.content)
            case Kind.COMMAND:
                raise RuncardError(f"{special.source} is LaTeX outside a formula, and is shown as typed.")
            case Kind.DIRECTIVE:
                return self._inline_directive(special)
            case Kind.INLINE_FORMULA | Kind.DISPLAY_FORMULA:
                return self._formula(special)

    def _formula(self, special: Special) -> Formula:
        parts: list[str | Words] = []
        end = 0
        for inner in INNER_DIRECTIVE.finditer(special.content):
            line = special.line + special.content.count("\n", 0, inner.start())
            value = self._span(Special(Kind.DIRECTIVE, inner[0], inner[1], line, is_strict=False))
            parts += [special.content[end : inner.start()], as_latex(plain_text(value))]
            end = inner.end()
        parts.append(special.content[end:])
        formula, unknown = self.formulas.convert(parts, display=special.kind is Kind.DISPLAY_FORMULA)
        for macro in unknown:
            line = special.line + special.source.partition(macro)[0].count("\n")
            self._warn(line, f"{macro} is not understood in this formula.")
        return formula

    def _inline_directive(self, special: Special) -> Span:
        directive = parse_directive(special.content)
        if directive.verb == "value":
            digits = directive.options.get("digits", "3")
            if not re.fullmatch("[1-9]", digits):
                raise RuncardError("digits must be from 1 to 9.")
            at = directive.options.get("at")
            return value_text(self.report, directive.words, int(digits), at)
        if directive.verb != "ref":
            raise RuncardError(
                f"a {directive.verb} needs a paragraph of its own, with an empty line around it."
            )
        name = " ".join(directive.words)
        if name not in self.labels:
            raise RuncardError(f"no figure or table has the id '{name}'. {suggest(name, self.labels)}")
        return Reference(name, self.labels[name])


def _standing_alone(nodes: list[Node]) -> Iterator[tuple[int, Special]]:
    """The directives that have a paragraph of their own, with their positions."""
    for at, (before, node, after) in enumerate(zip(nodes, nodes[1:], nodes[2:]), 1):
        is_alone = (before, after) == (Start("p"), End("p"))
        if is_alone and isinstance(node, Special) and node.kind is Kind.DIRECTIVE:
            yield at, node


def _parsed(special: Special) -> Directive:
    """A value within the caption may have quotes of its own, so it is hidden from the parser."""
    inner: list[str] = []

    def hidden(match: re.Match[str]) -> str:
        inner.append(match[0])
        return f"\0{len(inner) - 1}\0"

    directive = parse_directive(INNER_DIRECTIVE.sub(hidden, special.content))
    options = {
        name: _HIDDEN.sub(lambda match: inner[int(match[1])], value)
        for name, value in directive.options.items()
    }
    return replace(directive, options=options)
