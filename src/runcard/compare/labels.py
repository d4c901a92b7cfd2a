"""What the sentences, tables and charts of a comparison call its parts, and how they print its numbers."""

import os
import re

from runcard.common.wording import code_span, digits_to_tell, number, uncapital
from runcard.compare.results import Experiment, Group, Origin, Ranking, Varied
from runcard.model.point import Where
from runcard.names.hyperparameters import UNSET, Setting

_REMARK = re.compile(r" +\[[^\]]*\]$")


def metric_name(ranking: Ranking) -> str:
    metric = ranking.metric
    if metric.function and not metric.split:
        return code_span(metric.function)
    return uncapital(metric.label) if metric.role else metric.key


def measure(ranking: Ranking) -> str:
    """The metric with its point: "late reward", or "reward at step 100"."""
    name = metric_name(ranking)
    by_point = {Where.END: f"late {name}", Where.BEST: f"best {name}"}
    return by_point.get(ranking.point.where, f"{name} at {ranking.point.words}")


def level_text(value: float | None, ranking: Ranking) -> str:
    return number(value, level_digits(ranking))


def level_digits(ranking: Ranking) -> int:
    """Enough digits to tell the best from the worst and from the middle."""
    means = [row.mean for row in ranking.rows if row.mean is not None]
    return digits_to_tell(*means[:2], means[len(means) // 2], means[-1]) if means else 3


def setting_text(value: Setting | None) -> str:
    if isinstance(value, float):
        return number(value) if 0 < abs(value) < 1e-3 else f"{value:.6g}"
    return "–" if value is None else str(value)


def sole_setting(experiment: Experiment) -> Varied | None:
    """The one thing that was varied, if each group has a value of its own."""
    differences = experiment.differences
    if len(differences.independent) != 1 or differences.withheld:
        return None
    (setting,) = differences.independent
    # Between two groups everything changes together, so none of it stands for the rest.
    if len(experiment.groups) == 2 and len(differences.varied) > 1:
        return None
    return setting if len(set(setting.by_group.values())) == len(experiment.groups) else None


def _names_its_groups(setting: Varied) -> bool:
    values = setting.by_group.values()
    # A list, such as "1.0, 0.5", cannot stand in a sentence either.
    if any(value == UNSET or isinstance(value, bool) or ", " in str(value) for value in values):
        return False
    return setting.origin != Origin.NAME or not any(isinstance(value, str) for value in values)


class Names:
    """An experiment's groups as a sentence calls them: by the value that was varied, or else by name."""

    def __init__(self, experiment: Experiment) -> None:
        shared = os.path.commonprefix([group.name for group in experiment.groups])  # noqa: RUF071
        self._folder = shared[: shared.rfind("/") + 1]
        bare = {_REMARK.sub("", result.run.name) for result in experiment.results}
        self._remarks_are_spare = len(bare) == len(experiment.results)
        setting = sole_setting(experiment)
        self._setting = setting if setting and _names_its_groups(setting) else None

    def plain(self, name: str) -> str:
        """Without the folder that all share or a remark in brackets, where that leaves it clear."""
        short = (_REMARK.sub("", name) if self._remarks_are_spare else name).removeprefix(self._folder)
        return short if any(map(str.isalpha, short)) else name

    def first(self, group: Group) -> str:
        return f"{code_span(self._setting.name)} {self.again(group)}" if self._setting else self.again(group)

    def again(self, group: Group) -> str:
        return setting_text(self._setting.by_group[group.id]) if self._setting else self.plain(group.name)
