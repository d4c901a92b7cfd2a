"""Which charts of a run's page stand open, and which are folded by their meaning."""

from dataclasses import dataclass, replace
from itertools import chain

from runcard.compare.results import RunResult
from runcard.names.metrics import Meaning
from runcard.names.metrics.roles import Role
from runcard.names.metrics.table import SECTIONS
from runcard.present.charts.figures import Figure, captioned_once
from runcard.present.charts.run_figures import charted_topics, metric_figure

# Two rows on a wide screen. Only findings open more.
_MOST_OPEN = 6
# What one looks at first in any run, whether or not something went wrong.
_VITAL_SIGNS = (
    Role.REWARD,
    Role.LOSS,
    Role.ACCURACY,
    Role.PREFERENCE_ACCURACY,
    Role.MARGIN,
    Role.KL,
    Role.SEQUENCE_KL,
    Role.ENTROPY,
    Role.LENGTH,
    Role.GRAD_NORM,
)


@dataclass(frozen=True)
class Fold:
    slug: str
    title: str
    figures: list[Figure]


@dataclass(frozen=True)
class RunCharts:
    headline: Figure | None
    in_view: list[Figure]
    folds: list[Fold]
    # The sections that are wholly in view. An author may link to them as to the folded ones.
    unfolded: list[str]

    @property
    def figures(self) -> list[Figure]:
        folded = [figure for fold in self.folds for figure in fold.figures]
        return [*filter(None, [self.headline]), *self.in_view, *folded]


def run_charts(result: RunResult) -> RunCharts:
    headline = None
    topics = {}
    told = set()
    for figure_id, meanings in charted_topics(result).items():
        if any(meaning.key == result.shown.headline for meaning in meanings):
            figure = metric_figure(result, meanings, figure_id)
            told.add(figure.caption)
            headline = replace(figure, caption=f"{figure.caption} {result.diagnosis.measurement}".strip())
        else:
            topics[figure_id] = meanings

    sections: dict[str, list[Figure]] = {slug: [] for slug in SECTIONS}
    for figure_id, meanings in topics.items():
        sections[_section(meanings)].append(metric_figure(result, meanings, figure_id))
    chosen = _worth_seeing(topics, result)
    in_view = captioned_once([figure for figure in chain(*sections.values()) if figure.id in chosen], told)
    folds, unfolded = [], []
    for slug, figures in sections.items():
        if folded := [figure for figure in figures if figure.id not in chosen]:
            folds.append(Fold(slug, SECTIONS[slug], captioned_once(folded, told)))
        elif figures:
            unfolded.append(slug)
    return RunCharts(headline, in_view, folds, unfolded)


def _section(meanings: list[Meaning]) -> str:
    first = meanings[0]
    return "evaluation" if first.split and first.section != "other" else first.section


def _worth_seeing(topics: dict[str, list[Meaning]], result: RunResult) -> set[str]:
    """The chart that each finding leads to, and then as many of the most telling as there is room for."""
    if len(topics) <= _MOST_OPEN:
        return set(topics)
    chart_of = {meaning.key: name for name, meanings in topics.items() for meaning in meanings}
    chosen = set()
    for finding in result.account.findings:
        charts = [chart_of[key] for key in finding.metrics if key in chart_of]
        chosen.update(charts[:1])
    for name in sorted(topics, key=lambda name: _dullness(topics[name])):
        if len(chosen) < _MOST_OPEN and not _is_routine(topics[name][0]):
            chosen.add(name)
    return chosen


def _is_routine(meaning: Meaning) -> bool:
    """A schedule, a count or a time. An unknown key has no help, and may be what its author watches."""
    return meaning.role == Role.LEARNING_RATE or (meaning.section == "other" and bool(meaning.help))


def _dullness(meanings: list[Meaning]) -> tuple[bool, bool, bool]:
    """Held-out scores sort first, then vital signs, then other scores."""
    first = meanings[0]
    is_score = bool(first.direction)
    is_held_out_score = is_score and not first.function and any(meaning.split for meaning in meanings)
    return not is_held_out_score, first.role not in _VITAL_SIGNS, not is_score
