"""Which completions go into a report, when there is no room for all."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from runcard.model.completion import Completion
from runcard.present.pages.sample_groups import Group, Mark

_Item = TypeVar("_Item")

_SPREAD_STEPS, _PROMPTS_PER_STEP, _STEPS_PER_HISTORY = 12, 3, 8
_PAIR, _PER_PROMPT, _PER_STEP_WITHOUT_PROMPTS = 2, 4, 12
_EXAMPLES_PER_MARK = 40
# What a completion's scores take, counted in characters of text.
_OVERHEAD = 150
# An episode gets the room of so many completions.
TEXTS_PER_EPISODE = 3


class Pick(NamedTuple):
    group: Group
    # In `group.completions`.
    positions: Sequence[int]


class _Choice:
    def __init__(self, longest_text: int) -> None:
        self.longest_text = longest_text
        self.positions: dict[Group, set[int]] = {}
        self.prompts: set[str] = set()
        self.spent = 0

    def cost(self, pick: Pick) -> int:
        new = set(pick.positions) - self.positions.get(pick.group, set())
        sizes = [self._size(pick.group.completions[position]) for position in new]
        if pick.group.prompt not in self.prompts:
            sizes.append(min(len(pick.group.prompt), self.longest_text))
        return sum(size + _OVERHEAD for size in sizes)

    def _size(self, completion: Completion) -> int:
        return min(completion.characters, self.longest_text * (TEXTS_PER_EPISODE if completion.turns else 1))

    def take(self, pick: Pick) -> None:
        self.spent += self.cost(pick)
        self.positions.setdefault(pick.group, set()).update(pick.positions)
        self.prompts.add(pick.group.prompt)

    def take_within(self, picks: Iterable[Pick], budget: float) -> bool:
        """Whether all of them fitted."""
        for pick in picks:
            if self.spent + self.cost(pick) > budget:
                return False
            self.take(pick)
        return True


def choose(
    groups: list[Group],
    wanted: Sequence[int],
    must_show: Sequence[Completion],
    budget: int,
    longest_text: int,
) -> list[Pick]:
    """In order of steps. `budget` is in characters.

    Whatever it is, there are `must_show`, the first and last step, those nearest to `wanted`, and an
    example of each mark.
    """
    everything = [_first(group, len(group.saved)) for group in groups]
    if _Choice(longest_text).take_within(everything, budget):
        return everything

    by_step = _by_step(groups)
    steps = list(by_step)
    near_wanted = [min(steps, key=lambda step: abs(step - target)) for target in wanted]
    needed_steps = list(dict.fromkeys([steps[0], steps[-1], *near_wanted]))
    examples = [list(islice(_marked(groups, mark), _EXAMPLES_PER_MARK)) for mark in Mark]
    examples = [picks for picks in examples if picks]

    choice = _Choice(longest_text)
    for pick in _holding(groups, must_show):
        choice.take(pick)
    for step in needed_steps:
        choice.take(_first(by_step[step][0], _PAIR))
    for picks in examples:
        choice.take(picks[0])

    # Each purpose gets an equal share of what is left, and passes on what it does not use.
    spread = [by_step[step] for step in dict.fromkeys([*needed_steps, *_spread(steps)[:_SPREAD_STEPS]])]
    histories = _histories(groups)
    purposes = [
        _in_turn(examples),
        _at_ends(histories),
        _over_training([history for history in histories if len(history) > 1]),
        _at_steps(spread),
    ]
    for done, purpose in enumerate(purposes):
        choice.take_within(purpose, choice.spent + (budget - choice.spent) / (len(purposes) - done))
    choice.take_within((_first(group, _PAIR) for group in _spread(groups)), budget)
    in_order = [group for at_step in by_step.values() for group in at_step]
    return [Pick(group, sorted(choice.positions[group])) for group in in_order if group in choice.positions]


def _first(group: Group, count: int) -> Pick:
    return Pick(group, range(min(count, len(group.saved))))


def _by_step(groups: list[Group]) -> dict[int, list[Group]]:
    """At each, first the prompt that any run would choose, then those whose rewards differ most."""
    by_step = defaultdict(list)
    for group in groups:
        by_step[group.step].append(group)
    for at_step in by_step.values():
        at_step.sort(key=lambda group: group.key)
        at_step[1:] = sorted(at_step[1:], key=lambda group: -group.merit_gap)
    return by_step


def _histories(groups: list[Group]) -> list[list[Group]]:
    """By the prompt's hash, so that runs on the same data choose the same prompts."""
    by_key = defaultdict(list)
    for group in groups:
        if group.prompt:
            by_key[group.key].append(group)
    return [by_key[key] for key in sorted(by_key)]


def _holding(groups: list[Group], completions: Sequence[Completion]) -> Iterator[Pick]:
    by_place = {(group.step, group.prompt): group for group in groups}
    for completion in completions:
        group = by_place[completion.step, completion.prompt]
        yield Pick(group, [group.completions.index(completion)])


def _marked(groups: list[Group], mark: Mark) -> Iterator[Pick]:
    """One from a group, from all over training."""
    for group in _spread(groups):
        for position, completion in enumerate(group.completions):
            if group.has(completion, mark):
                yield Pick(group, [position])
                break


def _in_turn(lists: list[list[Pick]]) -> Iterator[Pick]:
    for turn in range(max(map(len, lists), default=0)):
        yield from (picks[turn] for picks in lists if turn < len(picks))


def _at_ends(histories: list[list[Group]]) -> Iterator[Pick]:
    for history in histories:
        yield _first(history[-1], _PAIR)
        yield _first(history[0], _PAIR)


def _over_training(histories: list[list[Group]]) -> Iterator[Pick]:
    for history in histories:
        for group in _spread(history)[:_STEPS_PER_HISTORY]:
            yield _first(group, _PAIR)


def _at_steps(steps: list[list[Group]]) -> Iterator[Pick]:
    """A prompt at every step before a second at any."""
    for turn in range(_PROMPTS_PER_STEP):
        for at_step in steps:
            if turn < len(at_step):
                group = at_step[turn]
                yield _first(group, _PER_PROMPT if group.prompt else _PER_STEP_WITHOUT_PROMPTS)


def _spread(items: Sequence[_Item]) -> list[_Item]:
    """The last, the first, the middle, the quarters and so on: any start of the list covers the whole."""
    last = len(items) - 1
    order = list(dict.fromkeys([last, 0]))
    gaps = deque([(0, last)])
    while gaps:
        low, high = gaps.popleft()
        if high - low > 1:
            middle = (low + high) // 2
            order.append(middle)
            gaps += [(low, middle), (middle, high)]
    return [items[position] for position in order]
