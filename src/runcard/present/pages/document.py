"""`summary.json`. Programs rely on it: add fields, never rename or remove one."""

import json
import math
from typing import Any

from runcard.analyse.summary import MetricSummary
from runcard.compare.results import CurveRanking, Experiment, GroupLevel, Report, RunResult
from runcard.compare.siblings import standing_of
from runcard.config.writing import toml_text
from runcard.diagnose.quotes import placement
from runcard.model.decision import Decision
from runcard.present.pages.findings_view import incidents
from runcard.present.pages.score_document import gap_rows, ranking_by_scores, score_rows
from runcard.present.prose.lead import lead_of, line_of
from runcard.present.prose.outlook import what_next
from runcard.present.prose.passages import conclusion
from runcard.present.prose.reasons import why_set_aside
from runcard.present.understanding.decisions import usable_alternatives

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
        "lead": lead_of(report).text,
        "next": [
            {"experiment": step.experiment, "kind": step.kind, "text": step.text}
            for step in what_next(report)
        ],
        "runs": [_run(result, report) | places[result] for result in report.results],
        "comparisons": [row for experiment in report.experiments for row in _comparisons(experiment)],
        "rankings": [
            row
            for experiment in report.experiments
            for row in _ranking_by_scores(experiment) + _rankings(experiment)
        ],
        "experiments": [
            {
                "name": experiment.name,
                "runs": [result.run.name for result in experiment.results],
                "conclusion": conclusion(experiment),
                "line": line_of(experiment).text,
            }
            for experiment in report.experiments
        ],
        "benchmarks": score_rows(report.benchmarks),
        "benchmark_comparisons": gap_rows(report.benchmarks),
        "decisions": list(map(_decision, report.decisions)),
        "skipped": [vars(skipped) for skipped in report.skipped],
        "unused": [vars(unused) for unused in report.unused],
    }
    return json.dumps(document, allow_nan=False) + "\n"


def _decision(decision: Decision) -> dict[str, Any]:
    return {
        "question": decision.question,
        "subject": decision.subject,
        "answer": decision.answer,
        "certainty": decision.certainty,
        "because": [clue.detail for clue in decision.clues],
        "rivals": decision.rivals,
        "fix": toml_text(decision.fix) if decision.fix else None,
        "alternatives": [
            {"answer": other.answer, "fix": toml_text(other.fix)} for other in usable_alternatives(decision)
        ],
    }


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


def _run(result: RunResult, report: Report) -> dict[str, Any]:
    run, summary = result.run, result.shown
    return {
        "name": run.name,
        "source": run.source,
        "kind": summary.vocabulary.kind,
        "last_step": run.last_step,
        "planned_steps": run.planned_steps,
        "status": run.status,
        "epochs": summary.epochs,
        "runtime_seconds": summary.runtime,
        "tokens": _finite(summary.tokens),
        "headline": summary.headline,
        "verdict": result.diagnosis.verdict,
        "doubted_by": result.diagnosis.doubted_by,
        "paragraph": result.account.paragraph,
        "measurement": result.diagnosis.measurement,
        "findings": _findings(result, report),
        "completions": _completions(result),
        "tools": _tools(result),
        "passed": result.account.passed,
        "not_checked": result.account.not_checked,
        "reward_weights": result.summary.weights,
        "metrics": {
            key: _metric(summary.metrics.get(key)) | {"non_finite": count}
            for key, count in summary.non_finite.items()
        },
        "settings": run.settings,
        "step_name": run.step_name,
        "resumed_at": run.seams,
        "crash": run.crash or None,
        "warnings": list(map(str, run.warnings)),
    }


def _findings(result: RunResult, report: Report) -> list[dict[str, Any]]:
    """With the advice of the run's page. A symptom has none of its own."""
    findings = result.account.findings
    if not findings:
        return []
    views = incidents(result, samples=None, standing=standing_of(result, report))
    advice = {view.finding.id: view.advice for view in views if view.advice}
    rows = []
    for finding in findings:
        row = {
            name: getattr(finding, name)
            for name in ("id", "severity", "metrics", "steps", "message", "cause")
        }
        given = advice.get(finding.id)
        row["means"] = given.means if given else None
        row["advice"] = given.remedy if given and given.remedy else None
        rows.append(row)
    return rows


def _completions(result: RunResult) -> dict[str, Any] | None:
    writing = result.summary.writing
    if writing is None:
        return None
    phrases = {
        way: [
            {
                "phrase": trend.wording.text,
                "early": trend.shift.early,
                "late": trend.shift.late,
                "how": placement(trend.wording) or None,
            }
            for trend in trends
        ]
        for way, trends in (("rose", writing.trends.rose), ("fell", writing.trends.fell))
    }
    return {"count": writing.count, "steps": writing.steps, "sampled": writing.sampled, **phrases}


def _ranking_by_scores(experiment: Experiment) -> list[dict[str, Any]]:
    ranking = experiment.by_scores
    return [row | {"ordered": ranking.has_order} for row in ranking_by_scores(experiment)] if ranking else []


def _tools(result: RunResult) -> dict[str, Any] | None:
    use = result.summary.tool_use
    if use is None:
        return None
    by_tool = {
        tool.name: {
            "calls": tool.calls,
            "parsed": tool.parsed,
            "answered": tool.answered,
            "errors": tool.failed,
        }
        for tool in use.tools
    }
    return {"episodes": use.episodes, "saved": use.saved, "by_tool": by_tool, "endings": use.endings}


def _rankings(experiment: Experiment) -> list[dict[str, Any]]:
    return [
        {
            "experiment": experiment.name,
            "metric": ranking.metric.key,
            "at": ranking.point.text,
            "clear_lead": ranking.clear_lead,
            "ordered": ranking.has_order,
            "differs": experiment.differences.names,
            "order": [
                {
                    "group": s.group.name,
                    "runs": [result.run.name for result in s.levels],
                    "value": _finite(s.mean),
                }
                for s in ranking.placed
            ],
            "set_aside": [
                {"run": result.run.name, "reason": why_set_aside(result, ranking)}
                for result in ranking.set_aside
            ],
        }
        for ranking in filter(None, (*experiment.rankings, experiment.at_equal_budget))
    ]


def _comparisons(experiment: Experiment) -> list[dict[str, Any]]:
    """Of its main ranking, and of any on a headline that only some of its runs share."""
    main, *others = experiment.rankings
    rankings = [main, *(ranking for ranking in others if len(ranking.rows) < len(main.rows))]
    return [
        _comparison(row, ranking) | {"experiment": experiment.name}
        for ranking in rankings
        for row in ranking.rows
        if row is not ranking.baseline
    ]


def _comparison(row: GroupLevel, ranking: CurveRanking) -> dict[str, Any]:
    baseline, difference = ranking.baseline, row.against_baseline
    levels = [*baseline.levels.values(), *row.levels.values()]
    return {
        "metric": ranking.metric.key,
        "baseline": baseline.group.name,
        "other": row.group.name,
        "n": [len(baseline.levels), len(row.levels)],
        "steps": [
            min((level.first_step for level in levels), default=0),
            max((level.last_step for level in levels), default=0),
        ],
        "difference": difference and difference.value,
        "interval": difference and difference.interval,
        "distinguishable": bool(difference and difference.distinguishable),
    }


def _metric(metric: MetricSummary | None) -> dict[str, Any]:
    if metric is None:
        return {"count": 0, **_NEVER_FINITE}
    return {
        "count": metric.whole.count,
        "first": metric.whole.first,
        "last": metric.last,
        "min": metric.whole.min,
        "max": metric.whole.max,
        "early": _finite(metric.early.value),
        "late": _finite(metric.late.value),
        "best": metric.best,
        "best_step": metric.best_step,
    }
