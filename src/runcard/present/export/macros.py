r"""Key numbers for LaTeX: `\runcard{name}{key}`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from runcard.common.wording import duration, number
from runcard.compare.results import CurveRanking, Experiment, Group, GroupLevel, Report, RunResult
from runcard.compare.score_results import Model
from runcard.names.identifiers import slugs
from runcard.present.export.appendix import compute_of, settings_of
from runcard.present.export.escaping import latex
from runcard.present.prose.labels import level_text
from runcard.present.tables.scores import score_numbers

_PREAMBLE = r"""% Written by runcard. \runcard{name}{key} prints one of the numbers below.
\providecommand{\runcard}[2]{\ifcsname runcard/#1/#2\endcsname\csname runcard/#1/#2\endcsname
  \else\PackageError{runcard}{There is no number #1/#2}{See the list in macros.tex.}\fi}
\providecommand{\runcarddefine}[3]{\expandafter\def\csname runcard/#1/#2\endcsname{#3}}
"""


class _Names:
    """A name has one owner. Whoever asks for it later gets their kind before it: `run/ours`."""

    def __init__(self, report: Report) -> None:
        self._owners: dict[str, str] = {}
        for group in report.groups:
            if group.has_seeds:
                self.of_group(group)
        for result in report.results:
            self.of_run(result)
        self._groups = {group.id: group for group in report.groups}

    def of_run(self, result: RunResult) -> str:
        return self._claim(result.id.removeprefix("run-"), "run", result.id)

    def of_group(self, group: Group) -> str:
        if not group.has_seeds:
            return self.of_run(group.members[0])
        return self._claim(group.id.removeprefix("group-"), "group", group.id)

    def of_model(self, model: Model) -> str:
        group = self._groups.get(model.group_id)
        if group is None:
            return self._claim(model.id, "model", f"model-{model.id}")
        return self.of_group(group) if model.id in self._owners else model.id

    def _claim(self, name: str, kind: str, owner: str) -> str:
        return name if self._owners.setdefault(name, owner) == owner else f"{kind}/{name}"


def macros(report: Report) -> str:
    names = _Names(report)
    numbers = {names.of_run(result): _of_run(result) for result in report.results}
    ranked = {}
    for experiment in reversed(report.experiments):
        for group, texts in _of_experiment(experiment).items():
            # Its bare name gives the numbers of the first experiment that it serves in.
            ranked[names.of_group(group)] = texts
            if sum(group in other.groups for other in report.experiments) > 1:
                ranked[f"{experiment.id}/{names.of_group(group)}"] = texts
    settings = {
        names.of_group(group): _keyed("setting", settings_of(group, report)) for group in report.groups
    }
    for name, texts in (*ranked.items(), *_of_scores(report, names).items(), *settings.items()):
        numbers.setdefault(name, {}).update(texts)
    numbers["runs/total"] = _totals(report.results)
    return _PREAMBLE + "".join(
        rf"\runcarddefine{{{name}}}{{{key}}}{{{latex(text)}}}" + "\n"
        for name, texts in numbers.items()
        for key, text in texts.items()
    )


def _of_experiment(experiment: Experiment) -> dict[Group, dict[str, str]]:
    main, *others = experiment.rankings
    numbers = {row.group: _of_group(row, main) for row in main.rows}
    further = dict(zip(slugs([ranking.metric.key for ranking in others]), others))
    if experiment.at_equal_budget:
        further["equal-budget"] = experiment.at_equal_budget
    for prefix, ranking in further.items():
        for row in ranking.rows:
            texts = {f"{prefix}-{key}": text for key, text in _of_group(row, ranking).items()}
            numbers.setdefault(row.group, {}).update(texts)
    return numbers


def _keyed(prefix: str, cells: Mapping[str, str]) -> dict[str, str]:
    """Those of a table's row that hold a number, by their headings."""
    numeric = {heading: text for heading, text in cells.items() if text.lstrip("-−")[:1].isdigit()}
    return {f"{prefix}-{key}": text for key, text in zip(slugs(list(numeric)), numeric.values())}


def _totals(results: Sequence[RunResult]) -> dict[str, str]:
    """Of what every run recorded."""
    totals = {}
    if results and all(result.run.step_name == "Step" for result in results):
        totals["steps"] = f"{sum(result.run.last_step for result in results):,}"
    if results and all(result.shown.tokens for result in results):
        totals["tokens"] = number(sum(result.shown.tokens or 0 for result in results))
    if results and all(result.shown.runtime for result in results):
        totals["runtime"] = duration(sum(result.shown.runtime or 0 for result in results))
    return _keyed("compute", totals)


def _of_scores(report: Report, names: _Names) -> dict[str, dict[str, str]]:
    numbers: dict[str, dict[str, str]] = defaultdict(dict)
    for score_table in report.benchmarks.every_table:
        for column, key in zip(score_table.columns, slugs([column.label for column in score_table.columns])):
            for model in (model for model in score_table.models if column in model.cells):
                cell = model.cells[column]
                texts = score_numbers(cell, score_table.gaps.get((model, column)))
                if cell.step is not None:
                    texts["step"] = f"{cell.step:,}"
                if unmarked := sum(score.unmarked for score in cell.measure.scores):
                    texts["unmarked"] = f"{unmarked:,}"
                numbers[names.of_model(model)] |= {f"{key}-{name}": text for name, text in texts.items()}
    return numbers


def _of_run(result: RunResult) -> dict[str, str]:
    facts = {"verdict": result.diagnosis.verdict, "steps": f"{result.run.last_step:,}"}
    facts |= _keyed("compute", compute_of(result))
    if result.run.planned_steps:
        facts["planned-steps"] = f"{result.run.planned_steps:,}"
    metric = result.shown.metrics.get(result.shown.headline or "")
    if metric is None:
        return facts
    levels = {
        "early": metric.early.value,
        "late": metric.late.value,
        "last": metric.last,
        "best": metric.best,
    }
    best_step = {} if metric.best_step is None else {"best-step": f"{metric.best_step:,}"}
    return facts | {key: number(value) for key, value in levels.items() if value is not None} | best_step


def _of_group(row: GroupLevel, ranking: CurveRanking) -> dict[str, str]:
    difference = row.against_baseline
    low, high = (difference and difference.interval) or (None, None)
    values = {
        "sd": row.deviation,
        "difference": difference.value if difference else None,
        "low": low,
        "high": high,
    }
    # A paper that cites a number must still compile once a run is set aside.
    texts = {key: number(value) for key, value in values.items() if value is not None or ranking.set_aside}
    reached = max((level.last_step for level in row.levels.values()), default=None)
    return texts | {
        "mean": level_text(row.mean, ranking),
        "n": str(len(row.levels)),
        "seeds": str(len(row.group.members)),
        "failed": str(row.failed),
        "counted": str(len(row.levels)),
        "compared-at": "–" if reached is None else f"{reached:,}",
    }
