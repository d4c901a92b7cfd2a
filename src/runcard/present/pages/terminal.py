"""The lead, verdicts and findings as plain text."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator

from runcard.common.wording import listed, printable
from runcard.compare.results import Report, RunResult
from runcard.present.charts.run_figures import early_to_late
from runcard.present.pages.first_lines import first_lines
from runcard.present.prose.lead import lead_of
from runcard.present.prose.outlook import how_unfinished_runs_stand
from runcard.present.prose.passages import conclusion, score_conclusion


def terminal_text(report: Report, width: int) -> str:
    blocks = [textwrap.fill(lead_of(report).text, width, break_long_words=False, break_on_hyphens=False)]
    first = first_lines(report)
    outlook = [first.news, first.crashes, *how_unfinished_runs_stand(report)]
    outlook += [f"Next: {text}" for text in first.all_to_do]
    if any(outlook):
        blocks.append("\n".join(_wrapped(text, width) for text in outlook if text))
    blocks += ["\n".join(_lines(result, width)) for result in report.results]
    for experiment in report.experiments:
        heading = experiment.name if len(report.experiments) > 1 else "Comparison"
        blocks.append(_wrapped(f"{heading}: {conclusion(experiment)}", width))
    for score_table in report.benchmarks.tables:
        heading = f"Benchmarks ({score_table.name})" if score_table.name else "Benchmarks"
        blocks.append(_wrapped(f"{heading}: {score_conclusion(score_table)}", width))
    return printable("\n\n".join(blocks)) + "\n"


def warning_lines(report: Report) -> list[str]:
    """Those of runs, each told once with the names of its runs; then those of the whole report."""
    names = defaultdict(list)
    for result in report.results:
        for warning in (*map(str, result.run.warnings), *result.diagnosis.faults):
            names[warning].append(result.run.name)
    return [*(f"{listed(runs, 2)}: {warning}" for warning, runs in names.items()), *map(str, report.warnings)]


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(text, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)


def _lines(result: RunResult, width: int) -> Iterator[str]:
    summary, account = result.shown, result.account
    change = early_to_late(summary, summary.headline).replace("→", "->")
    headline = f"{summary.headline} {change}, " if change else ""
    verdict = result.diagnosis.qualified_verdict
    yield f"{result.run.name}: {verdict} ({headline}step {result.steps_done})"
    for finding in account.findings:
        label = f"    with {finding.id}" if finding.cause else f"  {finding.severity} {finding.id}"
        yield textwrap.fill(
            f"{label}: {finding.gist}", width, subsequent_indent=" " * 6, break_long_words=False
        )
