"""Run the rules, and draw the conclusions. Nothing here knows what is muted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from runcard.common.wording import uncapital
from runcard.config.settings import Settings, require_known
from runcard.diagnose.checkpoint import Checkpoint, checkpoint_to_keep
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.insights import insights
from runcard.diagnose.normal import normal_oddities
from runcard.diagnose.quotes import change_of_wording
from runcard.diagnose.reward_parts import RewardPart, reward_parts
from runcard.diagnose.rule import AcrossRuns, Effect, Finding, NotChecked, Rule
from runcard.diagnose.rules import RULES
from runcard.diagnose.scores import scores_told
from runcard.diagnose.story import Story, story_of
from runcard.diagnose.verdict import Verdict, measurement, verdict_of
from runcard.model.project import MeasuredRun
from runcard.names.metrics import Vocabulary
from runcard.names.metrics.roles import Role


@dataclass(frozen=True)
class Check:
    """What came of one rule on one run. With neither a finding nor a reason, the run passed."""

    rule: str
    finding: Finding | None = None
    why_not_checked: str = ""
    # The error, if the rule itself is broken.
    fault: str = ""


@dataclass(frozen=True)
class Diagnosis:
    verdict: Verdict
    checks: tuple[Check, ...]
    story: Story
    # A sentence on the phrase that changed most, if text may be shown.
    wording: str
    # A sentence on its benchmark scores.
    scores: str
    measurement: str
    normal: tuple[str, ...]
    insights: dict[str, str]
    reward_parts: tuple[RewardPart, ...]
    checkpoint: Checkpoint | None

    @property
    def findings(self) -> list[Finding]:
        return _findings(self.checks)

    @property
    def faults(self) -> list[str]:
        return [check.fault for check in self.checks if check.fault]

    def with_effect(self, effect: Effect) -> list[Finding]:
        return [finding for finding in self.findings if effect in finding.effects]

    @property
    def doubted_by(self) -> list[str]:
        if self.verdict != Verdict.IMPROVED:
            return []
        return [finding.id for finding in self.with_effect(Effect.CASTS_DOUBT)]

    @property
    def qualified_verdict(self) -> str:
        """As a reader gets it."""
        return f"{self.verdict}, in doubt" if self.doubted_by else self.verdict

    @property
    def void_from(self) -> float:
        """The step from which the logged values mean nothing."""
        return min((finding.onset for finding in self.with_effect(Effect.VOIDS_VALUES)), default=math.inf)

    @property
    def copies(self) -> set[str]:
        """The names of the runs that this one duplicates."""
        return set().union(*(finding.related for finding in self.with_effect(Effect.MARKS_COPIES)))


def check_rule_settings(settings: Settings) -> None:
    for rule in (*settings.muted, *settings.thresholds):
        require_known(rule, RULES, "finding")
    for rule, limits in settings.thresholds.items():
        for name in limits:
            require_known(name, RULES[rule].thresholds, f"threshold of {rule} named")


def checks_across(runs: Sequence[MeasuredRun], settings: Settings) -> dict[MeasuredRun, list[Check]]:
    """By the rules that look at several runs. They come first, so that each run is diagnosed once."""
    checks: dict[MeasuredRun, list[Check]] = {run: [] for run in runs}
    for rule in RULES.values():
        suited = [run for run in runs if rule.suits(run.vocabulary)]
        if not isinstance(rule.check, AcrossRuns) or len(suited) < 2:
            continue
        try:
            found = rule.check.find(suited, rule.limits(settings.thresholds))
            outcomes = {run: _checked(rule, run.vocabulary, finding) for run, finding in found.items()}
        except Exception as error:
            outcomes = dict.fromkeys(suited, _not_checked(rule, error))
        for run, check in outcomes.items():
            checks[run].append(check)
    return checks


def diagnose(evidence: Evidence, settings: Settings, across: Sequence[Check] = ()) -> Diagnosis:
    """`across` are the run's own of `checks_across`."""
    checks = []
    for rule in RULES.values():
        if isinstance(rule.check, AcrossRuns) or not rule.suits(evidence.vocabulary):
            continue
        checks.append(_check(rule, evidence, settings))
    return _concluded(evidence, [*checks, *across])


def _check(rule: Rule, evidence: Evidence, settings: Settings) -> Check:
    assert not isinstance(rule.check, AcrossRuns)
    try:
        return _checked(rule, evidence.vocabulary, rule.check(evidence, rule.limits(settings.thresholds)))
    except Exception as error:  # One rule's bug must cost neither the run nor the report.
        return _not_checked(rule, error)


def _checked(rule: Rule, vocabulary: Vocabulary, finding: Finding | None) -> Check:
    if finding is None:
        return Check(rule.id)
    meaning = vocabulary.meanings.get(finding.metrics[0]) if finding.metrics else None
    if meaning and meaning.split and not rule.names_its_metric:
        finding = replace(finding, gist=f"In evaluation, {uncapital(finding.gist)}")
    if meaning and meaning.guessed and meaning.role != Role.FUNCTION:
        caveat = f"What `{meaning.key}` measures is a guess from its name."
        finding = replace(finding, detail=f"{finding.detail} {caveat}".strip())
    effects = finding.effects | rule.effects_at(finding.severity)
    return Check(rule.id, replace(finding, id=rule.id, effects=effects))


def _not_checked(rule: Rule, error: Exception) -> Check:
    if isinstance(error, NotChecked):
        return Check(rule.id, why_not_checked=str(error))
    kind = type(error).__name__
    return Check(
        rule.id,
        why_not_checked=f"the check itself failed with {kind}",
        fault=f"The {rule.id} check failed and was left out: {kind}: {error}",
    )


def _findings(checks: Sequence[Check]) -> list[Finding]:
    return [check.finding for check in checks if check.finding]


def _concluded(evidence: Evidence, checks: Sequence[Check]) -> Diagnosis:
    findings = _findings(checks)
    verdict = verdict_of(evidence, findings)
    parts, checkpoint = reward_parts(evidence), checkpoint_to_keep(evidence, verdict, findings)
    return Diagnosis(
        verdict=verdict,
        checks=tuple(checks),
        story=story_of(evidence, verdict, findings),
        wording=change_of_wording(evidence),
        scores=scores_told(evidence),
        measurement=measurement(evidence),
        normal=tuple(normal_oddities(evidence)),
        insights=insights(evidence, verdict, findings, parts, checkpoint),
        checkpoint=checkpoint,
        reward_parts=tuple(parts),
    )
