"""Leave runs out of a project that is already settled, so that hiding one changes no decision."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from runcard.config.settings import Settings, settings_error
from runcard.link.unknown_names import require_run
from runcard.model.decision import Decision, Question
from runcard.model.project import Project, RunId, SeedGroup
from runcard.names.identifiers import matches_any
from runcard.names.paths import with_home_elided


def hidden_runs(project: Project, settings: Settings) -> list[RunId]:
    """A log's name hides every training in it, and a group's name every seed."""
    runs = [measured.run for measured in project.runs.values()]
    known = sorted({*project.runs, *(group.name for group in project.groups)})
    for pattern in (*settings.hidden_runs, *settings.only_runs):
        require_run(pattern, runs, known, "run")
    for pattern in settings.order:
        require_run(pattern, runs, known, "run or group")
    group_of = {run: group.name for group in project.groups for run in group.runs}

    def is_meant(name: RunId, patterns: Sequence[str]) -> bool:
        return matches_any(name, patterns) or matches_any(group_of.get(name, name), patterns)

    declared = project.baselines.groups if project.baselines.is_declared else ()
    baselines = {run for group in declared for run in group.runs}
    hidden = [
        run.name
        for run in runs
        if is_meant(run.name, settings.hidden_runs)
        or (run.split_from and matches_any(run.split_from, settings.hidden_runs))
        or (settings.only_runs and not is_meant(run.name, settings.only_runs) and run.name not in baselines)
    ]
    if runs and len(hidden) == len(runs):
        raise settings_error("hide_runs hides every run.")
    if declared and all(run in hidden for group in declared for run in group.runs):
        raise settings_error(f"hide_runs hides the baseline, '{settings.baseline}'.")
    return hidden


def without_runs(project: Project, left_out: Collection[RunId]) -> Project:
    """With no trace of them: neither their scores, nor a decision that names one."""
    if not left_out:
        return project
    kept: dict[SeedGroup, SeedGroup] = {}
    for group in project.groups:
        if runs := tuple(run for run in group.runs if run not in left_out):
            kept[group] = replace(group, runs=runs)

    def remaining(groups: tuple[SeedGroup, ...]) -> tuple[SeedGroup, ...]:
        return tuple(kept[group] for group in groups if group in kept)

    baselines = project.baselines
    gone = {*left_out, *(group.name for group in project.groups if group not in kept)}
    gone -= {group.name for group in kept if group.name not in left_out}
    return replace(
        project,
        runs={name: run for name, run in project.runs.items() if name not in left_out},
        scores=tuple(score for score in project.scores if score.run not in left_out),
        columns=tuple(
            replace(column, evaluations=scores)
            for column in project.columns
            if (scores := tuple(score for score in column.evaluations if score.run not in left_out))
        ),
        bases={
            score: base
            for score, base in project.bases.items()
            if score.run not in left_out and base.run not in left_out
        },
        groups=tuple(kept.values()),
        experiments=tuple(
            replace(experiment, groups=groups)
            for experiment in project.experiments
            if (groups := remaining(experiment.groups))
        ),
        baselines=replace(
            baselines,
            groups=remaining(baselines.groups),
            rivals=remaining(baselines.rivals),
            shared=remaining(baselines.shared),
        ),
        decisions=_decisions_without(project, left_out, gone),
        earlier_stages={
            later: earlier
            for later, earlier in project.earlier_stages.items()
            if later not in left_out and earlier not in left_out
        },
    )


def _decisions_without(project: Project, left_out: Collection[RunId], gone: set[str]) -> tuple[Decision, ...]:
    """`gone` are the names of those runs and of their groups. A decision on their files goes too."""
    of_left_out: set[Decision] = set()
    of_others: set[Decision] = set()
    for name, measured in project.runs.items():
        (of_left_out if name in left_out else of_others).update(measured.run.decisions)
    for score in project.scores:
        (of_left_out if score.run in left_out else of_others).update(score.rests_on)
    only_theirs = of_left_out - of_others
    places = {project.runs[name].run.source for name in left_out}
    places |= {score.score.source for score in project.scores if score.run in left_out}
    places = set(map(with_home_elided, places))
    for decision in project.decisions:
        path = PurePosixPath(decision.subject)
        if decision.question is Question.KIND and not places.isdisjoint(map(str, (path, *path.parents[:-1]))):
            only_theirs.add(decision)
    return tuple(
        decision.without(gone)
        for decision in project.decisions
        if not decision.is_about(gone) and decision not in only_theirs
    )
