"""A run's benchmark scores, in words."""

from runcard.analyse.scores.by_step import ScoresByStep
from runcard.analyse.scores.texts import items_text, score_text
from runcard.common.wording import capital, counted
from runcard.diagnose.evidence import Evidence

_MOST_TOLD = 2


def score_journey(benchmark: ScoresByStep) -> str:
    start = "for the base model" if benchmark.first is benchmark.base else f"at step {benchmark.first_step:,}"
    end = f"{score_text(benchmark.last)} at step {benchmark.last_step:,}"
    return f"from {score_text(benchmark.first)} {start} to {end}"


def scores_told(evidence: Evidence) -> str:
    """It never calls a change clear: the table, which makes more tests, might not."""
    benchmarks = sorted(evidence.summary.scores_by_step, key=lambda benchmark: -(benchmark.last.n or 0))
    sentences = [_told(benchmark) for benchmark in benchmarks[:_MOST_TOLD]]
    if len(benchmarks) > _MOST_TOLD:
        sentences.append(f"It has scores on {counted(len(benchmarks) - _MOST_TOLD, 'more benchmark')}.")
    return " ".join(map(capital, sentences))


def _told(benchmark: ScoresByStep) -> str:
    if benchmark.first is benchmark.last:
        return f"on {benchmark.label} it scores {score_text(benchmark.last)}."
    bounds = benchmark.gain_bounds(tests=1)
    is_open = bounds is not None and bounds[0] <= 0 <= bounds[1]
    caveat = f", which {items_text(benchmark.last.n)} cannot tell from no change" if is_open else ""
    return f"on {benchmark.label} it went {score_journey(benchmark)}{caveat}."
