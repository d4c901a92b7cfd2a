"""What `report.md` turns into."""

from dataclasses import dataclass, replace

from markupsafe import Markup

from runcard.compare.results import Report, RunResult
from runcard.model.notice import Notice
from runcard.present.authored.spans import Caption
from runcard.present.charts.figures import Figure
from runcard.present.tables.cells import Table


@dataclass(frozen=True)
class FigureBlock:
    name: str
    figure: Figure
    # "column" or "full", if the author chose a width for exports.
    width: str | None = None
    # With its formulas and code, where the author placed the block. The figure has it as plain text.
    caption: Caption = ()


@dataclass(frozen=True)
class TableBlock:
    name: str
    table: Table
    number: int = 0
    caption: Caption = ()
    width: str | None = None


@dataclass(frozen=True)
class FindingsBlock:
    result: RunResult


@dataclass(frozen=True)
class TextOnly:
    """It shows nothing, and leaves out all that the author did not ask for."""


Block = FigureBlock | TableBlock | FindingsBlock | TextOnly


@dataclass(frozen=True)
class PageLink:
    """The start tag of a link whose address depends on whether the report is a site or one file."""

    page: str
    anchor: str
    title: str


Piece = Markup | Block | PageLink


@dataclass(frozen=True)
class Title:
    html: Markup
    text: str


@dataclass(frozen=True)
class Authored:
    pieces: tuple[Piece, ...]
    warnings: tuple[Notice, ...]
    title: Title | None = None

    @property
    def is_text_only(self) -> bool:
        return any(isinstance(piece, TextOnly) for piece in self.pieces)

    @property
    def figures(self) -> list[FigureBlock]:
        return [piece for piece in self.pieces if isinstance(piece, FigureBlock)]

    @property
    def packs(self) -> set[str]:
        """The sets of curves that its figures draw."""
        return {line.pack for block in self.figures for line in block.figure.lines}

    @property
    def tables(self) -> list[TableBlock]:
        return [piece for piece in self.pieces if isinstance(piece, TableBlock)]

    def heading(self, report: Report) -> str:
        return self.title.html if self.title else report.title

    def applied_to(self, report: Report) -> Report:
        return replace(
            report,
            warnings=report.warnings + self.warnings,
            title=self.title.text if self.title else report.title,
        )
