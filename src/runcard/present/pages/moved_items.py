"""The items that a model gained and lost against its baseline, with what each of the two answered."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest

from runcard.common.errors import RuncardError
from runcard.compare.results import Report
from runcard.compare.score_results import Gap, Model, ScoreTable
from runcard.model.score import ItemText, Questions
from runcard.present.pages.late_masking import masker

# In characters: all the quotes of a report, and one question or answer.
MOST_QUOTED, LONGEST_QUOTE = 1_000_000, 300
# What an item's markup and labels take, so that short items count too.
_MARKUP = 150
# Each costs the reading of a file.
_MOST_GAPS_QUOTED = 48
_Texts = dict[Questions | None, dict[int, ItemText]]


@dataclass(frozen=True)
class QuotedItem:
    question: str
    # Each with whose it is.
    answers: list[tuple[str, str]]

    @property
    def size(self) -> int:
        return _MARKUP + len(self.question) + sum(len(whose) + len(text) for whose, text in self.answers)


@dataclass(frozen=True)
class MovedItems:
    gap: Gap
    # Both by "gained" and "lost".
    counts: dict[str, int]
    quoted: dict[str, list[QuotedItem]]
    # Whether some went unquoted for want of room.
    is_cut: bool = False


def moved_items(score_table: ScoreTable, report: Report) -> list[MovedItems]:
    keys = {gap: _keys(gap) for gap in score_table.gaps.values() if gap.contrast.changes is not None}
    counts = {gap: {way: len(moved) for way, moved in ways.items()} for gap, ways in keys.items()}
    if not keys or not report.benchmarks.may_quote_items:
        return [MovedItems(gap, counts[gap], {}) for gap in keys]
    gaps = list(keys)[:_MOST_GAPS_QUOTED]
    texts, mask = _read({gap: keys[gap] for gap in gaps}), masker(report)
    room = MOST_QUOTED // len(report.benchmarks.tables)
    done: dict[Gap, MovedItems] = {}
    # The shortest first, so that the room which they leave goes to the others.
    for gap in sorted(gaps, key=lambda gap: sum(counts[gap].values())):
        quoted, is_cut = _quoted(gap, keys[gap], texts, mask, room // (len(gaps) - len(done)))
        room -= sum(item.size for items in quoted.values() for item in items)
        done[gap] = MovedItems(gap, counts[gap], quoted, is_cut)
    return [done.get(gap) or MovedItems(gap, counts[gap], {}, is_cut=True) for gap in keys]


def _keys(gap: Gap) -> dict[str, list[int]]:
    rose, fell = gap.contrast.gained, gap.contrast.lost
    if gap.column.example.lower_is_better:
        return {"gained": fell, "lost": rose}
    return {"gained": rose, "lost": fell}


def _file_of(model: Model, gap: Gap) -> Questions | None:
    items = model.cells[gap.column].measure.items
    return items.questions if items else None


def _read(keys: dict[Gap, dict[str, list[int]]]) -> _Texts:
    """Each file once, though a baseline serves many."""
    wanted: dict[Questions, set[int]] = defaultdict(set)
    for gap, ways in keys.items():
        for model in (gap.baseline, gap.other):
            if file := _file_of(model, gap):
                wanted[file].update(*ways.values())
    texts: _Texts = defaultdict(dict)
    for file, of_file in wanted.items():
        # The counts stand even if the file has gone since it was read.
        with suppress(RuncardError, OSError):
            ordered = sorted(of_file)
            texts[file] = dict(zip(ordered, file.texts(ordered))) if ordered else {}
    return texts


def _quoted(
    gap: Gap, keys: dict[str, list[int]], texts: _Texts, mask: Callable[[str], str], room: int
) -> tuple[dict[str, list[QuotedItem]], bool]:
    """A gained and a lost one in turn, and whether the room ran out."""
    models = (gap.baseline, gap.other)
    files = [texts[_file_of(model, gap)] for model in models]
    quoted: dict[str, list[QuotedItem]] = {way: [] for way in keys}
    for pair in zip_longest(*keys.values()):
        for way, key in zip(keys, pair):
            if key is None:
                continue
            item = _item(gap, [file.get(key, ItemText()) for file in files], mask)
            if not item.question and not item.answers:
                continue
            room -= item.size
            if room < 0:
                return quoted, True
            quoted[way].append(item)
    return quoted, False


def _item(gap: Gap, texts: Sequence[ItemText], mask: Callable[[str], str]) -> QuotedItem:
    before, after = texts
    answers = [
        ("Expected", before.expected or after.expected),
        (_whose(gap.baseline, gap, before), before.answer),
        (_whose(gap.other, gap, after), after.answer),
    ]
    shown = [(whose, _shortened(mask(text.strip()))) for whose, text in answers if text.strip()]
    return QuotedItem(_shortened(mask(before.question or after.question)), shown)


def _whose(model: Model, gap: Gap, item: ItemText) -> str:
    """An item's mark is the mean of all its answers, so the one shown may not bear it out."""
    is_one_of_several = item.has_other_answers or len(model.cells[gap.column].measure.scores) > 1
    return f"{model.name}, one of several" if is_one_of_several else model.name


def _shortened(text: str) -> str:
    """Its end: the start of a prompt is often the same for all, and an answer ends in its result."""
    return text if len(text) <= LONGEST_QUOTE else "…" + text[-LONGEST_QUOTE:]
