"""What needs attention: the warnings and errors of all runs, each kind told once."""

from collections import defaultdict
from dataclasses import dataclass

from runcard.compare.results import Report, RunResult
from runcard.diagnose.rule import Effect, Finding, Severity
from runcard.diagnose.rules import RULES


@dataclass(frozen=True)
class Concern:
    title: str
    # The gravest of its kind. It is that of the first run.
    finding: Finding
    results: list[RunResult]


def concerns(report: Report) -> list[Concern]:
    """The gravest first, then those that put a gain in doubt, then the commonest. Symptoms are left out."""
    by_rule: dict[str, dict[RunResult, Finding]] = defaultdict(dict)
    for result in report.results:
        for finding in result.account.findings:
            if finding.cause is None and finding.severity.reaches(Severity.WARNING):
                by_rule[finding.id].setdefault(result, finding)
    found = []
    for rule, findings in by_rule.items():
        gravest_first = sorted(findings.items(), key=lambda item: item[1].severity.rank)
        found.append(Concern(RULES[rule].title, gravest_first[0][1], [result for result, _ in gravest_first]))
    return sorted(found, key=_urgency)


def _urgency(concern: Concern) -> tuple[int, bool, int]:
    finding = concern.finding
    return finding.severity.rank, Effect.CASTS_DOUBT not in finding.effects, -len(concern.results)
