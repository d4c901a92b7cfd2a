"""Put runs side by side, where that is fair."""

from collections.abc import Sequence
from dataclasses import replace

from runcard.comparison.arrange import arrange, baseline_of, names_of, require_match, shown_in_order
from runcard.comparison.ranking import rank
from runcard.comparison.sweep import varied_settings
from runcard.readers.published import ALLOWED
from runcard.results import Entry, Group, Ranking, Result, Task, Varied
from runcard.settings import Settings

_FREE_OF_BETA = ("preference_accuracy", "nll")


def compare(
    results: Sequence[Result], settings: Settings, *, anonymous: bool
) -> tuple[tuple[Entry, ...], tuple[Task, ...]]:
    entries, groups_by_task = arrange(shown_in_order(results, settings), settings, anonymous=anonymous)
    if settings.baseline:
        names = [name for groups in groups_by_task for group in groups for name in names_of(group)]
        require_match(settings.baseline, names, "run or group")
    tasks = []
    for position, groups in enumerate(groups_by_task, 1):
        varied = varied_settings(groups) if groups[1:] else ()
        if anonymous:  # A name may hold any word.
            varied = tuple(v for v in varied if v.origin != "name" or v.name in ALLOWED)
        rankings = _rankings(groups, baseline_of(groups, settings.baseline), varied)
        tasks.append(Task(f"task-{position}", tuple(groups), rankings, varied))
    return tuple(entries), tuple(tasks)


def _rankings(groups: list[Group], baseline: Group, varied: tuple[Varied, ...]) -> tuple[Ranking, ...]:
    summaries = [member.summary for group in groups for member in group.members]
    summary = next((s for s in summaries if s.headline_is_evaluation), summaries[0])
    if summary.headline is None or (len(groups) == 1 and len(groups[0].members) == 1):
        return ()
    meanings = summary.words.meanings
    headline = meanings[summary.headline]
    ranking = rank(groups, baseline, headline)
    if ranking is None:
        return ()
    if summary.words.kind != "preference" or headline.role != "loss" or all(v.name != "beta" for v in varied):
        return (ranking,)
    warning = "The loss is scaled by `beta`, which differs here, so a lower loss need not be a better model."
    for role in _FREE_OF_BETA:
        key = summary.words.key(role, evaluation=bool(headline.split))
        fair = rank(groups, baseline, meanings[key]) if key else None
        if fair and len({standing.mean for standing in fair.standings}) > 1:
            remark = f"{warning} Runs are ranked by `{key}` instead."
            return replace(fair, remarks=(remark, *fair.remarks)), ranking
    return (replace(ranking, clear_lead=False, remarks=(warning, *ranking.remarks)),)
