"""What `[benchmarks.files]` and `[benchmarks.models]` say of a row, and the lines that would say it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from glob import escape

from runcard.config.settings import ScoreModel, ScoreSettings, require_match
from runcard.config.writing import toml_text
from runcard.link.subjects import file_pattern
from runcard.model.decision import NOBODY, Fix
from runcard.model.evaluation import Evaluation
from runcard.model.score import Score
from runcard.names.identifiers import matches, matches_any


@dataclass
class Said:
    """None leaves a thing as found."""

    run: str | None = None
    step: int | None = None
    name: str | None = None


def in_chosen_files(scores: Sequence[Score], patterns: Sequence[str]) -> list[Score]:
    """All of them, if no pattern of `only` is for a file."""
    return [score for score in scores if matches_any(score.source, patterns)] or list(scores)


def of_chosen_models(
    evaluations: Sequence[Evaluation], patterns: Sequence[str], sources: Collection[str]
) -> list[Evaluation]:
    """Those patterns of `only` that fit no file are for models. The base models stay."""
    for_models = [pattern for pattern in patterns if not any(matches(source, pattern) for source in sources)]
    for pattern in for_models:
        require_match(
            pattern, sorted({*sources, *(one.model for one in evaluations)}), "file of scores or model"
        )
    return [one for one in evaluations if not for_models or one.is_base or matches_any(one.model, for_models)]


def names_of(evaluation: Evaluation) -> list[str]:
    """All by which `[benchmarks.models]` can mean it."""
    names = [evaluation.model, evaluation.row, evaluation.score.subject.label, *places_of(evaluation)]
    return [name for name in names if name]


def places_of(evaluation: Evaluation) -> list[str]:
    """As `row_pattern` spells them."""
    source, row = evaluation.score.source, evaluation.row
    place = f"{source}: {row}" if row else source
    return [place] if evaluation.step is None else [place, f"{place} at step {evaluation.step}"]


def entries_for(names: Collection[str], models: Sequence[ScoreModel]) -> list[ScoreModel]:
    return [model for model in models if any(matches(name, model.pattern) for name in names)]


def said_of(source: str, names: Collection[str], settings: ScoreSettings) -> Said:
    """What is said of a model counts before what is said of its file, and else the later entry."""
    said = Said()
    files = [file for file in settings.files if matches(source, file.pattern)]
    for entries in (files, entries_for(names, settings.models)):
        for entry in entries:
            if entry.run is not None or entry.name:
                said.run = entry.run or NOBODY
            said.step = said.step if entry.step is None else entry.step
            said.name = entry.name or said.name
    return said


def require_models(models: Sequence[ScoreModel], names: Collection[str]) -> None:
    known = sorted(names)
    for model in models:
        require_match(model.pattern, known, "model with scores")


def how_to_read(source: str) -> str:
    """For a file that may be private, whose name must stay out of the decisions that a report shows."""
    heading, line = toml_text({"files": {file_pattern(source): {"holds": "scores"}}}).splitlines()
    return f"to read it, put `{line}` under `{heading}` in runcard.toml"


def row_pattern(source: str, row: str, step: int | None = None) -> str:
    pattern = f"{file_pattern(source)}: {escape(row)}" if row else file_pattern(source)
    return pattern if step is None else f"{pattern} at step {step}"


def model_fix(pattern: str, **said: object) -> Fix:
    return {"benchmarks": {"models": {pattern: said}}}
