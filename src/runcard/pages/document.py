"""`summary.json`. Programs rely on it: add fields, never rename or remove one."""

import json
import math
from typing import Any

from runcard.analysis.summary import MetricSummary
from runcard.results import Entry, Report, Task

_NEVER_FINITE = dict.fromkeys(("first", "last", "min", "max", "early", "late", "best", "best_step"))


def summary_json(report: Report) -> str:
    places = {
        member: {"task": task.id, "group": group.name if group.has_seeds else None}
        for task in report.tasks
        for group in task.groups
        for member in group.members
    }
    document = {
        "schema": 1,
        "runs": [_run(entry) | places[entry] for entry in report.entries],
        "comparisons": [row for task in report.tasks for row in _comparisons(task)],
        "skipped": [vars(skipped) for skipped in report.skipped],
        "unused": [vars(unused) for unused in report.unused],
    }
    return json.dumps(document, allow_nan=False) + "\n"


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


def _run(entry: Entry) -> dict[str, Any]:
    run, summary = entry.run, entry.shown
    return {
        "name": run.name,
        "source": run.source,
        "kind": summary.vocabulary.kind,
        "last_step": run.last_step,
        "planned_steps": run.planned_steps,
        "epochs": summary.epochs,
        "runtime_seconds": summary.runtime,
        "tokens": _finite(summary.tokens),
        "headline": summary.headline,
        "verdict": entry.diagnosis.verdict,
        "doubted_by": entry.diagnosis.doubted_by,
        "paragraph": entry.account.paragraph,
        "measurement": entry.diagnosis.measurement,
        "findings": [
            {
                name: getattr(finding, name)
                for name in ("id", "severity", "metrics", "steps", "message", "cause")
            }
            for finding in entry.account.findings
        ],
        "passed": entry.account.passed,
        "not_checked": entry.account.not_checked,
        "reward_weights": entry.summary.weights,
        "metrics": {
            key: _metric(summary.metrics.get(key)) | {"non_finite": count}
            for key, count in summary.non_finite.items()
        },
        "settings": run.settings,
        "step_name": run.step_name,
        "resumed_at": run.seams,
        "crash": run.crash or None,
        "warnings": run.warnings,
    }


def _comparisons(task: Task) -> list[dict[str, Any]]:
    return [
        {
            "metric": ranking.metric.key,
            "baseline": ranking.baseline.group.name,
            "other": standing.group.name,
            "n": [len(ranking.baseline.levels), len(standing.levels)],
            "steps": [ranking.window[0] + 1, ranking.window[1]],
            "difference": difference and difference.value,
            "interval": difference and difference.interval,
            "distinguishable": bool(difference and difference.distinguishable),
        }
        for ranking in task.rankings[:1]
        for standing in ranking.standings
        if standing is not ranking.baseline
        for difference in [standing.against_baseline]
    ]


def _metric(metric: MetricSummary | None) -> dict[str, Any]:
    if metric is None:
        return {"count": 0, **_NEVER_FINITE}
    return {
        "count": metric.count,
        "first": metric.first,
        "last": metric.last,
        "min": metric.min,
        "max": metric.max,
        "early": _finite(metric.early.value),
        "late": _finite(metric.late.value),
        "best": metric.best,
        "best_step": metric.best_step,
    }
