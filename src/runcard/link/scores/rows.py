"""The scores that a file gives for one model at one step. Whose they are is decided once for them all."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from runcard.link.scores import names
from runcard.link.scores.namesakes import spelled_apart, spelling_of
from runcard.model.score import Score, Subject
from runcard.names.models import is_published
from runcard.names.name import parse
from runcard.names.paths import last_name, parts_in, telling_parts
from runcard.names.training import Phase, phase_of, says_trained
from runcard.names.words import CONTENT

_UNNAMED = "model"


@dataclass(frozen=True, eq=False)
class Row:
    source: str
    subject: Subject
    scores: tuple[Score, ...]
    step: int | None
    # What the file calls its model, if anything; and what the model is called unless it has a run.
    stated_name: str
    name: str
    # The file is about this model alone, so the file's own name and folder speak of it.
    is_sole_model: bool
    # Its file's path, and the words in which that may name its benchmarks.
    place: str
    benchmark_words: frozenset[str]
    # It is called "best" or the like.
    is_picked: bool
    # What tells it from the other models of its file. Empty if there are none.
    title: str = ""
    # It is called "before" or "after" or the like.
    phase: Phase | None = None
    # How many trainings of its file had begun, if it was printed there and no other model in that place.
    follows: int | None = None
    # Its name is printed with other scores before or after a training, so it does not tell whose it is.
    has_reused_name: bool = False
    # The words that all rows of its table have, or all like files of its folder. They tell no model apart.
    task_words: frozenset[str] = frozenset()


@dataclass(frozen=True)
class _Key:
    source: str
    subject: Subject
    # Of printed scores: the trainings before them, and how many other values came under that name there.
    trainings_before: int | None = None
    repeat: int = 0


def rows_of(scores: Sequence[Score]) -> list[Row]:
    by_file: dict[str, dict[_Key, list[Score]]] = defaultdict(lambda: defaultdict(list))
    values: dict[object, list[float]] = defaultdict(list)
    for score in scores:
        key = _Key(score.source, score.subject)
        if score.printed:
            key = replace(key, trainings_before=score.printed.trainings_before)
            seen = values[key, score.benchmark, score.metric, score.n, frozenset(score.protocol.items())]
            if score.value not in seen:
                seen.append(score.value)
            key = replace(key, repeat=seen.index(score.value))
        by_file[score.source][key].append(score)
    return _with_task_words([row for of_file in by_file.values() for row in _rows_of_file(of_file)])


def _with_task_words(rows: list[Row]) -> list[Row]:
    """As `algebra` of `sft_algebra.json` and `grpo_algebra.json`. A word with a digit may be a setting."""
    siblings = defaultdict(list)
    for row in rows:
        if row.is_sole_model:
            measured = frozenset((score.benchmark, score.metric) for score in row.scores)
            siblings[row.place.rpartition("/")[0], measured].append(row)
    task_words = _shared_by_rows(rows)
    for alike in siblings.values():
        spellings = {parse(row.place.rpartition("/")[2]).words for row in alike}
        shared = set()
        for words in zip(*map(reversed, spellings)):
            if len(spellings) < 2 or len(set(words)) > 1 or not words[0].isalpha() or says_trained(words[0]):
                break
            shared.add(words[0])
        task_words |= dict.fromkeys(alike, frozenset(shared | _words_of_base(alike)))
    return [replace(row, task_words=task_words[row]) if task_words.get(row) else row for row in rows]


def _words_of_base(alike: list[Row]) -> set[str]:
    """As `rerun` of `baseline_rerun.csv`: it says how a model was measured, if others end with it too."""
    spellings = [parse(parse(row.place.rpartition("/")[2]).label) for row in alike]
    ends = {name.words[1:] for name in spellings if name.role and not says_trained(name.text)}
    if len(ends) != 1:
        return set()
    end = ends.pop()
    others = [name for name in spellings if not name.role and end and name.words[-len(end) :] == end]
    return set(end) if len(others) > 1 and all(map(str.isalpha, end)) else set()


def _shared_by_rows(rows: list[Row]) -> dict[Row, frozenset[str]]:
    tables = defaultdict(list)
    for row in rows:
        if row.title and not row.is_sole_model:
            tables[row.source].append(row)
    shared: dict[Row, frozenset[str]] = {}
    for table in tables.values():
        spellings = {frozenset(parse(row.title).words) for row in table}
        if len(spellings) > 1:
            shared |= dict.fromkeys(table, frozenset.intersection(*spellings))
    return shared


def _rows_of_file(by_key: Mapping[_Key, list[Score]]) -> list[Row]:
    reused = _reused(by_key)
    titles = _titles(by_key, reused)
    is_shared = len(set(titles.values())) > 1
    references = _references(titles)
    trained = {
        key: title
        for key, title in titles.items()
        if key not in references and not _is_untrained(by_key[key][0])
    }
    has_one_trained = len(set(trained.values())) == 1
    in_place = defaultdict(set)
    for key, title in trained.items():
        in_place[key.trainings_before].add(title)
    rows = []
    for key, scores in by_key.items():
        # Beside the base model alone, a row with no name of its own is what its file is called after.
        stated = names.stated_name(scores[0])
        is_subject = key in trained and has_one_trained and (not stated or phase_of(stated) is Phase.AFTER)
        row = _row(scores, is_sole_model=not is_shared or is_subject)
        if is_shared:
            is_told_by_name = titles[key] == stated or (not stated and row.is_sole_model)
            row = replace(
                row,
                title=titles[key] or row.name,
                name=row.name if is_told_by_name else titles[key] or row.name,
            )
        if key in references:
            row = replace(row, phase=Phase.BEFORE)
        if key.trainings_before is not None:
            row = replace(
                row,
                follows=key.trainings_before if in_place[key.trainings_before] == {titles[key]} else None,
                has_reused_name=key in reused,
            )
        rows.append(row)
    return rows


def _references(titles: Mapping[_Key, str]) -> set[_Key]:
    """Beside a model that is called trained, the reference is the frozen one. Else it may be gold text."""
    if Phase.AFTER not in map(phase_of, titles.values()):
        return set()
    return {key for key, title in titles.items() if title.lower() in ("reference", "ref")}


def _is_untrained(score: Score) -> bool:
    name = names.stated_name(score)
    return names.is_called_base(name) or phase_of(name) is Phase.BEFORE


def _titles(by_key: Mapping[_Key, list[Score]], reused: set[_Key]) -> dict[_Key, str]:
    """What each model of a file is called there. Its steps share a title."""
    titles = {key: names.stated_name(scores[0]) for key, scores in by_key.items()}
    stepless = {key: title for key, title in titles.items() if key.subject.step is None}
    if any(title and not _is_untrained(by_key[key][0]) for key, title in stepless.items()):
        # Beside models with names, a row that is only called `Merged` or the like is not the file's.
        for key in by_key:
            written = key.subject.label or key.subject.model
            is_a_name = len(parts_in(written)) == 1 and parse(written).step is None
            if not titles[key] and is_a_name and CONTENT.isdisjoint(parse(written).words):
                titles[key] = written
    namesakes = defaultdict(list)
    for key, (first, *_) in by_key.items():
        step = names.stated_step(first, is_sole_model=False)
        namesakes[titles[key], step, _is_picked(key.subject)].append(key)
    for keys in namesakes.values():
        spellings = {key: spelling_of(by_key[key][0]) for key in keys}
        ends = spelled_apart(list(spellings.values()))
        titles |= {key: ends[spelling] for key, spelling in spellings.items() if ends.get(spelling)}
    for key in by_key:
        if key in reused:
            place = f"after training {key.trainings_before}" if key.trainings_before else "before training"
            titles[key] = f"{titles[key]} {place}".strip()
        if key.repeat:
            titles[key] = f"{titles[key] or _UNNAMED} ({key.repeat + 1})"
    return titles


def _reused(by_key: Mapping[_Key, list[Score]]) -> set[_Key]:
    """Those whose name, or lack of one, is printed in another place too, and not to repeat its scores."""
    values: dict[Subject, dict[int, set[float]]] = defaultdict(lambda: defaultdict(set))
    for key, scores in by_key.items():
        if key.trainings_before is not None and not _is_untrained(scores[0]):
            values[key.subject][key.trainings_before].update(score.value for score in scores)
    reused = set()
    for key, scores in by_key.items():
        elsewhere = [seen for place, seen in values[key.subject].items() if place != key.trainings_before]
        is_new = any(seen.isdisjoint(score.value for score in scores) for seen in elsewhere)
        if is_new or (elsewhere and not names.stated_name(scores[0])):
            reused.add(key)
    return reused


def _is_picked(subject: Subject) -> bool:
    return parse(f"{subject.label} {subject.model.rpartition('/')[2]}").is_picked


def _row(scores: list[Score], *, is_sole_model: bool) -> Row:
    first = scores[0]
    source, subject = first.source, first.subject
    step = names.stated_step(first, is_sole_model=is_sole_model)
    stated, place, benchmark_words = names.stated_name(first), names.place_of(first), _benchmark_words(scores)
    by_place = last_name("/".join(telling_parts(place, benchmark_words)))
    # A script may write down the base model's name whatever it loaded.
    phase = names.phase_in(first, is_sole_model=is_sole_model)
    says_little = not stated or ((step is not None or phase is Phase.AFTER) and is_published(stated))
    if says_little and subject.label and stated and step and first.printed:
        # A notebook is called after what it does, and not after a model.
        by_place = f"trained {stated}"
    is_picked = _is_picked(subject)
    return Row(
        source=source,
        subject=subject,
        scores=tuple(scores),
        step=step,
        stated_name=stated,
        name=((by_place or stated) if says_little else stated) or _UNNAMED,
        is_sole_model=is_sole_model,
        place=place,
        benchmark_words=benchmark_words,
        is_picked=is_picked or (is_sole_model and parse(source.rpartition("/")[2]).is_picked),
        phase=phase,
    )


def _benchmark_words(scores: list[Score]) -> frozenset[str]:
    """Of one score for each benchmark: its subtasks together hold too many plain words."""
    examples: dict[str, Score] = {}
    for score in scores:
        examples.setdefault(score.part_of or score.benchmark, score)
    return frozenset().union(*map(names.benchmark_words, examples.values()))
