"""`check --markdown`: the answer and what to do, short enough for a pull request."""

from runcard.common.wording import code_span, listed, printable
from runcard.compare.results import Report
from runcard.compare.siblings import standing_of
from runcard.compare.since import Changes
from runcard.present.changes import change_sentences
from runcard.present.export.escaping import markdown, markdown_prose
from runcard.present.export.tables import markdown_table
from runcard.present.pages.attention import concerns
from runcard.present.pages.findings_view import incidents
from runcard.present.pages.first_lines import first_lines
from runcard.present.prose.lead import lead_of
from runcard.present.prose.outlook import how_unfinished_runs_stand
from runcard.present.prose.passages import conclusion
from runcard.present.prose.settings import what_was_varied
from runcard.present.tables.curves import results_table, runs_table
from runcard.present.tables.scores import table_of_scores

_MOST_CONCERNS, _MOST_RUNS_NAMED = 5, 3


def brief_markdown(report: Report, changes: Changes | None) -> str:
    parts = ["## Result", markdown_prose(lead_of(report).text)]
    first = first_lines(report)
    parts += map(
        markdown_prose, filter(None, [first.news, first.crashes, *how_unfinished_runs_stand(report)])
    )
    if changes:
        parts += ["### Since the earlier report", _bullets(change_sentences(changes))]
    for experiment in report.experiments:
        parts.append(f"### {markdown(experiment.name) if len(report.experiments) > 1 else 'Ranking'}")
        parts.append(markdown_prose(f"{conclusion(experiment)} {what_was_varied(experiment)}"))
        parts.append(markdown_table(results_table(experiment)).strip())
    for table in report.benchmarks.tables:
        parts.append(f"### {markdown(f'Benchmarks: {table.name}' if table.name else 'Benchmarks')}")
        parts.append(markdown_table(table_of_scores(table, report.groups)).strip())
    if report.uncompared:
        parts += ["### Runs", markdown_table(runs_table(report.uncompared)).strip()]
    if findings := _findings(report):
        parts += ["### Findings", _bullets(findings)]
    if first.all_to_do:
        parts += ["### Next", _bullets(first.all_to_do)]
    return printable("\n\n".join(parts)) + "\n"


def _bullets(sentences: list[str]) -> str:
    return "\n".join(f"- {markdown_prose(sentence)}" for sentence in sentences)


def _findings(report: Report) -> list[str]:
    """Each kind once, with the evidence and the advice of its gravest case."""
    found, told = concerns(report), []
    for concern in found[:_MOST_CONCERNS]:
        finding, first = concern.finding, concern.results[0]
        runs = listed([code_span(result.run.name) for result in concern.results], _MOST_RUNS_NAMED)
        which = "In the first: " if len(concern.results) > 1 else ""
        told.append(f"{concern.title} ({finding.severity} `{finding.id}`) in {runs}. {which}{finding.gist}")
        for view in incidents(first, None, standing_of(first, report)):
            if view.finding is finding and view.advice:
                told[-1] += f" {view.advice.remedy}"
    if others := [concern.title for concern in found[_MOST_CONCERNS:]]:
        told.append(f"Also: {'; '.join(others)}.")
    return told
