"""Whether figures are a benchmark's scores. An `accuracy` alone may be that of training, or a threshold."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from runcard.model.score import Score
from runcard.names.benchmarks import benchmark_named, words_of
from runcard.names.metrics.headings import names_model
from runcard.names.metrics.scores import rank_of, spelled
from runcard.read.scores.own import keys
from runcard.read.scores.own.context import subject_of
from runcard.read.scores.own.entries import Entry
from runcard.read.scores.own.origin import Origin
from runcard.read.scores.own.values import first_name, first_number

_RIGHT = {"correct", "passed", "solved", "successes"}
_WRONG = {"wrong", "incorrect", "errors", "error", "failures", "failed", "mistakes", "badcases"}


@dataclass(frozen=True)
class _Clues:
    """What an entry states besides its figures."""

    # More than a bare `score`.
    metric: bool
    # Such as `pass@8`, which training seldom logs.
    metric_at_k: bool
    count: bool
    dataset: bool
    well_known_benchmark: bool
    weights: bool
    # Its weights, or a label.
    name: bool
    step: bool


def compared_models(entries: Sequence[Entry], origin: Origin) -> set[Entry]:
    """Those that vouch for each other: several names with the same metrics, and one is plainly a model's."""
    if origin.speaks_of_data or origin.speaks_of_training:
        return set()
    vague = {""} if origin.speaks_of_results or origin.speaks_of_sweep else {"", "score"}
    alike: dict[frozenset[str], dict[str, Entry]] = defaultdict(dict)
    for entry in entries:
        name = first_name(entry.context, keys.NAMING)
        metrics = frozenset(measure.heading.metric for measure in entry.measures) - vague
        if name and metrics and not entry.beside_training and not first_name(entry.context, keys.TIME):
            alike[metrics][name] = entry
    return {
        entry
        for named in alike.values()
        if len(named) > 1 and any(names_model(spelled(name)) for name in named)
        for entry in named.values()
    }


def is_of_benchmark(entry: Entry, origin: Origin) -> bool:
    if entry.marks or entry.is_final_result or origin.key("score"):
        return True
    has = _clues(entry)
    is_counted = has.metric and has.count
    if entry.beside_training and not (has.well_known_benchmark or is_counted):
        return False
    if origin.speaks_of_data and not has.name:
        return False
    if has.well_known_benchmark or "benchmark" in entry.context:
        return has.metric or has.name or has.step or origin.speaks_of_results
    if origin.speaks_of_training:
        return is_counted and has.weights
    return is_counted or _is_vouched_for_by_its_file(entry, has, origin)


def _is_vouched_for_by_its_file(entry: Entry, has: _Clues, origin: Origin) -> bool:
    """For an entry that lacks a metric or a count, and is of no benchmark that anybody knows."""
    is_placed = origin.speaks_of_results or origin.is_asked_for
    may_be_logged = first_name(entry.context, keys.TIME) and not has.weights
    if may_be_logged:
        is_of_checkpoint = has.metric_at_k or bool(first_name(entry.context, keys.CHECKPOINT))
        return has.metric and is_placed and (is_of_checkpoint or bool(origin.benchmark))
    if not has.metric:
        return (has.name and origin.speaks_of_scores) or (has.count and is_placed)
    if has.metric_at_k or origin.benchmark or origin.is_asked_for:
        return True
    if origin.names_results_of_a_model and not (has.name or has.dataset):
        return True
    return sum((has.name, has.dataset, is_placed)) >= 2


def _clues(entry: Entry) -> _Clues:
    headings = [measure.heading for measure in entry.measures]
    dataset = first_name(entry.context, keys.BENCHMARK)
    subject = subject_of(entry.context, headings[0].label if headings else "")
    has_column_of_benchmark = any(heading.benchmark for heading in headings)
    return _Clues(
        metric=entry.right is not None or any(heading.metric not in ("", "score") for heading in headings),
        metric_at_k=any("@" in heading.metric for heading in headings),
        count=bool(first_number(entry.context, keys.COUNTS)),
        dataset=bool(dataset),
        well_known_benchmark=has_column_of_benchmark or benchmark_named(dataset).is_well_known,
        weights=bool(subject.model),
        name=bool(subject.model or subject.label),
        step=subject.step is not None,
    )


def is_worth_mention(entry: Entry) -> bool:
    """Whether its author would miss it, though it is not proven: a plain share, and not one of training."""
    is_plain = any(rank_of(measure.heading.metric) < rank_of("avg@k") for measure in entry.measures)
    return is_plain and not first_name(entry.context, keys.TIME) and not entry.beside_training


def is_selection(score: Score, origin: Origin) -> bool:
    """Of items that were saved because they were wrong, or kept for training because they were right."""
    if score.items is None or score.value not in (0, 1) or origin.key("correct"):
        return False
    words = words_of(f"{origin.place.stem} {score.subject.label} {score.benchmark}")
    if not (_RIGHT if score.value else _WRONG).isdisjoint(words):
        return True
    return score.value == 1 and not (origin.speaks_of_results or origin.is_asked_for or score.subject.model)
