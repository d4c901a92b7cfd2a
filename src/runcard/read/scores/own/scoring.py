"""From the entries of a file to its scores."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean

from runcard.common.errors import RuncardError
from runcard.model.score import Scale, Score, Subject
from runcard.names.benchmarks import (
    MULTILINGUAL,
    RATED,
    Benchmark,
    benchmark_named,
    parts_below_home,
    words_of,
)
from runcard.names.metrics.headings import Heading
from runcard.names.metrics.scores import direction_of, rank_of, spelled
from runcard.names.metrics.table import DOWN
from runcard.read.configs.identity import hub_words, identifying_words, is_public_model
from runcard.read.files import read_bytes
from runcard.read.scores.items import QuestionsOnDisk, items_of
from runcard.read.scores.own import keys
from runcard.read.scores.own.context import counts_of, protocol_of, subject_of, with_k
from runcard.read.scores.own.documents import document_of
from runcard.read.scores.own.entries import Entry, entries_of
from runcard.read.scores.own.origin import NoScores, Origin
from runcard.read.scores.own.proof import is_of_benchmark, is_selection, is_worth_mention
from runcard.read.scores.own.row_shapes import Measure
from runcard.read.scores.own.scales import columns_in_percent, guessed_scale, stated_scale
from runcard.read.scores.own.values import ROUNDING, Fields, Figure, first_name, first_number, name_of

_WHOLE = {"all", "overall", "average", "avg", "mean", "total"}


@dataclass(frozen=True)
class _Draft:
    score: Score
    context: Fields


def document_at(origin: Origin) -> object:
    described = [origin.key("score"), origin.key("correct")]
    return document_of(read_bytes(origin.path), origin.path.suffix, list(filter(None, described)))


def scores_of(entries: list[Entry], origin: Origin, source: str) -> list[Score]:
    """Raises `NoScores` if there are figures, but none that is a benchmark's."""
    proven = {at: entry for at, entry in enumerate(entries) if is_of_benchmark(entry, origin)}
    if not proven:
        if origin.speaks_of_results and any(map(is_worth_mention, entries)):
            raise NoScores("it has a score, but names no benchmark, model or number of items")
        return []
    in_percent = columns_in_percent(measure for entry in proven.values() for measure in entry.measures)
    file = _File(origin, source, in_percent)
    drafts = []
    for at, entry in proven.items():
        drafts += _joined(file.stated(entry), file.counted(entry, at))
    if not drafts:
        raise NoScores("its scores are neither from 0 to 1 nor from 0 to 100")
    drafts = [draft for draft in drafts if not is_selection(draft.score, origin)]
    if not drafts:
        raise NoScores("it holds only right answers, or only wrong ones")
    return _with_main_metrics(_with_repeats_averaged(_with_subtasks(drafts)))


@dataclass(frozen=True)
class _File:
    origin: Origin
    source: str
    in_percent: set[str]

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
            score = self._score(context, measure.heading, figure.value, count, samples)
            scale = stated_scale(figure, score.benchmark, score.metric)
            if scale is None:
                scale = guessed_scale(measure, score.benchmark, share, self.in_percent, self.origin)
            if scale is Scale.OTHER or 0 <= figure.value <= (100 if scale is Scale.PERCENT else 1):
                drafts.append(_Draft(replace(score, scale=scale, error=figure.error), context))
        return drafts

    def counted(self, entry: Entry, number: int) -> list[_Draft]:
        """The scores that its marked items add up to. `number` is its place among the file's entries."""
        drafts = []
        for at, marks in enumerate(entry.marks):
            questions = QuestionsOnDisk(partial(_questions, self.origin, number, at))
            items = items_of(marks.names(), marks.outcomes, questions)
            if not len(items):
                continue
            context = {**entry.context, **marks.fields}
            samples = round(len(marks.rows) / len(items)) * marks.samples_in_row
            heading = Heading("pass@1" if "passed" in map(spelled, marks.rows[0]) else "accuracy")
            score = self._score(context, heading, float(items.values.mean()), len(items), samples)
            drafts.append(_Draft(replace(score, items=items), context))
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
            return [_Draft(whole, draft.context) if other is draft else other for other in stated]
    return stated


def _agree(stated: Score, counted: Score) -> bool:
    share = stated.value / 100 if stated.scale is Scale.PERCENT else stated.value
    answers = (counted.n or 0) * int(counted.protocol.get("samples", 1))
    is_rounded = round(counted.value, 2) == round(share, 6)
    is_same = abs(share - counted.value) <= ROUNDING or is_rounded
    return is_same and stated.n in (None, counted.n, answers)


def _questions(origin: Origin, entry: int, at: int) -> tuple[Sequence[str], Sequence[str]]:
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
        parts = [whole]
        for column in keys.SUBTASK:
            if len(cells[whole, column]) > 1 or whole in MULTILINGUAL:
                cell = " ".join(parts_below_home(name_of(draft.context.get(column))))
                parts.append("_".join(words_of(cell)))
        name = "/".join(part for part in parts if part and part not in _WHOLE)
        part_of = name.partition("/")[0] if whole and "/" in name else ""
        placed.append(_Draft(replace(draft.score, benchmark=name, part_of=part_of), draft.context))
    if all(draft.score.benchmark for draft in placed):
        return placed
    # Parts cannot stand under a whole that has no name.
    return [part for part, draft in zip(placed, drafts) if draft.score.benchmark or not part.score.benchmark]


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
            # Scripts append each new evaluation.
            scores += [replace(draft.score, time=f"{at:09}") for at, draft in enumerate(repeats)]
    return scores


def _with_main_metrics(scores: list[Score]) -> list[Score]:
    metrics: dict[tuple[Subject, str], list[str]] = defaultdict(list)
    for score in scores:
        metrics[score.subject, score.benchmark].append(score.metric)
    main = {key: min(names, key=rank_of) for key, names in metrics.items()}
    return [replace(score, is_main=score.metric == main[score.subject, score.benchmark]) for score in scores]
