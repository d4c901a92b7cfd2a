"""Chosen completions as they are shown. `static/samples/types.d.ts` repeats these shapes for the browser."""

from collections.abc import Sequence
from dataclasses import dataclass
from os.path import commonprefix

from runcard.common.masking import masked
from runcard.common.wording import number
from runcard.model.completion import Completion
from runcard.present.pages.sample_choice import Pick
from runcard.present.pages.sample_groups import Group, Mark
from runcard.present.pages.sample_phrases import PhraseFilter

# Of a system prompt that all prompts share, this much shows which one it is.
_SHARED_OPENING_KEPT = 160
# To leave out less would save no more than it takes to say so.
_LEAST_LEFT_OUT = 100


@dataclass(frozen=True)
class Excerpt:
    start: str
    left_out: int = 0
    end: str = ""


@dataclass(frozen=True)
class Card:
    text: Excerpt
    rank: str
    scores: list[tuple[str, str]]
    marks: list[Mark]
    # The keys of the phrase filters that find it.
    phrases: list[str]


@dataclass(frozen=True)
class ShownGroup:
    step: int
    # The prompt's key.
    prompt: str
    # Of the whole group, however few of it are shown.
    facts: str
    cards: list[Card]


def shown_group(pick: Pick, longest_text: int, filters: Sequence[PhraseFilter]) -> ShownGroup:
    group = pick.group
    cards = []
    for position in pick.positions:
        completion = group.completions[position]
        text = _excerpt(masked(completion.text), longest_text // 2, longest_text // 2)
        marks = [mark for mark in Mark if group.has(completion, mark)]
        phrases = [phrase.key for phrase in filters if phrase.finds(group, completion)]
        cards.append(Card(text, _rank(group, completion), _scores(group, completion), marks, phrases))
    return ShownGroup(group.step, group.key, _facts(group), cards)


def shown_prompts(groups: Sequence[Group], longest_text: int) -> dict[str, Excerpt]:
    """By key. What all of them begin with gives way to what tells them apart."""
    prompts = {group.key: masked(group.prompt) for group in groups if group.prompt}
    opening = commonprefix(list(prompts.values()))  # noqa: RUF071 (these are not paths)
    shared = opening.rfind("\n") + 1 if len(prompts) > 1 else 0
    excerpts = {}
    for key, prompt in prompts.items():
        if shared > _SHARED_OPENING_KEPT:
            unshared = min(len(prompt) - shared, longest_text)
            excerpts[key] = _excerpt(prompt, _SHARED_OPENING_KEPT, unshared)
        else:
            excerpts[key] = _excerpt(prompt, longest_text // 2, longest_text // 2)
    return excerpts


def _excerpt(text: str, start: int, end: int) -> Excerpt:
    """The end stays too, since that is where answers are."""
    left_out = len(text) - start - end
    if left_out < _LEAST_LEFT_OUT:
        return Excerpt(text)
    return Excerpt(text[:start], left_out, text[len(text) - end :])


def _rank(group: Group, completion: Completion) -> str:
    merit = group.merit(completion)
    if merit is None or len(group.merits) == 1:
        return ""
    if not group.merit_gap:
        return "Tied"
    return {max(group.merits): "Best", min(group.merits): "Worst"}.get(merit, "")


def _scores(group: Group, completion: Completion) -> list[tuple[str, str]]:
    scores = list(completion.rewards.items())
    reward = group.scoring.reward(completion)
    if group.scoring.is_exact(completion) and [value for _, value in scores] != [reward]:
        scores.insert(0, ("total" if scores else "reward", reward))
    if completion.advantage is not None:
        scores.append(("advantage", completion.advantage))
    return [(name, number(value)) for name, value in scores]


def _facts(group: Group) -> str:
    if not group.prompt or len(group.saved) == 1:
        return ""
    facts = [f"group of {len(group.saved):,}"]
    verdicts = [group.scoring.is_right(completion) for completion in group.saved]
    if None not in verdicts:
        facts.append(f"{verdicts.count(True):,} right")
    if group.mean_reward is not None and all(map(group.scoring.is_exact, group.saved)):
        facts.append(f"mean reward {number(group.mean_reward)}")
    return ", ".join(facts)
