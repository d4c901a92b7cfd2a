r"""Key numbers for LaTeX: `\runcard{name}{key}`."""

from runcard.export.escaping import latex
from runcard.results import Entry, Ranking, Report, Standing
from runcard.wording import number

_PREAMBLE = r"""% Written by runcard. \runcard{name}{key} prints one of the numbers below.
\providecommand{\runcard}[2]{\ifcsname runcard/#1/#2\endcsname\csname runcard/#1/#2\endcsname
  \else\PackageError{runcard}{There is no number #1/#2}{See the list in macros.tex.}\fi}
\providecommand{\runcarddefine}[3]{\expandafter\def\csname runcard/#1/#2\endcsname{#3}}
"""


def macros(report: Report) -> str:
    numbers = {entry.id.removeprefix("run-"): _of_run(entry) for entry in report.entries}
    for ranking in (task.rankings[0] for task in report.tasks if task.rankings):
        for standing in ranking.standings:
            group = standing.group
            name = (
                group.id.removeprefix("group-")
                if group.has_seeds
                else group.members[0].id.removeprefix("run-")
            )
            numbers.setdefault(name, {}).update(_of_standing(standing, ranking))
    return _PREAMBLE + "".join(
        rf"\runcarddefine{{{name}}}{{{key}}}{{{latex(text)}}}" + "\n"
        for name, own in numbers.items()
        for key, text in own.items()
    )


def _of_run(entry: Entry) -> dict[str, str]:
    facts = {"verdict": entry.diagnosis.verdict, "steps": f"{entry.run.last_step:,}"}
    metric = entry.shown.metrics.get(entry.shown.headline or "")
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


def _of_standing(standing: Standing, ranking: Ranking) -> dict[str, str]:
    difference = standing.against_baseline
    low, high = (difference and difference.interval) or (None, None)
    values = {
        "mean": standing.mean,
        "sd": standing.deviation,
        "difference": difference.value if difference else None,
        "low": low,
        "high": high,
    }
    texts = {key: number(value) for key, value in values.items() if value is not None}
    return texts | {"n": str(len(standing.levels)), "compared-at": f"{ranking.window[1]:,}"}
