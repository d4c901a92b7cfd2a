"""All that is looked for in the wording, as the columns of one table: phrases, tags and layouts of tags."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from runcard.analyse.quantiles import normal_ppf
from runcard.analyse.text.batch import Batch
from runcard.analyse.text.grams import TAG, Grams, Wording
from runcard.analyse.text.matching import holds, layout_of
from runcard.model.run import Flags, Floats

# Phrases are sought in so many characters in all, but in at least the second figure of each text.
_MOST_CHARACTERS, _FEWEST_CHARACTERS = 4_000_000, 600
_FEWEST_HOLDERS = 8
_MOST_TAGS, _TIMES = 40, (1, 2, 3, 5, 10)
# Two features tell the same thing if their completions overlap by this much (Jaccard).
_SAME_COMPLETIONS, _ALL_BUT_THE_SAME = 0.7, 0.9
_ENDS_A_PHRASE, _STARTS_A_PHRASE = frozenset(".,:;)]，。"), frozenset('\\(",')
_MOST_LOOKED_AT = 300
_FUNCTION_WORDS = """a an the of to in on at by for from with as and or but that this these it its is
    are was be we i you they he she can will have has not so if then which there s"""
_FILLERS = frozenset(_FUNCTION_WORDS.split())


@dataclass(frozen=True)
class Feature:
    wording: Wording
    holders: Flags
    # The position of a completion that shows it.
    example: int
    # Its tokens in `Features.grams`. Empty for a tag or a layout.
    phrase: Sequence[int] = ()


def critical_errors(tests: int, chance: float) -> float:
    """How many standard errors all of so many tests stay within, but for that chance (Bonferroni)."""
    return -normal_ppf(chance / 2 / max(tests, 1))


class Features:
    def __init__(self, batch: Batch) -> None:
        texts = [completion.text for completion in batch.completions]
        self.limit = _character_limit([len(text) for text in texts])
        self.is_cut = any(len(text) > self.limit for text in texts)
        self._texts = texts
        self.grams = Grams(texts, self.limit, _FEWEST_HOLDERS)
        # Tags are quick to find, and so are sought in the whole text.
        tags = [Counter(TAG.findall(text)) for text in texts]
        common = Counter(tag for own in tags for tag in own).most_common(_MOST_TAGS)
        self.tag_counts = {
            tag: np.array([own[tag] for own in tags]) for tag, held in common if held >= _FEWEST_HOLDERS
        }
        self._marks = [
            (Wording(tag, tag, times=times), counts >= times)
            for tag, counts in self.tag_counts.items()
            for times in _TIMES
        ]
        self._marks += _layouts(texts)
        marks = np.array([holders for _, holders in self._marks], dtype=float).reshape(-1, len(texts))
        self.matrix = sparse.hstack([sparse.csc_array(marks.T), self.grams.matrix], format="csc")
        self.is_layout = np.zeros(self.matrix.shape[1], dtype=bool)
        self.is_layout[: len(self._marks)] = [wording.is_layout for wording, _ in self._marks]

    def distinct(self, strengths: Floats, among: Flags, most: int, *, fillers: bool = False) -> list[Feature]:
        """The strongest columns that each tell something else, as they are `among` those completions.

        Mere punctuation and function words count only with `fillers`. Their holders are those of whole
        texts, and so may differ from the columns' if `is_cut`.
        """
        # Of equals, a tag and then the shortest phrase comes first.
        order = np.argsort(-strengths.round(2), kind="stable")[:_MOST_LOOKED_AT]
        chosen: list[Feature] = []
        for column in order[strengths[order] > 0].tolist():
            holders = self.matrix[:, [column]].toarray().ravel() > 0
            if not (holders & among).any() or any(_overlap(holders, other.holders) for other in chosen):
                continue
            feature = self._feature(column, holders, among, fillers=fillers)
            if feature and not any(_repeats(feature.wording, other.wording) for other in chosen):
                chosen.append(feature)
            if len(chosen) == most:
                break
        return [self.counted(found.phrase, found.example) if found.phrase else found for found in chosen]

    def counted(self, phrase: Sequence[int], example: int) -> Feature:
        """With its holders in whole texts: a phrase that leaves the ends may only have moved."""
        wording = self.grams.wording(phrase, example)
        return Feature(wording, np.array([holds(text, wording) for text in self._texts]), example, phrase)

    def _feature(self, column: int, holders: Flags, among: Flags, *, fillers: bool) -> Feature | None:
        if column < len(self._marks):
            return Feature(self._marks[column][0], holders, _middle(holders & among))
        phrase = self.grams.extended(self.grams.phrase(column - len(self._marks)), among)
        words = [word for word in self.grams.spelled(phrase) if any(map(str.isalpha, word))]
        if not fillers and _FILLERS.issuperset(words) and not self._is_refrain(phrase):
            return None
        holders = self.grams.holders(phrase)
        trimmed = self._trimmed(phrase)
        if are_all_but_the_same(holders, wider := self.grams.holders(trimmed)):
            phrase, holders = trimmed, wider
        example = _middle(holders & among)
        return Feature(self.grams.wording(phrase, example), holders, example, phrase)

    def _trimmed(self, phrase: list[int]) -> list[int]:
        """Without the punctuation that belongs to its neighbours."""
        words = [self.grams.words[token] for token in phrase]
        first = next((at for at, word in enumerate(words) if word not in _ENDS_A_PHRASE), 0)
        last = next(
            (at for at in reversed(range(len(words))) if words[at] not in _STARTS_A_PHRASE), len(words) - 1
        )
        return phrase[first : last + 1] or phrase

    def _is_refrain(self, phrase: list[int]) -> bool:
        """Such as "!!!!" or "####": no words, and yet a habit."""
        return len(phrase) >= 3 and len(set(phrase)) == 1 and bool(self.grams.spelled(phrase))


def _character_limit(lengths: Sequence[int]) -> int:
    limit = max(lengths)
    while limit > _FEWEST_CHARACTERS and np.minimum(lengths, limit).sum() > _MOST_CHARACTERS:
        limit = max(int(limit * 0.8) // 100 * 100, _FEWEST_CHARACTERS)
    return max(limit, _FEWEST_CHARACTERS)


def _layouts(texts: Sequence[str]) -> list[tuple[Wording, Flags]]:
    layouts = [layout_of(text) for text in texts]
    common = Counter(filter(None, layouts)).most_common(_MOST_TAGS)
    return [
        (
            Wording(layout, TAG.findall(layout)[-1], is_layout=True),
            np.array([own == layout for own in layouts]),
        )
        for layout, count in common
        if count >= _FEWEST_HOLDERS
    ]


def _middle(flags: Flags) -> int:
    positions = np.flatnonzero(flags)
    return int(positions[len(positions) // 2])


def are_all_but_the_same(first: Flags, second: Flags) -> bool:
    return _overlap(first, second, _ALL_BUT_THE_SAME)


def _overlap(first: Flags, second: Flags, share: float = _SAME_COMPLETIONS) -> bool:
    return bool((first & second).sum() > share * (first | second).sum())


def _repeats(new: Wording, old: Wording) -> bool:
    return not new.is_layout and (
        new.text.lower() in old.text.lower() or old.text.lower() in new.text.lower()
    )
