"""The short sentences on which change helped, for the lead and for an experiment's line."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from runcard.common.wording import capital, code_span, counted, listed, number, spelled
from runcard.compare.results import CurveRanking, Experiment
from runcard.model.claim import Caveat, Claim, ClaimKind, Subject
from runcard.model.evaluation import Column
from runcard.names.metrics import Meaning
from runcard.present.prose.labels import curve_name, level_text
from runcard.present.prose.lead_training import score_name, score_text
from runcard.present.prose.pieces import Speaker, Words, in_a_row, opened, words
from runcard.present.prose.reasons import why_unlike

_MOST_BENCHMARKS_NAMED = 2
_MOST_LETTERS_NAMED = 50
_NO_LEAD = {
    Caveat.IN_DOUBT: ", but that reward is in doubt",
    Caveat.SCALED_BY_BETA: ", but `beta` scales that loss",
    Caveat.NO_DIRECTION: "; whether higher is better is not known",
    Caveat.LONGER_TRAINING: ", but not at an equal budget",
    Caveat.OTHER_START: ", but they began far apart",
}


def _what(claim: Claim[Any]) -> str:
    if isinstance(claim.evidence, CurveRanking):
        ranking = claim.evidence
        point = "" if ranking.point.text == "end" else f" at {ranking.point.words}"
        return f"the {curve_name(ranking.metric)}{point}"
    columns: Sequence[Column] = claim.evidence
    if len(columns) == 1:
        step = f" at step {claim.numbers['step']:,}" if _needs_step(claim, columns[0]) else ""
        return score_name(columns[0]) + step
    if len(columns) > _MOST_BENCHMARKS_NAMED:
        return f"the mean of {spelled(len(columns))} benchmarks"
    return f"the mean of {listed([column.label for column in columns])}"


def _needs_step(claim: Claim[Any], column: Column) -> bool:
    return "step" in claim.numbers and f"step {claim.numbers['step']:,}" not in column.label


def _on(claim: Claim[Any]) -> str:
    what = _what(claim)
    is_one_score = isinstance(claim.evidence, tuple) and len(claim.evidence) == 1
    return f" on {what.removeprefix('the score on ').removeprefix('the ') if is_one_score else what}"


def _value(value: float | None, claim: Claim[Any]) -> str:
    if isinstance(claim.evidence, Meaning):
        return number(value)
    if isinstance(claim.evidence, CurveRanking):
        return level_text(value, claim.evidence)
    return score_text(value, claim.evidence[0])


def _is_told(subject: Subject, speaker: Speaker) -> bool:
    return speaker.has_said("value", subject.id, subject.value)


def _with_value(subject: Subject, claim: Claim[Any], speaker: Speaker) -> Words:
    value = f" ({_value(subject.value, claim)})" if speaker.is_new("value", subject.id, subject.value) else ""
    return words(speaker.name(subject), value)


def first(claim: Claim[Any], speaker: Speaker) -> Words:
    best, second = claim.subjects
    ending = next((_NO_LEAD[caveat] for caveat in claim.caveats if caveat in _NO_LEAD), "")
    if Caveat.SURVIVORS_ONLY in claim.caveats:
        speaker.is_new("survivors", best.id)
        ending = f", but the first rests on {best.counted} of {best.seeds} seeds, so no lead is claimed"
    if _is_told(best, speaker):
        is_lead = claim.kind != ClaimKind.FIRST and Caveat.SINGLE_SEEDS not in claim.caveats
        opening = "That is clearly ahead of " if is_lead and not ending else "That is ahead of "
        if Caveat.NO_DIRECTION in claim.caveats:
            opening = "That is above "
        if speaker.last_named != best.id:
            return words(
                speaker.name(best),
                opening.removeprefix("That"),
                _with_value(second, claim, speaker),
                f"{ending}.",
            )
        return words(opening, _with_value(second, claim, speaker), f"{ending}.")
    if _is_told(second, speaker):
        return words(_with_value(best, claim, speaker), " is ahead of ", speaker.name(second), f"{ending}.")
    return words(
        f"{capital(_what(claim))} is {_value(best.value, claim)} ",
        speaker.where(best),
        f", against {_value(second.value, claim)} ",
        speaker.where(second),
        f"{ending}.",
    )


def _span(subjects: Sequence[Subject], claim: Claim[Any], speaker: Speaker) -> str:
    """Their values, but for any that was told."""
    ordered = sorted(subjects, key=lambda subject: subject.value or 0)
    ends = [end for end in (ordered[0], ordered[-1]) if not _is_told(end, speaker)]
    values = list(dict.fromkeys(_value(end.value, claim) for end in ends))
    if len(ends) == 2:
        if len(subjects) == 2:
            values = list(dict.fromkeys(_value(subject.value, claim) for subject in subjects))
        return (" and " if len(subjects) == 2 else " to ").join(values)
    if not ends or _value(ordered[0].value, claim) == _value(ordered[-1].value, claim):
        return ""
    return f"the {'lowest' if ends[0] is ordered[0] else 'highest'} is {values[0]}"


def _noun(claim: Claim[Any], speaker: Speaker) -> str:
    if speaker.value_of(claim.subjects[0], speaker.setting):
        return "value"
    if not isinstance(claim.evidence, CurveRanking):
        return "model"
    return "group" if speaker.has_seeds else "run"


def _those(claim: Claim[Any], speaker: Speaker) -> Words:
    noun = _noun(claim, speaker)
    if len(claim.subjects) <= 2:
        return (
            words("The two")
            if speaker.has_named_just(claim.subjects)
            else speaker.listed(claim.subjects, noun)
        )
    letters = sum(len(subject.name) for subject in claim.subjects)
    if noun == "model" and not claim.against and letters <= _MOST_LETTERS_NAMED:
        return in_a_row([words(speaker.plain(subject)) for subject in claim.subjects])
    if claim.against and noun != "value":
        many = capital(counted(len(claim.subjects), noun))
        return words(f"{many} (such as ", speaker.name(claim.subjects[0]), ")")
    those = speaker.listed(claim.subjects, noun)
    if noun == "value" and speaker.setting:
        speaker.is_new("setting", speaker.setting)
        those = words(those, f" of {code_span(speaker.setting)}")
    return words("The best ", those) if claim.against else opened(those)


def level(claim: Claim[Any], speaker: Speaker) -> Words:
    """Rows that tie, or cannot be told apart; and the gap that is real."""
    is_known = any(_is_told(subject, speaker) for subject in claim.subjects)
    on = "" if is_known else _on(claim)
    span, is_tested = _span(claim.subjects, claim, speaker), Caveat.UNTESTED not in claim.caveats
    follows_first = len(claim.subjects) > 2 and speaker.last_named == claim.subjects[0].id and is_known
    others = capital(counted(len(claim.subjects) - 1, "other"))
    if follows_first and len({subject.value for subject in claim.subjects}) == 1:
        told = words(f"{others} tie with it")
    elif follows_first and is_tested and claim.against:
        told = words(f"{others} cannot be told from it", f" ({span})" if span else "")
    elif len({subject.value for subject in claim.subjects}) == 1:
        told = words(_those(claim, speaker), f" tie at {span}" if span else " tie", on)
    elif len(claim.subjects) == 2 and speaker.last_named == claim.subjects[0].id and is_tested:
        told = words("That cannot be told from ", _with_value(claim.subjects[1], claim, speaker))
    elif len(claim.subjects) == 2 and _is_told(claim.subjects[0], speaker) and is_tested:
        best, second = claim.subjects
        told = words(speaker.name(best), " cannot be told from ", _with_value(second, claim, speaker))
    elif not is_tested:
        speaker.is_new("untested")
        best, second, *_ = claim.subjects
        ahead = words("That") if speaker.last_named == best.id else _with_value(best, claim, speaker)
        if _value(best.value, claim) == _value(second.value, claim):
            told = words(ahead, " is level with ", speaker.name(second), on)
        else:
            behind = _with_value(second, claim, speaker)
            told = words(ahead, " is ahead of ", behind, f"{on}, but the noise is unknown")
    else:
        told = words(_those(claim, speaker), f" cannot be told apart{on}", f" ({span})" if span else "")
    if claim.against and _is_told(claim.against[0], speaker):
        return words(told, ".")
    is_unproven_tie = claim.kind == ClaimKind.TIED and Caveat.UNPROVEN in claim.caveats
    if claim.against and claim.kind == ClaimKind.TIED and (is_unproven_tie or not is_tested):
        within = ", within the noise." if is_tested else "."
        return words(told, "; ", _with_value(claim.against[0], claim, speaker), f" is last{within}")
    if claim.against:
        return words(told, "; ", _with_value(claim.against[0], claim, speaker), " is clearly behind.")
    return words(told, ".")


def hardly_matters(claim: Claim[CurveRanking], speaker: Speaker) -> Words:
    span = _span(claim.subjects, claim, speaker)
    choice = code_span(claim.setting) if claim.setting else "What was varied"
    if any(_is_told(subject, speaker) for subject in claim.subjects):
        return words(f"{choice} hardly mattered", f" ({span})." if span else ".")
    return words(f"{choice} hardly mattered: {_what(claim)} is {span}.")


def not_ranked(claim: Claim[Any], speaker: Speaker) -> Words:
    if claim.kind == ClaimKind.OTHER_BASES:
        return words("The runs are not ranked, since their base models already score differently.")
    if claim.kind == ClaimKind.UNLIKE:
        whole = " as a whole" if len(claim.subjects) > 2 else ""
        who = words("The runs") if whole or speaker.has_named_any else speaker.listed(claim.subjects, "run")
        return words(who, f" are not ranked{whole}, since {why_unlike(claim.evidence)}.")
    ending = ", so they are not ranked."
    if all(speaker.has_said("start", subject.id) for subject in claim.subjects):
        return words(f"They began far apart{ending}")
    starts = f"{number(claim.numbers['first_start'])} and {number(claim.numbers['second_start'])}"
    is_selection = sum(len(speaker.runs_of(subject)) for subject in claim.subjects) < len(speaker.runs)
    among = f"Of {counted(len(speaker.runs), 'run')}, " if is_selection else ""
    return words(among, speaker.listed(claim.subjects, "run"), f" began far apart ({starts}){ending}")


def sole(claim: Claim[CurveRanking], speaker: Speaker) -> Words:
    if claim.kind == ClaimKind.NONE_RANKED:
        return words(f"No run can be ranked on {_what(claim)}.")
    (group,) = claim.subjects
    level = f"{_what(claim)} is {_value(group.value, claim)}"
    if claim.kind == ClaimKind.SOLE_GROUP:
        seeds = f"Over {spelled(group.counted)} seeds, " if group.counted > 1 else "In one seed, "
        return words(f"{seeds}{level}.")
    return words("Only ", speaker.name(group), " counts, so nothing is compared.")


def lone_scores(claim: Claim[Mapping[Column, float]], speaker: Speaker) -> Words:
    shown = list(claim.evidence.items())[:_MOST_BENCHMARKS_NAMED]
    scores = listed([f"{score_text(value, column)} on {column.label}" for column, value in shown])
    (model,) = claim.subjects
    who = words("It") if speaker.is_of_one and speaker.runs_of(model) else words(speaker.plain(model))
    alone = "" if Caveat.SOME_NOT_COMPARED in claim.caveats else "; no score was found to compare that with"
    return words(who, f" scores {scores}{alone}.")


def mattered(claim: Claim[Experiment], speaker: Speaker) -> Words:
    best, rival = claim.subjects
    experiment = claim.evidence
    on = experiment.by_scores.columns if experiment.by_scores else experiment.rankings[0]
    measured: Claim[Any] = Claim(claim.kind, evidence=on)
    values = f"{_value(best.value, measured)} against {_value(rival.value, measured)}"
    if not speaker.is_new("value", best.id, best.value):
        values = _value(rival.value, measured)
    if isinstance(on, CurveRanking) and speaker.is_new("metric", on.metric.identity):
        values = f"{curve_name(on.metric)} {values}"
    elif not isinstance(on, CurveRanking) and speaker.is_new("column", on[0]):
        values = values + _on(measured)
    # A name with a space was made up from those of its runs.
    place = "" if " " in experiment.name or experiment.name == claim.setting else f"In {experiment.name}, "
    return words(place, speaker.name(best), " beat ", speaker.name(rival), f" ({values}).")


def mattered_most(claim: Claim[Any], speaker: Speaker) -> Words:
    setting = code_span(claim.setting or "")
    speaker.is_new("setting", claim.setting)
    best, worst = (words(f"{_value(end.value, claim)} with ", speaker.name(end)) for end in claim.subjects)
    opening = f"{setting} mattered most" if speaker.is_new("mattered most") else f"Next came {setting}"
    return words(f"{opening}: ", best, ", against ", worst, ".")


def curve_range(claim: Claim[CurveRanking], speaker: Speaker) -> Words:
    best, worst = claim.subjects
    for subject in claim.subjects:
        speaker.is_new("value", subject.id, subject.value)
    ends = ("", "") if claim.numbers["groups"] == 2 else (" at best", " at worst")
    return words(
        f"{capital(_what(claim))} ends at {_value(best.value, claim)}{ends[0]} in ",
        speaker.plain(best),
        f", and {_value(worst.value, claim)}{ends[1]} in ",
        speaker.plain(worst),
        ", which may be noise." if Caveat.UNPROVEN in claim.caveats else ".",
    )


def the_rest(claim: Claim[Any], speaker: Speaker) -> Words:
    """Equal values are told as one."""
    is_curve = isinstance(claim.evidence, CurveRanking | Meaning)
    for subject in claim.subjects:
        speaker.is_new("value", subject.id, subject.value)
    if len(claim.subjects) == 1:
        level = f"{'ends at' if is_curve else 'is'} {_value(claim.subjects[0].value, claim)}"
        return opened(words(speaker.where(claim.subjects[0]), f" it {level}."))
    by_text: dict[str, list[Words]] = defaultdict(list)
    for subject in claim.subjects:
        by_text[_value(subject.value, claim)].append(words(speaker.name(subject)))
    speaker.last_named = ""
    parts = [words(f"{text} (", in_a_row(names), ")") for text, names in by_text.items()]
    return words(f"Others {'end at' if is_curve else 'score'} ", in_a_row(parts), ".")


def did_not_matter(claim: Claim[Experiment], speaker: Speaker) -> Words:
    choice = code_span(claim.setting) if claim.setting else f"What {claim.evidence.name} varied"
    return words(f"{choice} hardly mattered.")
