"""Advice for one run: in its trainer's terms, with its present values, and free of contradictions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from runcard.analyse.summary import Summary
from runcard.common.wording import capital, number
from runcard.diagnose.checkpoint import Checkpoint
from runcard.diagnose.remedies import DURATION, GO_BACK, LEARNING_RATE, Knob, Remedy, Tip, Turn
from runcard.diagnose.rule import Finding, Severity
from runcard.diagnose.rules import RULES
from runcard.model.run import Run
from runcard.names.metrics.roles import Role
from runcard.names.metrics.trainers import Trainer, trainers_of

# The docs have no run, and speak in the terms of TRL.
_FOR_THE_DOCS = (
    Trainer.TRL_GRPO,
    Trainer.TRL_GROUPED,
    Trainer.TRL_DPO,
    Trainer.TRL_PREFERENCE,
    Trainer.TRL_SFT,
    Trainer.HUGGING_FACE,
)


@dataclass(frozen=True)
class Advice:
    means: str
    # Empty if all that the rule could advise is done already, or goes against graver advice.
    remedy: str


@dataclass(frozen=True)
class _Setup:
    """How a run was set up, as far as that is known."""

    trainers: tuple[Trainer, ...]
    run: Run
    peak_rate: float | None = None

    def for_trainer(self, by_trainer: Mapping[Trainer, str]) -> str | None:
        """The option as this run's trainer has it. A saved config shows what its version lacks."""
        option = next((by_trainer[trainer] for trainer in self.trainers if trainer in by_trainer), None)
        settings = self.run.all_settings
        if option and "config_class" in settings and "output_dir" in settings and "(" not in option:
            return option if _name_in(option) in settings else None
        return option

    def value(self, option: str) -> object:
        return self.run.all_settings.get(_name_in(option))

    def shown_number(self, option: str) -> float | None:
        """Only a number is shown, since text could be a secret."""
        value = self.value(option)
        if isinstance(value, bool) or not isinstance(value, int | float):
            return None
        return None if _name_in(option) in self.run.withheld else value


def advice_on(
    findings: Sequence[Finding],
    run: Run,
    summary: Summary,
    checkpoint: Checkpoint | None,
    tried_in_vain: Mapping[str, Collection[Turn]] | None = None,
) -> dict[str, Advice]:
    """By finding. They come gravest first, and of two opposite remedies the first stands."""
    rate = summary.of_role(Role.LEARNING_RATE)
    trainers = trainers_of(summary.vocabulary, str(run.all_settings.get("config_class") or ""))
    setup = _Setup(trainers, run, rate.max if rate else None)
    advised_up: dict[Knob, bool] = {}
    if any(finding.severity == Severity.ERROR for finding in findings):
        advised_up[DURATION] = False  # More of the same is no remedy.
    advice = {}
    # A run has one place to go back to, which the gravest finding names.
    going_back = None
    for finding in findings:
        if finding.cause:
            continue
        rule, kept = RULES[finding.id], []
        for general in finding.remedies or rule.remedies:
            remedy: Remedy | None = general
            if general is GO_BACK:
                remedy = going_back = going_back or _going_back(finding, checkpoint)
            if remedy is None or not _applies(remedy, setup):
                continue
            turn = remedy if isinstance(remedy, Turn) else remedy.amounts_to
            if tried_in_vain and turn in tried_in_vain.get(finding.id, ()):
                continue
            if turn is None or advised_up.setdefault(turn.knob, turn.up) == turn.up:
                kept.append(remedy)
        advice[finding.id] = Advice(finding.means or rule.means, _sentences(kept, setup))
    return advice


def general_advice(remedies: Sequence[Remedy]) -> str:
    setup = _Setup(_FOR_THE_DOCS, Run())
    return _sentences([remedy for remedy in remedies if _applies(remedy, setup)], setup)


def _going_back(finding: Finding, checkpoint: Checkpoint | None) -> Tip | None:
    if checkpoint is None and finding.starts_at_best:
        return Tip(
            f"Go back to the checkpoint nearest to step {finding.onset:,}", amounts_to=GO_BACK.amounts_to
        )
    if checkpoint is None:
        text = f"Go back to the last checkpoint before the turn at step {finding.onset:,}, if there is one"
        return Tip(text, amounts_to=GO_BACK.amounts_to) if finding.steps else GO_BACK
    if checkpoint.is_last:
        return None
    return Tip(f"Go back to `checkpoint-{checkpoint.step}`", amounts_to=GO_BACK.amounts_to)


def _name_in(option: str) -> str:
    return option.partition("=")[0].removeprefix("--")


def _applies(remedy: Remedy, setup: _Setup) -> bool:
    if isinstance(remedy, Tip):
        option = setup.for_trainer(remedy.options)
        return not remedy.needs_option or (option is not None and not _is_set(option, setup))
    name = setup.for_trainer(remedy.knob.names)
    if name is None:
        return not setup.trainers
    return remedy.up or remedy.knob.floor is None or setup.value(name) != remedy.knob.floor


def _is_set(option: str, setup: _Setup) -> bool:
    value = setup.value(option)
    return value is not None and str(value) == option.partition("=")[2].strip('"')


def _sentences(remedies: Sequence[Remedy], setup: _Setup) -> str:
    sentences = []
    for _, alike in groupby(remedies, key=type):
        neighbours = list(alike)
        sentences += [_tip(tip, setup) for tip in neighbours if isinstance(tip, Tip)]
        if turns := [turn for turn in neighbours if isinstance(turn, Turn)]:
            sentences.append(_turns(turns, setup))
    return " ".join(f"{sentence}." for sentence in sentences)


def _tip(tip: Tip, setup: _Setup) -> str:
    option = setup.for_trainer(tip.options)
    return f"{tip.text} (`{option}`)" if option and not _is_set(option, setup) else tip.text


def _turns(turns: Sequence[Turn], setup: _Setup) -> str:
    clauses = []
    for up, same_way in groupby(turns, key=lambda turn: turn.up):
        knobs = " or ".join(_knob(turn, setup) for turn in same_way)
        clauses.append(f"{'raise' if up else 'lower'} {knobs}")
    return capital(", or ".join(clauses))


def _knob(turn: Turn, setup: _Setup) -> str:
    knob, name = turn.knob, setup.for_trainer(turn.knob.names)
    label = f"`{name}`" if name else knob.words
    value = setup.shown_number(name) if name else None
    if value is not None:
        return f"{label} (now {_as_typed(value)})"
    if knob is LEARNING_RATE and setup.peak_rate:
        return f"{label} (it peaked at {_as_typed(setup.peak_rate)})"
    if knob.floor is not None and not turn.up:
        return f"{label} (if it is above {knob.floor:g})"
    return label


def _as_typed(value: float) -> str:
    """0.04 and 16384, where a measurement would read 0.0400 and 16.4k."""
    if float(value).is_integer():
        return str(int(value))
    return f"{value:.3g}" if abs(value) >= 1e-3 else number(value)
