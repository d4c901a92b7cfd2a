"""`runcard.toml`, and the names of runcard's other files."""

import re
import sys
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from typing import Any

from runcard.common.errors import RuncardError, suggest
from runcard.model.point import Point, parse_point
from runcard.model.score import Scale
from runcard.names.identifiers import matches
from runcard.names.metrics.assigned import ROLE_NAMES, Assignment

MANIFEST = ".runcard-manifest.json"
SETTINGS_FILE = "runcard.toml"
REPORT_FILE = "report.md"
_FORMAT = 1
_NOTHING = "nothing"
_DIRECTIONS = {"higher": 1, "lower": -1}
_TYPE_NAMES = {
    str: "text in quotes",
    bool: "true or false",
    dict: "a table",
    list: "a list",
    float: "a number",
    int: "a whole number",
}


@dataclass(frozen=True)
class Headline:
    """The metric that verdicts and rankings go by."""

    metric: str | None = None
    direction: int | None = None
    # The least change that matters, in the metric's own units.
    min_change: float | None = None


@dataclass(frozen=True)
class Appearance:
    name: str | None = None
    colour: str | None = None
    task: str | None = None


@dataclass(frozen=True)
class ScoreFile:
    """What the author says of the files of scores that match `pattern`. None leaves a thing as found."""

    pattern: str
    # Whose scores they are. An empty `run` undoes a guess.
    run: str | None = None
    step: int | None = None
    name: str | None = None
    benchmark: str | None = None
    # The keys or columns that hold the score, the count, the list of items, and an item's outcome.
    score: str | None = None
    n: str | None = None
    items: str | None = None
    correct: str | None = None
    direction: int | None = None


@dataclass(frozen=True)
class ScoreModel:
    """What the author says of the models that match `pattern`, by name or as "FILE: ROW"."""

    pattern: str
    # Whose scores they are. An empty `run` undoes a guess.
    run: str | None = None
    step: int | None = None
    name: str | None = None
    # Whether it is from before training.
    is_base: bool | None = None
    # The base model that it is compared with, and the stage before it. Empty if there is none.
    base: str | None = None
    trained_from: str | None = None


@dataclass(frozen=True)
class ScoreMetric:
    """What the author says of the benchmarks' metrics that match `pattern`, such as "gsm8k accuracy"."""

    pattern: str
    scale: Scale | None = None
    direction: int | None = None


@dataclass(frozen=True)
class ScoreSettings:
    """`[benchmarks]`."""

    # A pattern for a model's name or file. Empty if there is no base model; None leaves it to be found.
    base: str | None = None
    # Patterns for files, models or benchmarks that are left out.
    ignored: tuple[str, ...] = ()
    files: tuple[ScoreFile, ...] = ()
    metrics: tuple[ScoreMetric, ...] = ()
    # Where several match, the later one wins.
    models: tuple[ScoreModel, ...] = ()
    # Patterns for the metrics on which the lead rests, such as "gsm8k accuracy".
    main: tuple[str, ...] = ()
    # Patterns for the only files, and the only trained models, whose scores count. Empty if all do.
    only: tuple[str, ...] = ()


class FileKind(StrEnum):
    """What `[files]` can say that a file holds."""

    LOG = auto()
    SCORES = auto()
    COMPLETIONS = auto()


@dataclass(frozen=True)
class FileRule:
    """What the author says that the files matching `pattern` hold."""

    pattern: str
    # Empty for "nothing".
    holds: frozenset[FileKind]
    # The run whose completions they are.
    run: str | None = None


@dataclass(frozen=True)
class Settings:
    """All of `runcard.toml`. The defaults stand for a project that has none."""

    title: str | None = None
    headline: Headline = Headline()
    assignments: tuple[Assignment, ...] = ()
    muted: tuple[str, ...] = ()
    thresholds: dict[str, dict[str, float]] = field(default_factory=dict)
    baseline: str | None = None
    point: Point = field(default_factory=Point)
    experiments: dict[str, tuple[str, ...]] = field(default_factory=dict)
    order: tuple[str, ...] = ()
    hidden_runs: tuple[str, ...] = ()
    # Patterns for the runs that are not hidden. Empty if all may be shown.
    only_runs: tuple[str, ...] = ()
    hidden_metrics: tuple[str, ...] = ()
    groups: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # By a pattern for the names of runs or groups.
    appearances: dict[str, Appearance] = field(default_factory=dict)
    # By a pattern for the names of runs: the path of their config, or "" for none.
    configs: dict[str, str] = field(default_factory=dict)
    # By a run's name: the run that it is a further record of, or "" if it is a run of its own.
    same_as: dict[str, str] = field(default_factory=dict)
    # By a pattern for the names of runs: the run or model that they were trained from, or "" for none.
    trained_from: dict[str, str] = field(default_factory=dict)
    private_words: tuple[str, ...] = ()
    harmless_words: tuple[str, ...] = ()
    # None leaves it open: they are shown unless the report is anonymous.
    samples: bool | None = None
    scores: ScoreSettings = ScoreSettings()
    # Where several match, the later one wins.
    files: tuple[FileRule, ...] = ()

    def for_linking(self) -> "Settings":
        """Without all that only selects what is shown, so that no decision can depend on it."""
        return replace(
            self,
            title=None,
            muted=(),
            order=(),
            hidden_runs=(),
            only_runs=(),
            hidden_metrics=(),
            samples=None,
        )

    def appearance_of(self, name: str) -> Appearance:
        """Where several patterns match, the later one wins."""
        merged = Appearance()
        for pattern, given in self.appearances.items():
            if matches(name, pattern):
                merged = Appearance(
                    given.name or merged.name, given.colour or merged.colour, given.task or merged.task
                )
        return merged


def settings_error(problem: str) -> RuncardError:
    """An error that says that it is about `runcard.toml`."""
    return RuncardError(f"{SETTINGS_FILE}: {problem}")


def require_known(name: str, known: Collection[str], what: str) -> None:
    """Raises an error that suggests the nearest of the `known` names."""
    if name not in known:
        raise settings_error(f"there is no {what} '{name}'. {suggest(name, known)}")


def require_match(pattern: str, names: Collection[str], what: str) -> None:
    """Raises an error that suggests the nearest name, unless the pattern matches one."""
    if not any(matches(name, pattern) for name in names):
        raise settings_error(f"no {what} matches '{pattern}'. {suggest(pattern, names)}")


class _Table:
    """A TOML table that refuses unknown keys and wrong types."""

    def __init__(self, values: dict[str, Any], path: str, known: str | None = None) -> None:
        self.values, self.path = values, path
        for key in values if known else ():
            require_known(key, (known or "").split(), f"key in [{path.rstrip('.')}] named" if path else "key")

    def get(self, key: str, kind: type, default: Any = None) -> Any:
        if key not in self.values:
            return default
        value = self.values[key]
        if kind is float and type(value) in (int, float) and abs(value) <= sys.float_info.max:
            return float(value)
        if kind is float or type(value) is not kind:
            raise settings_error(f"{self.path}{key} must be {_TYPE_NAMES[kind]}, not {value!r}.")
        return value

    def words(self, key: str) -> tuple[str, ...]:
        words = [self.values[key]] if type(self.values.get(key)) is str else self.get(key, list, [])
        if not all(type(word) is str and word for word in words):
            raise settings_error(f"{self.path}{key} must be a list of names in quotes.")
        return tuple(words)

    def table(self, key: str, known: str | None = None) -> "_Table":
        return _Table(self.get(key, dict, {}), f"{self.path}{key}.", known)


def parse_settings(text: str) -> Settings:
    """Raises an error for any unknown key or wrong type. Names are checked only against the project."""
    try:
        return _settings_of(_document(text))
    except RecursionError:
        raise settings_error("its lists or tables are nested too deeply.") from None


def _document(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except ValueError as error:  # Also for a number of thousands of digits.
        raise settings_error(f"{error}. It must be TOML, saved as UTF-8.") from None


def _settings_of(document: dict[str, Any]) -> Settings:
    if _Table(document, "").get("format", float, _FORMAT) > _FORMAT:
        raise settings_error("it was written for a newer runcard. Upgrade runcard.")
    top = _Table(
        document,
        "",
        "format title headline metrics findings baseline order hide_runs only_runs hide_metrics groups runs "
        "anonymize samples compare experiments benchmarks files",
    )
    anonymize = top.table("anonymize", "words allow")
    groups, runs, metrics = top.table("groups"), top.table("runs"), top.table("metrics")
    findings, experiments = top.table("findings"), top.table("experiments")
    for key, value in findings.values.items():
        if not isinstance(value, dict):
            require_known(key, ["mute"], "key in [findings] named")
    rules = {rule: findings.table(rule) for rule in findings.values if rule != "mute"}
    return Settings(
        title=top.get("title", str),
        headline=_headline(top.table("headline", "metric direction min_change")),
        assignments=tuple(_assignment(metrics, pattern) for pattern in metrics.values),
        muted=findings.words("mute"),
        thresholds={rule: {key: t.get(key, float) for key in t.values} for rule, t in rules.items()},
        baseline=top.get("baseline", str),
        point=_point(top.table("compare", "at")),
        experiments={name: experiments.words(name) for name in experiments.values},
        order=top.words("order"),
        hidden_runs=top.words("hide_runs"),
        only_runs=top.words("only_runs"),
        hidden_metrics=top.words("hide_metrics"),
        groups={name: groups.words(name) for name in groups.values},
        appearances=_appearances(runs),
        configs=_said_of_runs(runs, "config"),
        same_as=_said_of_runs(runs, "same_as"),
        trained_from=_said_of_runs(runs, "trained_from"),
        private_words=anonymize.words("words"),
        harmless_words=anonymize.words("allow"),
        samples=top.table("samples", "include").get("include", bool),
        scores=_scores(top.table("benchmarks", "base main only ignore files metrics models")),
        files=tuple(_file_rule(top.table("files"), pattern) for pattern in top.table("files").values),
    )


def _said_of_runs(runs: _Table, key: str) -> dict[str, str]:
    tables = {pattern: runs.table(pattern) for pattern in runs.values}
    return {pattern: table.get(key, str) for pattern, table in tables.items() if key in table.values}


def _appearances(runs: _Table) -> dict[str, Appearance]:
    """A record that is only said to be another run keeps no name of its own that could be looked for."""
    known = "name colour color task config same_as trained_from"
    tables = {pattern: runs.table(pattern, known) for pattern in runs.values}
    return {
        pattern: _appearance(table) for pattern, table in tables.items() if set(table.values) != {"same_as"}
    }


def _file_rule(files: _Table, pattern: str) -> FileRule:
    if type(files.values[pattern]) is dict and dict in map(type, files.values[pattern].values()):
        raise settings_error('put a file\'s path in quotes, as in [files."logs/train.csv"].')
    table = files.table(pattern, "holds run")
    run = table.get("run", str)
    holds = {word.lower() for word in table.words("holds")}
    if not holds and run is not None:
        holds = {FileKind.COMPLETIONS}
    if not holds:
        raise settings_error(f'[files."{pattern}"] needs `holds`.')
    for word in sorted(holds):
        require_known(word, [*map(str, FileKind), _NOTHING], "kind of file")
    if _NOTHING in holds and len(holds) > 1:
        raise settings_error(f'[files."{pattern}"] cannot hold both "{_NOTHING}" and something.')
    if run is not None and FileKind.COMPLETIONS not in holds:
        raise settings_error(
            f'[files."{pattern}"] has a `run`, which is only for completions. '
            f'Scores get theirs under [benchmarks.files."{pattern}"].'
        )
    return FileRule(pattern, frozenset(map(FileKind, holds - {_NOTHING})), run)


def _scores(table: _Table) -> ScoreSettings:
    files = table.table("files")
    described = tuple(_score_file(files, pattern) for pattern in files.values)
    metrics = table.table("metrics")
    measures = tuple(_score_metric(metrics, pattern) for pattern in metrics.values)
    models = table.table("models")
    named = tuple(_score_model(models, pattern) for pattern in models.values)
    return ScoreSettings(
        table.get("base", str),
        table.words("ignore"),
        described,
        measures,
        named,
        table.words("main"),
        table.words("only"),
    )


def _score_model(models: _Table, pattern: str) -> ScoreModel:
    texts = ("run", "name", "base", "trained_from")
    table = models.table(pattern, " ".join((*texts, "step", "is_base")))
    model = ScoreModel(
        pattern,
        step=table.get("step", int),
        is_base=table.get("is_base", bool),
        **{key: table.get(key, str) for key in texts},
    )
    heading = f'[benchmarks.models."{pattern}"]'
    if not table.values:
        raise settings_error(f"{heading} says nothing. Give it a `run`, a `name` or a `base`.")
    if model.run and model.name:
        raise settings_error(f"{heading} has a `run`, so it is called after that run. Remove its `name`.")
    if model.is_base and model.base:
        raise settings_error(f"{heading} is a base model, so it cannot have a `base`.")
    return model


def _score_metric(metrics: _Table, pattern: str) -> ScoreMetric:
    table = metrics.table(pattern, "scale direction")
    scales = {scale.name.lower(): scale for scale in Scale}
    scale = table.get("scale", str, "").lower()
    if scale:
        require_known(scale, scales, "scale")
    return ScoreMetric(pattern, scales.get(scale), _direction(table))


def _score_file(files: _Table, pattern: str) -> ScoreFile:
    texts = ("run", "name", "benchmark", "score", "n", "items", "correct")
    table = files.table(pattern, " ".join((*texts, "step", "direction")))
    return ScoreFile(
        pattern,
        step=table.get("step", int),
        direction=_direction(table),
        **{key: table.get(key, str) for key in texts},
    )


def _direction(table: _Table) -> int | None:
    direction = table.get("direction", str, "").lower()
    if direction and direction not in _DIRECTIONS:
        raise settings_error(f"{table.path}direction must be 'higher' or 'lower', not '{direction}'.")
    return _DIRECTIONS.get(direction)


def _headline(table: _Table) -> Headline:
    direction = _direction(table)
    if table.values and "metric" not in table.values:
        raise settings_error("[headline] needs a `metric`.")
    if table.get("min_change", float, 0) < 0:
        raise settings_error("headline.min_change must not be negative.")
    return Headline(table.get("metric", str), direction, table.get("min_change", float))


def _point(table: _Table) -> Point:
    try:
        return parse_point(str(table.values.get("at", "end")))
    except RuncardError as error:
        raise settings_error(f"compare.{error}") from None


def _assignment(metrics: _Table, pattern: str) -> Assignment:
    value = metrics.values[pattern]
    if type(value) is str:
        if value.lower() in _DIRECTIONS:
            return Assignment(pattern, direction=_DIRECTIONS[value.lower()])
        return Assignment(pattern, role=_role(value))
    if type(value) is not dict or not value:
        raise settings_error(
            f'metrics.{pattern} must be a role in quotes, or a table such as {{ direction = "lower" }}.'
        )
    try:
        table = metrics.table(pattern, "role direction evaluation function")
    except RuncardError as error:
        dotted = f"{pattern}.{next(iter(value))}"
        raise RuncardError(f'{error} If you meant the metric "{dotted}", put its name in quotes.') from None
    directions = _DIRECTIONS | {"none": 0}
    direction = table.get("direction", str, "").lower()
    if direction and direction not in directions:
        raise settings_error(f"{table.path}direction must be 'higher', 'lower' or 'none', not '{direction}'.")
    return Assignment(
        pattern,
        role=_role(table.get("role", str)) if table.get("role", str) else None,
        direction=directions.get(direction),
        split=_split(table),
        function=table.get("function", str),
    )


def _role(name: str) -> str:
    require_known(name.lower(), ROLE_NAMES, "role")
    return name.lower()


def _split(table: _Table) -> str | None:
    evaluation = table.values.get("evaluation")
    if evaluation is None or type(evaluation) is str:
        return evaluation
    return "evaluation" if table.get("evaluation", bool) else ""


def _appearance(table: _Table) -> Appearance:
    colour = table.get("colour", str) or table.get("color", str)
    if colour and not re.fullmatch(r"#([0-9a-f]{3}){1,2}", colour, re.I):
        raise settings_error(f"{table.path}colour must look like \"#1f7fc0\", not '{colour}'.")
    return Appearance(table.get("name", str), colour, table.get("task", str))
