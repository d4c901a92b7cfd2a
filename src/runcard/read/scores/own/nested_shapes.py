"""What a key says of the scores that stand under it: their checkpoint, model, benchmark or subtask."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from runcard.names.benchmarks import SPLITS, benchmark_named
from runcard.names.metrics.headings import heading_of, is_no_score, names_model
from runcard.names.metrics.scores import spelled
from runcard.names.models import is_hosted, starts_as_published
from runcard.names.name import parse
from runcard.read.scores.own import keys
from runcard.read.scores.own.decoding import are_ways_to_decode
from runcard.read.scores.own.values import Fields, first_name

_COLLECTION = re.compile(
    r"((by|per)_)?(runs?|models?|checkpoints?|steps?|seeds?|benchmarks?|datasets?|tasks?|evals|evaluations"
    r"|experiments?|methods?|results|scores|rows|data|conditions?|variants?|arms?|policies|systems|candidates"
    r"|leaderboard|summaries|metric|\w+_metrics_\w+|detailed|comparison)"
)
# As in `base_metrics` or `method_summaries`, where the rest of the key says it all.
_CONTAINER = re.compile(
    r"(?<=\w)[_ ](results?|scores|metrics|stats|statistics|summary|summaries|rows)$"
    r"|^(results|metrics)_(?=[a-z])",
    re.I,
)
_KINDS = "subtask|subset|language|lang|subject|category|domain|topic|level|difficulty|type"
BREAKDOWN = re.compile(
    rf"(\w+_)?((by|per)_({_KINDS})|({_KINDS})_(breakdown|stats|results|metrics|scores))"
    r"|subtasks|subsets|languages|subjects|categories"
)
_TALLY = re.compile(r"(^|_)(counts|status|statuses|outcomes|distribution|histogram|confusion_matrix)$")
_BY = re.compile(r"(^|_)by_")
_BY_WHAT_IS_COMPARED = re.compile(
    rf"by_({'|'.join((*keys.NAMING, *keys.TIME, *keys.BENCHMARK, *keys.REPEAT, 'split'))})s?$"
)
_DIFFERENCE = re.compile(r"(^|_)(deltas?|diffs?|differences?|gains?|improvements?|minus)(_|$)")
_OF_TRAINING = ("training", "hyperparameters", "history", "environment")


@dataclass(frozen=True)
class Siblings:
    """All keys of an object that hold an object or a list. There may be thousands."""

    written: Collection[str]

    @cached_property
    def name_a_benchmark(self) -> bool:
        return any(benchmark_named(key).is_well_known for key in self.written)

    @cached_property
    def are_ways_to_decode(self) -> bool:
        return are_ways_to_decode(self.written)

    @cached_property
    def are_round_numbers(self) -> bool:
        return sum(key.isdecimal() and key[-1] in "05" for key in self.written) > len(self.written) / 2


@dataclass(frozen=True)
class Branch:
    """A key that holds an object or a list."""

    written: str
    # The key above it, as `spelled` gives it.
    under: str
    siblings: Siblings
    context: Fields
    # Its object has a score itself.
    beside_score: bool

    @property
    def key(self) -> str:
        return spelled(self.written)


class Search(Enum):
    # No scores are looked for under this key.
    STOP = auto()


# Fields that the scores under the key take for their own. None for a key of another shape.
Said = Fields | Search | None


def tally(branch: Branch) -> Said:
    """`{"status_counts": {"correct": 160, …}}` or `{"by_outcome": {…}}`, whose keys are kinds of answer."""
    key = branch.key
    if BREAKDOWN.fullmatch(key):
        # Its numbered keys may be the parts, or the values of k.
        return Search.STOP if "@k" in key else None
    is_by_kind = _BY.search(key) and not _BY_WHAT_IS_COMPARED.search(key)
    return Search.STOP if is_by_kind or _TALLY.search(key) else None


def subtask(branch: Branch) -> Said:
    """`Law` in `{"by_subject": {"Law": {…}}}`."""
    return {"subtask": branch.written} if BREAKDOWN.fullmatch(branch.under) else None


def collection(branch: Branch) -> Said:
    """`{"checkpoints": […]}`, `{"results": {…}}` or `{"by_subject": {…}}`, which only gather scores."""
    key = _CONTAINER.sub("", branch.key)
    is_gathering = key in keys.ENVELOPES or branch.key in keys.ENVELOPES or _COLLECTION.fullmatch(key)
    # The rest of `eval_metrics_base` says whose they are.
    if "_metrics_" in key and names_model(key):
        return None
    return {} if is_gathering or BREAKDOWN.fullmatch(branch.key) else None


def one_per_well_known_benchmark(branch: Branch) -> Said:
    """`{"gsm8k": {…}, "MATH-500": {…}}`."""
    return {"benchmark": branch.written} if benchmark_named(branch.written).is_well_known else None


def details(branch: Branch) -> Said:
    """`{"config": {…}}`, `{"average": {…}}`, or whatever else stands beside a score."""
    is_detail = branch.beside_score or branch.key in keys.NOTES or branch.key in keys.AVERAGES
    return Search.STOP if is_detail and not is_of_untrained(branch.key) else None


def is_of_untrained(key: str) -> bool:
    """`baseline` or `base_metrics`."""
    return _CONTAINER.sub("", spelled(key)) in keys.BEFORE_TRAINING


def differences(branch: Branch) -> Said:
    """`{"delta_vs_base": {…}}`, which names a model and is none."""
    return Search.STOP if _DIFFERENCE.search(branch.key) else None


def one_per_way_to_decode(branch: Branch) -> Said:
    """`{"greedy": {…}, "temp_0.7": {…}}`, all of one model."""
    return {keys.SETUP: branch.written} if branch.siblings.are_ways_to_decode else None


def one_per_split(branch: Branch) -> Said:
    """`{"train": {…}, "test": {…}}`. What was trained on is no benchmark."""
    key = _CONTAINER.sub("", branch.key)
    if key == "train":
        return Search.STOP
    return {"split": key} if key in SPLITS else None


def one_per_metric(branch: Branch) -> Said:
    """`{"accuracy": {"mean": 0.75, "stderr": 0.01}}`."""
    heading = heading_of(branch.key)
    return {"metric": branch.key} if heading and heading.metric and not heading.unknown else None


def one_per_seed(branch: Branch) -> Said:
    """`{"seed_1": {…}}` or `{"seeds": {"1": {…}}}`. An `s1` may be a model."""
    if branch.key.isdecimal():
        return {"train_seed": branch.key} if "seed" in branch.under else None
    if branch.key.startswith("seed") and (name := parse(branch.key)).is_only_a_seed:
        return {"train_seed": name.seed}
    return None


def one_per_checkpoint(branch: Branch) -> Said:
    """`{"checkpoint-100": {…}}`, `{"steps": {"1": {…}}}`, or round numbers: `{"100": {…}, "200": {…}}`."""
    if not branch.key.isdecimal():
        name = parse(branch.key)
        return {"step": name.step} if name.is_only_a_step else None
    is_from_the_start = branch.under in SPLITS and "0" in branch.siblings.written
    if "step" in branch.under or "checkpoint" in branch.under or is_from_the_start:
        return {"step": branch.key}
    return {"step": branch.key} if branch.siblings.are_round_numbers else None


def other_figures(branch: Branch) -> Said:
    """`{"history": […]}` or `{"reward_weights": {…}}`. A key such as `lr_1e-5` may name a run."""
    key = branch.key
    may_name_run = names_model(key) or any(map(str.isdigit, key))
    return Search.STOP if key in _OF_TRAINING or (is_no_score(key) and not may_name_run) else None


def one_per_benchmark(branch: Branch) -> Said:
    """`riddles` under `benchmarks`, beside `gsm8k`, or in `{"model": "out/a", "riddles": {…}}`."""
    if first_name(branch.context, keys.BENCHMARK):
        return None
    is_under_benchmarks = re.search("benchmark|dataset|task", branch.under)
    if is_under_benchmarks or branch.siblings.name_a_benchmark:
        return {"benchmark": branch.written}
    is_of_one_model = first_name(branch.context, (*keys.WEIGHTS, "label", *keys.STEP))
    is_named_as_model = (
        names_model(branch.key) or starts_as_published(branch.written) or is_hosted(branch.written)
    )
    may_be_model = is_named_as_model or re.search("model|run|method", branch.under)
    return {"benchmark": branch.written} if is_of_one_model and not may_be_model else None


def one_per_model(branch: Branch) -> Said:
    """`{"base": {…}, "grpo": {…}}`. It takes any key."""
    return {"label": _CONTAINER.sub("", branch.written)}


# The first that fits counts.
NESTED_SHAPES: tuple[Callable[[Branch], Said], ...] = (
    subtask,
    one_per_well_known_benchmark,
    tally,
    collection,
    details,
    differences,
    one_per_way_to_decode,
    one_per_split,
    one_per_metric,
    one_per_seed,
    one_per_checkpoint,
    other_figures,
    one_per_benchmark,
    one_per_model,
)


def said_by(branch: Branch) -> Fields | Search:
    for shape in NESTED_SHAPES:
        if (said := shape(branch)) is not None:
            return said
    return Search.STOP
