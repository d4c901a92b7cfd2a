"""Whether training helped, by the curves: held-out ones first. Other parts call `progress_on_curves`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from runcard.compare.claims.trouble import has_idle_loss
from runcard.compare.finishing import has_finished, stopped_early
from runcard.compare.likeness import why_unlike
from runcard.compare.ranking import Lead
from runcard.compare.results import Experiment, Group, LeadFigure, Report, RunResult, Unlike
from runcard.compare.sweep import differences
from runcard.config.settings import Headline
from runcard.diagnose.movements import Movements
from runcard.diagnose.verdict import Verdict
from runcard.model.claim import Caveat, Claim, ClaimKind, Claims
from runcard.names.metrics import Meaning
from runcard.names.metrics.roles import Role

# So many groups that cannot be ranked are told one by one.
_MOST_TOLD, _MOST_METRICS = 3, 2
_FEWEST_EVALUATIONS = 2
# With fewer points than this, a change by such a share may be real although no test can show it.
_ENOUGH_POINTS, _FAR = 30, 0.15
# A log of so few points shows no trend.
_TRIAL = 10


@dataclass(frozen=True)
class Progress:
    claims: Claims
    figure: LeadFigure
    # How those ended of which the first claim tells the best, for where no ranking says so.
    rest: Claims = ()


@dataclass(frozen=True)
class _Curve:
    """A group's most telling metric, over the seeds that count."""

    group: Group
    runs: tuple[RunResult, ...]
    metric: Meaning
    start: float
    end: float
    # +1 or -1 if every seed clearly rose or fell, and else 0.
    sign: int
    is_flat: bool
    # Of its shortest seed.
    points: int

    @property
    def logged(self) -> int:
        """The points of its longest curve."""
        return max(curve.count for run in self.runs for curve in run.summary.metrics.values())

    @property
    def is_too_short_to_test(self) -> bool:
        """A reward may leap by chance. A loss or a held-out share that moved this far hardly does."""
        is_steady = self.metric.role == Role.LOSS or (self.metric.split and self.metric.role != Role.REWARD)
        has_moved = abs(self.end - self.start) > _FAR * max(abs(self.start), abs(self.end))
        return bool(is_steady) and self.points < (_ENOUGH_POINTS if has_moved else _TRIAL)

    @property
    def ends_in_a_mean(self) -> bool:
        """Of evaluations, which authors know by their last."""
        ends = [run.summary.metrics[run.key_of(self.metric) or ""].late for run in self.runs]
        return bool(self.metric.split) and any(end.first_step < end.last_step for end in ends)

    @property
    def has_improved(self) -> bool:
        return self.sign * self.metric.direction > 0

    @property
    def is_doubted(self) -> bool:
        return self.metric.role == Role.REWARD and any(run.diagnosis.doubted_by for run in self.runs)


def progress_on_curves(report: Report, groups: Sequence[Group]) -> Progress:
    every_curve = _curves(report, groups)
    curves = _substantial(every_curve)
    if not curves:
        longest = max((run for group in groups for run in group.members), key=lambda run: run.run.last_step)
        return Progress((), LeadFigure(runs=(longest,), metric=longest.summary.headline))
    alike = _largest_comparable_set(curves, report)
    is_most = len(alike) > 1 and 2 * len(alike) >= len(curves)
    if len(alike) == len(curves) or (is_most and _remoteness(alike[0]) == min(map(_remoteness, curves))):
        best = max(alike, key=_merit)
        is_best = all(
            best.end * best.metric.direction > c.end * c.metric.direction for c in alike if c != best
        )
        numbers = {"groups": len(alike), "improved": sum(curve.has_improved for curve in alike)}
        # The ranking leaves out a run that stopped early.
        caveats = [] if is_best and not stopped_early(report).issuperset(best.runs) else [Caveat.OTHER_FIRST]
        if len(alike) > 1 and len(best.runs) == 1 and best.sign:
            caveats.append(Caveat.SINGLE_SEEDS)
        if len(alike) < len(every_curve):
            caveats.append(Caveat.SOME_NOT_COMPARED)
        claim = _claim(best)
        claim = replace(claim, numbers={**claim.numbers, **numbers}, caveats=(*claim.caveats, *caveats))
        return Progress((claim,), _figure(best, report), _rest(best, alike))
    curves.sort(key=_remoteness)
    if len(curves) <= _MOST_TOLD:
        stopped = stopped_early(report)
        trials = tuple(c.group.subject for c in every_curve if c not in curves and stopped.isdisjoint(c.runs))
        left_out = (Claim(ClaimKind.TOO_SHORT, trials, evidence=None),) if trials else ()
        return Progress(tuple(map(_claim, curves)), _side_by_side(curves, report), left_out)
    if ranges := _ranges(curves, report):
        return Progress(
            ranges, _figure(next(c for c in curves if c.group.id == ranges[0].subjects[0].id), report)
        )
    by_metric = defaultdict(list)
    for curve in curves:
        by_metric[curve.metric.identity].append(curve)
    told = list(by_metric.values())[:_MOST_METRICS]
    claims: Claims = ()
    for of_metric in told:
        claims += (_went(of_metric),) if len(of_metric) >= _MOST_TOLD else tuple(map(_claim, of_metric))
    if len(curves) < len(every_curve):
        claims = tuple(replace(claim, caveats=(*claim.caveats, Caveat.SOME_NOT_COMPARED)) for claim in claims)
    shown = max(told[0], key=lambda curve: (curve.has_improved, curve.runs[0].run.last_step))
    return Progress(claims, _figure(shown, report))


def _ranges(curves: Sequence[_Curve], report: Report) -> Claims:
    """For each experiment with a held-out measure, the runs that end best and worst on it."""
    claims = []
    with_curves = {curve.group.id for curve in curves}
    for experiment in report.experiments:
        ranking = experiment.rankings[0]
        if not (ranking.metric.split and ranking.has_order):
            continue
        ranked = [row.subject for row in ranking.placed]
        if ranked[0].id in with_curves and ranked[0].value != ranked[-1].value:
            doubt = Caveat.UNTESTED if ranking.lead == Lead.UNTESTED else Caveat.UNPROVEN
            caveats = () if ranking.placed[-1] in ranking.behind else (doubt,)
            numbers = {"groups": len(ranked)}
            claims.append(
                Claim(ClaimKind.CURVE_RANGE, (ranked[0], ranked[-1]), numbers, caveats, evidence=ranking)
            )
    if 2 * sum(claim.numbers["groups"] for claim in claims) < len(curves):
        return ()
    return tuple(sorted(claims, key=lambda claim: -claim.numbers["groups"])[:_MOST_TOLD])


def _rest(best: _Curve, alike: Sequence[_Curve]) -> Claims:
    """Training curves that no ranking sets against each other are not listed as if it did."""
    others = sorted((curve for curve in alike if curve is not best), key=lambda curve: -_level(curve))
    if not others or not best.metric.split:
        return ()
    subjects = tuple(replace(curve.group.subject, value=curve.end) for curve in others[:_MOST_TOLD])
    return (Claim(ClaimKind.THE_REST, subjects, evidence=best.metric),)


def may_name_a_best(experiment: Experiment, report: Report) -> bool:
    """On a curve: not beside results that were not read, nor on a training curve of unknown objectives."""
    ranking = experiment.rankings[0]
    if _has_loose_results(report) or any(map(has_idle_loss, ranking.counted)):
        return False
    return ranking.unlike != Unlike.UNKNOWN_OBJECTIVE


def _has_loose_results(report: Report) -> bool:
    """They may well say the opposite of the curves."""
    untied = [model for table in report.benchmarks.tables for model in table.trained if not model.group_id]
    return bool(report.unused) or len(untied) > 1


def _remoteness(curve: _Curve) -> tuple[bool, bool]:
    """From what the project is after: a loss is further than a reward, and training further than a test."""
    return curve.metric.role == Role.LOSS, not curve.metric.split


def _curves(report: Report, groups: Sequence[Group]) -> list[_Curve]:
    stopped = stopped_early(report)
    return [curve for group in groups if (curve := _curve(group, stopped, report))]


def _substantial(curves: Sequence[_Curve]) -> list[_Curve]:
    """Of many, those that are no trials of a few points beside real runs."""
    has_real_runs = len(curves) > _MOST_TOLD and any(curve.logged >= _ENOUGH_POINTS for curve in curves)
    return [curve for curve in curves if curve.logged > _TRIAL or curve.metric.split or not has_real_runs]


def _merit(curve: _Curve) -> tuple[bool, bool, bool, float]:
    is_sound = not any(member.ended_badly for member in curve.group.members)
    return not curve.is_doubted, curve.has_improved, is_sound, _level(curve)


def _level(curve: _Curve) -> float:
    return curve.end * (curve.metric.direction or 1)


def _curve(group: Group, stopped: set[RunResult], report: Report) -> _Curve | None:
    sound = [member for member in group.members if not member.has_failed and not has_idle_loss(member)]
    runs = [member for member in sound if member not in stopped] or sound
    metric = _most_telling(runs[0], report) if runs else None
    if metric is None or runs[0].summary.metrics[metric.key].count < _FEWEST_EVALUATIONS:
        return None
    keys = {run: run.key_of(metric) for run in runs if run.key_of(metric) in run.summary.metrics}
    signs = {_sign(run, key) for run, key in keys.items()}
    return _Curve(
        group,
        tuple(keys),
        metric,
        start=fmean(run.summary.metrics[key].early.value for run, key in keys.items()),
        end=fmean(run.summary.metrics[key].late.value for run, key in keys.items()),
        sign=signs.pop() if len(signs) == 1 else 0,
        is_flat=all(
            key == run.summary.headline and run.diagnosis.verdict == Verdict.FLAT for run, key in keys.items()
        ),
        points=min(run.summary.metrics[key].count for run, key in keys.items()),
    )


def _most_telling(result: RunResult, report: Report) -> Meaning | None:
    summary = result.summary
    if summary.headline not in summary.metrics:
        return None
    if not summary.headline_is_evaluation and not report.options.has_declared_headline:
        for metric in summary.vocabulary.held_out():
            held_out = summary.metrics.get(metric.key)
            if held_out and held_out.count >= _FEWEST_EVALUATIONS and not held_out.constant:
                return metric
    return summary.vocabulary.meanings[summary.headline]


def _sign(result: RunResult, key: str) -> int:
    """For the headline, this follows the verdict."""
    summary = result.summary
    if key != summary.headline or not summary.direction:
        return Movements(result.run, summary, Headline()).moved(key)
    metric = summary.metrics[key]
    way = {Verdict.IMPROVED: 1, Verdict.WORSENED: -1}.get(result.diagnosis.verdict, 0) * summary.direction
    return way if way * (metric.late.value - metric.early.value) > 0 else 0


def _largest_comparable_set(curves: Sequence[_Curve], report: Report) -> list[_Curve]:
    """Training curves are alike only within an experiment that ranks them. Held-out ones, within a task."""
    sets = [[curve] for curve in curves[:1]]
    for experiment in report.experiments:
        ranking = experiment.rankings[0]
        if ranking.has_order and may_name_a_best(experiment, report):
            groups = [group for group in experiment.groups if group not in ranking.on_other_data]
            ranked = [curve for curve in curves if curve.group in groups]
            sets.append([curve for curve in ranked if curve.metric.identity == ranking.metric.identity])
    for task in report.tasks:
        by_metric = defaultdict(list)
        for curve in curves:
            if curve.group in task.groups and curve.metric.split and not _has_loose_results(report):
                by_metric[curve.metric.identity].append(curve)
        for alike in by_metric.values():
            groups = [curve.group for curve in alike]
            if not why_unlike(groups, alike[0].metric, differences(groups)):
                sets.append(alike)
    return max(sets, key=len)


def _claim(curve: _Curve) -> Claim[Any]:
    numbers = {"start": curve.start, "sign": curve.sign}
    changes = [change for result in curve.runs for change in result.run.reward_changes]
    if seams := [change.step for change in changes if change.alters(curve.metric)]:
        numbers["since"] = max(seams)
    caveats = []
    if not curve.sign:
        caveats.append(Caveat.WITHIN_NOISE if curve.is_flat else Caveat.UNPROVEN)
        if curve.is_too_short_to_test:
            numbers["points"] = curve.points
    if curve.ends_in_a_mean:
        caveats.append(Caveat.MEAN_OF_EVALUATIONS)
    if curve.is_doubted and curve.has_improved:
        caveats.append(Caveat.IN_DOUBT)
    if all(has_finished(run) is False for run in curve.runs):
        caveats.append(Caveat.UNFINISHED)
    if curve.metric.split and not curve.has_improved and _training_reward_rose(curve.runs):
        caveats.append(Caveat.ONLY_IN_TRAINING)
    subject = replace(curve.group.subject, value=curve.end, counted=len(curve.runs))
    return Claim(ClaimKind.CURVE_CHANGE, (subject,), numbers, tuple(caveats), evidence=curve.metric)


def _training_reward_rose(runs: Sequence[RunResult]) -> bool:
    keys = {run: run.summary.vocabulary.key(Role.REWARD) or "" for run in runs}
    return all(Movements(run.run, run.summary, Headline()).moved(key) > 0 for run, key in keys.items())


def _went(curves: Sequence[_Curve]) -> Claim[Any]:
    """They are of one metric. Those that improved come first, and those that worsened last."""
    ordered = sorted(curves, key=lambda curve: -curve.sign * (curve.metric.direction or 1))
    signs = [curve.sign * (curve.metric.direction or 1) for curve in ordered]
    numbers: dict[str, float] = {"improved": signs.count(1), "worsened": signs.count(-1)}
    for at, curve in enumerate(ordered):
        numbers[f"start {at}"] = curve.start
    subjects = tuple(replace(curve.group.subject, value=curve.end) for curve in ordered)
    return Claim(ClaimKind.CURVES_WENT, subjects, numbers, evidence=curves[0].metric)


def _side_by_side(curves: Sequence[_Curve], report: Report) -> LeadFigure:
    """On one axis, curves that may not be ranked would seem to be."""
    if any(len(curve.runs) > 1 for curve in curves):
        return _figure(curves[0], report)
    return LeadFigure(
        panels=tuple((curve.runs[0], curve.runs[0].key_of(curve.metric) or "") for curve in curves)
    )


def _figure(curve: _Curve, report: Report) -> LeadFigure:
    experiment = report.experiment_of(curve.group)
    if experiment and experiment.rankings[0].metric.identity == curve.metric.identity:
        return LeadFigure(experiment=experiment)
    return LeadFigure(runs=curve.runs, metric=curve.runs[0].key_of(curve.metric))
