"""What the sentences, tables and charts of a comparison call its parts, and how they print its numbers."""

import os
import re
from collections.abc import Callable, Sequence

from runcard.common.wording import code_span, digits_to_tell, listed, number, uncapital
from runcard.compare.results import CurveRanking, Experiment, Origin, Varied
from runcard.compare.score_results import ScoreTable
from runcard.model.claim import Subject
from runcard.model.point import Where
from runcard.names.hyperparameters import UNSET, Setting
from runcard.names.metrics import Meaning
from runcard.names.metrics.meaning import EVALUATION
from runcard.names.metrics.roles import Role
from runcard.present.prose.short_names import short_names

MOST_NAMED, MOST_SETTINGS_NAMED = 3, 30
# Gives a name as a sentence has it.
Shorten = Callable[[str], str]
_REMARK = re.compile(r" +\[[^\]]*\]$")


def metric_name(ranking: CurveRanking) -> str:
    return _name(ranking.metric)


def curve_name(metric: Meaning) -> str:
    """It says whether the curve is of training."""
    return f"training {_noun(metric)}" if metric.role and not metric.split else _noun(metric)


def _noun(metric: Meaning) -> str:
    """A reward function's name, such as `correct`, is no noun."""
    if metric.role != Role.FUNCTION:
        return _name(metric)
    function = code_span(metric.function) + ("" if "reward" in metric.function.lower() else " reward")
    if not metric.split:
        return function
    return f"evaluation {function}" + ("" if metric.split == EVALUATION else f" ({metric.split})")


def _name(metric: Meaning) -> str:
    if metric.function and not metric.split:
        return code_span(metric.function)
    return uncapital(metric.label) if metric.role else metric.key


def measure(ranking: CurveRanking) -> str:
    """The metric with its point: "final reward", or "reward at step 100"."""
    name = _noun(ranking.metric)
    by_point = {Where.END: f"final {name}", Where.BEST: f"best {name}"}
    return by_point.get(ranking.point.where, f"{name} at {ranking.point.words}")


def level_text(value: float | None, ranking: CurveRanking) -> str:
    return number(value, level_digits(ranking))


def level_digits(ranking: CurveRanking) -> int:
    """Enough digits to tell the best from the worst and from the middle."""
    means = [row.mean for row in ranking.rows if row.mean is not None]
    return digits_to_tell(*means[:2], means[len(means) // 2], means[-1]) if means else 3


def setting_text(value: Setting | None) -> str:
    if isinstance(value, float):
        return number(value) if 0 < abs(value) < 1e-3 else f"{value:.6g}"
    return "–" if value is None else str(value)


def _names_its_groups(setting: Varied) -> bool:
    values = setting.by_group.values()
    # A list, such as "1.0, 0.5", cannot stand in a sentence either.
    if any(value == UNSET or isinstance(value, bool) or ", " in str(value) for value in values):
        return False
    return setting.origin != Origin.NAME or not any(isinstance(value, str) for value in values)


class Names:
    """An experiment's groups as a sentence calls them: by the value that was varied, or else by name."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._short = short_names(experiment.groups)
        bare = {_REMARK.sub("", result.run.name) for result in experiment.results}
        self._remarks_are_spare = len(bare) == len(experiment.results)
        setting = experiment.sole_setting
        self._setting = setting if setting and _names_its_groups(setting) else None

    def plain(self, name: str) -> str:
        """As the lead calls it, and without a remark in brackets where that leaves it clear."""
        short = self._short.get(name, name)
        if self._remarks_are_spare:
            short = _REMARK.sub("", short)
        return short if _has_a_letter(short) else name

    def first(self, group: Subject) -> str:
        return f"{code_span(self._setting.name)} {self.again(group)}" if self._setting else self.again(group)

    def again(self, group: Subject) -> str:
        return setting_text(self._setting.by_group[group.id]) if self._setting else self.plain(group.name)

    def listed(self, subjects: Sequence[Subject]) -> str:
        return listed([self.plain(subject.name) for subject in subjects], MOST_NAMED)

    def are_all(self, groups: Sequence[Subject]) -> bool:
        return len(groups) == len(self._experiment.groups)

    def setting(self, name: str | None) -> str:
        """One that the experiment's differences do not name is not named here either."""
        return code_span(name) if name and name in self._experiment.differences.names else "a setting"


def short_model_names(table: ScoreTable) -> Shorten:
    """Without the folder that all runs share, where that leaves the names clear."""
    runs = [model.name for model in table.models if model.group_id]
    folder = _shared_folder(runs)
    short = {model.name: model.name for model in table.models}
    short |= {name: name.removeprefix(folder) for name in runs}
    are_distinct = len(set(short.values())) == len(short)
    if are_distinct and all(_has_a_letter(short[name]) for name in runs):
        return short.__getitem__
    return lambda name: name


def _shared_folder(names: list[str]) -> str:
    shared = os.path.commonprefix(names)  # noqa: RUF071
    return shared[: shared.rfind("/") + 1]


def _has_a_letter(name: str) -> bool:
    return any(map(str.isalpha, name))
