"""Names and steps for the models that have no run."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import PurePosixPath

from runcard.model.evaluation import Evaluation
from runcard.model.score import Score, Subject
from runcard.names.models import is_hosted
from runcard.names.name import Role, parse
from runcard.names.paths import last_name, telling_parts, without_home
from runcard.names.references import is_numbered_base, is_outsider
from runcard.names.training import METHODS, SUPERVISED, Phase, phase_of, says_trained
from runcard.names.words import pieces_in, table, words_in
from runcard.read.scores.tools import inspect_ai

_BASELINE = table("baseline")
_NUMBERED = re.compile(r"(.*[^\W_])[-_](\d{1,9})")
# Scripts give the final model such a step, to sort it after the checkpoints.
_SORTS_LAST = re.compile(r"9{4,}|10{6,}")
_FEWEST_NUMBERS, _LEAST_INTERVAL = 3, 10
_NAMES_A_SETTING = re.compile(
    r"(seed|rank|r|alpha|bs|bsz|batch|size|len|length|k|n|shots?|tokens|data)$", re.I
)


def stated_step(score: Score, *, is_sole_model: bool) -> int | None:
    subject = score.subject
    if subject.step is not None:
        # A real step of 9,999 is in the checkpoint's name too.
        if _SORTS_LAST.fullmatch(str(subject.step)) and parse(f"{subject.model} {subject.label}").is_final:
            return None
        # A script that is given merged weights writes step 0, whichever checkpoint they are.
        in_name = parse(PurePosixPath(score.source).name).step if is_sole_model else None
        return subject.step or in_name or 0
    texts = [subject.model, subject.label, *([score.source] if is_sole_model else [])]
    steps = (parse(text).step for text in texts)
    return next((step for step in steps if step is not None), None)


def stated_name(score: Score) -> str:
    subject = score.subject
    name = last_name(subject.label) or subject.group or last_name(subject.model)
    if name and subject.seed is not None and str(subject.seed) not in pieces_in(name):
        return f"{name} seed {subject.seed}" if not is_called_base(name) else name
    return name


def name_by_place(score: Score) -> str:
    return last_name("/".join(telling_places(score)))


def is_called_base(name: str) -> bool:
    """By its first word, unless the rest tells of training: neither `Qwen-Base-GRPO` nor `base_lr1e-5` is."""
    return (parse(name).role is Role.BASE or is_numbered_base(name)) and not says_trained(name)


def is_of_an_outsider(name: str, subject: Subject) -> bool:
    """A row may be called after its prompt, and give the hosted model beside that."""
    return is_outsider(name) or (
        is_hosted(last_name(subject.model)) and is_outsider(f"{name} {subject.model}")
    )


def mentions_baseline(name: str) -> bool:
    """That may be the untrained model, or a rival method."""
    return not _BASELINE.isdisjoint(words_in(name)) and not says_trained(name)


def is_supervised_baseline(name: str) -> bool:
    """As `sft_baseline`: what a later method began from, or its rival."""
    words = set(words_in(name))
    return bool(words & _BASELINE) and words & METHODS == SUPERVISED


def phase_in(score: Score, *, is_sole_model: bool) -> Phase | None:
    """By its own name, or else by its file's."""
    subject = score.subject
    names = [last_name(subject.label), last_name(subject.model)]
    if is_sole_model:
        names.append(name_by_place(score))
    return next(filter(None, map(phase_of, names)), None)


def place_of(score: Score) -> str:
    """Its file with no suffix and no home folder. lm-eval spells a model's path with `__`."""
    path = PurePosixPath(score.source)
    place = path.parent if inspect_ai.has_generated_name(path) else path.with_suffix("")
    # `x.partial.jsonl` is `x` while it is being written.
    place = place.with_suffix("") if place.suffix == ".partial" else place
    return without_home(str(place)).replace("__", "/")


def benchmark_words(score: Score) -> set[str]:
    return {*words_in(f"{score.benchmark} {score.part_of}"), "".join(words_in(score.benchmark))}


def telling_places(score: Score) -> list[str]:
    return telling_parts(place_of(score), benchmark_words(score))


def with_numbers_as_steps(evaluations: Sequence[Evaluation]) -> list[Evaluation]:
    """`ours_50`, `ours_100` and `ours_150` are one model, unlike `seed_1` or `rank_8`."""
    numbered = {
        scored: found
        for scored in evaluations
        if scored.run is None and scored.step is None and not scored.is_named
        if (found := _NUMBERED.fullmatch(scored.model))
    }
    numbers = defaultdict(set)
    for found in numbered.values():
        numbers[_stem(found)].add(int(found[2]))
    stepped = {stem for stem, seen in numbers.items() if _are_steps(stem, sorted(seen))}
    renamed = {
        scored: replace(scored, model=found[1], step=int(found[2]), step_is_guessed=True)
        for scored, found in numbered.items()
        if _stem(found) in stepped
    }
    return [renamed.get(scored, scored) for scored in evaluations]


def _stem(numbered: re.Match[str]) -> str:
    return numbered[1].rpartition("/")[2]


def _are_steps(stem: str, numbers: list[int]) -> bool:
    if len(numbers) < _FEWEST_NUMBERS or _NAMES_A_SETTING.match(words_in(stem)[-1]):
        return False
    gaps = {later - earlier for earlier, later in pairwise(numbers)}
    return len(gaps) == 1 and math.gcd(*numbers) >= _LEAST_INTERVAL
