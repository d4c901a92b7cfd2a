"""The report's opening (`lead_of`), and an experiment's conclusion in one line (`line_of`)."""

from dataclasses import dataclass

from runcard.compare.results import Experiment, LeadFigure, Report, RunResult
from runcard.present.prose import passages


@dataclass(frozen=True)
class Piece:
    """A stretch of text, with code spans in backticks. If it is a name, `runs` are those it stands for."""

    text: str
    runs: tuple[RunResult, ...] = ()


@dataclass(frozen=True)
class Passage:
    pieces: tuple[Piece, ...]
    # What shows its first claim.
    figure: LeadFigure

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)


def lead_of(report: Report) -> Passage:
    if report.benchmarks.tables:
        table = report.benchmarks.tables[0]
        figure = LeadFigure(table=table, columns=table.columns)
    elif report.experiments:
        figure = LeadFigure(experiment=report.experiments[0])
    else:
        figure = LeadFigure(runs=report.results, metric=report.results[0].summary.headline)
    return Passage((Piece(passages.lead(report)),), figure)


def line_of(experiment: Experiment) -> Passage:
    return Passage((Piece(passages.conclusion(experiment)),), LeadFigure(experiment=experiment))
