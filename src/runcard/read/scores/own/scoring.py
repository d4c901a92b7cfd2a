"""From the entries of a file to its scores."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean

from runcard.common.errors import RuncardError
from runcard.model.score import ItemText, Scale, Score, Subject
from runcard.names.benchmarks import (
    MULTILINGUAL,
    RATED,
    Benchmark,
    benchmark_named,
    parts_below_home,
    words_of,
)
from runcard.names.metrics.headings import Heading
from runcard.names.metrics.scores import direction_of, has_plain_direction, rank_of, spelled
from runcard.names.metrics.table import DOWN
from runcard.read.configs.identity import hub_words, identifying_words, is_public_model
from runcard.read.file_names import unpacked
from runcard.read.files import read_text
from runcard.read.scores.items import QuestionsOnDisk, items_of
from runcard.read.scores.own import keys
from runcard.read.scores.own.context import counts_of, date_of, protocol_of, subject_of, with_k
from runcard.read.scores.own.documents import document_of
from runcard.read.scores.own.entries import Entry, entries_of
from runcard.read.scores.own.key_paths import lift
from runcard.read.scores.own.origin import KEY_SETTINGS, NoScores, Origin
from runcard.read.scores.own.proof import compared_models, is_of_benchmark, is_selection, is_worth_mention
from runcard.read.scores.own.row_shapes import Measure
from runcard.read.scores.own.scales import columns_in_percent, columns_of_ratings, guessed_scale, stated_scale
from runcard.read.scores.own.structure import entries_by_structure
from runcard.read.scores.own.values import (
    ROUNDING,
    SHORT_WORDS,
    Fields,
    Figure,
    first_name,
    first_number,
    name_of,
)

_WHOLE = {"all", "overall", "average", "avg", "mean", "total"}
_MOST_MODELS, _MOST_REPEATS = 300, 20


@dataclass(frozen=True)
class _Draft:
    score: Score
    context: Fields


@dataclass(frozen=True)
class Reading:
    scores: list[Score]
    out_of_range: int = 0
    parts_without_whole: int = 0


def document_at(origin: Origin) -> object:
    described = [origin.key("score"), origin.key("correct")]
    document = document_of(
        read_text(origin.path), unpacked(origin.path).suffix, list(filter(None, described))
    )
    for setting in KEY_SETTINGS:
        if len(path := origin.path_to(setting)) > 1:
            lift(document, path)
    return document


def best_entries(document: object, origin: Origin) -> list[Entry]:
    """By the names of its figures. By its structure where those give nothing, or only side columns."""
    named = entries_of(document, origin)
    compared = compared_models(named, origin)
    proven = [entry for entry in named if entry in compared or is_of_benchmark(entry, origin)]
    if not all(map(_has_only_side_columns, proven)):
        return named
    shaped = entries_by_structure(document, origin)
    return shaped if shaped and (not proven or shaped[0].has_spread) else named


def _has_only_side_columns(entry: Entry) -> bool:
    """Such as `probe_accuracy`, which has a known word but is no plain metric."""
    if entry.marks or entry.right is not None:
        return False
    return all(measure.is_further or measure.heading.unknown for measure in entry.measures)


def scores_of(entries: list[Entry], origin: Origin, source: str) -> list[Score]:
    """Raises `NoScores` if there are figures, but none that is a benchmark's."""
    return reading_of(entries, origin, source).scores


def reading_of(entries: list[Entry], origin: Origin, source: str) -> Reading:
    """As `scores_of`, with the number of figures that are left out."""
    compared = compared_models(entries, origin)
    proven = {
        at: entry for at, entry in enumerate(entries) if entry in compared or is_of_benchmark(entry, origin)
    }
    if not proven:
        if origin.speaks_of_results and any(map(is_worth_mention, entries)):
            raise NoScores("it has a score, but names no benchmark, model or number of items")
        return Reading([])
    if origin.speaks_of_analysis and not origin.is_asked_for:
        raise NoScores("it is named as an analysis, and not as a result; to read it, describe it")
    if origin.speaks_of_training_items and not origin.is_asked_for:
        raise NoScores("by its name, it scores the training data; to read it, describe it")
    measures = [measure for entry in proven.values() for measure in _on_open_scales(entry)]
    ratings = columns_of_ratings(measures)
    in_percent = columns_in_percent(measure for measure in measures if measure.column not in ratings)
    in_percent |= columns_in_percent(measure for entry in proven.values() for measure in entry.others)
    file = _File(origin, source, in_percent, ratings)
    drafts, out_of_range = [], 0
    for at, entry in proven.items():
        stated = file.stated(entry)
        in_range = [draft for draft in stated if _is_in_range(draft.score)]
        out_of_range += len(stated) - len(in_range)
        drafts += _joined(in_range, file.counted(entry, at))
        if in_range and entry.others and not first_name(entry.context, keys.SUBTASK):
            further = file.stated(
                replace(entry, measures=list(entry.others), right=None, inferred_count=None)
            )
            drafts += [draft for draft in further if _is_in_range(draft.score)]
    if not drafts:
        raise NoScores("its scores are neither from 0 to 1 nor from 0 to 100")
    drafts = [draft for draft in drafts if not is_selection(draft.score, origin)]
    if not drafts:
        raise NoScores("it holds only right answers, or only wrong ones")
    if _are_of_single_items(drafts):
        raise NoScores("it has a figure for each of many rows, which are taken for single items")
    placed = _with_subtasks(drafts)
    scores = _with_main_metrics(_with_repeats_averaged(placed))
    return Reading(scores, out_of_range, len(drafts) - len(placed))


def _are_of_single_items(drafts: list[_Draft]) -> bool:
    """Nobody evaluates so many models in one file, or one model so often."""
    alike: Counter[object] = Counter()
    for draft in drafts:
        if draft.score.n is None:
            score, part = draft.score, first_name(draft.context, (*keys.SUBTASK, *keys.REPEAT))
            alike[score.subject, score.benchmark, score.metric, part, *score.protocol.values()] += 1
    subjects = {
        draft.score.subject for draft in drafts if not draft.score.n and draft.score.subject.step is None
    }
    return len(subjects) > _MOST_MODELS or max(alike.values(), default=0) > _MOST_REPEATS


def _on_open_scales(entry: Entry) -> list[Measure]:
    """A rating or a perplexity says nothing of whether the figures beside it are in percent."""
    stated = benchmark_named(first_name(entry.context, keys.BENCHMARK)).name
    measures = []
    for measure in entry.measures:
        heading = measure.heading
        scale = stated_scale(measure.figure, heading.benchmark or stated, heading.metric or "score")
        if scale in (None, Scale.PERCENT):
            measures.append(measure)
    return measures


def _is_in_range(score: Score) -> bool:
    return score.scale is Scale.OTHER or 0 <= score.value <= (100 if score.scale is Scale.PERCENT else 1)


@dataclass(frozen=True)
class _File:
    origin: Origin
    source: str
    in_percent: set[str]
    ratings: set[str]

    def stated(self, entry: Entry) -> list[_Draft]:
        """The scores that an entry gives as figures, or as a count of right answers."""
        context, measures = entry.context, list(entry.measures)
        count, samples = counts_of(context, measures)
        answers = max(first_number(context, keys.TOTAL) or 0, count or 0)
        share = entry.right / answers if entry.right is not None and answers else None
        if share is not None and not any(_states(measure, share) for measure in measures):
            measures.append(Measure("", Heading("accuracy"), Figure(share)))
        drafts = []
        for measure in measures:
            figure = measure.figure
            score = self._score(context, measure.heading, figure.value, figure.count or count, samples)
            if score.n is None and entry.inferred_count:
                score = replace(score, n=entry.inferred_count, n_is_inferred=True)
            scale = stated_scale(figure, score.benchmark, score.metric)
            if measure.column in self.ratings:
                score, scale = replace(score, metric="score"), Scale.OTHER
            if scale is Scale.OTHER and figure.count:
                # A rating, such as 7/10.
                score = replace(score, value=figure.value * figure.count, n=count)
            if scale is None:
                scale = guessed_scale(measure, score.benchmark, share, self.in_percent, self.origin)
            score = replace(score, scale=scale, error=figure.error, is_main=not measure.is_further)
            drafts.append(_Draft(score, context))
        return drafts

    def counted(self, entry: Entry, number: int) -> list[_Draft]:
        """The scores that its marked items add up to. `number` is its place among the file's entries."""
        drafts = []
        for at, marks in enumerate(entry.marks):
            questions = QuestionsOnDisk(partial(_questions, self.origin, number, at))
            names = marks.names()
            items = items_of(names, marks.outcomes, questions)
            if not len(items):
                continue
            context = {**entry.context, **marks.fields}
            asked = max(len({name.strip() for name in names}), len(items))
            samples = round(len(marks.rows) / asked) * marks.samples_in_row
            is_of_tests = not {"passed", "pass@1"}.isdisjoint(map(spelled, marks.rows[0]))
            heading = Heading("pass@1" if is_of_tests else "accuracy")
            score = self._score(context, heading, float(items.values.mean()), len(items), samples)
            drafts.append(_Draft(replace(score, items=items, unmarked=asked - len(items)), context))
        return drafts

    def _score(
        self, context: Fields, heading: Heading, value: float, count: int | None, samples: int | None
    ) -> Score:
        """As a share."""
        benchmark = self._benchmark(context, heading)
        is_rated = benchmark.name in RATED
        metric = with_k(heading.metric, context, samples) or ("score" if is_rated else "accuracy")
        subject = subject_of(context, name_of(heading.label))
        return Score(
            self.source,
            benchmark.name,
            metric,
            value,
            Scale.SHARE,
            subject,
            count,
            lower_is_better=direction_of(metric) == DOWN,
            protocol=protocol_of(context, heading.split or benchmark.split, samples),
            private=_private_words(subject),
        )

    def _benchmark(self, context: Fields, heading: Heading) -> Benchmark:
        if name := "/".join(filter(None, (heading.benchmark, name_of(heading.unknown)))):
            return Benchmark(name)
        stated = benchmark_named(first_name(context, keys.BENCHMARK))
        return stated if stated.name else replace(stated, name=self.origin.benchmark)


def _states(measure: Measure, share: float) -> bool:
    """Whether it is the share of right answers, by its name or its value."""
    value = measure.figure.value
    is_equal = min(abs(value - share), abs(value / 100 - share)) <= 10 * ROUNDING
    return is_equal or measure.heading.metric in ("accuracy", "pass@1")


def _joined(stated: list[_Draft], counted: list[_Draft]) -> list[_Draft]:
    """A stated score gets the items that add up to it. A file may keep only some, such as the wrong ones."""
    if not stated or len({draft.score.benchmark for draft in counted}) > 1:
        return stated + counted
    if len(counted) != 1:
        return stated
    marked = counted[0].score
    for draft in sorted(stated, key=lambda draft: rank_of(draft.score.metric)):
        if _agree(draft.score, marked):
            protocol = marked.protocol | draft.score.protocol
            whole = replace(draft.score, n=marked.n, items=marked.items, protocol=protocol)
            whole = replace(whole, n_is_inferred=False, unmarked=marked.unmarked)
            return [_Draft(whole, draft.context) if other is draft else other for other in stated]
    return stated


def _agree(stated: Score, counted: Score) -> bool:
    share = stated.value / 100 if stated.scale is Scale.PERCENT else stated.value
    answers = (counted.n or 0) * int(counted.protocol.get("samples", 1))
    is_rounded = round(counted.value, 2) == round(share, 6)
    is_same = abs(share - counted.value) <= ROUNDING or is_rounded
    return is_same and stated.n in (None, counted.n, answers)


def _questions(origin: Origin, entry: int, at: int) -> tuple[Sequence[str], Sequence[ItemText]]:
    try:
        marks = entries_of(document_at(origin), origin)[entry].marks[at]
    except IndexError:
        raise RuncardError("the file has changed") from None
    return marks.names(), marks.texts()


def _private_words(subject: Subject) -> frozenset[str]:
    models = [name for name in (subject.model, subject.parent) if not is_public_model(name)]
    return frozenset(identifying_words([*models, subject.label]).union(*map(hub_words, models)))


def _with_subtasks(drafts: list[_Draft]) -> list[_Draft]:
    """A column such as `subject` names subtasks if it varies within a benchmark."""
    cells: dict[tuple[str, str], set[str]] = defaultdict(set)
    for draft in drafts:
        for column in keys.SUBTASK:
            cells[draft.score.benchmark, column].add(name_of(draft.context.get(column)))
    placed = []
    for draft in drafts:
        whole = draft.score.benchmark
        parts, protocol = [whole], draft.score.protocol
        for column in keys.SUBTASK:
            if len(cells[whole, column]) > 1 or whole in MULTILINGUAL:
                cell = " ".join(parts_below_home(name_of(draft.context.get(column))))
                parts.append("_".join(words_of(cell)))
        # A file of one subject is not like that of another.
        only = " ".join(words_of(first_name(draft.context, ("subject", "subset", "language"))))
        if not whole and SHORT_WORDS.fullmatch(only) and only not in _WHOLE:
            protocol = protocol | {"subset": only}
        name = "/".join(part for part in parts if part and part not in _WHOLE)
        part_of = name.partition("/")[0] if whole and "/" in name else ""
        placed.append(
            _Draft(replace(draft.score, benchmark=name, part_of=part_of, protocol=protocol), draft.context)
        )
    if all(draft.score.benchmark for draft in placed):
        return placed
    wholes = {(draft.score.subject, draft.score.metric) for draft in placed if not draft.score.benchmark}
    kept = []
    for part, draft in zip(placed, drafts):
        if draft.score.benchmark or not part.score.benchmark:
            kept.append(part)
        elif (part.score.subject, part.score.metric) in wholes:
            kept.append(_under_its_metric(part))
    return kept


def _under_its_metric(part: _Draft) -> _Draft:
    """Where the whole has no name."""
    whole = part.score.metric
    return replace(
        part, score=replace(part.score, benchmark=f"{whole}/{part.score.benchmark}", part_of=whole)
    )


def _with_repeats_averaged(drafts: list[_Draft]) -> list[Score]:
    """Such as one model, sampled under three seeds. Rows that do not say so may be of anything."""
    alike: dict[object, list[_Draft]] = defaultdict(list)
    for draft in drafts:
        score = draft.score
        measured = (score.metric, score.scale, score.n, *sorted(score.protocol.items()))
        alike[score.subject, score.benchmark, measured, score.items].append(draft)
    scores = []
    for repeats in alike.values():
        first, values = repeats[0].score, [draft.score.value for draft in repeats]
        if len({first_name(draft.context, keys.REPEAT) for draft in repeats}) > 1:
            samples = {"samples": str(len(repeats) * int(first.protocol.get("samples", 1)))}
            scores.append(replace(first, value=fmean(values), error=None, protocol=first.protocol | samples))
        elif len(set(values)) == 1:
            scores.append(first)
        else:
            # Scripts append each new evaluation, but a table may have been sorted since.
            if all(date_of(draft.context) for draft in repeats):
                repeats.sort(key=lambda draft: date_of(draft.context))
            scores += [replace(draft.score, time=f"{at:09}") for at, draft in enumerate(repeats)]
    return scores


def _with_main_metrics(scores: list[Score]) -> list[Score]:
    alike: dict[tuple[Subject, str], list[Score]] = defaultdict(list)
    for score in scores:
        alike[score.subject, score.benchmark].append(score)

    def order(score: Score) -> tuple[object, ...]:
        if score.is_main:
            return 0, rank_of(score.metric)
        return 1, not has_plain_direction(score.benchmark, score.metric)

    main = {key: min(measured, key=order).metric for key, measured in alike.items()}
    return [replace(score, is_main=score.metric == main[score.subject, score.benchmark]) for score in scores]
