"""What is new, gone or changed since an earlier report. Nothing of its text is quoted but names."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from runcard.common.wording import capital, code_span, listed
from runcard.compare.results import Report
from runcard.diagnose.rules import RULES
from runcard.diagnose.verdict import Verdict
from runcard.model.run import Run
from runcard.read.earlier_report import Outcome, ReportState, RunState

# Such a number passes to another run when one is added.
_ANONYMOUS_NAME = re.compile(r"Run \d+")


@dataclass(frozen=True)
class Changes:
    new: list[str]
    gone: list[str]
    # By run: in what way.
    changed: dict[str, str]
    conclusions: list[str]


def lost_runs(earlier: ReportState, now: ReportState, report: Report) -> list[str]:
    return [run.name for run in _gone(earlier, _successors(earlier, now, report), report)]


def changes_since(earlier: ReportState, now: ReportState, report: Report, *, anonymous: bool) -> Changes:
    """`now` is the state of `report`."""
    successors = _successors(earlier, now, report)
    gone = [run.name for run in _gone(earlier, successors, report)]
    changed = {run.name: _how_changed(old, run) for old, run in successors.items()}
    renamed = {old.name: run.name for old, run in successors.items()}
    conclusions = []
    for outcome in now.outcomes:
        if before := _earlier_outcome(outcome, earlier, renamed):
            told = _conclusions(before, outcome, renamed, [] if anonymous else gone)
            where = f"in {code_span(outcome.experiment)}, " if len(now.outcomes) > 1 else ""
            conclusions += [capital(f"{where}{sentence}.") for sentence in told]
    return Changes(
        new=[run.name for run in now.runs if run.name not in changed],
        gone=[f"Earlier run {at}" for at, _ in enumerate(gone, 1)] if anonymous else gone,
        changed={run.name: changed[run.name] for run in now.runs if changed.get(run.name)},
        conclusions=conclusions,
    )


def _successors(earlier: ReportState, now: ReportState, report: Report) -> dict[RunState, RunState]:
    """By name, or else by curve, so that a renamed run is neither gone nor new."""
    results = dict(zip(now.runs, report.results))

    def has_name(old: RunState, run: RunState) -> bool:
        return old.name in (run.name, results[run].original_name) and not _is_numbered(old)

    def has_curve(old: RunState, run: RunState) -> bool:
        return _has_curve(old, results[run].run)

    def has_both(old: RunState, run: RunState) -> bool:
        return old.name == run.name and has_curve(old, run)

    def goes_on(old: RunState, run: RunState) -> bool:
        return _has_curve(old, results[run].run, may_go_on=True)

    def has_only_number(old: RunState, run: RunState) -> bool:
        return old.last is None and old.name == run.name

    tests: list[Callable[[RunState, RunState], bool]] = [
        has_name,
        has_both,
        has_curve,
        goes_on,
        has_only_number,
    ]
    successors: dict[RunState, RunState] = {}
    free = list(now.runs)
    for test in tests:
        for old in earlier.runs:
            if old not in successors and (run := next((run for run in free if test(old, run)), None)):
                successors[old] = run
                free.remove(run)
    return successors


def _is_numbered(run: RunState) -> bool:
    return bool(_ANONYMOUS_NAME.fullmatch(run.name))


def _has_curve(old: RunState, run: Run, *, may_go_on: bool = False) -> bool:
    if (
        old.headline not in run.series
        or old.last_step is None
        or (old.first == old.last and not _is_numbered(old))
    ):
        return False
    values = run.series[old.headline].finite().between(0, old.last_step).values
    is_as_long = may_go_on or run.last_step == old.last_step
    return is_as_long and len(values) > 0 and (values[0], values[-1]) == (old.first, old.last)


def _gone(earlier: ReportState, successors: dict[RunState, RunState], report: Report) -> list[RunState]:
    """A run that is now hidden is not lost, and must not be named."""

    def is_hidden(old: RunState) -> bool:
        return any(old.name == run.name or _has_curve(old, run, may_go_on=True) for run in report.hidden_runs)

    return [old for old in earlier.runs if old not in successors and not is_hidden(old)]


def _how_changed(old: RunState, run: RunState) -> str:
    ways = []
    if old.last_step is not None and old.last_step != run.last_step:
        ways.append(f"from step {old.last_step:,} to {run.last_step:,}")
    elif old.headline == run.headline and (old.first, old.last) != (run.first, run.last):
        ways.append("other values")
    if old.verdict != run.verdict and old.verdict in list(Verdict):
        ways.append(f"was {old.verdict}, now {run.verdict}")
    if old.findings is not None and run.findings is not None:
        for word, ids in (("now", run.findings - old.findings), ("no longer", old.findings - run.findings)):
            if known := [code_span(rule) for rule in RULES if rule in ids]:
                ways.append(f"{word} {listed(known)}")
    if old.scores is not None and old.scores != run.scores:
        ways.append("other scores" if old.scores else "now has scores")
    return "; ".join(ways)


def _earlier_outcome(outcome: Outcome, earlier: ReportState, renamed: dict[str, str]) -> Outcome | None:
    """The one with most runs in common."""
    names = {name for runs in outcome.groups.values() for name in runs}

    def shared(before: Outcome) -> int:
        return sum(renamed.get(name) in names for runs in before.groups.values() for name in runs)

    return max(filter(shared, earlier.outcomes), key=shared, default=None)


def _conclusions(before: Outcome, outcome: Outcome, renamed: dict[str, str], gone: list[str]) -> list[str]:
    """`gone` are the earlier runs that may be named."""

    def group_now(group: str) -> str | None:
        names = {renamed.get(name) for name in before.groups.get(group, [])}
        return next((name for name, runs in outcome.groups.items() if names.intersection(runs)), None)

    def in_place_of(group: str) -> str:
        if name := group_now(group):
            return f", in place of {code_span(name)}"
        runs = before.groups.get(group)
        return f", in place of {code_span(group)}, which is gone" if runs and set(runs) <= set(gone) else ""

    sentences = []
    if before.is_ordered and outcome.is_ordered:
        was_first, first = next(iter(before.groups)), next(iter(outcome.groups))
        if group_now(was_first) != first:
            caveat = "" if outcome.clear_lead else "; its lead is not proven"
            sentences.append(f"the first is now {code_span(first)}{in_place_of(was_first)}{caveat}")
        elif before.clear_lead != outcome.clear_lead:
            sentences.append(
                f"the lead of {code_span(first)} is {'now' if outcome.clear_lead else 'no longer'} clear"
            )
    elif before.is_ordered and len(outcome.groups) > 1:
        sentences.append("the runs are no longer ranked together")
    was_baseline, baseline = before.baseline, outcome.baseline
    if was_baseline in before.groups and baseline in outcome.groups and group_now(was_baseline) != baseline:
        sentences.append(f"runs are now measured against {code_span(baseline)}{in_place_of(was_baseline)}")
    return sentences
