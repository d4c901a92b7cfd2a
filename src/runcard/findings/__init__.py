"""Say what happened in a run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from runcard.analysis.summary import Summary
from runcard.findings.evidence import Evidence
from runcard.findings.incidents import link_causes
from runcard.findings.insights import RewardPart, insights, reward_parts
from runcard.findings.normal import normal_oddities
from runcard.findings.rule import MUTED, SEVERITIES, Finding, NotChecked
from runcard.findings.rules import RULES, duplicate_run
from runcard.findings.verdict import measurement, paragraph, verdict_of
from runcard.model import Run
from runcard.settings import Settings, require_known


@dataclass(frozen=True)
class Diagnosis:
    verdict: str
    paragraph: str
    measurement: str
    # The gravest incident first, and each cause before its symptoms.
    findings: tuple[Finding, ...]
    passed: tuple[str, ...]
    # Why, by rule.
    not_checked: dict[str, str]
    normal: tuple[str, ...]
    insights: dict[str, str]
    weights: dict[str, float | None]
    reward_parts: tuple[RewardPart, ...]
    faults: tuple[str, ...]


def check_rule_settings(settings: Settings) -> None:
    for rule in (*settings.muted, *settings.thresholds):
        require_known(rule, RULES, "finding")
    for rule, limits in settings.thresholds.items():
        for name in limits:
            require_known(name, RULES[rule].thresholds, f"threshold of {rule} named")


def diagnose(run: Run, summary: Summary, settings: Settings) -> Diagnosis:
    evidence = Evidence(run, summary, settings.headline)
    found, passed, not_checked, faults = [], [], {}, []
    for rule in RULES.values():
        if summary.words.kind not in rule.kinds or rule.check is None:
            continue
        try:
            if rule.id in settings.muted:
                raise NotChecked(MUTED)
            if finding := rule.check(evidence, rule.limits(settings.thresholds)):
                found.append(replace(finding, id=rule.id))
            else:
                passed.append(rule.id)
        except NotChecked as reason:
            not_checked[rule.id] = str(reason)
        except Exception as error:  # One rule's bug must cost neither the run nor the report.
            not_checked[rule.id] = f"the check itself failed with {type(error).__name__}"
            faults.append(f"The {rule.id} check failed and was left out: {type(error).__name__}: {error}")
    findings = _in_telling_order(link_causes(found, run.last_step))
    verdict, parts = verdict_of(evidence, findings), reward_parts(evidence)
    return Diagnosis(
        verdict,
        paragraph(evidence, verdict, findings),
        measurement(evidence),
        tuple(findings),
        tuple(passed),
        not_checked,
        tuple(normal_oddities(evidence)),
        insights(evidence, verdict, findings, parts),
        evidence.weights,
        tuple(parts),
        tuple(faults),
    )


def with_duplicates(
    runs: Sequence[tuple[Run, Summary]], diagnoses: Sequence[Diagnosis], settings: Settings
) -> list[Diagnosis]:
    rule = duplicate_run.RULE
    if rule.id in settings.muted or len(runs) < 2:
        return list(diagnoses)
    found = duplicate_run.duplicates(runs, rule.limits(settings.thresholds))
    result = []
    for position, diagnosis in enumerate(diagnoses):
        if finding := found.get(position):
            findings = tuple(_in_telling_order([*diagnosis.findings, replace(finding, id=rule.id)]))
            diagnosis = replace(
                diagnosis, findings=findings, paragraph=f"{diagnosis.paragraph} {finding.gist}"
            )
        elif duplicate_run.curve_key(runs[position][1]):
            diagnosis = replace(diagnosis, passed=(*diagnosis.passed, rule.id))
        result.append(diagnosis)
    return result


def _in_telling_order(findings: list[Finding]) -> list[Finding]:
    causes = sorted((f for f in findings if f.cause is None), key=lambda f: SEVERITIES.index(f.severity))
    return [told for cause in causes for told in (cause, *(f for f in findings if f.cause == cause.id))]
