"""What a run's page needs beyond its result. It is costly, so it is made on all cores, and only for pages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from runcard.analyse.curves import Curve
from runcard.analyse.summary import without_metrics
from runcard.compare.results import AnalysedRun
from runcard.config.settings import Settings
from runcard.diagnose.incidents import as_incidents
from runcard.model.completion import Completion
from runcard.present.charts.curves import points_per_metric, run_curves
from runcard.present.charts.pack import pack
from runcard.present.charts.sketch import Sketch, sketch

if TYPE_CHECKING:
    from runcard.present.pages.samples import Samples

# In a single file of many runs, each has less room for samples too.
_SAMPLE_CHARACTERS_PER_POINT = 3
_POINTS_OF_SKETCH, _POINTS_OF_SMALL_SKETCH = 160, 60


@dataclass(frozen=True, eq=False)
class PageData:
    packed: str
    headline: Curve | None
    # Of the headline: for the run's page, and for the table of runs.
    sketch: Sketch | None
    small_sketch: Sketch | None
    axes: tuple[str, ...]
    # The most points drawn per metric, if any had more.
    thinned_to: int | None
    samples: "Samples | None"


# By the run's own name.
PageDataByRun = Mapping[str, PageData]


def page_data_of(
    analysed: AnalysedRun,
    settings: Settings,
    point_budget: int,
    *,
    with_samples: bool,
    sample: Sequence[Completion] | None = None,
    must_show: Sequence[Completion] = (),
) -> PageData:
    """`sample` is that of the run's completions, if it has been read already."""
    shown = without_metrics(analysed.summary, settings.hidden_metrics)
    most_points = points_per_metric(shown, point_budget)
    drawn = run_curves(analysed.run, shown, most_points)
    thinned = any(curve.logged > most_points for curve in drawn.curves.values())
    headline = drawn.curves[shown.headline] if shown.headline else None
    return PageData(
        packed=pack(drawn),
        headline=headline,
        sketch=sketch(headline, _POINTS_OF_SKETCH),
        small_sketch=sketch(headline, _POINTS_OF_SMALL_SKETCH),
        axes=tuple(drawn.axes),
        thinned_to=most_points if thinned else None,
        samples=_samples(analysed, settings, point_budget, sample, must_show) if with_samples else None,
    )


def _samples(
    analysed: AnalysedRun,
    settings: Settings,
    point_budget: int,
    sample: Sequence[Completion] | None,
    must_show: Sequence[Completion],
) -> "Samples | None":
    completions = analysed.run.completions
    if completions is None or completions.problem:
        return None
    from runcard.present.pages.samples import select_samples

    findings = as_incidents(analysed.diagnosis.findings, analysed.run.last_step, settings.muted)
    wanted = [finding.middle for finding in findings if finding.middle is not None]
    return select_samples(
        completions,
        completions.sample() if sample is None else sample,
        weights=analysed.summary.weights,
        budget=point_budget * _SAMPLE_CHARACTERS_PER_POINT,
        wanted=wanted,
        must_show=must_show,
        writing=analysed.summary.writing,
        tool_use=analysed.summary.tool_use,
    )
