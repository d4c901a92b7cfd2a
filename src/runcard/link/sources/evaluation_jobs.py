"""Logs and a tracker's runs that only measured models. They are scores, and no trainings."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import PurePosixPath

from runcard.link.sources.no_results import NoResults
from runcard.model.run import Run, Skipped, Unused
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
_NEVER_TRAINED = "it ended after its first validation, before any step of training"
# verl's keys, such as `val/nq/test_score`, `val/test_score/nq` and `val-core/openai/gsm8k/acc/mean@1`.
_VALIDATION = re.compile(r"val(?:-core|-aux)?/")
_MEAN_OF_SAMPLES = re.compile(r"/mean@\d+$")
_OF_TRAINING = {Role.LOSS, Role.RL_LOSS, Role.REWARD, Role.LEARNING_RATE, Role.GRAD_NORM}


def without_evaluation_jobs(
    runs: Sequence[Run], read: Sequence[Score]
) -> tuple[list[Run], list[Score], list[Skipped]]:
    """The trainings, all scores, and the jobs that were done again or never got going.

    A job's scores count in place of its summary's, which lack its name.
    """
    jobs = {run: scores for run in runs if _only_measured(run) and (scores := _scores(run))}
    validations = [run for run in runs if run not in jobs and _only_validated(run)]
    jobs |= {run: scores for run in validations if _was_to_validate(run) and (scores := _validated(run))}
    trainings = [run for run in runs if run not in jobs]
    false_starts = [run for run in trainings if run in validations and run.last_step == 0]
    if len(false_starts) == len(trainings):
        false_starts = []
    latest = {}
    for job in sorted(jobs, key=lambda job: job.started or 0):
        for score in jobs[job]:
            latest[score.subject, score.benchmark, score.metric, score.protocol.get("split")] = score
    counted = {score.source for score in latest.values()}
    repeated = [Unused(job.source, _DONE_AGAIN) for job in jobs if job.source not in counted]
    known = {(score.source, score.value) for scores in jobs.values() for score in scores}
    validated = {run.source for run in validations if run in jobs}
    others = [
        score
        for score in read
        if score.source not in validated
        and not any((str(folder), score.value) in known for folder in PurePosixPath(score.source).parents)
    ]
    unused = [*repeated, *(NoResults(run.source, _NEVER_TRAINED) for run in false_starts)]
    return [run for run in trainings if run not in false_starts], [*others, *latest.values()], unused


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
                _scale(metric, value),
                Subject(label=model or label_of(_REPEAT.sub("", job.name)) or job.name),
                protocol={"split": benchmark.split} if benchmark.split else {},
                time=datetime.fromtimestamp(job.started, UTC).isoformat() if job.started else "",
                private=job.private,
            )
        )
    return _with_main(scores)


def _with_main(scores: list[Score]) -> list[Score]:
    main = min((score.metric for score in scores), key=rank_of, default="")
    return [replace(score, is_main=score.metric == main) for score in scores]


def _scale(metric: str, value: float) -> Scale:
    return Scale.SHARE if 0 <= value <= 1 and unit_of(metric) is not Unit.OTHER else Scale.OTHER


def _only_validated(run: Run) -> bool:
    once = [_VALIDATION.match(key) and len(series) == 1 for key, series in run.series.items()]
    return bool(once) and all(once) and not run.in_table and not run.training and not run.completions


def _was_to_validate(run: Run) -> bool:
    return run.all_settings.get("trainer.val_only", not (run.planned_steps or run.crash)) is True


def _validated(job: Run) -> list[Score]:
    """A score that names no data set is over all of them, and is the main one."""
    settings = job.all_settings
    base = str(settings.get("actor_rollout_ref.model.path") or "")
    label = PurePosixPath(job.name).name
    if job.last_step:
        weights = str(settings.get("trainer.resume_from_path") or "")
        subject = Subject(model=weights, parent=base, label=label, step=job.last_step)
    else:
        subject = Subject(model=base, label=label)
    files = settings.get("data.val_files")
    data = benchmark_named(files if isinstance(files, str) else "")
    scores = []
    for key, series in job.series.items():
        section, *parts = _MEAN_OF_SAMPLES.sub("", key).split("/")
        metric = next((part for part in parts[-1:] + parts[:1] if direction_of(part) == UP), "")
        if section == "val-aux" or not metric or "@" in "".join(parts) or not series.finite():
            continue
        named = benchmark_named("/".join(part for part in parts if part != metric))
        value = float(series.values[0])
        score = Score(job.source, named.name, metric, value, _scale(metric, value), subject)
        scores.append(replace(score, protocol={"split": data.split or "validation"}, private=job.private))
    overall = [score for score in scores if not score.benchmark]
    if not overall:
        return _with_main(scores)
    # Unlike `success_rate`, `nq_success_rate` is of one data set.
    main = min(
        (score.metric for score in overall), key=lambda metric: (len(metric.split("_")), rank_of(metric))
    )
    return [replace(score, is_main=score.metric == main and not score.benchmark) for score in scores]
