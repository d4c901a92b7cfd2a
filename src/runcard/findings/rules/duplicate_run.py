from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from runcard.analysis.summary import Summary
from runcard.findings.rule import (
    ANY_KIND,
    Finding,
    Limits,
    Rule,
)
from runcard.model import Floats, Run
from runcard.wording import listed, number

_SAMPLED_POINTS = 100


def duplicates(runs: Sequence[tuple[Run, Summary]], limits: Limits) -> dict[int, Finding]:
    """Findings by the run's position."""
    alike: dict[tuple[object, ...], list[tuple[int, str, Floats]]] = defaultdict(list)
    for position, (run, summary) in enumerate(runs):
        if key := curve_key(summary):
            series, rate = (
                run.series[key].finite(),
                summary.metrics.get(summary.words.key("learning_rate") or ""),
            )
            # Runs that log different rates are different runs, however little the rate mattered.
            signature = (
                summary.words.meanings[key].role,
                len(series),
                series.steps[-1],
                rate and f"{rate.max:.3g}",
            )
            alike[signature].append((position, key, series.values[:: -(-len(series) // _SAMPLED_POINTS)]))
    findings = {}
    for members in (members for members in alike.values() if members[1:]):
        curves = np.array([values for _, _, values in members])
        for position, key, values in members:
            gaps = np.abs(curves - values).mean(axis=1)
            close = np.flatnonzero(gaps <= limits["gap"] * np.abs(np.diff(values, 2)).mean())
            if twins := [at for at in close if members[at][0] != position]:
                names = listed([f"`{runs[members[at][0]][0].name}`" for at in twins], 3)
                findings[position] = _finding(*runs[position], key, names, float(gaps[twins].max()))
    return findings


def curve_key(summary: Summary) -> str | None:
    """The curve by which runs are told apart, if the run has one that is long and varied enough."""
    key = summary.words.key("reward" if summary.words.reinforcement else "loss")
    metric = summary.metrics.get(key or "")
    return key if metric and metric.count >= 10 and not metric.constant else None


def _finding(run: Run, summary: Summary, key: str, names: str, gap: float) -> Finding:
    rate = summary.metrics.get(summary.words.key("learning_rate") or "")
    details = [
        f"The curves differ by {number(gap, 2)} on average." if gap else "",
        f"They log the same peak learning rate, {number(rate.max)}." if rate else "",
    ]
    gist = f"Its `{key}` curve is {'all but ' if gap else ''}the same as that of {names}."
    span = (int(run.series[key].steps[0]), run.last_step)
    return Finding("warning", (key,), (span,), gist, " ".join(filter(None, details)))


RULE = Rule(
    "duplicate-run",
    "Duplicate run",
    ANY_KIND,
    None,
    looks_for="Runs that log the same learning rate, and whose training curves differ by far less than "
    "their own noise.",
    means="They are copies, or the setting that was meant to differ never reached the trainer or had no "
    "effect. They are not independent samples.",
    remedy="Check that the script passes the setting and the `seed` on to the trainer.",
    thresholds={
        "gap": (0.1, "the largest mean gap, as a share of the curve's point-to-point jitter"),
    },
)
