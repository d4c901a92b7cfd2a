"""Which cells of one object, or of one row of a table, are scores."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from runcard.names.benchmarks import SPLITS, benchmark_named, split_in
from runcard.names.hyperparameters import is_listed
from runcard.names.metrics.headings import Heading, heading_of, is_no_score, names_model
from runcard.names.metrics.scores import AT_K, direction_of, rank_of, spelled
from runcard.read.scores.own import keys
from runcard.read.scores.own.origin import Origin
from runcard.read.scores.own.values import Fields, Figure, Row, fields_of, first_name, first_number, has_any

_QUALIFIED_COUNT = re.compile(r"([a-z]+)_correct(_count|_rate)?")
_NAMED_SCORE = re.compile(r"[a-z]+_score")
MEAN_REWARD = re.compile(
    r"((mean|avg|average|eval|test)_)+(total_|episode_)?(reward|return)|reward_(mean|avg)"
)


@dataclass(frozen=True)
class Measure:
    """A cell that holds a score."""

    # The key or column on which share or percent is decided.
    column: str
    heading: Heading
    figure: Figure
    # Only the shape of its file shows it to be a score, so any other comes first.
    is_further: bool = False


@dataclass(frozen=True)
class ScoreRow:
    """An object or a row that may hold scores."""

    written: Row
    # Its numbers, by their keys as `spelled` gives them.
    figures: dict[str, Figure]
    # What it and the objects around it say of the model, the benchmark and the count.
    context: Fields
    origin: Origin

    @property
    def benchmark(self) -> str:
        return first_name(self.context, keys.BENCHMARK)

    @property
    def value_key(self) -> str | None:
        return next((key for key in keys.VALUE if key in self.figures), None)

    def headed(self) -> list[Measure]:
        """The cells whose key names a metric or a well-known benchmark."""
        headings = {key: heading_of(key) for key in self.figures if not self.counts_hits(key)}
        return [self.measure(key, heading) for key, heading in headings.items() if heading]

    def counts_hits(self, key: str) -> bool:
        """`{"hits@10": 893}`."""
        figure = self.figures[key]
        is_whole = figure.value.is_integer() and not figure.is_percent
        return "@" in key and not AT_K.search(key) and is_whole and (figure.value > 1 or "hits@" in key)

    def measure(self, key: str, heading: Heading) -> Measure:
        """With its error: under `KEY_stderr` or the like, or under `stderr` if it is the only score."""
        figure = self.figures[key]
        error_keys = [f"{key}_{word}" for word in keys.ERROR]
        if has_any(self.figures, keys.ERROR) and len(list(filter(heading_of, self.figures))) <= 1:
            error_keys += keys.ERROR
        errors = [abs(self.figures[name].value) for name in error_keys if name in self.figures]
        is_percent = figure.is_percent or key.endswith(("_pct", "_percent"))
        return Measure(
            key, heading, replace(figure, error=errors[0] if errors else figure.error, is_percent=is_percent)
        )


def described_score(row: ScoreRow) -> list[Measure] | None:
    """`{"hit": 0.75}`, where runcard.toml says `score = "hit"`."""
    key = row.origin.key("score")
    if key is None:
        return None
    # Of `accuracy.all`, the part that names a metric.
    parts = [spelled(part) for part in reversed(row.origin.path_to("score"))]
    name = key if heading_of(key) and len(parts) < 2 else next(filter(heading_of, parts), key)
    heading = heading_of(name)
    if heading is None or heading.unknown or heading.label:
        heading = Heading(name)
    return [row.measure(key, heading)] if key in row.figures else []


def spread_of_runs(row: ScoreRow) -> list[Measure] | None:
    """`{"count": 3, "best_bleu": 0.5, "mean_bleu": 0.4}`, which is of no one model."""
    means = [key.removeprefix("mean_") for key in row.figures if key.startswith("mean_")]
    return [] if any(f"best_{metric}" in row.figures for metric in means) else None


def long_table(row: ScoreRow) -> list[Measure] | None:
    """
    model,benchmark,metric,value
    grpo,gsm8k,accuracy,0.75
    """
    if "metric" not in row.context or row.value_key is None:
        return None
    metric = spelled(first_name(row.context, ["metric"]))
    heading = heading_of(metric)
    if heading and heading.unknown and row.benchmark:
        heading = _as_one_metric(heading)
    return [replace(row.measure(row.value_key, heading), column=metric)] if heading else []


def metric_that_it_names(row: ScoreRow) -> list[Measure] | None:
    """`{"metric": "refusal_rate", "refusal_rate": 0.08}`."""
    key = spelled(first_name(row.context, ["metric"]))
    return [row.measure(key, Heading(key))] if key and key in row.figures and _is_own_metric(key) else None


def _is_own_metric(key: str) -> bool:
    return not heading_of(key) and _may_be_name(key)


def two_test_suites(row: ScoreRow) -> list[Measure] | None:
    """`{"pass@1_base": 0.7, "pass@1_plus": 0.6}`. This `base` is EvalPlus's tests, and no model."""
    headed = row.headed()
    plus = [measure for measure in headed if measure.heading.unknown == "plus" and measure.heading.metric]
    base = [measure for measure in headed if measure.heading.label == "base" and measure.heading.metric]
    if not (plus and base):
        return None
    measures = []
    for measure in plus + base:
        heading = measure.heading
        metric = f"{heading.metric}_{heading.unknown or heading.label}"
        measures.append(replace(measure, heading=Heading(metric, heading.benchmark, heading.split)))
    return measures


def score_and_count(row: ScoreRow) -> list[Measure] | None:
    """`{"dataset": "gsm8k", "accuracy": 0.75, "total": 1319}`. An `easy_accuracy` beside it is left out."""
    measures = [measure for measure in _beside_base(row.headed()) if not measure.heading.unknown]
    if row.benchmark and not measures and not has_any(row.figures, keys.NUMBER_RIGHT):
        measures = [replace(measure, heading=_as_one_metric(measure.heading)) for measure in row.headed()]
    if all(rank_of(measure.heading.metric or "accuracy") >= rank_of("score") for measure in measures):
        measures = (_qualified_counts(row) or _named_scores(row)) + measures
    names_only_a_metric = any(not measure.heading.benchmark for measure in measures)
    return measures if names_only_a_metric or (measures and row.benchmark) else None


def _beside_base(measures: list[Measure]) -> list[Measure]:
    """Beside `base_accuracy` and no plain `accuracy`, `star_accuracy` is that of another model."""
    headings = [measure.heading for measure in measures]
    of_base = [heading for heading in headings if heading.label in keys.BEFORE_TRAINING]
    if not of_base or any(not (heading.label or heading.unknown) for heading in headings):
        return measures
    labelled = []
    for measure in measures:
        heading = measure.heading
        if heading.unknown and replace(heading, unknown="", label=of_base[0].label) in of_base:
            heading = replace(heading, unknown="", label=heading.unknown)
        labelled.append(replace(measure, heading=heading))
    return labelled


def _as_one_metric(heading: Heading) -> Heading:
    """Where the benchmark is stated, `attack` in `attack_success_rate` is part of the metric."""
    return replace(heading, metric=f"{heading.unknown}_{heading.metric}", unknown="")


def _qualified_counts(row: ScoreRow) -> list[Measure]:
    """`{"execution_correct_count": 198, "total": 417}`, or the same as `execution_correct_rate`."""
    if has_any(row.context, keys.TIME) and not first_name(row.context, keys.WEIGHTS):
        # It is a point of a curve.
        return []
    total = first_number(fields_of(row.written), keys.COUNTS)
    for key, figure in row.figures.items():
        found = _QUALIFIED_COUNT.fullmatch(key)
        heading = heading_of(f"{found[1]}_accuracy") if found else None
        if heading is None or heading.unknown or heading.label or not total:
            continue
        is_count = key.endswith("_count") or (figure.value >= 1 and not key.endswith("_rate"))
        if not is_count:
            return [row.measure(key, heading)]
        if figure.value <= total and figure.value.is_integer():
            return [Measure(key, heading, Figure(figure.value / total, count=total))]
    return []


def _named_scores(row: ScoreRow) -> list[Measure]:
    """`{"checkpoint": "out/a", "fluency_score": 0.4}`, among results: a metric of the author's own."""
    is_of_evaluation = first_name(row.context, keys.WEIGHTS) or first_number(row.context, keys.ITEM_COUNT)
    if not (row.origin.speaks_of_results and is_of_evaluation):
        return []
    if has_any(fields_of(row.written), (*keys.EXPECTED_ANSWER, *keys.QUESTION, *keys.ITEM_ID)):
        # It is what the model gave for one item.
        return []
    if has_any(row.figures, keys.NUMBER_RIGHT) or any(measure.heading.unknown for measure in row.headed()):
        return []
    named = [key for key in row.figures if _NAMED_SCORE.fullmatch(key) and not heading_of(key)]
    return [row.measure(key, Heading(key)) for key in named if _may_be_name(key) and not names_model(key)]


def wide_table_of_benchmarks(row: ScoreRow) -> list[Measure] | None:
    """
    model,gsm8k,math500_acc,riddles
    grpo,0.75,0.41,0.3

    A column such as `riddles` counts after that of a well-known benchmark, or in a file named for its scores.
    """
    if row.benchmark:
        return None
    measures, columns = row.headed(), list(row.figures)
    well_known = [measure.column for measure in measures if not measure.heading.metric]
    if well_known:
        columns = columns[columns.index(well_known[0]) :]
    elif measures or not (row.origin.speaks_of_scores and first_name(row.context, keys.NAMING)):
        columns = []
    for key in columns:
        is_setting = not well_known and type(fields_of(row.written)[key]) is int
        if _is_own_metric(key) and not is_setting and 0 <= row.figures[key].value <= 100:
            measures.append(row.measure(key, Heading("", unknown=key)))
    return measures or None


def value_of_a_benchmark(row: ScoreRow) -> list[Measure] | None:
    """
    model,benchmark,value
    grpo,gsm8k,0.75
    """
    if row.value_key is None or not _has_unnamed_scores(row):
        return None
    return [row.measure(row.value_key, Heading(""))]


def wide_table_of_models(row: ScoreRow) -> list[Measure] | None:
    """
    benchmark,base,grpo
    gsm8k,0.5,0.75
    """
    if not _has_unnamed_scores(row) or first_name(row.context, keys.NAMING):
        return None
    names = [name for name in row.written if spelled(name) in row.figures and _may_be_name(spelled(name))]
    is_comparison = len(names) > 1 and "benchmark" in fields_of(row.written) and row.origin.speaks_of_results
    if not (is_comparison or any(names_model(spelled(name)) for name in names)):
        return None
    return [row.measure(spelled(name), Heading("", label=name)) for name in names]


# The first that fits counts. Each gives None for a row of another shape.
ROW_SHAPES: tuple[Callable[[ScoreRow], list[Measure] | None], ...] = (
    described_score,
    spread_of_runs,
    long_table,
    metric_that_it_names,
    two_test_suites,
    score_and_count,
    wide_table_of_benchmarks,
    value_of_a_benchmark,
    wide_table_of_models,
)


def measures_in(row: ScoreRow) -> list[Measure]:
    for shape in ROW_SHAPES:
        if (measures := shape(row)) is not None:
            return _with_auc_first(measures)
    return []


def _with_auc_first(measures: list[Measure]) -> list[Measure]:
    """A classifier's accuracy depends on a threshold and on the sizes of the classes. Its AUC does not."""
    if all(measure.heading.metric != "auc" for measure in measures):
        return measures
    return [replace(measure, is_further=measure.heading.metric != "auc") for measure in measures]


def with_further_metrics(row: ScoreRow, measures: list[Measure], columns: Sequence[str]) -> list[Measure]:
    """`columns` are known to hold scores. Beside a column for each benchmark, they are no metrics."""
    if any(measure.heading.benchmark or not measure.heading.metric for measure in measures):
        return measures
    taken = {measure.column for measure in measures}
    further = []
    for key in columns:
        if key in row.figures and key not in taken and not row.counts_hits(key):
            words = key.split("_")
            metric = "_".join(word for word in words if word not in (*SPLITS, "eval", "final"))
            metric = "reward" if MEAN_REWARD.fullmatch(key) else metric
            if metric:
                further.append(
                    replace(row.measure(key, Heading(metric, split=split_in(words))), is_further=True)
                )
    # A held-out loss is the result only where nothing else was measured.
    others = [measure for measure in measures + further if measure.heading.metric != "loss"]
    return others if any(direction_of(measure.heading.metric) for measure in others) else measures + further


def _has_unnamed_scores(row: ScoreRow) -> bool:
    """It is surely of one benchmark, and does not count the right answers."""
    is_sure = "benchmark" in row.context or benchmark_named(row.benchmark).is_well_known
    return bool(row.benchmark) and is_sure and not has_any(row.figures, keys.NUMBER_RIGHT)


def _may_be_name(key: str) -> bool:
    is_taken = key in keys.CONTEXT or key in SPLITS or key in keys.NUMBER_RIGHT or is_listed(key)
    is_average = any(word in keys.AVERAGES for word in key.split("_"))
    return not (is_taken or is_average or is_no_score(key))
