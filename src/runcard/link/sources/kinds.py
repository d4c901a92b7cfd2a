"""What a file is read as, where the readers saw two things in it."""

from runcard.config.settings import FileKind
from runcard.link.policy import DECLARED, decide
from runcard.model.decision import Clue, Decision, Fix, Question, Strength
from runcard.read.scores.recognising import Holds
from runcard.scan.content import Content

_AND = " and "
_LOG_TOO = f"{FileKind.LOG}{_AND}{FileKind.SCORES}"
# Each tips the balance between readers, whose own clues are equally strong.
_REWARDS = Clue("rewards-by-step", Strength.NAMED, "it has rewards by step beside its scores", (1,))
_ONLY_CURVES = Clue("only-curves", Strength.NAMED, "its scores go by step, and no other file is a log", (1,))
_OTHER_LOGS = Clue("other-logs", Strength.NAMED, "it has only scores, and other files are the logs", (1,))
_OF_BENCHMARK = Clue("marked-answers", Strength.NAMED, "its answers were marked outside training", (1,))
_OF_TRAINING = Clue("training-texts", Strength.NAMED, "its steps or columns are those of training", (1,))


def is_log_of_training(content: Content) -> bool:
    """Unlike mere scores by step. To declare one such table a log changes nothing for the others."""
    has_only_scores = FileKind.SCORES in content.clues and content.scores is not Holds.SCORES_AND_REWARDS
    return bool(content.log and (content.completions or not has_only_scores))


def is_read_as_log(content: Content, *, has_logs: bool) -> bool:
    """`has_logs` says whether the folder has a log of training. If not, scores by step are its curves."""
    if content.log and content.scores and not content.rule:
        return decide(Question.KIND, "", _candidates(content, has_logs)).answer == _LOG_TOO
    return bool(content.log)


def kind_decision(subject: str, content: Content, *, has_logs: bool) -> Decision | None:
    """None if the file could be only one thing."""
    candidates = _candidates(content, has_logs)
    if not candidates:
        return None
    if content.rule:
        candidates[_AND.join(content.holds)] = [DECLARED]

    def fix(answer: str) -> Fix:
        kinds = answer.split(_AND)
        return {"files": {subject: {"holds": kinds if len(kinds) > 1 else answer}}}

    return decide(Question.KIND, subject, candidates, fix)


def _candidates(content: Content, has_logs: bool) -> dict[str, list[Clue]]:
    as_scores = content.clues.get(FileKind.SCORES)
    as_texts = content.clues.get(FileKind.COMPLETIONS)
    as_log = content.clues.get(FileKind.LOG)
    if as_scores and as_texts:
        held = _AND.join(content.holds)
        if content.completions:
            return {FileKind.SCORES: [as_scores], held: [_OF_TRAINING, as_texts]}
        return {FileKind.SCORES: [_OF_BENCHMARK, as_scores], FileKind.COMPLETIONS: [as_texts]}
    if not (as_scores and as_log):
        return {}
    if content.scores is Holds.SCORES_AND_REWARDS:
        return {FileKind.SCORES: [as_scores], _LOG_TOO: [_REWARDS, as_log]}
    if has_logs:
        return {FileKind.SCORES: [_OTHER_LOGS], _LOG_TOO: [as_log]}
    return {FileKind.SCORES: [as_scores], _LOG_TOO: [_ONLY_CURVES]}
