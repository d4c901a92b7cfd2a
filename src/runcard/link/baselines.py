"""What the others are measured against. It is decided here once, for curves and scores alike."""

from collections.abc import Iterable, Sequence

from runcard.link.policy import DECLARED, decide
from runcard.model.decision import THE_SCORES, Clue, Decision, Fix, Question, Strength
from runcard.model.evaluation import Evaluation
from runcard.model.project import Baselines, PlannedExperiment, SeedGroup
from runcard.names.identifiers import matches
from runcard.names.name import Role, parse
from runcard.names.paths import is_container, parts_in


def baselines_of(
    groups: Sequence[SeedGroup],
    experiments: Sequence[PlannedExperiment],
    scores: Sequence[Evaluation],
    declared: str | None,
) -> tuple[Baselines, list[Decision]]:
    models = list(dict.fromkeys(score.model for score in scores if not score.run and not score.is_base))
    if declared:
        return _declared(groups, models, declared)
    alone = [experiment.groups[0] for experiment in experiments if len(experiment.groups) == 1]
    shared = [
        group
        for group in alone
        if _clues_in_name(group.name, is_inside=False)
        and any(_serves(group, experiment) for experiment in experiments if group not in experiment.groups)
    ]
    settled: list[SeedGroup] = []
    rivals: list[SeedGroup] = []
    decisions = []
    for experiment in experiments:
        for task in dict.fromkeys(group.task for group in experiment.groups):
            within_reach = [group for group in shared if _serves(group, experiment)]
            by_name = {
                group.name: group for group in (*within_reach, *experiment.groups) if group.task == task
            }
            candidates = {
                name: _clues_in_name(_less_shared_end(name, by_name), is_inside=group in experiment.groups)
                for name, group in by_name.items()
            }
            decision = decide(Question.BASELINE, experiment.name or "all runs", candidates, _fix)
            is_stray = (
                len(experiments) > 1 and len(experiment.groups) == 1 and experiment.groups[0] not in shared
            )
            if decision.answer and not is_stray:
                settled.append(by_name[decision.answer])
            rivals += [by_name[name] for name in decision.rivals]
            if decision.clues and len(experiment.groups) > 1:
                decisions.append(decision)
    candidates = {name: _clues_in_name(name, is_inside=True) for name in models}
    of_scores = decide(Question.BASELINE, THE_SCORES, candidates, _fix)
    if of_scores.clues:
        decisions.append(of_scores)
    # One that lies in an experiment counts before one that is shared with it.
    settled.sort(key=lambda group: group in shared)
    return Baselines(tuple(dict.fromkeys(settled)), tuple(rivals), tuple(shared), of_scores.answer), decisions


def _less_shared_end(path: str, paths: Iterable[str]) -> str:
    """Where the logs in several folders have one name, the folder names the run."""
    folder, _, last = path.rpartition("/")
    return folder if sum(other.endswith(f"/{last}") for other in paths) > 1 and not parse(last).role else path


def _serves(baseline: SeedGroup, experiment: PlannedExperiment) -> bool:
    """One that lies in a folder with a purpose of its own stays there."""
    folders = [folder for folder in parts_in(baseline.name)[:-1] if not _is_for_anyone(folder)]
    return any(set(folders) <= set(parts_in(group.name)) for group in experiment.groups)


def _is_for_anyone(folder: str) -> bool:
    return is_container(folder) or parse(folder.removesuffix("s")).role is not None


def _declared(
    groups: Sequence[SeedGroup], models: Sequence[str], pattern: str
) -> tuple[Baselines, list[Decision]]:
    """A pattern may match one in each experiment. A group's own name counts before those of its runs."""
    by_name = [group for group in groups if matches(group.name, pattern)]
    by_run = [group for group in groups if any(matches(run, pattern) for run in group.runs)]
    meant = tuple(dict.fromkeys([*by_name, *by_run]))
    model = next((model for model in models if matches(model, pattern)), None)
    names = [group.name for group in meant] or [model or pattern]
    decisions = [decide(Question.BASELINE, "all runs", {name: [DECLARED]}, _fix) for name in names]
    return Baselines(meant, (), meant, model, is_declared=True), decisions


def _clues_in_name(path: str, *, is_inside: bool) -> list[Clue]:
    """`base` alone is a baseline too, but `base_lr1e-5` says what the run began with."""
    name = parse(path.rpartition("/")[2])
    is_one_word = len(name.words) == 1 and name.text.isalpha()
    if name.role is Role.BASELINE or (name.role is Role.BASE and is_one_word):
        return [Clue("called-baseline", Strength.NAMED, "it is called so", (is_inside, is_one_word))]
    return []


def _fix(name: str) -> Fix:
    return {"baseline": name}
