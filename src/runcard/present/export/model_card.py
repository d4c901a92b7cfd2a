"""A model card for the Hugging Face Hub, for each run or group of seeds."""

import re
from dataclasses import replace
from typing import Any

import yaml

from runcard.analyse.scores.intervals import unit_of
from runcard.compare.results import Group, Report, RunResult
from runcard.compare.score_results import Model, ScoreTable
from runcard.diagnose.rules import RULES
from runcard.names.metrics.roles import Kind
from runcard.names.paths import telling_parts
from runcard.present.charts.figures import Figure
from runcard.present.charts.overlays import overlay
from runcard.present.export.appendix import UNKNOWN, compute_of, plain_table, settings_of
from runcard.present.export.escaping import markdown, markdown_prose
from runcard.present.export.figures import headline_figure, png_files
from runcard.present.export.tables import markdown_table
from runcard.present.tables.scores import table_of_scores

_FIGURE = "training-curve.png"
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
# The Hub demands a task for each result. No log states one, and the tools that we read score language models.
_TASK = "text-generation"
_TAGS = {Kind.GRPO: "grpo", Kind.PPO: "ppo"}


def model_cards(report: Report) -> dict[str, str | bytes]:
    files: dict[str, str | bytes] = {}
    figures = {}
    for group in report.groups:
        folder = f"models/{group.id if group.has_seeds else group.members[0].id}"
        if figure := _figure(group):
            figures[f"{folder}/{_FIGURE}"] = figure
        files[f"{folder}/model-card.md"] = _card(group, report, figure)
    return files | png_files(report, figures)


def _figure(group: Group) -> Figure | None:
    first = group.members[0]
    if not group.has_seeds:
        return headline_figure(first)
    key = first.shown.headline
    return overlay([group], first.shown.vocabulary.meanings[key], group.id) if key else None


def _card(group: Group, report: Report, figure: Figure | None) -> str:
    scored = _scored(group, report)
    metadata = yaml.safe_dump(_metadata(group, scored), sort_keys=False, allow_unicode=True)
    parts = [f"---\n{metadata}---", f"# {markdown(group.name)}"]
    if group.has_seeds:
        guess = f", as inferred from their {group.guessed_from}" if group.guessed_from else ""
        parts.append(f"This card covers {len(group.members)} runs that differ only in their seed{guess}.")
    parts += ["## Training", *(_account(member, named=group.has_seeds) for member in group.members)]
    if figure:
        parts.append(f"![{markdown(figure.title)}]({_FIGURE})")
    parts += ["## Scores", *(_scores(score_table, model, report) for score_table, model in scored)]
    if not scored:
        parts.append("No benchmark result was found for this model.")
    parts += ["## Findings", *(_findings(member, named=group.has_seeds) for member in group.members)]
    parts += ["## Settings", _settings(group, report), "## Compute", _compute(group)]
    return "\n\n".join(part.strip() for part in parts) + "\n"


def _scored(group: Group, report: Report) -> list[tuple[ScoreTable, Model]]:
    score_tables = report.benchmarks.tables
    return [
        (score_table, model)
        for score_table in score_tables
        for model in score_table.models
        if model.group_id == group.id
    ]


def _metadata(group: Group, scored: list[tuple[ScoreTable, Model]]) -> dict[str, Any]:
    first = group.members[0]
    metadata: dict[str, Any] = {}
    base = first.run.settings.get("model")
    if isinstance(base, str) and _is_hub_id(base):
        metadata["base_model"] = base
    tags = [_TAGS.get(first.shown.vocabulary.kind), "trl" if "trl_version" in first.run.settings else None]
    if any(tags):
        metadata["tags"] = list(filter(None, tags))
    results = [result for _, model in scored for result in _results(model)]
    return metadata | {"model-index": [{"name": group.name, "results": results}]}


def _is_hub_id(model: str) -> bool:
    """A local folder has the same form, but a part such as `outputs`, `final` or `checkpoint-40`."""
    return bool(_HUB_ID.fullmatch(model)) and len(telling_parts(model)) == 2


def _results(model: Model) -> list[dict[str, Any]]:
    results = []
    for column, cell in model.cells.items():
        score, seeds = column.example, len(cell.evaluations)
        metric = {
            "type": score.metric,
            "name": f"{score.metric}, mean of {seeds} seeds" if seeds > 1 else score.metric,
            "value": float(f"{cell.measure.mean * unit_of(score):.6g}"),
        }
        dataset = {"name": column.label, "type": score.benchmark or "unknown"}
        results.append({"task": {"type": _TASK}, "dataset": dataset, "metrics": [metric]})
    return results


def _scores(score_table: ScoreTable, model: Model, report: Report) -> str:
    """Beside what it is measured against, with the intervals of the whole table."""
    gaps = {place: gap for place, gap in score_table.gaps.items() if gap.other is model}
    shown = {model, *(gap.baseline for gap in gaps.values())}
    cut = replace(
        score_table,
        models=tuple(row for row in score_table.models if row in shown),
        columns=tuple(column for column in score_table.columns if column in model.cells),
        gaps=gaps,
    )
    return markdown_table(table_of_scores(cut, report.groups))


def _account(result: RunResult, *, named: bool) -> str:
    verdict = result.diagnosis.qualified_verdict
    opening = f"{markdown(result.run.name)}: {verdict}" if named else verdict.capitalize()
    return f"**{opening}.** {markdown_prose(result.account.paragraph)}"


def _findings(result: RunResult, *, named: bool) -> str:
    account = result.account
    parts = [f"### {markdown(result.run.name)}"] if named else []
    items = [
        f"- **{markdown(RULES[finding.id].title)}** ({finding.severity}). {markdown_prose(finding.message)}"
        for finding in account.findings
    ]
    parts.append("\n".join(items) or "None of the checks that could run found anything.")
    if account.not_checked:
        parts.append(f"Not checked: {', '.join(account.not_checked)}.")
    return "\n\n".join(parts)


def _settings(group: Group, report: Report) -> str:
    settings = settings_of(group, report)
    if not settings:
        return "No saved settings were found."
    return markdown_table(plain_table(("Setting", "Value"), sorted(settings.items()), ""))


def _compute(group: Group) -> str:
    facts = {member.run.name: compute_of(member) for member in group.members}
    headings = list(dict.fromkeys(name for of_run in facts.values() for name in of_run))
    rows = [[run, *(of_run.get(name, UNKNOWN) for name in headings)] for run, of_run in facts.items()]
    return markdown_table(plain_table(["Run", *headings], rows, ""))
