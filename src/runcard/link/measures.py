"""What a run's metrics stand for, and which of them it is compared by."""

from dataclasses import replace

from runcard.config.settings import Settings
from runcard.link.headline import is_chosen_by_author, names_success, unexplained_metrics, usual_headline
from runcard.link.policy import DECLARED, decide
from runcard.link.weights import reward_weights
from runcard.model.decision import Clue, Decision, Fix, Question, Strength
from runcard.model.project import MeasuredRun
from runcard.model.run import Run
from runcard.names.metrics import Vocabulary, vocabulary_of
from runcard.names.metrics.roles import Role

_PICKED_CHECKPOINTS = Clue("best-metric", Strength.STATED, "the trainer picked checkpoints by it")
_USUAL_KEY = Clue("usual-key", Strength.STATED, "it is what such training is usually judged by")
_TELLING_NAME = Clue("metric-name", Strength.NAMED, "its name suggests that it measures success")
_UNEXPLAINED = Clue("unexplained", Strength.PLACED, "no name says which metric measures success")


def measured_run(run: Run, settings: Settings) -> MeasuredRun:
    vocabulary = vocabulary_for(run, settings)
    headline = _declared_headline(vocabulary, settings) or usual_headline(run, vocabulary)
    weights = reward_weights(run, vocabulary) if vocabulary.reinforcement else {}
    return MeasuredRun(run, vocabulary, headline, weights)


def vocabulary_for(run: Run, settings: Settings) -> Vocabulary:
    vocabulary = vocabulary_of(tuple(run.series), settings.assignments, run.stated_kind)
    headline, direction = _declared_headline(vocabulary, settings), settings.headline.direction
    if not headline or not direction:
        return vocabulary
    directed = {
        key: replace(vocabulary.meanings[key], direction=direction) for key in vocabulary.same_topic(headline)
    }
    return replace(vocabulary, meanings=vocabulary.meanings | directed)


def headline_decision(measured: MeasuredRun, settings: Settings) -> Decision:
    candidates = {}
    if measured.headline is not None:
        meaning = measured.vocabulary.meanings[measured.headline]
        if _declared_headline(measured.vocabulary, settings):
            clue = DECLARED
        elif (
            meaning.split
            and measured.run.series[meaning.key].finite()
            and is_chosen_by_author(measured.run, meaning)
        ):
            clue = _PICKED_CHECKPOINTS
        elif meaning.is_unexplained and not meaning.direction and not names_success(meaning):
            clue = _UNEXPLAINED
            others = unexplained_metrics(measured.run, measured.vocabulary)
            candidates = {other.key: [clue] for other in (meaning, *others)}
        else:
            clue = _USUAL_KEY if meaning.role and not meaning.guessed else _TELLING_NAME
        candidates[measured.headline] = [clue]
    decision = decide(Question.HEADLINE, measured.run.name, candidates, _headline_fix)
    if not candidates and measured.run.series:
        return replace(decision, fix=_headline_fix(next(iter(measured.run.series))))
    return decision


def _headline_fix(key: str) -> Fix:
    return {"headline": {"metric": key}}


def peak_rate(measured: MeasuredRun) -> float | None:
    """The logged learning rate at its highest. None if the log ends before it has stopped rising."""
    key = measured.vocabulary.key(Role.LEARNING_RATE)
    if key is None or not (logged := measured.run.series[key].finite()):
        return None
    rates = logged.values
    is_still_rising = len(rates) > 1 and rates[-1] > rates[:-1].max()
    return None if is_still_rising else float(rates.max())


def _declared_headline(vocabulary: Vocabulary, settings: Settings) -> str | None:
    return vocabulary.find(settings.headline.metric) if settings.headline.metric else None
