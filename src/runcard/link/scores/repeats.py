"""Rows that only repeat the scores of another file, under another name or none."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from itertools import combinations, product
from pathlib import PurePosixPath

from runcard.link.scores.rows import Row
from runcard.model.score import Scale, Score
from runcard.names.name import label_of, parse
from runcard.names.training import says_trained

# Copies of a score may be rounded to so many decimals.
_DECIMALS = 4
# One equal score may be chance. A table that repeats so many rows, and this share of them, is a summary.
_FEWEST_REPEATED, _LEAST_REPEATED = 2, 0.6
# A score that more rows share tells none of them apart.
_MOST_EQUALS = 20


def repeated_rows(rows: Sequence[Row]) -> list[tuple[Row, Row]]:
    """Pairs that are of one model. The first of each has the better name."""
    by_result: dict[Hashable, list[Row]] = defaultdict(list)
    for row in rows:
        for result in _results(row):
            by_result[result].append(row)
    tables, folders = defaultdict(list), defaultdict(list)
    for row in rows:
        if row.is_sole_model or not row.title:
            folders[PurePosixPath(row.source).parent].append(row)
        elif row.step is None:
            tables[row.source].append(row)
    pairs = [pair for table in tables.values() for pair in _summarised(table, by_result, tables, folders)]
    pairs += _in_two_tables(by_result)
    pairs += [pair for pair in _called_after_folders(rows) if pair not in pairs]
    return pairs + [pair for beside in folders.values() for pair in _nameless_beside(beside)]


def _results(row: Row) -> list[Hashable]:
    """A score of 0 or 1 is had by many models."""
    shares = {score: _share(score) for score in row.scores if score.is_main and not score.part_of}
    return [
        (score.benchmark, score.metric, row.step, share)
        for score, share in shares.items()
        if share not in (0, 1)
    ]


def _share(score: Score) -> float:
    return round(score.value / (100 if score.scale is Scale.PERCENT else 1), _DECIMALS)


def _agree(one: Row, other: Row) -> bool:
    """In all that both measured."""
    shared = [(ours, theirs) for ours, theirs in product(one.scores, other.scores) if ours.is_like(theirs)]
    return bool(shared) and all(_share(ours) == _share(theirs) for ours, theirs in shared)


def _in_two_tables(by_result: Mapping[Hashable, list[Row]]) -> list[tuple[Row, Row]]:
    """As `grpo` and `grpo_locked`, where two files agree on several models of related names."""
    by_files: dict[tuple[str, str], dict[tuple[Row, Row], Hashable]] = defaultdict(dict)
    for result, equals in by_result.items():
        titled = [row for row in equals if row.title]
        for one, other in combinations(titled if len(titled) <= _MOST_EQUALS else (), 2):
            if one.source != other.source and _are_related(one.title, other.title) and _share_all(one, other):
                by_files[one.source, other.source].setdefault((one, other), result)
    found = []
    for pairs in by_files.values():
        uses = Counter(row for pair in pairs for row in pair)
        sure = [pair for pair in pairs if uses[pair[0]] == uses[pair[1]] == 1]
        if len({pairs[pair] for pair in sure}) >= _FEWEST_REPEATED:
            for one, other in sure:
                found.append((one, other) if len(one.name) <= len(other.name) else (other, one))
    # A name that stands for several others, as a row that every file has, is that of no one model.
    longer_names = defaultdict(set)
    for short, long in found:
        longer_names[short.name].add(long.name.lower())
    return [pair for pair in found if len(longer_names[pair[0].name] - {pair[0].name.lower()}) < 2]


def _called_after_folders(rows: Sequence[Row]) -> list[tuple[Row, Row]]:
    """A summary may call each model after the folder below it that holds that model's own scores."""
    by_folder = defaultdict(list)
    for row in rows:
        if not row.title and row.step is None:
            by_folder[PurePosixPath(row.source).parent].append(row)
    pairs = []
    for row in rows:
        if row.title and row.step is None:
            below = by_folder.get(PurePosixPath(row.source).parent / row.title, [])
            if len({other.name for other in below}) == 1:
                pairs += [(other, row) for other in below if _agree(row, other)]
    return pairs


def _share_all(one: Row, other: Row) -> bool:
    """One may give a metric on further splits, which the other does not name."""
    is_repeated: dict[tuple[str, str], bool] = defaultdict(bool)
    for ours, theirs in product(one.scores, other.scores):
        if ours.is_like(theirs):
            is_repeated[ours.benchmark, ours.metric] |= _share(ours) == _share(theirs)
    return bool(is_repeated) and all(is_repeated.values())


def _are_related(name: str, other: str) -> bool:
    """One has all the words of the other, and no further one about its training."""
    fewer, more = sorted((set(parse(name).words), set(parse(other).words)), key=len)
    return bool(fewer) and fewer <= more and not says_trained(" ".join(sorted(more - fewer)))


def _has_nearer_table(original: Row, table: str, tables: Collection[str]) -> bool:
    """Where each experiment has its own summary, an equal score in another is chance."""
    name, path = PurePosixPath(table).name, PurePosixPath(original.source)
    beside = str(path.with_name(name))
    return beside != table and beside in tables


def _summarised(
    table: Sequence[Row],
    by_result: dict[Hashable, list[Row]],
    tables: Collection[str],
    folders: Mapping[PurePosixPath, list[Row]],
) -> list[tuple[Row, Row]]:
    """Each row with the file of one model that it repeats, where there is no doubt which that is."""
    originals: dict[Row, list[Row]] = {}
    for row in table:
        equals = dict.fromkeys(other for result in _results(row) for other in by_result[result])
        near = [other for other in equals if not _has_nearer_table(other, row.source, tables)]
        if found := [other for other in near if not other.title and _agree(row, other)]:
            originals[row] = found
    distinct = {tuple(_results(row)) for row in originals}
    if len(distinct) < _FEWEST_REPEATED or len(originals) < _LEAST_REPEATED * len(table):
        return []
    claimed = defaultdict(list)
    for row, found in originals.items():
        for original in found:
            claimed[original].append(row)
    pairs = []
    for row, found in originals.items():
        if len({other.name for other in found}) == 1 and all(len(claimed[other]) == 1 for other in found):
            pairs += [(row, other) for other in found]
    # In a summary, a related name is enough for a score that many models have.
    places = dict.fromkeys(PurePosixPath(other.source).parent for other in claimed)
    free = [other for place in places for other in folders.get(place, ()) if not _results(other)]
    for row in table:
        found = [other for other in free if _are_related(row.name, other.name) and _agree(row, other)]
        if not _results(row) and len({other.name for other in found}) == 1:
            pairs += [(row, other) for other in found if not other.title]
    return pairs


def _nameless_beside(rows: Sequence[Row]) -> list[tuple[Row, Row]]:
    """As the marks of each item in `ours/details.json`, beside a summary that names the model."""
    named = [row for row in rows if row.stated_name]
    if len({row.name for row in named}) != 1:
        return []
    pairs = []
    for row in rows:
        if not row.stated_name and not label_of(PurePosixPath(row.place).name, row.benchmark_words):
            same = [other for other in named if other.step == row.step and _agree(row, other)]
            pairs += [(other, row) for other in same[:1]]
    return pairs
