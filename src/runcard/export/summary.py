"""The report in a few lines of Markdown."""

from runcard.comparison.sentences import small_print
from runcard.comparison.table import results_table, runs_table
from runcard.export.escaping import markdown, markdown_prose
from runcard.export.tables import markdown_table
from runcard.pages.overview import lead
from runcard.results import Entry, Report

_MOST_RUNS_TOLD = 10


def summary_markdown(report: Report) -> str:
    parts = [f"## {markdown(report.title)}", markdown_prose(lead(report))]
    unranked = []
    for task in report.tasks:
        if task.rankings:
            parts += map(markdown_prose, small_print(task))
            parts.append(markdown_table(results_table(task)).strip())
        else:
            unranked += task.entries
    if len(unranked) > _MOST_RUNS_TOLD:
        parts.append(markdown_table(runs_table(unranked)).strip())
    elif len(report.entries) > 1:  # A lone run's paragraph is the lead already.
        parts += map(_list_item, unranked)
    return "\n\n".join(parts) + "\n"


def _list_item(entry: Entry) -> str:
    name, paragraph = markdown(entry.run.name), markdown_prose(entry.account.paragraph)
    return f"- **{name}**: {entry.diagnosis.qualified_verdict}. {paragraph}"
