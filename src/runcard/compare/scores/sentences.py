"""What the scores show, with every caveat that changes it."""

import os
from collections import defaultdict
from collections.abc import Callable
from statistics import fmean, median

from runcard.analyse.scores.contrasts import contrast
from runcard.analyse.scores.intervals import least_visible, luck_of_best
from runcard.analyse.scores.texts import items_text, points, score_text, with_unit
from runcard.common.wording import counted, listed, number, spelled
from runcard.compare.finishing import is_even
from runcard.compare.scores.ranking import rank_by_scores
from runcard.compare.scores.results import Gap, Model, ScoreRanking, ScoreTable
from runcard.model.evaluation import Column
from runcard.names.model_words import starts_as_published

_MOST_NAMED, _MOST_LIMITS = 3, 5
_FEWEST_TO_PICK_FROM = 3
Naming = Callable[[Model], str]


def _short_naming(table: ScoreTable) -> Naming:
    """Without the folder that all runs share, where that leaves the names clear."""
    runs = [model for model in table.models if model.group_id]
    shared = os.path.commonprefix([model.name for model in runs])  # noqa: RUF071
    names = {model: model.name for model in table.models}
    short = names | {model: model.name[shared.rfind("/") + 1 :] for model in runs}
    is_clear = len(set(short.values())) == len(short) and all(any(map(str.isalpha, short[m])) for m in runs)
    return (short if is_clear else names).__getitem__


def board_conclusion(table: ScoreTable) -> str:
    trained = [model for model in table.models if not model.is_base]
    name = _short_naming(table)
    sentences = [_against_base(list(table.gaps.values()), trained, name)]
    # Of two models with no base, one stands in for it, and there is no more to say.
    is_told = len(table.models) == 2 and table.gaps
    if not is_told and (ranking := rank_by_scores(trained, table.columns)):
        sentences.append(lead_by_scores(ranking, name))
    return " ".join(filter(None, sentences)) or _lone_scores(table)


def gain_from_training(table: ScoreTable) -> str:
    """Against the base model. A published model that stands beside the runs is no result of theirs."""
    trained = [model for model in table.models if not model.is_base]
    kind = "model"
    if any(model.group_id for model in trained) and any(map(_is_off_the_shelf, trained)):
        trained, kind = [model for model in trained if not _is_off_the_shelf(model)], "trained model"
    gaps = [gap for gap in table.gaps.values() if gap.baseline.is_base and gap.other in trained]
    return _against_base(gaps, trained, _short_naming(table), kind)


def _is_off_the_shelf(model: Model) -> bool:
    return not model.group_id and all(
        each.step is None and not each.score.subject.parent and starts_as_published(each.model)
        for cell in model.cells.values()
        for each in cell.evaluations
    )


def _lone_scores(table: ScoreTable) -> str:
    model = table.models[-1]
    own = [column for column in table.columns if column in model.cells]
    scores = listed([f"{score_text(model.cells[c].measure)} on {c.label}" for c in own], _MOST_NAMED)
    return f"{model.name} scores {scores}. No other model was measured in the same way."


def lead_by_scores(ranking: ScoreRanking, name: Naming) -> str:
    steps = sorted({step for model in ranking.means if (step := model.cells[ranking.columns[0]].step)})
    if not steps or is_even((steps[0], steps[-1])):
        return _lead(ranking, name)
    return f"{_lead(ranking, name)} The checkpoints compared are from steps {steps[0]:,} to {steps[-1]:,}."


def _lead(ranking: ScoreRanking, name: Naming) -> str:
    first, second, *_ = ranking.means
    like = first.cells[ranking.columns[0]].measure
    where = listed([column.label for column in ranking.columns], _MOST_NAMED)
    where = f"On {where}" if len(ranking.columns) == 1 else f"On the mean of {where}"
    best, next_best = (with_unit(ranking.means[model], like) for model in (first, second))
    if ranking.was_tested and len(ranking.level_with_first) == len(ranking.means) - 1:
        last = list(ranking.means)[-1]
        opening, worst = f"{where}, {_evidence(ranking)} cannot tell", with_unit(ranking.means[last], like)
        if last is second:
            return f"{opening} {name(first)} ({best}) from {name(last)} ({worst})."
        ends = f"{best} for {name(first)}, down to {worst} for {name(last)}"
        return f"{opening} {counted(len(ranking.means), 'model')} apart: {ends}."
    claim = f"{where}, {name(first)} scores best, {best}, against {next_best} for {name(second)}"
    if not ranking.was_tested:
        return f"{claim}, but the files give no count of items to test that by."
    if ranking.level_with_first:
        rivals = listed([name(model) for model in ranking.level_with_first], _MOST_NAMED)
        return f"{claim}, but {_evidence(ranking)} cannot tell it from {rivals}."
    if ranking.has_seeds:
        return f"{claim}. That lead is larger than the noise of items and seeds."
    return f"{claim} (beyond the items' noise, but single seeds cannot rule out chance)."


def _evidence(ranking: ScoreRanking) -> str:
    if ranking.has_seeds:
        return "these items and seeds"
    return items_text(ranking.columns[0].n if len(ranking.columns) == 1 else None)


def _against_base(gaps: list[Gap], trained: list[Model], name: Naming, kind: str = "model") -> str:
    if not gaps:
        return ""
    clear = [gap for gap in gaps if gap.is_clear]
    if not clear:
        return _no_clear_gap(gaps, trained, name, kind)
    by_column = defaultdict(list)
    for gap in sorted(clear, key=lambda gap: (gap.gain < 0, -abs(gap.gain))):
        by_column[gap.column].append(gap)
    sentences = [_clear_gaps(own, name) for own in list(by_column.values())[:_MOST_NAMED]]
    if len(by_column) > _MOST_NAMED:
        sentences.append(
            f"There are clear gaps on {counted(len(by_column) - _MOST_NAMED, 'more benchmark')}."
        )
    if unclear := len(gaps) - len(clear):
        sentences.append(
            "The other difference is within the noise."
            if unclear == 1
            else f"The {spelled(unclear)} other differences are within the noise."
        )
    return " ".join(filter(None, sentences))


def _reference(gaps: list[Gap], name: Naming) -> str:
    return "the base model" if gaps[0].baseline.is_base else name(gaps[0].baseline)


def _both_scores(gap: Gap) -> str:
    own, theirs = (score_text(model.cells[gap.column].measure) for model in (gap.other, gap.baseline))
    return f"{own} against {theirs}"


def _clear_gaps(gaps: list[Gap], name: Naming) -> str:
    """On one benchmark. The largest of each way come first."""
    clauses: list[str] = []
    for way, sign, reach in (("better", 1, "up"), ("worse", -1, "down")):
        own = [gap for gap in gaps if gap.gain * sign > 0]
        if not own:
            continue
        models = listed([name(gap.other) for gap in own], _MOST_NAMED)
        verb, scores = "is", _both_scores(own[0])
        if len(own) > 1:
            verb, scores = "are", f"{reach} to {scores}"
        than = "" if clauses else f" than {_reference(own, name)}"
        clauses.append(f"{models} {verb} clearly {way}{than} ({scores})")
    return f"On {gaps[0].column.label}, {', and '.join(clauses)}."


def _no_clear_gap(gaps: list[Gap], trained: list[Model], name: Naming, kind: str) -> str:
    shares = [gap for gap in gaps if gap.other.cells[gap.column].measure.is_share]
    largest = max(shares or gaps, key=lambda gap: abs(gap.gain))
    reference, models = _reference(gaps, name), {gap.other for gap in gaps}
    scores, column = _both_scores(largest), largest.column
    if not any(gap.contrast.difference.interval for gap in gaps):
        return (
            f"On {column.label}, {name(largest.other)} scores {scores} for {reference}, "
            "but the files give no count of items to test that by."
        )
    if len(gaps) == 1:
        pair = f"{name(largest.other)} from {reference}"
        return f"On {column.label}, {items_text(column.n)} cannot tell {pair}: {scores}."
    if len(models) == 1:
        return (
            f"No benchmark tells {name(largest.other)} from {reference}. "
            f"The largest gap is on {largest.column.label}: {scores}."
        )
    claim = f"No {kind} can be told from {reference}."
    if any(model not in models and model is not gaps[0].baseline for model in trained):
        claim = f"Of the {counted(len(models), kind)} compared with {reference}, none can be told from it."
    return f"{claim} The largest gap is that of {name(largest.other)} on {largest.column.label}: {scores}."


def small_print(table: ScoreTable) -> list[str]:
    return list(filter(None, [_blindness(table), _unlike(table), _without_base(table), *_picked(table)]))


def _blindness(table: ScoreTable) -> str:
    limits = {column: least for column in table.columns if (least := _least_visible(table, column))}
    if not limits:
        return ""

    def limit(column: Column) -> str:
        least = limits[column]
        return f"{number(100 * least, 2 if least >= 0.1 else 1)} on {column.label} ({items_text(column.n)})"

    opening = "Sets of this size cannot show a gap, in points, of less than about"
    if len(limits) <= _MOST_LIMITS:
        return f"{opening} {listed(list(map(limit, limits)))}."
    finest, *_, coarsest = sorted(limits, key=lambda column: limits[column])
    return f"{opening} {limit(finest)} and {limit(coarsest)}. The other benchmarks lie between."


def _least_visible(table: ScoreTable, column: Column) -> float | None:
    """By one test. Pairing lets the same items show more."""
    measures = [model.cells[column].measure for model in table.models if column in model.cells]
    if not column.n or not measures[0].is_share:
        return None
    gaps = [gap for gap in table.gaps.values() if gap.column is column]
    if not gaps or not all(gap.contrast.changes for gap in gaps):
        return least_visible(fmean(measure.mean for measure in measures), column.n)
    alone = (contrast(g.baseline.cells[column].measure, g.other.cells[column].measure, 1) for g in gaps)
    return median(
        (c.difference.interval[1] - c.difference.interval[0]) / 2 for c in alone if c.difference.interval
    )


def _unlike(table: ScoreTable) -> str:
    by_benchmark = defaultdict(list)
    for column in table.columns:
        by_benchmark[column.example.benchmark].append(column)
    split = [name for name, own in by_benchmark.items() if name and len(own) > 1]
    if not split:
        return ""
    return f"{listed(split, _MOST_NAMED)}: measured in several ways, which are not compared with each other."


def _without_base(table: ScoreTable) -> str:
    if not any(model.is_base for model in table.models):
        return "No base model was recognised. Name it under `[benchmarks]` in `runcard.toml`, if it is here."
    compared = {model for model, _ in table.gaps}
    lacking = [model.name for model in table.models if not model.is_base and model not in compared]
    if not lacking:
        return ""
    return (
        f"No base model is compared with {listed(lacking, _MOST_NAMED)}: those here are of another model or "
        "size, or were measured in another way."
    )


def _picked(table: ScoreTable) -> list[str]:
    called_best = [
        model.name
        for model in table.models
        if any(each.is_picked for cell in model.cells.values() for each in cell.evaluations)
    ]
    sentences = []
    if called_best:
        sentences.append(
            f"The checkpoint of {listed(called_best, _MOST_NAMED)} is called the best. "
            "If it was picked on these items, its score is too high."
        )
    return [*sentences, _better_checkpoint(table)]


def _better_checkpoint(table: ScoreTable) -> str:
    """On the one that is most tempting to report."""
    excesses = {}
    for model in table.models:
        for column in (column for column in table.columns if column in model.cells):
            cell = model.cells[column]
            if len(cell.history) >= _FEWEST_TO_PICK_FROM and cell.measure.is_share and cell.measure.n:
                for step, measure in cell.history.items():
                    excesses[model, column, step] = (measure.mean - cell.measure.mean) * measure.direction
    if max(excesses.values(), default=0) <= 0:
        return ""
    model, column, step = max(excesses, key=lambda place: excesses[place])
    history = model.cells[column].history
    best = history[step]
    luck = luck_of_best(fmean(measure.mean for measure in history.values()), best.n or 1, len(history))
    return (
        "The table has each model's last checkpoint, since picking the best on the test set flatters it. "
        f"On {column.label}, {model.name} reached {score_text(best)} at step {step:,}, but luck alone may "
        f"put the best of {spelled(len(history))} equal checkpoints about {points(luck, best)} too high."
    )
