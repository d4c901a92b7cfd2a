"""A diagnosis arranged for its page."""

from collections import defaultdict
from dataclasses import dataclass

from runcard.charts.figures import Figure
from runcard.findings.rule import Finding, Rule
from runcard.findings.rules import RULES
from runcard.results import Entry
from runcard.wording import listed


@dataclass(frozen=True)
class Told:
    finding: Finding
    rule: Rule
    when: str
    # The id of the chart that shows it, if one does.
    figure: str | None
    # A step within it whose samples are on the page.
    samples: int | None
    symptoms: list["Told"]


def incidents(entry: Entry, figures: list[Figure]) -> list[Told]:
    charted = {line.key: figure.id for figure in figures for line in figure.lines}

    def told(finding: Finding) -> Told:
        symptoms = [told(other) for other in entry.diagnosis.findings if other.cause == finding.id]
        # A constant metric has no chart, but a cause is shaded on its symptoms' charts too.
        places = [*map(charted.get, finding.metrics), *(symptom.figure for symptom in symptoms)]
        figure = next(filter(None, places), None)
        return Told(finding, RULES[finding.id], _when(finding), figure, _sampled(entry, finding), symptoms)

    return [told(finding) for finding in entry.diagnosis.findings if finding.cause is None]


def not_checked(entry: Entry) -> list[tuple[str, str]]:
    """Rules that lack the same thing share a line."""
    titles = defaultdict(list)
    for rule, reason in entry.diagnosis.not_checked.items():
        titles[reason].append(rule)
    return [(", ".join(rules), reason) for reason, rules in titles.items()]


def _sampled(entry: Entry, finding: Finding) -> int | None:
    first, last = finding.steps[0]
    slack = entry.run.last_step / 50
    near = [
        step
        for step in (entry.run.samples.by_step if entry.run.samples else ())
        if first - slack <= step <= last + slack
    ]
    return min(near, key=lambda step: abs(step - finding.middle), default=None)


def _when(finding: Finding) -> str:
    spans = [f"{a:,}" if a == b else f"{a:,}–{b:,}" for a, b in sorted(finding.steps[:3])]
    more = [f"{len(finding.steps) - 3} more"] if finding.steps[3:] else []
    return f"step{'s' if spans[1:] or '–' in spans[0] else ''} {listed(spans + more)}"
