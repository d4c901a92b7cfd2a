"""What a report says, before it has words. `compare/` makes claims, and `present/prose/` renders them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, Generic, TypeVar

from runcard.model.decision import Certainty, Decision

Evidence = TypeVar("Evidence")


class ClaimKind(StrEnum):
    """Each says what its subjects are. The names of its numbers are in brackets."""

    # Of a ranking, on curves or on scores.

    # The first and the second, where the first really leads.
    AHEAD = auto()
    FAR_AHEAD = auto()
    # The same, where no lead is claimed. A caveat says why, and `against` has those that it is level with.
    FIRST = auto()
    LAST = auto()
    # Those that share the best value, `against` the nearest that is clearly behind them, if any is.
    TIED = auto()
    # Every row, where their values do not mean the same: on curves, and for scores from unlike base models.
    UNLIKE = auto()
    OTHER_BASES = auto()
    # Every row, best first.
    EQUAL = auto()
    NO_DIFFERENCE = auto()
    HARDLY_MATTERS = auto()
    # The only row there is, and the only one of several that can be ranked (deviation, if it has seeds).
    SOLE_GROUP = auto()
    SOLE_RANKED = auto()
    NONE_RANKED = auto()

    # Of an experiment's curves.

    # Two groups that began far apart (first_start, second_start): for no known cause, and by a `setting`.
    UNEQUAL_STARTS = auto()
    HEAD_START = auto()
    # The runs' steps differ, and their budgets do not (least, most).
    SAME_TOKENS = auto()
    SAME_EPOCHS = auto()
    # Their budgets differ (least, most). The first at the smallest and its rival, if they can be compared.
    BUDGETS_DIFFER = auto()
    # Another metric disagrees: its first and that one's rival, or all rows if it finds them equal.
    OTHER_METRIC_DIFFERS = auto()
    OTHER_METRIC_EQUAL = auto()
    # A group, against the baseline (difference, low, high).
    AGAINST_BASELINE = auto()
    # The level goes with a `setting` (correlation, range). It claims no cause.
    TREND = auto()
    # Why the runs are not ranked on their headline.
    HEADLINES_DIFFER = auto()
    LOSS_SCALED_BY_BETA = auto()
    # Runs that lie together, and share no metric.
    KEPT_APART = auto()

    # Of the runs and seeds that do not count in full.

    # Runs with one fate, and a group whose seeds all share one.
    WENT_WRONG = auto()
    ALL_SEEDS_WENT_WRONG = auto()
    # Runs, each with its last level.
    SET_ASIDE = auto()
    # Groups.
    UNFINISHED = auto()
    UNMEASURED = auto()
    SEEDS_MISSING = auto()
    SEEDS_ARE_COPIES = auto()
    SEEDS_ARE_GUESSED = auto()
    MEAN_FLATTERS = auto()

    # Of curves beside scores.

    # The first and the second by the curves.
    CURVES_DISAGREE = auto()
    CURVES_NOT_BORNE_OUT = auto()
    CURVES_FIRST_UNSCORED = auto()
    # Groups.
    UNSCORED = auto()

    # Of two groups side by side.

    # Their code, or their data.
    RECORDS_MISSING = auto()
    ONE_RECORD_MISSING = auto()
    RECORDS_AGREE = auto()
    RECORDS_DIFFER = auto()
    # Both groups.
    START_APART = auto()
    DO_NOT_PART = auto()
    # With their levels where the gap is widest (first_step, last_step): at all, and before a lasting lead.
    PART = auto()
    PART_EARLIER = auto()
    # A lasting lead (step, unless it is there from the start). The second kind follows an earlier parting.
    STAY_APART = auto()
    STAYS_AHEAD = auto()

    # Of a table of scores.

    # Models on one benchmark, the largest gap first. They are `against` the base of that one.
    BETTER = auto()
    WORSE = auto()
    # A gain under one way to read the answers, and none under another (lenient_before, lenient_after).
    GAIN_IN_FORMAT = auto()
    # The gaps beside those (gaps).
    OTHER_GAPS_UNCLEAR = auto()
    # The model with the largest gap, `against` its base (gaps, models).
    NO_CLEAR_GAP = auto()
    # A model that no other can be compared with.
    LONE_SCORES = auto()
    # The steps of the checkpoints in a ranking (least, most).
    CHECKPOINTS_DIFFER = auto()
    # The least gap that each benchmark could show.
    LEAST_VISIBLE_GAP = auto()
    MEASURED_SEVERAL_WAYS = auto()
    NO_BASE = auto()
    # Models.
    NO_BASE_FITS = auto()
    CALLED_BEST = auto()
    # A model, with a score above its last (step, checkpoints, luck).
    BETTER_CHECKPOINT = auto()

    # Of the lead.

    # A model `against` its base (models: how many it is the best of; reward: to where that rose in vain).
    SCORE_CHANGE = auto()
    # Models of which each was trained from the one before, `against` the base of the first.
    STAGES = auto()
    # A model on the benchmarks that were not told (benchmarks, better, worse).
    OTHER_BENCHMARKS = auto()
    # Models that were scored only on other tests, and show no clear change on any.
    UNCHANGED_ELSEWHERE = auto()
    # A group at its end (start, sign; groups and improved: of those that it is the best of; points: if too
    # few to test a large change).
    CURVE_CHANGE = auto()
    # Groups that are not ranked, each at its end on one metric (improved, worsened; "start 0" and so on).
    CURVES_WENT = auto()
    # The best and the worst of an experiment, on a held-out curve (groups).
    CURVE_RANGE = auto()
    # Models with their scores, best first (models: of how many; level: those that are level at the top).
    STANDINGS = auto()
    # The model of a gain, `against` a rival that is clearly better on a benchmark with no base score
    # (rival: its score on the gain's benchmark, which is the second of the evidence).
    WEAK_SPOT = auto()
    # Two models, on the part of a benchmark where they differ most (parts).
    WIDEST_PART = auto()
    # A model at its last checkpoint (peak, step).
    FELL_FROM_PEAK = auto()
    # No comparison is tied to training: the range of the widest (comparisons, rows, least, most).
    SEVERAL_COMPARISONS = auto()
    # The best and the worst of other rows on the same measure.
    ANOTHER_COMPARISON = auto()
    # Those of other rows than were told (comparisons).
    OTHER_COMPARISONS = auto()
    # Models scored at their best checkpoint, `against` one at its end (told, chosen on these items).
    PICKED = auto()
    # Two models with the very same scores on every measure.
    LOOK_ALIKES = auto()
    # Models whose scores were printed beside the table that is told.
    ONLY_PRINTED = auto()
    # Results that were not read, where only curves are told (files).
    RESULTS_UNUSED = auto()
    # Only training curves are told, and nothing held out was found (only loss).
    NOT_CHECKED = auto()
    # Of one of several experiments: its first and a rival that is clearly behind, or all its groups.
    MATTERED = auto()
    DID_NOT_MATTER = auto()
    # Within one experiment: the two furthest apart that differ only in a `setting`. The widest comes first.
    MATTERED_MOST = auto()
    # The few of a ranking that the claims before it leave out, best first.
    THE_REST = auto()
    # Runs whose improvement a finding puts in doubt, that did not finish, and that share a warning.
    DOUBTED = auto()
    STOPPED_EARLY = auto()
    WARNED = auto()
    # Groups whose logs have too few points to be told beside the others.
    TOO_SHORT = auto()
    # Runs whose tools failed or went unused.
    BROKEN_TOOLS = auto()
    # A model of whose items many count in no score (unmarked, items).
    UNMARKED = auto()
    # In place of a claim on an open decision. Its evidence is the question.
    UNSETTLED = auto()


class Caveat(StrEnum):
    # What a gap was tested by, and failed: seeds, or for scores their items; or the noise of single curves.
    UNPROVEN = auto()
    WITHIN_NOISE = auto()
    # The files give nothing to test it by.
    UNTESTED = auto()
    SINGLE_SEEDS = auto()
    # What forbids a lead, whatever the numbers.
    IN_DOUBT = auto()
    SCALED_BY_BETA = auto()
    NO_DIRECTION = auto()
    SURVIVORS_ONLY = auto()
    # The main ranking has another first.
    OTHER_FIRST = auto()
    # One curve is longer than the other.
    SHARED_STEPS_ONLY = auto()
    UNCOMMITTED_CHANGES = auto()
    SOME_NOT_COMPARED = auto()
    # Another is first at the budget that all had.
    LONGER_TRAINING = auto()
    # A setting, such as the model, put the first at another level before training.
    OTHER_START = auto()
    UNFINISHED = auto()
    # A run is shorter than its peers, and may have been meant to be.
    ONLY_SHORTER = auto()
    # The training reward rose, and the held-out measure did not.
    ONLY_IN_TRAINING = auto()
    # The end of a held-out curve is a mean, and not its last value.
    MEAN_OF_EVALUATIONS = auto()
    # The rows are tied to no run, and name no method.
    NOT_OF_TRAINING = auto()


@dataclass(frozen=True)
class Subject:
    """A run, a group or a model, as a claim speaks of it."""

    id: str
    # As the report shows it.
    name: str
    value: float | None = None
    # How many seeds its value is the mean of, and how many it has.
    counted: int = 1
    seeds: int = 1
    is_base: bool = False


@dataclass(frozen=True, eq=False)
class Claim(Generic[Evidence]):
    kind: ClaimKind
    subjects: tuple[Subject, ...] = ()
    numbers: Mapping[str, float] = field(default_factory=dict)
    caveats: tuple[Caveat, ...] = ()
    # If one of these is wrong, so may the claim be. They keep the project's own names: show those of the
    # report's `decisions` instead.
    rests_on: tuple[Decision, ...] = ()
    against: tuple[Subject, ...] = ()
    setting: str | None = None
    # What it was found in, such as a ranking or benchmarks. Prose takes labels, units and digits from it.
    evidence: Evidence = field(kw_only=True)

    @property
    def certainty(self) -> Certainty:
        """That of the weakest decision under it."""
        surest_first = list(Certainty)
        certainties = [decision.certainty for decision in self.rests_on]
        return max(certainties, key=surest_first.index, default=Certainty.STATED)


# In the order in which they are told.
Claims = tuple[Claim[Any], ...]
