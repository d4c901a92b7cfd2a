"""The report's opening (`lead_of`), and an experiment's conclusion in one line (`line_of`).

Claims are told in their order, as far as there is room. The caveats of those that are told come last.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from runcard.common.wording import capital, counted, listed
from runcard.compare.results import CurveRanking, Experiment, LeadFigure, Report
from runcard.link.sources.no_results import NoResults
from runcard.model.claim import Caveat, Claim, ClaimKind, Claims
from runcard.model.decision import Certainty, Question
from runcard.present.prose import lead_changes, lead_curves, lead_standings, lead_training, lead_trouble
from runcard.present.prose.pieces import Piece, Speaker, Words, text_of, words

__all__ = ["Passage", "Piece", "lead_of", "line_of"]

_MOST_WORDS, _MOST_WORDS_IN_LINE = 60, 36
# After the first claim, the first of these gets room before any other but a caveat on its scores.
_GRAVE = (
    ClaimKind.WENT_WRONG,
    ClaimKind.BROKEN_TOOLS,
    ClaimKind.DOUBTED,
    ClaimKind.UNSETTLED,
    ClaimKind.RESULTS_UNUSED,
)
_ON_ITS_SCORES = (
    ClaimKind.UNMARKED,
    ClaimKind.PICKED,
    ClaimKind.LOOK_ALIKES,
    ClaimKind.WEAK_SPOT,
    ClaimKind.SEVERAL_COMPARISONS,
)
_SPARE = (ClaimKind.THE_REST, ClaimKind.KEPT_APART, ClaimKind.UNLIKE, ClaimKind.UNEQUAL_STARTS)
_AMONG_CAVEATS = (ClaimKind.NO_BASE, ClaimKind.ONLY_PRINTED)
_INFERRED = {
    Question.ROLE: "the base model",
    Question.BASE: "the base model",
    Question.BASELINE: "the baseline",
    Question.GROUP: "the grouping into seeds",
    Question.OWNER: "each score's run",
}


@dataclass(frozen=True)
class Passage:
    pieces: tuple[Piece, ...]
    # What shows its first claim.
    figure: LeadFigure
    # They follow the pieces.
    caveats: str = ""
    # Those that it found room for.
    claims: Claims = ()

    @property
    def text(self) -> str:
        return f"{text_of(self.pieces)} {self.caveats}".strip()


def lead_of(report: Report) -> Passage:
    claims = report.opening.claims

    def told(chosen: Claims) -> Passage:
        speaker = Speaker(report.groups, report.benchmarks.models, report.experiments)
        for found in report.outlook.underway if report.outlook else ():
            # The advice is to stop it.
            if found.ceiling is not None:
                speaker.is_new("hopeless", found.result.id)
        aside = tuple(claim for claim in chosen[1:] if claim.kind in _AMONG_CAVEATS)
        sentences = _sentences(tuple(claim for claim in chosen if claim not in aside), speaker)
        sentences = sentences or [words("No run logs a metric to judge its training by.")]
        caveats = _joined([*_sentences(aside, speaker), *_caveats(chosen, speaker), *_left_out(report)])
        return Passage(tuple(_joined(sentences)), report.opening.figure, text_of(caveats), chosen)

    return told(_fitting(claims, told, _MOST_WORDS))


def line_of(experiment: Experiment) -> Passage:
    """The lead has the caveats that hold for the whole project."""
    models = list(experiment.by_scores.means) if experiment.by_scores else []

    def told(chosen: Claims) -> Passage:
        sentences = _sentences(chosen, Speaker(experiment.groups, models, [experiment]))
        return Passage(tuple(_joined(sentences)), LeadFigure(experiment=experiment))

    return told(_fitting(experiment.claims.line, told, _MOST_WORDS_IN_LINE))


def _fitting(claims: Claims, told: Callable[[Claims], Passage], most_words: int) -> Claims:
    kept = list(claims[:1])
    gravest = next((claim for claim in claims[1:] if claim.kind in _GRAVE), None)

    def dispensability(claim: Claim[Any]) -> tuple[bool, ...]:
        kind = claim.kind
        is_a_change = kind == ClaimKind.SCORE_CHANGE
        return kind not in _ON_ITS_SCORES, claim is not gravest, not is_a_change, kind in _SPARE

    for claim in sorted(claims[1:], key=dispensability):
        tried = tuple(other for other in claims if other in kept or other is claim)
        if len(told(tried).text.split()) <= most_words:
            kept.append(claim)
    return tuple(claim for claim in claims if claim in kept)


def _sentences(claims: Claims, speaker: Speaker) -> list[Words]:
    # What one comparison varied names its runs from the first sentence on.
    outcomes = [claim for claim in claims if claim.kind in _OUTCOMES]
    shared_setting = outcomes[0].setting if outcomes else None
    sentences = []
    for claim in claims:
        speaker.setting = claim.setting or (shared_setting if _names_all(claim, outcomes) else None)
        sentences.append(_WORDING[claim.kind](claim, speaker))
        if claim.kind not in (ClaimKind.SCORE_CHANGE, ClaimKind.STAGES):
            speaker.last_score = None
        if claim in outcomes and isinstance(claim.evidence, tuple) and len(claim.evidence) == 1:
            speaker.last_column = claim.evidence[0]
            speaker.is_new("column", speaker.last_column)
    return list(filter(None, sentences))


def _names_all(claim: Claim[Any], outcomes: Sequence[Claim[Any]]) -> bool:
    """A value tells apart only those that were compared by it."""
    compared = {subject.name for outcome in outcomes for subject in (*outcome.subjects, *outcome.against)}
    return all(subject.name in compared for subject in claim.subjects)


def _caveats(claims: Claims, speaker: Speaker) -> list[Words]:
    sentences = []
    for claim in claims:
        if Caveat.SURVIVORS_ONLY in claim.caveats and speaker.is_new("survivors", claim.subjects[0].id):
            group = claim.subjects[0]
            sentences.append(
                words(f"Only {group.counted} of {group.seeds} seeds of ", speaker.plain(group), " count.")
            )
    untested = [claim for claim in claims if Caveat.UNTESTED in claim.caveats and _differs(claim)]
    if untested and speaker.is_new("untested"):
        sentences.append(words(f"{_lacking(untested[0], claims)}, so noise is not checked."))
    if any(Caveat.MEAN_OF_EVALUATIONS in claim.caveats for claim in claims):
        sentences.append(words("A final value may average the last evaluations."))
    single = [c for c in claims if Caveat.SINGLE_SEEDS in c.caveats and all(map(speaker.runs_of, c.subjects))]
    if any(Caveat.UNPROVEN not in claim.caveats for claim in single) and not speaker.may_hide_seeds:
        if speaker.has_seeds:
            sentences.append(words("That rests on single seeds."))
        else:
            sentences.append(words("One seed." if len(speaker.runs) == 1 else "One seed each."))
    return [*sentences, *_guesses(claims)]


def _guesses(claims: Claims) -> list[Words]:
    decisions = [decision for claim in claims[:1] for decision in claim.rests_on]
    guessed = {decision.question for decision in decisions if decision.certainty is Certainty.GUESSED}
    things = list(dict.fromkeys(thing for question, thing in _INFERRED.items() if question in guessed))
    if any(isinstance(claim.evidence, CurveRanking) and claim.evidence.is_reward_assumed for claim in claims):
        things.append("that the runs share a reward")
    if not things:
        return []
    return [words(f"{capital(listed(things))} {'are' if things[1:] else 'is'} inferred.")]


def _lacking(claim: Claim[Any], claims: Claims) -> str:
    """The files may hold more than was read."""
    if isinstance(claim.evidence, CurveRanking):
        return "Points are few"
    is_counted = all(column.is_counted for column in claim.evidence)
    lacking = "Only means were read" if is_counted else "No item count was read"
    score = claim.evidence[0].example
    has_tested = any(other.kind == ClaimKind.WEAK_SPOT for other in claims)
    return f"{lacking} for {score.benchmark or score.metric}" if has_tested else lacking


def _differs(claim: Claim[Any]) -> bool:
    """Noise bears only on a difference."""
    return len({subject.value for subject in (*claim.subjects, *claim.against)}) > 1


def _left_out(report: Report) -> list[Words]:
    sentences = []
    if muted := sorted({rule for result in report.results for rule in result.account.muted}):
        sentences.append(words(f"The author muted {listed(muted, 2)}."))
    # Beside scores, a log more or less changes no conclusion.
    unread = [item for item in report.skipped if not isinstance(item, NoResults)]
    if unread and not report.benchmarks.tables:
        sentences.append(words(f"{capital(counted(len(unread), 'file'))} could not be read."))
    return sentences


def _joined(sentences: Sequence[Words]) -> Words:
    return [piece for sentence in sentences for piece in words(" ", sentence)][1:]


_Wording = Callable[[Claim[Any], Speaker], Words]
# Of one comparison.
_OUTCOMES: dict[ClaimKind, _Wording] = {
    ClaimKind.AHEAD: lead_changes.first,
    ClaimKind.FAR_AHEAD: lead_changes.first,
    ClaimKind.FIRST: lead_changes.first,
    ClaimKind.TIED: lead_changes.level,
    ClaimKind.EQUAL: lead_changes.level,
    ClaimKind.NO_DIFFERENCE: lead_changes.level,
    ClaimKind.HARDLY_MATTERS: lead_changes.hardly_matters,
    ClaimKind.UNLIKE: lead_changes.not_ranked,
    ClaimKind.UNEQUAL_STARTS: lead_changes.not_ranked,
    ClaimKind.OTHER_BASES: lead_changes.not_ranked,
    ClaimKind.SOLE_GROUP: lead_changes.sole,
    ClaimKind.SOLE_RANKED: lead_changes.sole,
    ClaimKind.NONE_RANKED: lead_changes.sole,
}
_WORDING: dict[ClaimKind, _Wording] = _OUTCOMES | {
    ClaimKind.SCORE_CHANGE: lead_training.score_change,
    ClaimKind.STAGES: lead_training.stages,
    ClaimKind.GAIN_IN_FORMAT: lead_training.gain_in_format,
    ClaimKind.OTHER_BENCHMARKS: lead_training.other_benchmarks,
    ClaimKind.UNCHANGED_ELSEWHERE: lead_training.unchanged_elsewhere,
    ClaimKind.CURVE_CHANGE: lead_curves.curve_change,
    ClaimKind.CURVES_WENT: lead_curves.curves_went,
    ClaimKind.STANDINGS: lead_standings.standings,
    ClaimKind.WEAK_SPOT: lead_training.weak_spot,
    ClaimKind.WIDEST_PART: lead_standings.widest_part,
    ClaimKind.FELL_FROM_PEAK: lead_standings.fell_from_peak,
    ClaimKind.SEVERAL_COMPARISONS: lead_standings.several_comparisons,
    ClaimKind.ANOTHER_COMPARISON: lead_standings.another_comparison,
    ClaimKind.OTHER_COMPARISONS: lead_standings.other_comparisons,
    ClaimKind.PICKED: lead_standings.picked,
    ClaimKind.RESULTS_UNUSED: lead_trouble.results_unused,
    ClaimKind.NOT_CHECKED: lead_trouble.not_checked,
    ClaimKind.LONE_SCORES: lead_changes.lone_scores,
    ClaimKind.MATTERED: lead_changes.mattered,
    ClaimKind.MATTERED_MOST: lead_changes.mattered_most,
    ClaimKind.CURVE_RANGE: lead_changes.curve_range,
    ClaimKind.THE_REST: lead_changes.the_rest,
    ClaimKind.DID_NOT_MATTER: lead_changes.did_not_matter,
    ClaimKind.WENT_WRONG: lead_trouble.went_wrong,
    ClaimKind.DOUBTED: lead_trouble.doubted,
    ClaimKind.STOPPED_EARLY: lead_trouble.stopped_early,
    ClaimKind.TOO_SHORT: lead_trouble.too_short,
    ClaimKind.WARNED: lead_trouble.warned,
    ClaimKind.BROKEN_TOOLS: lead_trouble.broken_tools,
    ClaimKind.KEPT_APART: lead_trouble.kept_apart,
    ClaimKind.UNMARKED: lead_trouble.unmarked,
    ClaimKind.LOOK_ALIKES: lead_trouble.look_alikes,
    ClaimKind.ONLY_PRINTED: lead_standings.only_printed,
    ClaimKind.NO_BASE: lead_trouble.no_base,
    ClaimKind.UNSETTLED: lead_trouble.unsettled,
}
