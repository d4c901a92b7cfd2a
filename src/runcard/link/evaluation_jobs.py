"""A tracker's runs that only measured models. They are scores, and no trainings."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import PurePosixPath

from runcard.model.run import Run, Unused
from runcard.model.score import Scale, Score, Subject
from runcard.names.benchmarks import benchmark_named
from runcard.names.metrics import vocabulary_of
from runcard.names.metrics.roles import Role
from runcard.names.metrics.scores import Unit, direction_of, rank_of, unit_of
from runcard.names.metrics.table import UP
from runcard.names.name import label_of
from runcard.read.logs import wandb

# What tells a job from an earlier one of its name.
_REPEAT = re.compile(r" \(\d+\)$")
_DONE_AGAIN = "a later evaluation of the same name counts instead"
_OF_TRAINING = {Role.LOSS, Role.RL_LOSS, Role.REWARD, Role.LEARNING_RATE, Role.GRAD_NORM}


def without_evaluation_jobs(
    runs: Sequence[Run], read: Sequence[Score]
) -> tuple[list[Run], list[Score], list[Unused]]:
    """The trainings, all scores, and the jobs that were done again.

    A job's scores count in place of its summary's, which lack its name.
    """
    jobs = {run: scores for run in runs if _only_measured(run) and (scores := _scores(run))}
    latest = {}
    for job in sorted(jobs, key=lambda job: job.started or 0):
        for score in jobs[job]:
            latest[score.subject, score.benchmark, score.metric, score.protocol.get("split")] = score
    counted = {score.source for score in latest.values()}
    repeated = [Unused(job.source, _DONE_AGAIN) for job in jobs if job.source not in counted]
    known = {(score.source, score.value) for scores in jobs.values() for score in scores}
    others = [
        score
        for score in read
        if not any((str(folder), score.value) in known for folder in PurePosixPath(score.source).parents)
    ]
    return [run for run in runs if run not in jobs], [*others, *latest.values()], repeated


def _only_measured(run: Run) -> bool:
    """A training that ended after its first evaluation has planned steps, or an error."""
    if run.log_format != wandb.FORMAT.title or run.planned_steps or run.crash or run.completions:
        return False
    meanings = vocabulary_of(tuple(run.series), (), run.stated_kind).meanings.values()
    has_trained = any(meaning.role in _OF_TRAINING and not meaning.split for meaning in meanings)
    return not has_trained and all(len(series) == 1 for series in run.series.values())


def _scores(job: Run) -> list[Score]:
    """Before its slash, a key has the split, the benchmark, or the model: `SFT/exact_match`."""
    scores = []
    for key, series in job.series.items():
        section, _, metric = key.rpartition("/")
        value = float(series.values[0])
        if direction_of(metric) != UP or not series.finite():
            continue
        benchmark = benchmark_named(section)
        model = "" if benchmark.is_well_known else label_of(section)
        scores.append(
            Score(
                job.source,
                benchmark.name if benchmark.is_well_known else "",
                metric,
                value,
                Scale.SHARE if 0 <= value <= 1 and unit_of(metric) is not Unit.OTHER else Scale.OTHER,
                Subject(label=model or label_of(_REPEAT.sub("", job.name)) or job.name),
                protocol={"split": benchmark.split} if benchmark.split else {},
                time=datetime.fromtimestamp(job.started, UTC).isoformat() if job.started else "",
                private=job.private,
            )
        )
    main = min((score.metric for score in scores), key=rank_of, default="")
    return [replace(score, is_main=score.metric == main) for score in scores]
