"""The selection of a run's completions that its viewer holds, and what the page says of it."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from runcard.analyse.episodes.tool_use import ToolUse
from runcard.analyse.text.rightness import pass_mark_in
from runcard.common.wording import number, plural
from runcard.compare.results import RunResult
from runcard.model.completion import Completion, Completions
from runcard.present.charts.pack import deflated
from runcard.present.pages.sample_cards import Excerpt, ShownGroup, shown_group, shown_prompts
from runcard.present.pages.sample_choice import choose
from runcard.present.pages.sample_episodes import EpisodeFilters
from runcard.present.pages.sample_groups import Group, Mark, grouped
from runcard.present.pages.sample_phrases import PhraseFilter, phrase_filters

if TYPE_CHECKING:
    from runcard.analyse.text.writing import Writing

# In characters. Under a tight budget, more texts are worth more than longer ones.
_LONGEST_TEXT, _LONGEST_TEXT_IF_TIGHT, _TIGHT_BUDGET = 2_000, 700, 80_000
_EVALUATION_SHARE = 0.25
_MOST_WANTED_STEPS = 8
# A step that is not in the sample is read whole, so only where steps hold no more than this.
_MOST_COMPLETIONS_PER_STEP = 2_000
_CARDS_WITHOUT_SCRIPTS = 2
_LABELS = {
    Mark.WRONG: "Well paid but wrong",
    Mark.LOOPS: "Loops",
    Mark.CUT: "Cut off",
    Mark.EMPTY: "Empty",
    Mark.STRAY: "Stray script",
    Mark.TAGS: "Unmatched tags",
    Mark.ERRORS: "Tool errors",
    Mark.UNANSWERED: "Unanswered calls",
}
# The search for leaks reads only escapes by number.
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\"}


@dataclass(frozen=True)
class Filter:
    label: str
    offered: bool
    # What it finds, or why it is not offered.
    note: str
    # Of a filter for a phrase: a literal part of it, to mark in the texts.
    snippet: str | None = None
    # Otherwise only a link leads to it.
    listed: bool = True


@dataclass(frozen=True)
class SampleSet:
    """Of training, or of evaluation."""

    name: str
    coverage: str
    filters: dict[str, Filter]
    prompts: dict[str, Excerpt]
    groups: list[ShownGroup]

    @property
    def ends(self) -> list[ShownGroup]:
        """A little of the first and the last step, for a reader without JavaScript."""
        first_at = {group.step: group for group in reversed(self.groups)}
        groups = [first_at[step] for step in sorted({min(first_at), max(first_at)})]
        return [replace(group, cards=group.cards[:_CARDS_WITHOUT_SCRIPTS]) for group in groups]


@dataclass(frozen=True)
class Samples:
    # The run's own completions, then any that were held out.
    sets: list[SampleSet]
    packed: str

    @property
    def steps(self) -> list[int]:
        return sorted({group.step for group in self.sets[0].groups})


def select_samples(
    completions: Completions,
    sample: Sequence[Completion],
    *,
    weights: Mapping[str, float | None],
    budget: int,
    wanted: Sequence[int] = (),
    must_show: Sequence[Completion] = (),
    writing: "Writing | None" = None,
    tool_use: ToolUse | None = None,
) -> Samples | None:
    """From `sample`, which is `completions.sample()`, about `budget` characters.

    Always among them are `must_show`, which are not of `held_out`, and the steps nearest to `wanted`.
    `writing` and `tool_use` are what the page says of them, with which the viewer must agree.
    """
    if not sample:
        return None
    held_out = completions.held_out
    evaluated = held_out.sample() if held_out and not held_out.problem else []
    longest_text = _LONGEST_TEXT_IF_TIGHT if budget < _TIGHT_BUDGET else _LONGEST_TEXT
    evaluation_budget = round(budget * _EVALUATION_SHARE) if evaluated else 0

    of_episodes = EpisodeFilters(tool_use) if tool_use else None
    if of_episodes:
        must_show = [*must_show, *of_episodes.examples(sample)]
    wanted = wanted[:_MOST_WANTED_STEPS]
    sample = [*sample, *_beyond_sample(completions, sample, wanted)]
    unread = [completion for completion in must_show if completion not in sample]
    pass_mark = writing.pass_mark if writing else None
    scripts = writing.usual_scripts if writing else frozenset()
    phrases = phrase_filters(writing) if writing else []
    in_training = grouped([*sample, *unread], weights, pass_mark, scripts)
    name = "evaluation" if completions.is_evaluation else "training"
    sets = [
        _sample_set(
            name,
            completions,
            in_training,
            wanted,
            must_show,
            budget - evaluation_budget,
            longest_text,
            phrases,
            of_episodes,
        )
    ]
    if held_out and evaluated:
        groups = grouped(evaluated, weights, pass_mark_in(evaluated, weights), scripts)
        sets.append(
            _sample_set(
                "evaluation", held_out, groups, (), (), evaluation_budget, longest_text, phrases, of_episodes
            )
        )
    return Samples(sets, packed(sets))


def sample_packs(by_run: Mapping[RunResult, Samples]) -> dict[str, str]:
    """A pack for each run, and one that says which runs have which prompts."""
    index = [
        {
            "id": result.id,
            "name": result.run.name,
            "prompts": {sample_set.name: list(sample_set.prompts) for sample_set in samples.sets},
        }
        for result, samples in by_run.items()
    ]
    packs = {f"samples-{result.id}": samples.packed for result, samples in by_run.items()}
    return packs | {"samples-index": packed(index)}


def _beyond_sample(
    completions: Completions, sample: Sequence[Completion], wanted: Sequence[int]
) -> list[Completion]:
    """A short incident may lie between the sampled steps."""
    steps = completions.steps
    nearest = {min(steps, key=lambda step: abs(step - target)) for target in wanted}
    missing = sorted(nearest - {completion.step for completion in sample})
    if not missing or completions.count > _MOST_COMPLETIONS_PER_STEP * len(steps):
        return []
    return [completion for step in missing for completion in completions.at(step)]


def _sample_set(
    name: str,
    completions: Completions,
    groups: list[Group],
    wanted: Sequence[int],
    must_show: Sequence[Completion],
    budget: int,
    longest_text: int,
    phrases: Sequence[PhraseFilter],
    of_episodes: EpisodeFilters | None,
) -> SampleSet:
    picks = choose(groups, wanted, must_show, budget, longest_text)
    shown = [shown_group(pick, longest_text, phrases, of_episodes) for pick in picks]
    prompts = shown_prompts([pick.group for pick in picks], longest_text)
    filters = _filters(groups)
    for phrase in phrases:
        filters[phrase.key] = Filter(phrase.label, offered=True, note="", snippet=phrase.wording.snippet)
    for key, label in of_episodes.labels.items() if of_episodes else ():
        filters[key] = Filter(label, offered=True, note="", snippet="", listed=False)
    return SampleSet(name, _coverage(name, completions, shown), filters, prompts, shown)


def _coverage(name: str, completions: Completions, shown: list[ShownGroup]) -> str:
    cards = [card for group in shown for card in group.cards]
    count = completions.count
    if len(cards) >= count:
        text = f"This report holds all that was saved in {name}: {count:,} {plural('completion', count)}."
    else:
        steps, saved_steps = len({group.step for group in shown}), len(completions.steps)
        text = (
            f"This report holds {len(cards):,} of the {count:,} completions saved in {name}, from {steps:,} "
            f"of {saved_steps:,} {plural('step', saved_steps)}. Search and filters cover only this "
            "selection. It favours the best, the worst and the odd, so its counts are not rates."
        )
    boxes = [box for card in cards for box in card.boxes]
    if any(card.text.left_out for card in cards) or any(
        box.text.left_out or box.kind == "gap" for box in boxes
    ):
        text += " Long texts lose their middle, which the filters cover and search does not."
    return text


def _filters(groups: list[Group]) -> dict[str, Filter]:
    saved = [completion for group in groups for completion in group.saved]
    scoring = groups[0].scoring
    function = scoring.correctness
    best_wrong = number(scoring.pass_mark.best_wrong) if scoring.pass_mark else "0"
    notes = {
        Mark.WRONG: f"These score {best_wrong} or less on “{function}”, yet were paid more than their "
        "group's mean, or than a right one in it.",
        Mark.LOOPS: "These repeat themselves far more than sound text does.",
        Mark.CUT: "The length limit ended these.",
        Mark.EMPTY: "These hold nothing but white space and special tokens.",
        Mark.STRAY: "These have letters of a script that neither their prompt nor the early texts are in.",
        Mark.TAGS: "These hold many tags that nobody asked for, and that are not closed or not opened.",
    }
    if any(completion.calls for completion in saved):
        notes[Mark.ERRORS] = "A tool answered these with an error."
        notes[Mark.UNANSWERED] = "These hold a call that got no result."
    if any(
        answer.advantage is None and len(answer.rewards) > 1 and not scoring.is_exact(answer)
        for answer in saved
    ):
        notes[Mark.WRONG] += " A reward whose weight is not known is taken to count once."
    lacking = {}
    if function is None:
        lacking[Mark.WRONG] = "no reward's name says that it checks the answer"
    elif not any(completion.prompt or completion.advantage is not None for completion in saved):
        lacking[Mark.WRONG] = "the files do not say which completions form a group"
    if all(completion.cut_off is None for completion in saved):
        lacking[Mark.CUT] = "the files do not say which completions reached the length limit"
    for mark, reason in lacking.items():
        notes[mark] = f"There is no filter for “{_LABELS[mark].lower()}”: {reason}."
    return {mark: Filter(_LABELS[mark], mark not in lacking, notes[mark]) for mark in Mark if mark in notes}


def packed(content: object) -> str:
    """As compact text for a page: base64 of zlib of a line of JSON."""
    line = json.dumps(content, default=vars, separators=(",", ":"))
    line = re.sub(r"\\([nrt\\])", lambda escape: f"\\u{ord(_ESCAPED[escape[1]]):04x}", line)
    return deflated(line.encode())
