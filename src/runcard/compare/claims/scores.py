"""The claims of a table of scores: whether training helped, who leads, and what the table cannot show."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean, median

from runcard.analyse.scores.contrasts import contrast
from runcard.analyse.scores.intervals import least_visible, luck_of_best
from runcard.compare.claims.grounds import Grounds, resting_on
from runcard.compare.claims.leads import lead_on_scores
from runcard.compare.score_results import Gap, Model, ScoreTable, TableClaims
from runcard.model.claim import Caveat, Claim, ClaimKind, Claims
from runcard.model.evaluation import Column

_FEWEST_TO_PICK_FROM = 3
_WAYS_TO_READ = {"filter", "extractor"}


def table_claims(table: ScoreTable, grounds: Grounds) -> TableClaims:
    conclusion = _against_base(list(table.gaps.values()), table.trained, table, grounds)
    # Of two models with no base, one stands in for it, and there is no more to say.
    is_told = len(table.models) == 2 and table.gaps
    if table.comparison and not is_told:
        under = grounds.of_scores(table.comparison.means, table.comparison.columns)
        conclusion += resting_on(under, lead_on_scores(table.comparison))
    small_print = [
        _least_visible_gaps(table),
        _measured_several_ways(table),
        _without_base(table),
        _called_best(table),
        _better_checkpoint(table),
    ]
    return TableClaims(conclusion or lone_scores(table, grounds), tuple(filter(None, small_print)))


def lone_scores(table: ScoreTable, grounds: Grounds) -> Claims:
    model = table.models[-1]
    scores = {column: model.cells[column].measure.mean for column in table.columns if column in model.cells}
    claim = Claim(ClaimKind.LONE_SCORES, (model.subject,), evidence=scores)
    return resting_on(grounds.of_scores([model], list(scores)), [claim])


def _against_base(gaps: list[Gap], trained: list[Model], table: ScoreTable, grounds: Grounds) -> Claims:
    """The clear gaps by benchmark, with the largest gain first; then the rest."""
    if not gaps:
        return ()
    in_format = {gap: lenient for gap in gaps if (lenient := lenient_gap(gap, table))}
    if in_format:
        largest = max(in_format, key=lambda gap: gap.gain)
        told = resting_on(grounds.of_gaps([largest], table), [gain_in_format(largest, in_format[largest])])
        rest = [gap for gap in gaps if gap not in in_format and gap not in in_format.values()]
        return (*told, *_against_base(rest, trained, table, grounds))
    clear = [gap for gap in gaps if gap.is_clear]
    if not clear:
        return resting_on(grounds.of_gaps(gaps, table), [_no_clear_gap(gaps, trained)])
    by_column = defaultdict(list)
    for gap in sorted(clear, key=lambda gap: (gap.gain < 0, -abs(gap.gain))):
        by_column[gap.column].append(gap)
    claims: Claims = ()
    for on_column in by_column.values():
        for kind, sign in ((ClaimKind.BETTER, 1), (ClaimKind.WORSE, -1)):
            if alike := [gap for gap in on_column if gap.gain * sign > 0]:
                claims += resting_on(grounds.of_gaps(alike, table), [_of_gaps(kind, alike)])
    if unclear := [gap for gap in gaps if not gap.is_clear]:
        untested = () if all(gap.is_tested for gap in unclear) else (Caveat.UNTESTED,)
        others = Claim(ClaimKind.OTHER_GAPS_UNCLEAR, (), {"gaps": len(unclear)}, untested, evidence=None)
        claims += resting_on(grounds.of_gaps(unclear, table), [others])
    return claims


def lenient_gap(gap: Gap, table: ScoreTable) -> Gap | None:
    """For a clear gain: the same answers read another way, by which the base had most of it already."""
    if not gap.is_clear or gap.gain < 0:
        return None
    score = gap.column.example
    for other in (other for part in table.with_folded for other in part.gaps.values()):
        rival = other.column.example
        if other.other is not gap.other or (rival.benchmark, rival.metric) != (score.benchmark, score.metric):
            continue
        differing = {key for key, _ in score.protocol.items() ^ rival.protocol.items()}
        if not differing or not differing <= _WAYS_TO_READ or (other.is_clear and other.gain > 0):
            continue
        if other.before - gap.before > gap.gain / 2:
            return other
    return None


def gain_in_format(strict: Gap, lenient: Gap) -> Claim[tuple[Column, ...]]:
    numbers = {"lenient_before": lenient.before, "lenient_after": lenient.after}
    claim = _of_gaps(ClaimKind.GAIN_IN_FORMAT, [strict])
    return replace(claim, numbers=numbers, evidence=(strict.column, lenient.column))


def _of_gaps(kind: ClaimKind, gaps: list[Gap]) -> Claim[tuple[Column, ...]]:
    """They are on one benchmark."""
    columns = (gaps[0].column,)
    models = tuple(gap.other.subject_on(columns) for gap in gaps)
    return Claim(kind, models, against=(gaps[0].baseline.subject_on(columns),), evidence=columns)


def _no_clear_gap(gaps: list[Gap], trained: list[Model]) -> Claim[tuple[Column, ...]]:
    shares = [gap for gap in gaps if gap.other.cells[gap.column].measure.is_share]
    largest = max(shares or gaps, key=lambda gap: abs(gap.gain))
    compared = {gap.other for gap in gaps}
    caveats = [Caveat.UNPROVEN if any(gap.contrast.difference.interval for gap in gaps) else Caveat.UNTESTED]
    if any(model not in compared and model is not largest.baseline for model in trained):
        caveats.append(Caveat.SOME_NOT_COMPARED)
    numbers = {"gaps": len(gaps), "models": len(compared)}
    return replace(_of_gaps(ClaimKind.NO_CLEAR_GAP, [largest]), numbers=numbers, caveats=tuple(caveats))


def _least_visible_gaps(table: ScoreTable) -> Claim[Mapping[Column, float]] | None:
    limits = {column: least for column in table.columns if (least := _least_visible(table, column))}
    return Claim(ClaimKind.LEAST_VISIBLE_GAP, evidence=limits) if limits else None


def _least_visible(table: ScoreTable, column: Column) -> float | None:
    """By one test. Pairing lets the same items show more."""
    measures = [model.cells[column].measure for model in table.models if column in model.cells]
    if not column.n or not measures[0].is_share:
        return None
    gaps = [gap for gap in table.gaps.values() if gap.column is column]
    if not gaps or not all(gap.contrast.changes for gap in gaps):
        return least_visible(fmean(measure.mean for measure in measures), column.n)
    margins = []
    for gap in gaps:
        alone = contrast(gap.baseline.cells[column].measure, gap.other.cells[column].measure, 1)
        if interval := alone.difference.interval:
            margins.append((interval[1] - interval[0]) / 2)
    return median(margins)


def _measured_several_ways(table: ScoreTable) -> Claim[tuple[str, ...]] | None:
    ways = Counter(column.example.benchmark for column in table.columns)
    benchmarks = tuple(name for name, count in ways.items() if name and count > 1)
    return Claim(ClaimKind.MEASURED_SEVERAL_WAYS, evidence=benchmarks) if benchmarks else None


def _without_base(table: ScoreTable) -> Claim[None] | None:
    if not any(model.is_base for model in table.models):
        return Claim(ClaimKind.NO_BASE, evidence=None)
    compared = {model for model, _ in table.gaps}
    lacking = tuple(model.subject for model in table.trained if model not in compared)
    return Claim(ClaimKind.NO_BASE_FITS, lacking, evidence=None) if lacking else None


def _called_best(table: ScoreTable) -> Claim[None] | None:
    picked = tuple(
        model.subject for model in table.models if any(scored.is_picked for scored in model.evaluations)
    )
    return Claim(ClaimKind.CALLED_BEST, picked, evidence=None) if picked else None


def _better_checkpoint(table: ScoreTable) -> Claim[tuple[Column, ...]] | None:
    """On the one that is most tempting to report."""
    excesses = {}
    for model in table.models:
        for column in (column for column in table.columns if column in model.cells):
            cell = model.cells[column]
            if len(cell.history) >= _FEWEST_TO_PICK_FROM and cell.measure.is_share and cell.measure.n:
                for step, measure in cell.history.items():
                    excesses[model, column, step] = (measure.mean - cell.measure.mean) * measure.direction
    if max(excesses.values(), default=0) <= 0:
        return None
    model, column, step = max(excesses, key=lambda place: excesses[place])
    history = model.cells[column].history
    best = history[step]
    luck = luck_of_best(fmean(measure.mean for measure in history.values()), best.n or 1, len(history))
    numbers = {"step": step, "checkpoints": len(history), "luck": luck}
    subject = replace(model.subject, value=best.mean)
    return Claim(ClaimKind.BETTER_CHECKPOINT, (subject,), numbers, evidence=(column,))
