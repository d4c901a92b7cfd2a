"""A diagnosis arranged for its page."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from runcard.common.wording import listed
from runcard.compare.results import RunResult
from runcard.compare.siblings import Standing
from runcard.diagnose.advice import Advice, advice_on
from runcard.diagnose.rule import Finding, Rule
from runcard.diagnose.rules import RULES
from runcard.present.charts.run_figures import charted_topics
from runcard.present.prose.siblings import lessons_for

if TYPE_CHECKING:
    from runcard.present.pages.samples import Samples

# Samples within this share of the run of a finding still show it.
_NEAR = 0.02
_MOST_SPANS_NAMED = 3
# Beside a finding, its zoom shows the most of: a share of its length, a share of the run's, and some steps.
_MARGIN_OF_FINDING, _MARGIN_OF_RUN, _LEAST_MARGIN = 0.3, 0.04, 3


@dataclass(frozen=True)
class FindingView:
    finding: Finding
    rule: Rule
    # None for a symptom.
    advice: Advice | None
    when: str
    # The id of the chart that shows it, if one does.
    figure: str | None
    # The steps to show on that chart, as the address has them: "100~320".
    zoom: str | None
    # A step within it whose samples are on the page.
    samples: int | None
    symptoms: list["FindingView"]


def incidents(
    result: RunResult, samples: "Samples | None", standing: Standing | None = None
) -> list[FindingView]:
    charted = {
        meaning.key: chart for chart, meanings in charted_topics(result).items() for meaning in meanings
    }
    advice = _advice(result, standing)

    def view(finding: Finding) -> FindingView:
        symptoms = [view(other) for other in result.account.findings if other.cause == finding.id]
        # A constant metric has no chart, but a cause is shaded on its symptoms' charts too.
        places = [*map(charted.get, finding.metrics), *(symptom.figure for symptom in symptoms)]
        figure = next(filter(None, places), None)
        return FindingView(
            finding,
            RULES[finding.id],
            advice.get(finding.id),
            _when(finding),
            figure,
            _zoom(result, finding) if figure else None,
            _sampled(result, finding, samples),
            symptoms,
        )

    return [view(finding) for finding in result.account.findings if finding.cause is None]


def _advice(result: RunResult, standing: Standing | None) -> dict[str, Advice]:
    findings, checkpoint = result.account.findings, result.diagnosis.checkpoint
    if standing is None:
        return advice_on(findings, result.run, result.summary, checkpoint)
    tried = {
        rule: [attempt.turn for attempt in attempts] for rule, attempts in standing.tried_in_vain.items()
    }
    advice = advice_on(findings, result.run, result.summary, checkpoint, tried)
    for finding in findings:
        if finding.id in advice:
            means = f"{lessons_for(finding, standing)} {advice[finding.id].means}".strip()
            advice[finding.id] = replace(advice[finding.id], means=means)
    return advice


def not_checked(result: RunResult) -> list[tuple[str, str]]:
    """Rules that lack the same thing share a line."""
    titles = defaultdict(list)
    for rule, reason in result.account.not_checked.items():
        titles[reason].append(rule)
    return [(", ".join(rules), reason) for reason, rules in titles.items()]


def _zoom(result: RunResult, finding: Finding) -> str | None:
    if not finding.steps:
        return None
    first = min(first for first, _ in finding.steps)
    last = max(last for _, last in finding.steps)
    start = min(int(series.steps[0]) for series in result.run.series.values() if len(series.steps))
    start, end = min(start, first), max(result.run.last_step, last)
    margin = round(max(_MARGIN_OF_FINDING * (last - first), _MARGIN_OF_RUN * (end - start), _LEAST_MARGIN))
    return f"{max(first - margin, start)}~{min(last + margin, end)}"


def _sampled(result: RunResult, finding: Finding, samples: "Samples | None") -> int | None:
    middle = finding.middle
    if middle is None or samples is None:
        return None
    slack = _NEAR * result.run.last_step
    near = [step for step in samples.steps if finding.onset - slack <= step <= finding.end + slack]
    return min(near, key=lambda step: abs(step - middle), default=None)


def _when(finding: Finding) -> str:
    if not finding.steps:
        return ""
    if len(finding.steps) == 1 and finding.onset == finding.end:
        return f"step {finding.onset:,}"
    named, rest = finding.steps[:_MOST_SPANS_NAMED], finding.steps[_MOST_SPANS_NAMED:]
    spans = [f"{first:,}" if first == last else f"{first:,}–{last:,}" for first, last in sorted(named)]
    if rest:
        spans.append(f"{len(rest)} more")
    return f"steps {listed(spans)}"
