"""From the entries of a file to its scores."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean

from runcard.common.errors import RuncardError
from runcard.model.score import Items, Scale, Score, Subject
from runcard.names.benchmarks import MULTILINGUAL, RATED, Benchmark, benchmark_named, without_home, words_of
from runcard.read.configs.identity import hub_words, identifying_words, is_public_model
from runcard.read.files import read_bytes
from runcard.read.scores.items import QuestionsOnDisk, items_of
from runcard.read.scores.own import keys
from runcard.read.scores.own.context import ROUNDING, counts_of, protocol_of, subject_of, with_k
from runcard.read.scores.own.documents import document_of
from runcard.read.scores.own.entries import Entry, Measure, entries_of
from runcard.read.scores.own.keys import Heading
from runcard.read.scores.own.marks import Marks
from runcard.read.scores.own.origin import Origin
from runcard.read.scores.own.refusals import NoScores, is_selection
from runcard.read.scores.own.scales import columns_in_percent
from runcard.read.scores.own.values import Fields, Figure, first_name, first_number, name_of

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
    proven = {at: entry for at, entry in enumerate(entries) if _is_of_benchmark(entry, origin)}
    if not proven:
        if origin.speaks_of_results and any(_is_worth_mention(entry) for entry in entries):
            raise NoScores("it has a score, but names no benchmark, model or number of items")
        return []
    maker = _Maker(origin, source, columns_in_percent(m for entry in proven.values() for m in entry.measures))
    drafts = [draft for at, entry in proven.items() for draft in maker.drafts(entry, at)]
    if not drafts:
        raise NoScores("its scores are neither from 0 to 1 nor from 0 to 100")
    drafts = [draft for draft in drafts if not is_selection(draft.score, origin)]
    if not drafts:
        raise NoScores("it holds only right answers, or only wrong ones")
    return _with_main_metrics(_with_repeats_averaged(_with_subtasks(drafts)))


def _is_worth_mention(entry: Entry) -> bool:
    is_timed = first_name(entry.context, (*keys.STEP, "epoch"))
    is_plain = any(keys.rank_of(m.heading.metric) < keys.rank_of("avg@k") for m in entry.measures)
    return is_plain and not is_timed and not entry.beside_training


def _is_of_benchmark(entry: Entry, origin: Origin) -> bool:
    """An `accuracy` alone may be that of training, or a threshold in a config."""
    if entry.marks or origin.key("score"):
        return True
    context, headings = entry.context, [measure.heading for measure in entry.measures]
    has_metric = entry.right is not None or any(heading.metric not in ("", "score") for heading in headings)
    has_count = bool(first_number(context, keys.COUNTS))
    stated = first_name(context, keys.BENCHMARK)
    is_known = benchmark_named(stated).is_well_known or any(heading.benchmark for heading in headings)
    subject = subject_of(context, headings[0].label if headings else "")
    is_named = bool(subject.model or subject.label)
    if entry.beside_training and not (is_known or (has_count and has_metric)):
        return False
    if origin.speaks_of_data and not is_named:
        return False
    if is_known or "benchmark" in context:
        return has_metric or is_named or subject.step is not None or origin.speaks_of_results
    if origin.speaks_of_training:
        return has_count and has_metric and bool(subject.model)
    is_placed = origin.speaks_of_results or origin.is_asked_for
    if first_name(context, (*keys.STEP, "epoch")) and not subject.model:
        is_checkpoint = first_name(context, keys.CHECKPOINT) or any("@" in h.metric for h in headings)
        return has_metric and bool(has_count or (is_placed and (origin.benchmark or is_checkpoint)))
    if not has_metric:
        return bool(is_named and origin.speaks_of_scores) or (is_placed and has_count)
    if has_count or origin.benchmark or origin.is_asked_for or any("@" in h.metric for h in headings):
        return True
    return bool(is_named and stated) or (is_placed and bool(is_named or stated))


@dataclass(frozen=True)
class _Maker:
    origin: Origin
    source: str
    in_percent: set[str]

    def drafts(self, entry: Entry, number: int) -> list[_Draft]:
        stated = self._stated(entry)
        counted = [self._counted(entry, marks, (number, at)) for at, marks in enumerate(entry.marks)]
        counted = [draft for draft in counted if draft.score.n]
        if not stated:
            return counted
        if len(counted) != 1:
            return stated + counted if len({draft.score.benchmark for draft in counted}) > 1 else stated
        # A file may keep only some of its items, such as the wrong ones.
        for draft in sorted(stated, key=lambda draft: keys.rank_of(draft.score.metric)):
            if _agree(draft.score, own := counted[0].score):
                protocol = own.protocol | draft.score.protocol
                whole = replace(draft.score, n=own.n, items=own.items, protocol=protocol)
                return [_Draft(whole, draft.context) if other is draft else other for other in stated]
        return stated

    def _stated(self, entry: Entry) -> list[_Draft]:
        context, measures = entry.context, list(entry.measures)
        count, samples = counts_of(context, measures)
        answers = max(first_number(context, keys.TOTAL) or 0, count or 0)
        share = entry.right / answers if entry.right is not None and answers else None
        has_own = any(measure.heading.metric in ("accuracy", "pass@1") for measure in measures)
        if share is not None and not has_own and not any(_states(m.figure.value, share) for m in measures):
            measures.append(Measure("", Heading("accuracy"), Figure(share)))
        drafts = []
        for measure in measures:
            heading, figure = measure.heading, measure.figure
            score = self._score(context, heading, figure.value, count, samples)
            scale = self._scale(measure, score, share)
            if scale is Scale.OTHER or 0 <= figure.value <= (100 if scale is Scale.PERCENT else 1):
                drafts.append(_Draft(replace(score, scale=scale, error=figure.error), context))
        return drafts

    def _scale(self, measure: Measure, score: Score, share: float | None) -> Scale:
        value, is_percent = measure.figure.value, measure.column in self.in_percent
        if score.metric in keys.NO_SHARES or (score.benchmark in RATED and score.metric == "score"):
            return Scale.OTHER
        # Nothing says that such a figure of 7.5 is in percent.
        is_vague = measure.heading.metric == "score" and not benchmark_named(score.benchmark).is_well_known
        is_unknown = bool(self.origin.key("score")) and not keys.heading_of(self.origin.key("score"))
        if (is_vague or is_unknown) and not measure.figure.is_percent and (is_percent or not 0 <= value <= 1):
            return Scale.OTHER
        if share and value <= 1 and abs(value - 100 * share) < min(100 * ROUNDING, abs(value - share)):
            return Scale.PERCENT
        return Scale.PERCENT if is_percent else Scale.SHARE

    def _counted(self, entry: Entry, marks: Marks, place: tuple[int, int]) -> _Draft:
        context = {**entry.context, **marks.fields}
        questions = QuestionsOnDisk(partial(_questions, self.origin, place))
        items = items_of(marks.names(), marks.outcomes, questions)
        samples = round(len(marks.rows) / max(len(items), 1)) * marks.samples_in_row
        metric = "pass@1" if any(keys.spelled(key) == "passed" for key in marks.rows[0]) else "accuracy"
        score = self._score(context, Heading(metric), _mean(items), len(items), samples)
        return _Draft(replace(score, items=items), context)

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
            lower_is_better=metric in keys.LOWER_IS_BETTER,
            protocol=protocol_of(context, heading.split or benchmark.split, samples),
            private=_private_words(subject),
        )

    def _benchmark(self, context: Fields, heading: Heading) -> Benchmark:
        if own := "/".join(filter(None, (heading.benchmark, name_of(heading.unknown)))):
            return Benchmark(own)
        stated = benchmark_named(first_name(context, keys.BENCHMARK))
        return replace(stated, name=stated.name or self.origin.benchmark)


def _states(value: float, share: float) -> bool:
    return min(abs(value - share), abs(value / 100 - share)) <= 10 * ROUNDING


def _mean(items: Items) -> float:
    return float(items.values.mean()) if len(items) else 0.0


def _agree(stated: Score, counted: Score) -> bool:
    share = stated.value / 100 if stated.scale is Scale.PERCENT else stated.value
    answers = (counted.n or 0) * int(counted.protocol.get("samples", 1))
    is_rounded = round(counted.value, 2) == round(share, 6)
    is_same = abs(share - counted.value) <= ROUNDING or is_rounded
    return is_same and stated.n in (None, counted.n, answers)


def _questions(origin: Origin, place: tuple[int, int]) -> tuple[Sequence[str], Sequence[str]]:
    try:
        marks = entries_of(document_at(origin), origin)[place[0]].marks[place[1]]
    except IndexError:
        raise RuncardError("the file has changed") from None
    return marks.names(), marks.texts()


def _private_words(subject: Subject) -> frozenset[str]:
    models = [name for name in (subject.model, subject.parent) if not is_public_model(name)]
    return frozenset(identifying_words([*models, subject.label]).union(*map(hub_words, models)))


def _with_subtasks(drafts: list[_Draft]) -> list[_Draft]:
    cells: dict[tuple[str, str], set[str]] = defaultdict(set)
    for draft in drafts:
        for column in keys.SUBTASK:
            cells[draft.score.benchmark, column].add(name_of(draft.context.get(column)))
    placed = []
    for draft in drafts:
        group = draft.score.benchmark
        columns = [c for c in keys.SUBTASK if len(cells[group, c]) > 1 or group in MULTILINGUAL]
        parts = ["_".join(words_of(without_home(name_of(draft.context.get(column))))) for column in columns]
        name = "/".join(part for part in (group, *parts) if part and part not in _WHOLE)
        part_of = name.partition("/")[0] if group and "/" in name else ""
        placed.append(_Draft(replace(draft.score, benchmark=name, part_of=part_of), draft.context))
    # Parts cannot stand under a whole that has no name.
    if any(not own.score.benchmark for own in placed):
        return [own for own, draft in zip(placed, drafts) if draft.score.benchmark or not own.score.benchmark]
    return placed


def _with_repeats_averaged(drafts: list[_Draft]) -> list[Score]:
    """Such as one model, sampled under three seeds. Rows that do not say so may be of anything."""
    alike: dict[object, list[_Draft]] = defaultdict(list)
    for draft in drafts:
        score = draft.score
        measured = (score.metric, score.scale, score.n, *sorted(score.protocol.items()))
        alike[score.subject, score.benchmark, measured, score.items].append(draft)
    scores = []
    for own in alike.values():
        first, values = own[0].score, [draft.score.value for draft in own]
        if len({first_name(draft.context, keys.REPEAT) for draft in own}) > 1:
            samples = {"samples": str(len(own) * int(first.protocol.get("samples", 1)))}
            scores.append(replace(first, value=fmean(values), error=None, protocol=first.protocol | samples))
        elif len(set(values)) == 1:
            scores.append(first)
        else:
            # Scripts append each new evaluation.
            scores += [replace(draft.score, time=f"{at:09}") for at, draft in enumerate(own)]
    return scores


def _with_main_metrics(scores: list[Score]) -> list[Score]:
    metrics: dict[tuple[Subject, str], list[str]] = defaultdict(list)
    for score in scores:
        metrics[score.subject, score.benchmark].append(score.metric)
    main = {key: min(own, key=keys.rank_of) for key, own in metrics.items()}
    return [replace(score, is_main=score.metric == main[score.subject, score.benchmark]) for score in scores]
