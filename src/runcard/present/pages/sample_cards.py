"""Chosen completions as they are shown. `static/samples/types.d.ts` repeats these shapes for the browser."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from os.path import commonprefix

from runcard.common.masking import masked
from runcard.common.wording import number, plural
from runcard.model.completion import Completion
from runcard.present.pages.sample_choice import TEXTS_PER_EPISODE, Pick
from runcard.present.pages.sample_episodes import EpisodeFilters, conversation
from runcard.present.pages.sample_groups import Group, Mark
from runcard.present.pages.sample_phrases import PhraseFilter

# Of a system prompt that all prompts share, this much shows which one it is.
_SHARED_OPENING_KEPT = 160
# To leave out less would save no more than it takes to say so.
_LEAST_LEFT_OUT = 100
_BOXES_AT_EACH_END, _TROUBLED_BOXES, _SHORTEST_BOX = 16, 6, 160


@dataclass(frozen=True)
class Excerpt:
    start: str
    left_out: int = 0
    end: str = ""


@dataclass(frozen=True)
class Box:
    """A part of a conversation. `kind` is "model", "call", "result", "user" or "gap"."""

    kind: str
    label: str
    trouble: str
    text: Excerpt


@dataclass(frozen=True)
class Card:
    # Empty for an episode, which has boxes instead.
    text: Excerpt
    rank: str
    scores: list[tuple[str, str]]
    marks: list[Mark]
    # The keys of the further filters that find it: for phrases, tools and endings.
    phrases: list[str]
    boxes: list[Box]


@dataclass(frozen=True)
class ShownGroup:
    step: int
    # The prompt's key.
    prompt: str
    # Of the whole group, however few of it are shown.
    facts: str
    cards: list[Card]


def shown_group(
    pick: Pick, longest_text: int, filters: Sequence[PhraseFilter], of_episodes: EpisodeFilters | None
) -> ShownGroup:
    group = pick.group
    cards = []
    for position in pick.positions:
        completion = group.completions[position]
        boxes = _boxes(completion, TEXTS_PER_EPISODE * longest_text)
        text = _excerpt("" if boxes else masked(completion.text), longest_text // 2, longest_text // 2)
        marks = [mark for mark in Mark if group.has(completion, mark)]
        phrases = [phrase.key for phrase in filters if phrase.finds(group, completion)]
        phrases += of_episodes.keys_of(completion) if of_episodes else []
        cards.append(Card(text, _rank(group, completion), _scores(group, completion), marks, phrases, boxes))
    return ShownGroup(group.step, group.key, _facts(group), cards)


def _boxes(episode: Completion, room: int) -> list[Box]:
    """A long conversation keeps its two ends, and the first troubles between them."""
    said = conversation(episode)
    middle = range(_BOXES_AT_EACH_END, len(said) - _BOXES_AT_EACH_END)
    troubled = [at for at in middle if said[at].trouble][:_TROUBLED_BOXES]
    dropped = set(middle).difference(troubled, (at - 1 for at in troubled))
    half = _longest_box([len(part.text) for at, part in enumerate(said) if at not in dropped], room) // 2
    boxes: list[Box] = []
    for is_dropped, stretch in groupby(enumerate(said), key=lambda pair: pair[0] in dropped):
        parts = [part for _, part in stretch]
        if is_dropped:
            boxes.append(Box("gap", f"{len(parts):,} {plural('part', len(parts))} left out", "", Excerpt("")))
        else:
            boxes += [
                Box(part.kind, part.label, part.trouble, _excerpt(part.text, half, half)) for part in parts
            ]
    return boxes


def _longest_box(lengths: list[int], room: int) -> int:
    """Short texts stay whole, and the long ones share what is left."""
    for done, length in enumerate(sorted(lengths)):
        share = room // (len(lengths) - done)
        if length > share:
            return max(share, _SHORTEST_BOX)
        room -= length
    return max(lengths, default=0)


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
