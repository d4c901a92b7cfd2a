"""What is new, how an unfinished run stands, and what to run next, in words."""

from dataclasses import dataclass
from typing import Any

from runcard.common.wording import code_span, counted, digits_to_tell, listed, number, spelled
from runcard.compare.outlook.results import (
    AddSeeds,
    ExtendRange,
    MoreItems,
    Newest,
    NextKind,
    Outcome,
    RunRival,
    SettleGain,
    Stop,
    Suggestion,
    TrainLonger,
    Underway,
)
from runcard.compare.ranking import Lead, Ranking
from runcard.compare.results import CurveRanking, Report, Unlike
from runcard.compare.score_results import ScoreRanking
from runcard.compare.siblings import Contrast
from runcard.model.claim import Subject
from runcard.model.run import Status
from runcard.present.prose.labels import curve_name, measure, setting_text
from runcard.present.prose.short_names import with_short_names
from runcard.read.configs.record import REWARD_PREFIX

_MOST_CONTRASTS = 2


@dataclass(frozen=True)
class NextStep:
    kind: NextKind
    experiment: str | None
    action: str
    reason: str

    @property
    def text(self) -> str:
        return f"{self.action} {self.reason}"


def what_is_new(report: Report) -> str:
    newest = report.outlook.newest if report.outlook else None
    # It may not be the newest, and has no standing to tell.
    if newest is None or (newest.is_of_timed_only and newest.outcome == Outcome.UNRANKED):
        return ""
    return with_short_names(f"{_introduced(newest)} {_result(newest, report)}".strip(), report)


def how_unfinished_runs_stand(report: Report) -> list[str]:
    """Without the newest, which `what_is_new` tells of, and those that crashed."""
    outlook = report.outlook
    if outlook is None:
        return []
    newest = outlook.newest.result if outlook.newest else None
    return [
        f"{code_span(found.result.run.name)} {_state(found.result.run.status)}. {_beside_finished(found)}"
        for found in outlook.underway
        if found.result is not newest and found.result.run.status != Status.CRASHED
    ]


def what_next(report: Report) -> list[NextStep]:
    steps = []
    for suggestion in report.outlook.suggestions if report.outlook else ():
        experiment = suggestion.experiment.name if suggestion.experiment else None
        action, reason = (with_short_names(text, report) for text in _action_and_reason(suggestion))
        steps.append(NextStep(suggestion.kind, experiment, action, reason))
    return steps


def how_to_get_a_rival(lone: RunRival) -> str:
    name = code_span(lone.result.run.name)
    if lone.apart is None:
        return (
            "It is the only run here. Change one setting in the next, or run two more seeds to learn "
            "how far they differ."
        )
    earlier = code_span(lone.earlier_best.name) if lone.earlier_best else "another setup"
    return f"Run {earlier} with the {_what_differs(lone.apart)} of {name}, to compare the two."


def _what_differs(apart: Unlike | None) -> str:
    return "data" if apart == Unlike.DATA else "reward"


def _introduced(newest: Newest) -> str:
    among = " with a logged time" if newest.is_of_timed_only else ""
    name, sibling = code_span(newest.result.run.name), newest.sibling
    if newest.group.has_seeds:
        seeds = counted(len(newest.group.members), "seed")
        return f"The newest run{among}, {name}, is one of {seeds} of {code_span(newest.group.name)}."
    if sibling is None:
        return f"The newest run{among} is {name}."
    changes = listed(list(map(_change, sibling.contrasts[:_MOST_CONTRASTS])))
    if (more := len(sibling.contrasts) - _MOST_CONTRASTS) > 0:
        changes += f", and {counted(more, 'other change')}"
    unknown = "; more may differ" if sibling.is_partly_known else ""
    return f"The newest run{among}, {name}, is {code_span(sibling.group.name)} with {changes}{unknown}."


def _change(contrast: Contrast) -> str:
    before, after = setting_text(contrast.there), setting_text(contrast.here)
    if contrast.setting.name.startswith(REWARD_PREFIX):
        return f"another reward function {code_span(contrast.setting.name.removeprefix(REWARD_PREFIX))}"
    return f"{code_span(contrast.setting.name)} from {before} to {after}"


def _result(newest: Newest, report: Report) -> str:
    if newest.outcome == Outcome.SET_ASIDE:
        return _why_no_result(newest, report)
    ranking, row, rival = newest.ranking, newest.row, newest.rival
    what = _what_differs(newest.apart)
    if ranking is None or newest.experiment is None:
        verdict = newest.result.diagnosis.qualified_verdict
        if newest.has_seam:
            return f"It was resumed with a change to its {what}, so it is compared with no other run."
        if newest.apart and newest.experiment is None:
            return (
                f"Its verdict is “{verdict}”. No other setup is known to share its {what}, so whether it is "
                "the best cannot be told."
            )
        return f"Its verdict is “{verdict}”, and it is not ranked against other setups."
    ours, theirs = _values(row.value, rival.value, is_share=is_in_percent(ranking))
    where = f" in {newest.experiment.name}" if len(report.experiments) > 1 else ""
    scope = ""
    if newest.apart:
        scope = (
            f"Only {counted(len(newest.experiment.groups), 'setup')} share its {what} and can be compared. "
        )
        where = " among these"
    if any(found.experiment is newest.experiment for found in _underway(report)):
        where += " that finished" if newest.apart else " of the finished runs"
    is_first = row is ranking.placed[0]
    other = code_span(rival.subject.name)
    against = f"{theirs} for {other}" if is_first else f"the best{where}, {theirs} ({other})"
    has = "Their mean" if newest.outcome == Outcome.SEED else "Its"
    stated = f"{scope}{has} {result_name(ranking)} is {ours}, against {against}"
    is_level = rival in ranking.level_with_first if is_first else row in ranking.level_with_first
    if row.value == rival.value:
        return f"{stated}: a tie."
    if is_level:
        standing = f"the best so far{where}" if is_first else "no new best"
        doubt = "with no measure of the noise" if ranking.lead == Lead.UNTESTED else "but too close to call"
        return f"{stated}: {standing}, {doubt}."
    if not is_first:
        return f"{stated}: no new best."
    if newest.experiment.at_equal_budget:
        return f"{stated}: the best so far{where}, though the runs' budgets differ."
    if newest.outcome == Outcome.SEED:
        return f"{stated}: the best so far{where}."
    return f"{stated}: a new best{where}, on one seed."


def _why_no_result(newest: Newest, report: Report) -> str:
    run = newest.result.run
    if newest.result.has_failed:
        return "It failed."
    for found in _underway(report):
        if found.result is newest.result:
            return f"It {_state(run.status)}. {_beside_finished(found)}"
    if run.status == Status.FINISHED:
        return "It is left out of the ranking."
    return f"It {_state(run.status)}, at step {newest.result.steps_done}."


def _underway(report: Report) -> tuple[Underway, ...]:
    return report.outlook.underway if report.outlook else ()


def _state(status: Status) -> str:
    """A machine that goes down writes no ending, so the files never show that a run is running now."""
    words = {
        Status.RUNNING: "was running when it last logged",
        Status.CRASHED: "crashed",
        Status.STOPPED: "was stopped",
    }
    return words.get(status, "is unfinished")


def _beside_finished(found: Underway) -> str:
    place = {1: "first", found.among: "last"}.get(found.place, f"number {found.place}")
    ours, then = _values(found.level, found.best_then, is_share=False)
    return (
        f"At step {found.result.steps_done} it is {place} of {spelled(found.among)}: its "
        f"{curve_name(found.ranking.metric)} is {ours}, where {code_span(found.best.run.name)}, "
        f"which {'ended best' if found.among > 2 else 'has finished'}, had {then}."
    )


def result_name(ranking: Ranking[Any]) -> str:
    if isinstance(ranking, CurveRanking):
        return measure(ranking)
    assert isinstance(ranking, ScoreRanking)
    if len(ranking.columns) == 1:
        return f"score on {ranking.columns[0].label}"
    return f"score over {counted(len(ranking.columns), 'benchmark')}"


def is_in_percent(ranking: Ranking[Any]) -> bool:
    return isinstance(ranking, ScoreRanking) and ranking.rows[0].cells[0].measure.is_share


def _values(*values: float, is_share: bool) -> list[str]:
    if is_share:
        return [f"{value:.1%}" for value in values]
    return [number(value, digits_to_tell(*values)) for value in values]


def _action_and_reason(suggestion: Suggestion) -> tuple[str, str]:
    match suggestion:
        case Stop():
            return _stop(suggestion.underway)
        case ExtendRange():
            return _extend_range(suggestion)
        case TrainLonger():
            return _train_longer(suggestion)
        case MoreItems():
            return _more_items(suggestion)
        case AddSeeds():
            return _add_seeds(suggestion)
        case SettleGain():
            return _settle_gain(suggestion)


def _stop(found: Underway) -> tuple[str, str]:
    name = code_span(found.result.run.name)
    level, best = _values(found.level, found.best_at_end, is_share=False)
    is_running = found.result.run.status == Status.RUNNING
    return (
        f"Stop {name}, if it is still running." if is_running else f"Leave {name} unfinished.",
        f"Its {curve_name(found.ranking.metric)} is {level} at step {found.result.steps_done}. Neither its "
        f"own pace nor the most that a finished run gained from there would take it to the best, {best}.",
    )


def _extend_range(suggestion: ExtendRange) -> tuple[str, str]:
    tried, setting = suggestion.tried, code_span(suggestion.setting.name)
    value = setting_text(float(suggestion.value))
    edge = "highest" if tried[-1] > tried[0] else "lowest"
    return (
        f"Try {setting} {value}, with the rest as in {code_span(suggestion.best.name)}.",
        f"The best value, {setting_text(tried[-1])}, is the {edge} of the {spelled(len(tried))} compared.",
    )


def _train_longer(suggestion: TrainLonger) -> tuple[str, str]:
    way = "rising" if suggestion.change > 0 else "falling"
    return (
        f"Train {code_span(suggestion.group.name)} for longer.",
        f"Its {curve_name(suggestion.metric)} was still {way} at the end, by "
        f"{number(abs(suggestion.change), 2)} over the last {suggestion.steps:,} steps.",
    )


def _settle_gain(suggestion: SettleGain) -> tuple[str, str]:
    run = suggestion.result.run
    return (
        f"Train {code_span(run.name)} for longer, to tell its gain from noise.",
        f"Its {curve_name(suggestion.metric)} moved the right way, but over {run.last_step:,} steps by no "
        "more than noise can.",
    )


def _name(subject: Subject) -> str:
    return "the base model" if subject.is_base else code_span(subject.name)


def _gap(suggestion: MoreItems | AddSeeds) -> str:
    return _amount(abs((suggestion.first.value or 0) - (suggestion.second.value or 0)), suggestion.is_share)


def _amount(value: float, is_share: bool) -> str:
    return f"{100 * value:.1f} points" if is_share else number(value, 2)


def _more_items(suggestion: MoreItems) -> tuple[str, str]:
    pair = f"{_name(suggestion.first)} and {_name(suggestion.second)}"
    return (
        f"Score {pair} on about {suggestion.needs:,} items like those of {suggestion.column.label}.",
        f"On {suggestion.has:,} their gap of {_gap(suggestion)} may be chance; if it is real and that "
        "large, so many would probably show it.",
    )


def _add_seeds(suggestion: AddSeeds) -> tuple[str, str]:
    first, second = suggestion.first, suggestion.second
    if first.counted == second.counted:
        more = counted(suggestion.needs - first.counted, "more seed")
        action = f"Run {more} each of {_name(first)} and {_name(second)}."
    else:
        short = [subject for subject in (first, second) if subject.counted < suggestion.needs]
        parts = [f"{counted(suggestion.needs - s.counted, 'more seed')} of {_name(s)}" for s in short]
        action = f"Run {listed(parts)}."
    if suggestion.deviation is None:
        return action, (
            f"They are {_gap(suggestion)} apart on one seed each, and nothing shows yet how far seeds differ."
        )
    return action, (
        f"They are {_gap(suggestion)} apart, and seeds scatter by "
        f"{_amount(suggestion.deviation, suggestion.is_share)}; if the gap is real and that large, "
        f"{spelled(suggestion.needs)} seeds each would probably show it."
    )
