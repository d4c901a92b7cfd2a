"""Which config of a project's tree belongs to which run. Where that is in doubt, none does."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from runcard.link.config_clues import (
    Labels,
    Parts,
    clues_for,
    labels_of,
    places_of,
    places_of_seeds,
    seedless_name,
)
from runcard.link.policy import Candidates, decide, leaders
from runcard.link.subjects import file_subject
from runcard.model.decision import Clue, Decision, Fix, Question, Strength
from runcard.model.run import Config, Run
from runcard.names.words import pieces_in

_FITS_AS_WELL = Clue("other-config", Strength.STATED, "another config fits that run as well", against=True)
# The settings that give a config to the run of this name.
FixFor = Callable[[Config, str], Fix | None]


@dataclass(frozen=True)
class Fit:
    """A config that may be a run's. It is, if the decision has an answer."""

    config: Config
    decision: Decision


def fits_of(runs: Sequence[Run], configs: Iterable[Config], fix: FixFor) -> dict[str, list[Fit]]:
    """By a run's name: the one config that is its own, or else those about which that stays open.

    A config and a run are tied if each fits the other best. Seeds of one name may share a config.
    """
    index = _RunsByWords(runs)
    # By a run's name: the configs that fit it best, each with all of its candidates.
    fitting: dict[str, dict[Config, Candidates]] = defaultdict(dict)
    doubtful: dict[str, list[Fit]] = defaultdict(list)
    for config in configs:
        labels = labels_of(config)
        near = index.named_in(labels)
        candidates = {name: clues_for(run, config, labels) for name, run in near.items()}
        best = leaders(candidates)
        if len(best) == 1 or _are_seeds([near[name] for name in best]):
            for name in best:
                others = {other: clues for other, clues in candidates.items() if other not in best}
                fitting[name][config] = {name: candidates[name], **others}
        else:
            fit = fit_of(config, candidates, fix)
            for name in best or fit.decision.rivals:
                doubtful[name].append(fit)
    return doubtful | {name: _best_fitting(name, of_run, fix) for name, of_run in fitting.items()}


def words_of_names(runs: Sequence[Run]) -> set[Parts]:
    """A file can only be tied to one of these runs if it holds all the words of one of these."""
    return {_words(place[-1]) for run in runs for place in places_of(run) + places_of_seeds(run)}


def _best_fitting(run: str, fitting: dict[Config, Candidates], fix: FixFor) -> list[Fit]:
    # Under several roots, two configs may have one path.
    numbered = {str(number): config for number, config in enumerate(fitting)}
    best = leaders({number: fitting[config][run] for number, config in numbered.items()})
    fits = []
    for config in (numbered[number] for number in best):
        candidates = fitting[config] if len(best) == 1 else {run: [*fitting[config][run], _FITS_AS_WELL]}
        fits.append(fit_of(config, candidates, fix))
    return fits


def fit_of(config: Config, candidates: Candidates, fix: FixFor = lambda config, run: None) -> Fit:
    subject = file_subject(config.file)
    return Fit(config, decide(Question.OWNER, subject, candidates, lambda run: fix(config, run)))


def _are_seeds(runs: list[Run]) -> bool:
    names = set(map(seedless_name, runs))
    return len(names) == 1 and all(names)


class _RunsByWords:
    """So that no config is held against every run."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self._runs: dict[Parts, list[Run]] = defaultdict(list)
        for run in runs:
            for place in places_of(run) + places_of_seeds(run):
                self._runs[_words(place[-1])].append(run)
                self._runs[_words("/".join(place[-2:]))].append(run)

    def named_in(self, labels: Labels) -> dict[str, Run]:
        named = [_words(parts[-1]) for parts in labels.run_names + labels.output_folders]
        return {run.name: run for words in named + labels.file_words for run in self._runs.get(words, ())}


def _words(text: str) -> Parts:
    return tuple(pieces_in(text))
