from fractions import Fraction

import numpy as np

from runcard.analyse.change import contrast
from runcard.analyse.repeats import is_precise, last_digit, lengths_of_equal_stretches
from runcard.common.wording import counted, from_to, number
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.measures import evaluation_scores
from runcard.diagnose.remedies import Tip
from runcard.diagnose.rule import Effect, Finding, Limits, NotChecked, Rule, Severity
from runcard.model.run import Series
from runcard.names.metrics import Meaning
from runcard.names.metrics.roles import ANY_KIND, Role

_FEWEST_LOSSES, _FEWEST_SCORES = 3, 5
# A score on fewer items than this may well stay put.
_FEWEST_ITEMS = 200
# A table may repeat each evaluation until the next, so the last stretch must be this much the longest.
_LONGER = 3
# A curve that levels off gets there in changes of a few units of its last digit.
_LEAST_LAST_CHANGE = 20


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    vocabulary, metrics = evidence.vocabulary, evidence.summary.metrics
    losses = [vocabulary.meanings[key] for key in vocabulary.keys(Role.LOSS, evaluation=True)]
    measures = [m for m in (*losses, *evaluation_scores(evidence)) if m.key in metrics]
    measures = [measure for measure in measures if metrics[measure.key].count >= _FEWEST_LOSSES]
    if not measures:
        raise NotChecked("it needs three evaluations")
    training = evidence.training_key
    if training not in metrics:
        raise NotChecked("no training curve is logged")
    for measure in measures:
        frozen = _frozen_stretch(evidence.finite(measure.key), is_loss=measure in losses)
        if frozen is None or _another_moved(evidence, measure, frozen):
            continue
        first, last = int(frozen.steps[0]), int(frozen.steps[-1])
        if last - first < limits["share"] * (evidence.run.last_step - evidence.run.first_step):
            continue
        if movement := _movement(evidence, training, first, last):
            gist = (
                f"`{measure.key}` was the same to the last digit ({number(frozen.values[0])}) in "
                f"{counted(len(frozen), 'evaluation')} from step {first:,} on, while {movement}."
            )
            return Finding(Severity.WARNING, (measure.key, training), ((first, last),), gist)
    return None


def _frozen_stretch(series: Series, *, is_loss: bool) -> Series | None:
    """The closing values, if they are too alike for chance."""
    *earlier, count = lengths_of_equal_stretches(series.values)
    value = float(series.values[-1])
    if count < max(_FEWEST_LOSSES if is_loss else _FEWEST_SCORES, _LONGER * max(earlier, default=0)):
        return None
    if not is_precise(value) or (not is_loss and _may_be_of_few_items(value)):
        return None
    if earlier and abs(series.values[-count - 1] - value) < _LEAST_LAST_CHANGE * last_digit(value):
        return None
    return Series(series.steps[-count:], series.values[-count:])


def _may_be_of_few_items(score: float) -> bool:
    """As a share or in percent, and perhaps in single precision."""
    slack = max(last_digit(score) / 2, 1e-6 * abs(score))
    scale = 100 if abs(score) > 1 else 1
    nearest = Fraction(score / scale).limit_denominator(_FEWEST_ITEMS)
    return abs(float(nearest) * scale - score) <= slack


def _another_moved(evidence: Evidence, measure: Meaning, frozen: Series) -> bool:
    """Then the evaluation does see the model change."""
    for other in evidence.vocabulary.meanings.values():
        if other.split == measure.split and other.role and other.role != Role.TOKENS:
            values = evidence.run.series[other.key].finite().between(frozen.steps[0], frozen.steps[-1]).values
            if len(np.unique(values)) > 1:
                return True
    return False


def _movement(evidence: Evidence, key: str, first: int, last: int) -> str:
    """A clause, if the training curve clearly changed between these steps."""
    values = evidence.finite(key).between(first, last).values
    if len(values) < _FEWEST_LOSSES:
        return ""
    points = len(values) // 3
    early, late = float(values[:points].mean()), float(values[-points:].mean())
    if not contrast(early, late, (points, points), evidence.summary.metrics[key].noise).clear:
        return ""
    name = "reward" if evidence.vocabulary.reinforcement else "loss"
    return f"the training {name} went {from_to(early, late)}"


RULE = Rule(
    "frozen-evaluation",
    "The evaluation does not change",
    ANY_KIND,
    check,
    looks_for="Three or more closing evaluation losses, or five scores on a large set, that are the same to "
    "the last of at least four digits, while the training curve clearly moves.",
    means="The evaluation does not see the trained weights: it may use a stale copy, leave out the adapter, "
    "or log a cached result. A score also stays put if the model gives one answer to everything.",
    remedies=(
        Tip("Evaluate two checkpoints in a fresh process, and compare their outputs"),
        Tip("Check that the evaluation gets the current weights, with the adapter switched on"),
    ),
    thresholds={
        "share": (0.2, "the least share of the run"),
    },
    effects=Effect.CASTS_DOUBT,
    explains=("no-progress",),
    names_its_metric=True,
)
