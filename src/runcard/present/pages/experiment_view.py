"""One experiment, arranged for the overview."""

from dataclasses import dataclass, replace

from runcard.compare.ranking import Lead
from runcard.compare.results import Experiment, Varied
from runcard.present.charts.figures import Figure
from runcard.present.charts.overlays import overlay
from runcard.present.charts.ranking_figures import against_setting, forest
from runcard.present.prose.labels import Names
from runcard.present.prose.passages import conclusion, side_by_side, small_print, trends
from runcard.present.prose.settings import what_was_varied
from runcard.present.tables.cells import Table
from runcard.present.tables.curves import ranked_table, setting_columns, settings_table

_MOST_SETTING_CHARTS = 12
# Two points say no more than the table does.
_FEWEST_VALUES_CHARTED = 3


@dataclass(frozen=True)
class ExperimentView:
    experiment: Experiment
    conclusion: str
    # By heading, for two groups. It then stands in for the sentence on what was varied.
    account: dict[str, str]
    sentences: list[str]
    table: Table
    # Only if `table` has no room for them all.
    settings: Table | None
    overlay: Figure
    forest: Figure | None
    sweep: list[Figure]

    @property
    def figures(self) -> list[Figure]:
        return [self.overlay, *filter(None, [self.forest]), *self.sweep]


def experiment_view(experiment: Experiment) -> ExperimentView:
    ranking, account = experiment.rankings[0], side_by_side(experiment)
    charted = [
        setting for setting in experiment.differences.independent if _is_worth_a_chart(setting, experiment)
    ]
    pairs = [(charted_on, setting) for charted_on in experiment.rankings for setting in charted][
        :_MOST_SETTING_CHARTS
    ]
    varied = "" if account else what_was_varied(experiment)
    has_more = not account and len(setting_columns(experiment)) < len(experiment.differences.varied)
    return ExperimentView(
        experiment,
        conclusion(experiment),
        account,
        list(filter(None, [varied, *small_print(experiment), *trends(experiment)])),
        ranked_table(experiment),
        settings_table(experiment) if has_more else None,
        overlay_of(experiment, f"{experiment.id}--overlay"),
        None if ranking.lead == Lead.UNEQUAL_STARTS else forest(ranking, f"{experiment.id}--forest"),
        [against_setting(experiment, *pair, f"{experiment.id}--sweep-{at}") for at, pair in enumerate(pairs)],
    )


def overlay_of(experiment: Experiment, figure_id: str) -> Figure:
    """Its legend calls the runs as the sentences do."""
    names = Names(experiment)
    lone = [group.name for group in experiment.groups if not group.has_seeds]
    short = {name: names.plain(name) for name in lone if names.plain(name) != name}
    return replace(overlay(experiment.groups, experiment.rankings[0].metric, figure_id), short_labels=short)


def is_on_headline(experiment: Experiment) -> bool:
    """Whether its main ranking goes by what each of its runs is judged by."""
    metric = experiment.rankings[0].metric
    return all(result.key_of(metric) == result.summary.headline for result in experiment.results)


def _is_worth_a_chart(setting: Varied, experiment: Experiment) -> bool:
    placed = experiment.rankings[0].placed
    values = {setting.by_group[s.group.id] for s in placed if s.group.id in setting.by_group}
    has_seeds = any(len(row.levels) > 1 for row in placed)
    is_scale = len(values) >= _FEWEST_VALUES_CHARTED and not any(isinstance(value, str) for value in values)
    return is_scale or (len(values) > 1 and (has_seeds or len(placed) > 2 * len(values)))
