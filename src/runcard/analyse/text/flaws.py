"""Loops, empty answers, identical texts and stray scripts: in which completions, and as curves."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from runcard.analyse.text.batch import Batch
from runcard.analyse.text.marks import has_loop, is_empty, is_loop, is_tag_soup
from runcard.analyse.text.scripts import has_stray_script, usual_scripts
from runcard.model.run import Flags, Series
from runcard.names.metrics import evaluation_key, usual_key
from runcard.names.metrics.roles import Role

# A shorter text may be the right answer to many prompts.
_LONG_ANSWER = 40


@dataclass(frozen=True)
class Flaws:
    loops: Flags
    empty: Flags
    stray: Flags
    tag_soup: Flags
    # It is the one long text that the most prompts got, late in the run.
    one_text: Flags
    usual_scripts: frozenset[str]


def flaws_in(batch: Batch) -> Flaws:
    texts = [completion.text for completion in batch.completions]
    late = {
        (text, prompt)
        for text, prompt, is_late in zip(texts, batch.prompts.tolist(), batch.is_late)
        if is_late
    }
    prompts_by_text = Counter(text for text, _ in sorted(late) if len(text) >= _LONG_ANSWER)
    commonest = next(
        (text for text, n in prompts_by_text.most_common(1) if n > 1 and not is_loop(text)), None
    )
    usual = usual_scripts([c for c, is_early in zip(batch.completions, batch.is_early) if is_early])
    return Flaws(
        loops=np.array([has_loop(completion) for completion in batch.completions]),
        empty=np.array([is_empty(text) for text in texts]),
        stray=np.array([has_stray_script(completion, usual) for completion in batch.completions]),
        tag_soup=np.array([is_tag_soup(c.text, c.prompt) for c in batch.completions]),
        one_text=np.array([text == commonest for text in texts]),
        usual_scripts=usual,
    )


def flaw_curves(batch: Batch, flaws: Flaws, *, is_evaluation: bool) -> dict[str, Series]:
    curves = {
        Role.CHARACTERS: batch.curve(np.array([len(c.text) for c in batch.completions], dtype=float)),
        Role.LOOPS: batch.curve(flaws.loops),
        Role.EMPTY: batch.curve(flaws.empty),
        Role.STRAY_SCRIPT: batch.curve(flaws.stray),
    }
    in_groups = [c for c, size in zip(batch.completions, batch.group_sizes[batch.groups]) if size > 1]
    if batch.has_prompts and in_groups:
        curves[Role.IDENTICAL_GROUPS] = _identical_groups(Batch(in_groups))
    by_key = {usual_key(role): curve for role, curve in curves.items()}
    return {evaluation_key(key): curve for key, curve in by_key.items()} if is_evaluation else by_key


def _identical_groups(batch: Batch) -> Series:
    distinct = {(group, c.text) for group, c in zip(batch.groups.tolist(), batch.completions)}
    texts_in_group = np.bincount([group for group, _ in distinct])
    return batch.curve(texts_in_group[batch.groups] == 1)
