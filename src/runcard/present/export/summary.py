"""The report in a few lines of Markdown."""

from runcard.compare.results import Report, RunResult
from runcard.present.export.escaping import markdown, markdown_prose
from runcard.present.export.tables import markdown_table
from runcard.present.prose.lead import lead_of
from runcard.present.prose.passages import conclusion, score_small_print, small_print
from runcard.present.prose.settings import what_was_varied
from runcard.present.tables.curves import results_table, runs_table
from runcard.present.tables.scores import table_of_scores

_MOST_RUNS_TOLD = 10


def summary_markdown(report: Report) -> str:
    parts = [f"## {markdown(report.title)}", markdown_prose(lead_of(report).text)]
    for experiment in report.experiments:
        if len(report.experiments) > 1:
            parts.append(f"### {markdown(experiment.name)}")
        parts.append(markdown_prose(conclusion(experiment)))
        parts += map(markdown_prose, filter(None, [what_was_varied(experiment), *small_print(experiment)]))
        parts.append(markdown_table(results_table(experiment)).strip())
    for score_table in report.benchmarks.tables:
        parts.append(
            f"### {markdown(f'Benchmarks: {score_table.name}' if score_table.name else 'Benchmarks')}"
        )
        parts.append(markdown_table(table_of_scores(score_table, report.groups)).strip())
        parts += map(markdown_prose, score_small_print(score_table))
    unranked = report.uncompared
    if len(unranked) > _MOST_RUNS_TOLD:
        parts.append(markdown_table(runs_table(unranked)).strip())
    else:
        parts += map(_list_item, unranked)
    return "\n\n".join(parts) + "\n"


def _list_item(result: RunResult) -> str:
    name, paragraph = markdown(result.run.name), markdown_prose(result.account.paragraph)
    return f"- **{name}**: {result.diagnosis.qualified_verdict}. {paragraph}"
