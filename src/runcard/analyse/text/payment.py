"""What a reward goes with, among the completions of one prompt. These are associations, not causes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from runcard.analyse.groups import rank_correlation
from runcard.analyse.text.batch import Batch, Indices
from runcard.analyse.text.features import Features, critical_errors
from runcard.analyse.text.grams import Wording
from runcard.model.completion import Completion
from runcard.model.run import Flags, Floats

_FEWEST_GROUPS = 15
# The chance that any phrase is named for a reward that is dealt at random. Rare rewards have long tails.
_CHANCE = 1e-4
_SINGLE_TEST_ERRORS = 4
# The least gap, in deviations of the reward within groups; and the least lead of longer over shorter.
_LEAST_GAP, _LEAST_LEAD = 0.5, 0.1
_MOST_PHRASES, _OF_THE_STRONGEST = 2, 0.7
# A bonus for each use of a tag must show at so many counts, each with so many wrong answers.
_FEWEST_COUNTS, _FEWEST_AT_COUNT, _BONUS_CORRELATION = 3, 5, 0.7
_TOOL = re.compile(r"tool|call|code|python|search|function", re.I)


@dataclass(frozen=True)
class PaidPhrase:
    wording: Wording
    # The mean reward with it, less that without, over all the groups that have both.
    gap: float
    groups: int
    # The same, without those in which every answer got one reward.
    untied_gap: float
    untied_groups: int
    example: Completion | None


@dataclass(frozen=True)
class Payment:
    # Empty for the whole reward.
    function: str
    # Those in which it differs. With too few, nothing is looked for.
    groups: int
    phrases: tuple[PaidPhrase, ...] = ()
    # How often the longer of two completions gets more, if that is clearly not half.
    longer_wins: float | None = None
    pays_for_loops: bool = False
    pays_for_empty: bool = False

    @property
    def was_tested(self) -> bool:
        return self.groups >= _FEWEST_GROUPS


@dataclass(frozen=True)
class Bonus:
    """Wrong answers earn more for each use of a tag."""

    tag: str
    is_tool_call: bool
    per_use: float
    # The number of uses up to which that holds, if more were seen and did not earn as much.
    up_to: int | None
    # The median number of uses in a completion.
    early: float
    late: float
    example: Completion | None


def payment_of(
    function: str, rewards: Floats, batch: Batch, features: Features, loops: Flags, empty: Flags
) -> Payment:
    """`rewards` is NaN where the function gave no score."""
    within = _Within(batch, rewards)
    payment = Payment(function, within.varied)
    if not payment.was_tested:
        return payment
    gaps, errors, groups = within.contrast(features.matrix)
    is_tested = groups >= _FEWEST_GROUPS
    critical = critical_errors(int(is_tested.sum()), _CHANCE)
    is_clear = is_tested & (np.abs(errors) >= critical)
    strengths = np.abs(errors) * (is_clear & (np.abs(gaps) >= _LEAST_GAP * within.deviation))
    strengths[strengths < _OF_THE_STRONGEST * strengths.max(initial=0)] = 0
    phrases = []
    for feature in features.distinct(strengths, within.counts, _MOST_PHRASES):
        (untied_gap,), (error,), (untied,) = within.contrast(_column(feature.holders))
        if features.is_cut and abs(error) < critical:
            continue
        gap, count = within.gap_with_ties(feature.holders)
        example = batch.completions[feature.example]
        phrases.append(PaidPhrase(feature.wording, gap, count, float(untied_gap), int(untied), example))
    for_loops, for_empty = (
        within.contrast(_column(flags))[1][0] >= _SINGLE_TEST_ERRORS for flags in (loops, empty)
    )
    longer_wins = within.wins_of(np.array([len(completion.text) for completion in batch.completions]))
    return Payment(function, within.varied, tuple(phrases), longer_wins, bool(for_loops), bool(for_empty))


def _column(flags: Flags) -> sparse.csc_array:
    return sparse.csc_array(flags[:, None].astype(float))


class _Within:
    """Tests against dealing each group's rewards to its completions at random (Mantel and Haenszel)."""

    def __init__(self, batch: Batch, rewards: Floats) -> None:
        scored = np.isfinite(rewards) & batch.has_prompts
        self._groups, self._rewards = batch.groups, np.where(scored, rewards, 0)
        self._scored = scored
        sizes = np.bincount(batch.groups, scored)
        means = np.bincount(batch.groups, self._rewards) / np.maximum(sizes, 1)
        self._centred = scored * (self._rewards - means[batch.groups])
        self._squares = np.bincount(batch.groups, self._centred**2)
        is_varied = self._squares > 1e-12 * np.maximum(means**2, 1e-12)
        self._sizes = sizes * is_varied
        self.varied = int(is_varied.sum())
        self.counts: Flags = scored & is_varied[batch.groups]
        self.deviation = float(np.sqrt(self._squares.sum() / max(self._sizes.sum() - self.varied, 1)))

    def contrast(self, holders: sparse.csc_array) -> tuple[Floats, Floats, Indices]:
        """For each column: the gap in reward, that in standard errors, and the groups with both kinds."""
        rows = np.flatnonzero(self.counts)
        membership = sparse.csr_array(
            (np.ones(len(rows)), (self._groups[rows], rows)), shape=(len(self._sizes), len(self.counts))
        )
        held = (membership @ holders).tocoo()
        sizes, columns = self._sizes[held.row], holders.shape[1]
        mixing = held.data * (sizes - held.data) / sizes
        variance = np.bincount(held.col, mixing * self._squares[held.row] / (sizes - 1), columns)
        excess = holders.T @ (self._centred * self.counts)
        gaps = excess / np.maximum(np.bincount(held.col, mixing, columns), 1e-12)
        errors = np.where(variance > 0, excess, 0) / np.sqrt(np.maximum(variance, 1e-300))
        return gaps, errors, np.bincount(held.col[mixing > 0], minlength=columns)

    def gap_with_ties(self, holders: Flags) -> tuple[float, int]:
        """And the groups with both kinds. Ties tell nothing to the test, but they do make the gap smaller."""
        sizes = np.bincount(self._groups, self._scored)
        held = np.bincount(self._groups, holders & self._scored)
        mixing = held * (sizes - held) / np.maximum(sizes, 1)
        return float(self._centred @ holders / max(mixing.sum(), 1e-12)), int((mixing > 0).sum())

    def wins_of(self, lengths: Indices) -> float | None:
        leads = []
        rows = np.flatnonzero(self.counts)
        rows = rows[np.argsort(self._groups[rows], kind="stable")]
        for members in np.split(rows, np.flatnonzero(np.diff(self._groups[rows])) + 1):
            longer, better = (
                np.sign(np.subtract.outer(x[members], x[members])) for x in (lengths, self._rewards)
            )
            if pairs := np.abs(longer * better).sum():
                leads.append((longer * better).sum() / pairs)
        if len(leads) < _FEWEST_GROUPS:
            return None
        lead = float(np.mean(leads)) / 2
        is_clear = abs(sum(leads)) > _SINGLE_TEST_ERRORS * np.linalg.norm(leads)
        return 0.5 + lead if is_clear and abs(lead) >= _LEAST_LEAD else None


def bonus_in(batch: Batch, tag_counts: Mapping[str, Indices], rewards: Floats, wrong: Flags) -> Bonus | None:
    """It needs no groups: among wrong answers, the reward must rise with the count nearly without fail."""
    wrong = wrong & np.isfinite(rewards)
    found = []
    for tag, counts in tag_counts.items():
        seen, frequency = np.unique(counts[wrong], return_counts=True)
        seen = seen[frequency >= _FEWEST_AT_COUNT][: _FEWEST_COUNTS + 1]
        if len(seen) < _FEWEST_COUNTS or tag.startswith("</"):
            continue
        levels = np.array([np.median(rewards[wrong & (counts == count)]) for count in seen])
        slopes = np.diff(levels) / np.diff(seen)
        correlation = rank_correlation(np.minimum(counts, seen[-1])[wrong].tolist(), rewards[wrong].tolist())
        if (slopes[: _FEWEST_COUNTS - 1] > 0).all() and correlation >= _BONUS_CORRELATION:
            found.append((round(correlation, 2), bool(_TOOL.search(tag)), tag, float(np.median(slopes))))
    if not found:
        return None
    _, is_tool_call, tag, per_use = max(found)
    counts = tag_counts[tag]
    early, late = (float(np.median(counts[window])) for window in (batch.is_early, batch.is_late))
    example = batch.completions[int(np.argmax(np.where(wrong & (counts > 0), rewards, -np.inf)))]
    up_to = _last_paid_use(counts[wrong], rewards[wrong], per_use)
    return Bonus(tag, is_tool_call, per_use, up_to, early, late, example)


def _last_paid_use(counts: Indices, rewards: Floats, per_use: float) -> int | None:
    """The count beyond which a use earns less than half of `per_use`, if there is one."""
    for count in np.unique(counts)[1:].tolist():
        beyond = counts > count
        if not beyond.any():
            break
        earned = (rewards[beyond] - np.median(rewards[counts == count])) / (counts[beyond] - count)
        # A limit is where the very next uses earn nothing; far ones would thin out a bonus that goes on.
        nearest = np.argsort(counts[beyond], kind="stable")[:_FEWEST_AT_COUNT]
        if max(np.median(earned), np.median(earned[nearest])) < per_use / 2:
            return int(count)
    return None
