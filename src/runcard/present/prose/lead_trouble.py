"""The short sentences on what went wrong, and on what is not known."""

from typing import Any

from runcard.common.wording import capital, counted, uncapital
from runcard.compare.experiments import UnlikeSets
from runcard.compare.results import Fate, RunResult
from runcard.diagnose.rules import RULES
from runcard.model.claim import Caveat, Claim
from runcard.model.decision import Question
from runcard.model.run import Status
from runcard.present.prose.pieces import Piece, Speaker, Words, opened, words
from runcard.present.prose.reasons import fate_text, what_tasks_differ_in
from runcard.present.prose.short_names import SHORT_NAME

_UNKNOWN = {
    Question.ROLE: "which scores are from before training",
    Question.BASE: "which scores are from before training",
    Question.OWNER: "which run each score belongs to",
    Question.GROUP: "which runs are seeds of one another",
    Question.BASELINE: "which run is the baseline",
}
_SETTLE = "A few lines of `runcard.toml` settle it."


def _runs(claim: Claim[Any], speaker: Speaker, *, opens: bool = True) -> Words:
    if len(speaker.runs) == 1:
        return words("The run" if opens else "the run")
    if len(claim.subjects) == 1:
        is_repeated = not opens and speaker.is_last_named(claim.subjects[0])
        name = speaker.plain(claim.subjects[0])
        return [Piece("that run", name.runs) if is_repeated and len(name.text) > SHORT_NAME else name]
    runs = tuple(run for subject in claim.subjects for run in speaker.runs_of(subject))
    if len(runs) == len(speaker.runs):
        text = "both runs" if len(runs) == 2 else f"all {counted(len(runs), 'run')}"
    elif group := speaker.group_of_just(runs):
        return words("Every seed of " if opens else "every seed of ", speaker.plain(group.subject))
    else:
        text = counted(len(runs), "run")
    return [Piece(capital(text) if opens else text, runs)]


def went_wrong(claim: Claim[Fate], speaker: Speaker) -> Words:
    return words(_runs(claim, speaker), f" {fate_text(claim.evidence)}.")


def broken_tools(claim: Claim[str], speaker: Speaker) -> Words:
    if len(speaker.runs) == 1:
        return words(f"{capital(claim.evidence)}.")
    return words("In ", _runs(claim, speaker, opens=False), f", {claim.evidence}.")


def doubted(claim: Claim[str | None], speaker: Speaker) -> Words:
    if all(speaker.has_said("doubt", speaker.runs_of(run)) for run in claim.subjects):
        return []
    why = f" ({uncapital(RULES[claim.evidence].title)})" if claim.evidence else ""
    if len(speaker.runs) == 1:
        return words(f"The gain in training is in doubt{why}.")
    return words("The training gain of ", _runs(claim, speaker, opens=False), f" is in doubt{why}.")


def stopped_early(claim: Claim[RunResult], speaker: Speaker) -> Words:
    if len(claim.subjects) > 1:
        short = "are far shorter than the rest" if Caveat.ONLY_SHORTER in claim.caveats else "ended early"
        return words(_runs(claim, speaker), f" {short}.")
    verbs = {
        Status.CRASHED: "crashed",
        Status.STOPPED: "was stopped",
        Status.RUNNING: "was last seen running",
    }
    verb = verbs.get(claim.evidence.run.status, "ends")
    is_open = Caveat.UNPROVEN in claim.caveats and not speaker.has_said("hopeless", claim.evidence.id)
    too_early = ", too early to call" if is_open else ""
    return words(_runs(claim, speaker), f" {verb} at step {claim.evidence.steps_done}{too_early}.")


def too_short(claim: Claim[None], speaker: Speaker) -> Words:
    runs = speaker.listed(claim.subjects, "run")
    verb = "are" if claim.subjects[1:] else "is"
    return words(opened(runs) if len(claim.subjects) > 2 else runs, f" {verb} too short to judge.")


def warned(claim: Claim[str], speaker: Speaker) -> Words:
    title = uncapital(RULES[claim.evidence].title)
    if len(speaker.runs) == 1:
        return words(f"A warning: {title}.")
    return words("A warning on ", _runs(claim, speaker, opens=False), f": {title}.")


def kept_apart(claim: Claim[UnlikeSets], speaker: Speaker) -> Words:
    return words(
        f"The runs are not ranked, since they differ in {what_tasks_differ_in(claim.evidence.differences)}."
    )


def not_checked(claim: Claim[None], speaker: Speaker) -> Words:
    so = ", so whether the model got better is not checked" if claim.numbers["only loss"] else ""
    return words(f"No held-out score was found{so}.")


def results_unused(claim: Claim[None], speaker: Speaker) -> Words:
    files = capital(counted(int(claim.numbers["files"]), "file"))
    return words(f"{files} of results could not be used, so no run is called the best.")


def unmarked(claim: Claim[None], speaker: Speaker) -> Words:
    counts = f"{claim.numbers['unmarked']:,} of {claim.numbers['items']:,} items"
    return words(
        "The score of ", speaker.plain(claim.subjects[0]), f" leaves out {counts}, which have no mark."
    )


def look_alikes(claim: Claim[None], speaker: Speaker) -> Words:
    first, second = map(speaker.plain, claim.subjects)
    return words(first, " and ", second, " agree on every measure, so they may be one model.")


def no_base(claim: Claim[None], speaker: Speaker) -> Words:
    if not speaker.is_new("unsettled"):
        return []
    return words(f"Which scores are from before training is not known. {_SETTLE}")


def unsettled(claim: Claim[Question], speaker: Speaker) -> Words:
    if not speaker.is_new("unsettled"):
        return []
    unknown = _UNKNOWN.get(claim.evidence, "how the files belong together")
    return words(f"It is not known {unknown}, so no more is claimed. {_SETTLE}")
