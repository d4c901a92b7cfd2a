"""A diagnosis as the reader gets it: without what is muted, and with symptoms under their causes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from runcard.common.wording import listed, uncapital
from runcard.diagnose.diagnosis import Diagnosis
from runcard.diagnose.incidents import as_incidents
from runcard.diagnose.rule import RELATED, AcrossRuns, Effect, Finding, Mention, Severity
from runcard.diagnose.rules import RULES
from runcard.diagnose.story import Story

_MOST_NOTES_TOLD = 4
_MOST_RELATED_NAMED = 3


@dataclass(frozen=True)
class Account:
    paragraph: str
    # The gravest incident first, and each cause before its symptoms.
    findings: tuple[Finding, ...]
    passed: tuple[str, ...]
    # Why, by rule. A muted rule is listed here, whatever it found.
    not_checked: dict[str, str]
    muted: tuple[str, ...]

    @property
    def quotes_crash(self) -> bool:
        return any(finding.quotes_crash for finding in self.findings)


def account_of(
    diagnosis: Diagnosis, last_step: int, muted: Collection[str], names: Mapping[str, str]
) -> Account:
    """`names` gives each run's name in the report."""
    passed, not_checked = [], {}
    for check in diagnosis.checks:
        if check.rule in muted:
            not_checked[check.rule] = "muted in `runcard.toml`"
        elif check.why_not_checked:
            not_checked[check.rule] = check.why_not_checked
        elif check.finding is None:
            passed.append(check.rule)
    shown = [_named(finding, names) for finding in as_incidents(diagnosis.findings, last_step, muted)]
    return Account(
        paragraph=_paragraph(diagnosis, shown),
        findings=tuple(shown),
        passed=tuple(passed),
        not_checked=not_checked,
        muted=tuple(check.rule for check in diagnosis.checks if check.rule in muted),
    )


def _named(finding: Finding, names: Mapping[str, str]) -> Finding:
    if not finding.related:
        return finding
    others = listed([f"`{names[name]}`" for name in finding.related], _MOST_RELATED_NAMED)
    return replace(finding, gist=finding.gist.replace(RELATED, others))


def _paragraph(diagnosis: Diagnosis, shown: list[Finding]) -> str:
    first, events, last, about_others = [], [], [], []
    for finding in _worth_telling(shown):
        rule = RULES[finding.id]
        if isinstance(rule.check, AcrossRuns):
            about_others.append(finding)
        elif rule.mention == Mention.FIRST and diagnosis.story.opening:
            first.append(finding)
        elif rule.mention == Mention.LAST:
            last.append(finding)
        else:
            events.append(finding)
    surplus_notes = [finding for finding in events if finding.severity == Severity.NOTE][_MOST_NOTES_TOLD:]
    story = diagnosis.story
    opening = " ".join(finding.gist for finding in first) or story.opening
    told_metrics = {finding.metrics[0] for finding in (*first, *events) if finding.metrics}
    scores_are_told = any(RULES[finding.id].needs_scores for finding in (*first, *events))
    held_out = [
        "" if scores_are_told else diagnosis.scores,
        "" if story.held_out_key in told_metrics else story.held_out,
    ]
    events = [finding for finding in events if finding not in surplus_notes]
    # Held-out evidence comes before a training curve. A finding that is told first weighs the two itself.
    before_opening = []
    if story.opens_on_training and not first:
        on_held_out = [finding for finding in events if _is_on_held_out(finding, story)]
        events = [finding for finding in events if finding not in on_held_out]
        before_opening, held_out = [*map(_as_told, on_held_out), *held_out], []
    sentences = [
        *before_opening,
        opening or _muted_failure(diagnosis, shown),
        *map(_as_told, events),
        diagnosis.wording,
        *held_out,
        story.sequel,
        *map(_as_told, last),
        "" if diagnosis.doubted_by else story.reassurance,
        *map(_as_told, about_others),
    ]
    return " ".join(filter(None, sentences))


def _is_on_held_out(finding: Finding, story: Story) -> bool:
    return RULES[finding.id].needs_scores or finding.metrics[:1] == (story.held_out_key,)


def _worth_telling(shown: list[Finding]) -> list[Finding]:
    told = [finding for finding in shown if finding.cause is None or _told_as_symptom(finding)]
    return [finding for finding in told if not finding.restates_verdict and not _repeats(finding, told)]


def _repeats(finding: Finding, told: list[Finding]) -> bool:
    others = [other for other in told if other.id in RULES[finding.id].untold_beside]
    if finding.severity == Severity.NOTE:
        return bool(others)
    return any(key in other.metrics for key in finding.metrics[:1] for other in others)


def _told_as_symptom(finding: Finding) -> bool:
    rule = RULES[finding.id]
    return Effect.FAILS_RUN in rule.effects or rule.mention in (Mention.EVEN_AS_SYMPTOM, Mention.FIRST)


def _as_told(finding: Finding) -> str:
    if finding.cause and Effect.FAILS_RUN in RULES[finding.id].effects:
        return f"That is probably why {uncapital(finding.gist)}"
    return finding.gist


def _muted_failure(diagnosis: Diagnosis, shown: list[Finding]) -> str:
    """A verdict of "failed" must not stand without a reason."""
    if any(Effect.FAILS_RUN in finding.effects for finding in shown):
        return ""
    reasons = [finding.id for finding in diagnosis.with_effect(Effect.FAILS_RUN)]
    return f"The verdict rests on {listed(reasons)}, which the author muted."
