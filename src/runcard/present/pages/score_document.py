"""The parts of `summary.json` that are about benchmarks. Numbers are on the scale of their files."""

from typing import Any

from runcard.analyse.scores.intervals import Measure, unit_of
from runcard.common.wording import listed
from runcard.compare.results import Experiment
from runcard.compare.score_results import Benchmarks, Gap
from runcard.model.evaluation import Evaluation

_UNSCORED = "has no such benchmark scores"


def score_rows(benchmarks: Benchmarks) -> list[dict[str, Any]]:
    return [_score(evaluation, benchmarks) for evaluation in benchmarks.evaluations]


def _score(evaluation: Evaluation, benchmarks: Benchmarks) -> dict[str, Any]:
    score, name = evaluation.score, benchmarks.shown_names[evaluation.model]
    return {
        "source": benchmarks.shown_sources[score.source],
        "benchmark": score.benchmark or None,
        "part_of": score.part_of or None,
        "metric": score.metric,
        "value": score.value,
        "n": score.n,
        "n_is_inferred": score.n_is_inferred,
        "unmarked": score.unmarked,
        "interval": _scaled(Measure((score,)).interval, unit_of(score)),
        "protocol": score.protocol,
        "model": name,
        "run": name if evaluation.run else None,
        "step": evaluation.step,
        "base": evaluation.is_base,
        "tied": evaluation.link,
        "counted": not evaluation.is_spare,
    }


def _scaled(interval: tuple[float, float] | None, unit: int) -> list[float] | None:
    return [end * unit for end in interval] if interval else None


def gap_rows(benchmarks: Benchmarks) -> list[dict[str, Any]]:
    return [_gap(gap) for table in benchmarks.every_table for gap in table.gaps.values()]


def _gap(gap: Gap) -> dict[str, Any]:
    contrast, measure = gap.contrast, gap.other.cells[gap.column].measure
    score, changes = measure.scores[0], contrast.changes
    return {
        "benchmark": score.benchmark or None,
        "metric": score.metric,
        "baseline": gap.baseline.name,
        "other": gap.other.name,
        "paired": changes is not None,
        "n": len(changes) if changes else measure.n,
        "seeds": len(measure.scores),
        "difference": contrast.difference.value * unit_of(score),
        "interval": _scaled(contrast.difference.interval, unit_of(score)),
        "distinguishable": gap.is_clear,
    }


def ranking_by_scores(experiment: Experiment) -> list[dict[str, Any]]:
    ranking = experiment.by_scores
    if ranking is None:
        return []
    column = ranking.columns[0]
    shown_names = {result.original_name: result.run.name for result in experiment.results}
    counted = {model: model.cells[column].seeds for model in ranking.means}
    scored = {name for names in counted.values() for name in names}
    unit = unit_of(column.example)
    return [
        {
            "experiment": experiment.name,
            "metric": listed([ranked_on.label for ranked_on in ranking.columns], len(ranking.columns)),
            "at": "end",
            "clear_lead": ranking.clear_lead,
            "differs": experiment.differences.names,
            "order": [
                {
                    "group": model.name,
                    "runs": [shown_names[name] for name in counted[model]],
                    "value": mean * unit,
                }
                for model, mean in ranking.means.items()
            ],
            "set_aside": [
                {"run": shown, "reason": _UNSCORED}
                for name, shown in shown_names.items()
                if name not in scored
            ],
        }
    ]
