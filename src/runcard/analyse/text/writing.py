"""What a model learned to write, from its saved completions."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from runcard.analyse.text.batch import Batch, Shift
from runcard.analyse.text.features import Features
from runcard.analyse.text.flaws import Flaws
from runcard.analyse.text.grams import Wording
from runcard.analyse.text.marks import paid
from runcard.analyse.text.payment import Bonus, Payment, bonus_in, payment_of
from runcard.analyse.text.phrases import Trends, trends_in
from runcard.analyse.text.rightness import PassMark, pass_mark_in, scores_of
from runcard.analyse.text.solving import Solving, Uncounted, solving_in
from runcard.model.completion import Completion, Completions
from runcard.model.run import Flags, Floats

# Phrases are sought in about so many completions.
_MOST_READ = 4_000
_MOST_FUNCTIONS = 12
_MOSTLY_RIGHT = 0.8


@dataclass(frozen=True)
class Writing:
    # How many were saved, at how many steps; how many were looked at; and in how many phrases were sought.
    count: int
    steps: int
    sampled: int
    read: int
    # Phrases were sought in only so many characters at the two ends of a text, if any was longer.
    characters_read: int | None
    is_evaluation: bool
    early: tuple[int, int]
    late: tuple[int, int]
    trends: Trends
    payments: tuple[Payment, ...]
    bonus: Bonus | None
    # None where all were written at one step.
    loops: Shift | None
    empty: Shift | None
    stray: Shift | None
    tag_soup: Shift | None
    one_text: Shift | None
    # The share of all late words that the commonest has.
    commonest_word: float
    # Whether late loops are mostly right answers, and so are what the task asks for.
    loops_are_right: bool
    usual_scripts: frozenset[str]
    pass_mark: PassMark | None
    # One of the two is given.
    solving: Solving | None
    uncounted: Uncounted | None
    # A typical early completion, and a late one: of the same prompt, if any recurs.
    before_and_after: tuple[Completion, Completion] | None
    # Those of `count` that were written in evaluation, beside training, and are not analysed.
    held_out: int = 0
    # False once all that the model wrote or was asked is removed.
    has_text: bool = True

    @property
    def drawn_from(self) -> int:
        return self.count - self.held_out

    @property
    def is_sampled(self) -> bool:
        return self.sampled < self.drawn_from

    @property
    def wordings(self) -> list[Wording]:
        """All that are named with a number."""
        found = [trend.wording for trend in (*self.trends.rose, *self.trends.fell)]
        found += [phrase.wording for payment in self.payments for phrase in payment.phrases]
        return list(dict.fromkeys(found))

    @property
    def examples(self) -> list[Completion]:
        found = [trend.example for trend in (*self.trends.rose, *self.trends.fell)]
        found += [phrase.example for payment in self.payments for phrase in payment.phrases]
        found += [self.bonus.example if self.bonus else None, *(self.before_and_after or ())]
        return [example for example in found if example]


def writing_in(
    batch: Batch,
    flaws: Flaws,
    weights: Mapping[str, float | None],
    *,
    count: int,
    steps: int,
    is_evaluation: bool,
    saved: Completions | None = None,
) -> Writing:
    """`batch` is a sample of `saved`, or all of it."""
    kept = batch.thinned(_MOST_READ)
    read = Batch([batch.completions[at] for at in kept], batch.spans)
    features, rewards = Features(read), _rewards(batch.completions, weights)
    is_reward_known = _is_reward_known(batch.completions, rewards, weights)
    if not is_reward_known:
        # Within a group, the advantage tells what the trainer preferred. A sum with guessed weights does not.
        rewards[""] = np.array([completion.advantage for completion in batch.completions], dtype=float)
    read_rewards = {name: values[kept] for name, values in rewards.items()}
    trends, holders = trends_in(read, features)
    solving = solving_in(batch, saved, weights)
    pass_mark = solving.pass_mark if isinstance(solving, Solving) else None
    if solving is Uncounted.NO_PROMPTS:
        pass_mark = pass_mark_in(batch.completions, weights)
    right = wrong = np.zeros(len(batch), dtype=bool)
    if pass_mark:
        scores = scores_of(batch.completions, pass_mark.function, weights)
        right, wrong = scores > pass_mark.best_wrong, scores <= pass_mark.best_wrong
    windows, late_loops = batch.windows, flaws.loops & batch.is_late
    return Writing(
        count=count,
        steps=steps,
        sampled=len(batch),
        read=len(read),
        characters_read=features.limit if features.is_cut else None,
        is_evaluation=is_evaluation,
        early=batch.spans[0],
        late=batch.spans[1],
        trends=trends,
        payments=tuple(
            payment_of(name, own, read, features, flaws.loops[kept], flaws.empty[kept])
            for name, own in read_rewards.items()
        ),
        bonus=bonus_in(read, features.tag_counts, read_rewards[""], wrong[kept])
        if pass_mark and is_reward_known and "" in rewards
        else None,
        loops=windows.shift(flaws.loops) if windows else None,
        empty=windows.shift(flaws.empty) if windows else None,
        stray=windows.shift(flaws.stray) if windows else None,
        tag_soup=windows.shift(flaws.tag_soup) if windows else None,
        one_text=windows.shift(flaws.one_text) if windows else None,
        commonest_word=_commonest_word(read),
        loops_are_right=bool(
            pass_mark and pass_mark.function and late_loops.any() and right[late_loops].mean() > _MOSTLY_RIGHT
        ),
        usual_scripts=flaws.usual_scripts,
        pass_mark=pass_mark,
        solving=solving if isinstance(solving, Solving) else None,
        uncounted=solving if isinstance(solving, Uncounted) else None,
        before_and_after=_before_and_after(read, holders),
    )


def _rewards(completions: Sequence[Completion], weights: Mapping[str, float | None]) -> dict[str, Floats]:
    """By function, and the whole under "". NaN stands for no score."""
    names = list(dict.fromkeys(name for completion in completions for name in completion.rewards))
    rewards = {
        name: np.array([c.rewards.get(name) for c in completions], dtype=float)
        for name in names[:_MOST_FUNCTIONS]
    }
    whole = np.array([paid(completion, weights) for completion in completions], dtype=float)
    return rewards | {"": whole} if np.isfinite(whole).any() else rewards


def _is_reward_known(
    completions: Sequence[Completion], rewards: Mapping[str, Floats], weights: Mapping[str, float | None]
) -> bool:
    """It was saved, or each function that varies has a known weight or is the only one."""
    if any(completion.total is not None for completion in completions):
        return True
    functions = {name: scores[np.isfinite(scores)] for name, scores in rewards.items() if name}
    varying = [name for name, scores in functions.items() if len(np.unique(scores)) > 1]
    return len(varying) < 2 or all(weights.get(name) is not None for name in varying)


def _commonest_word(batch: Batch) -> float:
    words = Counter(
        word for c, late in zip(batch.completions, batch.is_late) if late for word in c.text[-2_000:].split()
    )
    return words.most_common(1)[0][1] / words.total() if words else 0


def _before_and_after(
    batch: Batch, trends: list[tuple[Flags, float]]
) -> tuple[Completion, Completion] | None:
    if batch.windows is None:
        return None
    lengths = np.log1p([len(completion.text) for completion in batch.completions])
    modernity = sum((change * holders for holders, change in trends), np.zeros(len(batch)))
    scores = []
    for window in (batch.is_early, batch.is_late):
        # The most typical of its time, and not the most striking.
        distance = (
            np.abs(modernity - np.median(modernity[window]))
            + np.abs(lengths - np.median(lengths[window])) / 4
        )
        scores.append(np.where(window, distance, np.inf))
    best_by_prompt = np.full((2, batch.prompts.max() + 1), np.inf)
    for side, distance in enumerate(scores):
        np.minimum.at(best_by_prompt[side], batch.prompts, distance)
    both = best_by_prompt.sum(axis=0)
    allowed = batch.prompts == np.argmin(both) if np.isfinite(both.min()) else np.ones(len(batch), dtype=bool)
    before, after = (
        batch.completions[int(np.argmin(np.where(allowed, distance, np.inf)))] for distance in scores
    )
    return before, after


def without_text(writing: Writing) -> Writing:
    """Its numbers stay, so that no finding changes."""
    blank = Wording("", "")
    solving = writing.solving
    return replace(
        writing,
        trends=Trends(visible_from=writing.trends.visible_from),
        payments=tuple(
            replace(each, phrases=tuple(replace(p, wording=blank, example=None) for p in each.phrases))
            for each in writing.payments
        ),
        bonus=writing.bonus and replace(writing.bonus, tag="", example=None),
        solving=solving and replace(solving, hardest=(), settled=()),
        before_and_after=None,
        has_text=False,
    )
