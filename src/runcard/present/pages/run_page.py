"""The page of one run."""

from dataclasses import dataclass, replace

from markupsafe import Markup

from runcard.analyse.scores.texts import plain, score_text
from runcard.common.wording import duration, number
from runcard.compare.results import Report, RunResult
from runcard.compare.siblings import standing_of
from runcard.diagnose.versions import may_log_unweighted_sum
from runcard.names.hyperparameters import Setting
from runcard.names.metrics import Vocabulary
from runcard.names.metrics.roles import Kind, Role
from runcard.present.charts.figures import Figure, captioned_once
from runcard.present.charts.run_figures import (
    charted_topics,
    composition_figure,
    is_evaluation_speed,
    metric_figure,
    topics,
)
from runcard.present.charts.score_figures import by_step_figure
from runcard.present.pages.findings_view import incidents, not_checked
from runcard.present.pages.first_lines import first_lines
from runcard.present.pages.guesses import guesses, naming_hint, passed_over
from runcard.present.pages.page import Contents, Links, Page, for_browser, plot_kinds, render
from runcard.present.pages.page_data import PageData
from runcard.present.pages.run_charts import run_charts
from runcard.present.prose.labels import setting_text
from runcard.present.prose.siblings import how_it_differs, place_in

_KINDS = {
    Kind.GRPO: "GRPO",
    Kind.PPO: "PPO",
    Kind.PREFERENCE: "Preference",
    Kind.SUPERVISED: "Supervised",
    Kind.OTHER: "Other",
}


@dataclass(frozen=True)
class LoneScore:
    """A benchmark that was scored at one step only, which makes no curve."""

    label: str
    metric: str
    base: str
    score: str
    interval: str
    items: int | None
    step: int


def run_page(
    result: RunResult,
    page_data: PageData,
    neighbours: tuple[RunResult | None, RunResult | None],
    link: Links,
    report: Report | None = None,
) -> Page:
    summary = result.shown
    standing = standing_of(result, report) if report else None
    varied = standing.varied if standing else {}
    charts = run_charts(result)
    charted = charted_topics(result)
    constants: list[tuple[str, str]] = []
    speeds: list[tuple[str, str]] = []
    for meanings in topics(summary).values():
        if meanings in charted.values():
            continue
        if is_evaluation_speed(meanings):
            speeds += [(meaning.key, _range(result, meaning.key)) for meaning in meanings]
        else:
            constants += [(meaning.key, _constant(result, meaning.key)) for meaning in meanings]
    figures = charts.figures
    composition = composition_figure(result)
    scores = _score_figures(result)
    folded_keys = {key for key, _ in (*constants, *speeds)}
    totals = {
        key: value
        for key, value in result.run.totals.items()
        if key not in (*summary.non_finite, "epoch") and value
    }
    body = render(
        "run.html",
        result=result,
        link=link,
        neighbours=neighbours,
        first_lines=first_lines(report) if report and link.opens_on_run else None,
        facts=_facts(result),
        page_data=page_data,
        notes=_notes(result.run.notes),
        contents=Contents(result.id),
        keys={figure.id: _keys_to_show(figure) for figure in figures},
        charts=charts,
        sketch=page_data.sketch,
        constants=constants,
        speeds=speeds,
        standing=standing,
        places=[(placing.experiment, place_in(placing, standing, result)) for placing in standing.placings]
        if standing
        else [],
        difference=how_it_differs(standing.nearest_sound) if standing and standing.nearest_sound else "",
        varied=[(name, f"{setting_text(value)} (varied)") for name, value in varied.items()],
        settings=_settings(result, varied),
        may_be_unweighted=_may_be_unweighted(result),
        levels=[(key, metric) for key, metric in summary.metrics.items() if key not in folded_keys],
        totals=totals,
        incidents=incidents(result, page_data.samples, standing),
        not_checked=not_checked(result),
        guesses=guesses(summary),
        asides=[text for text in (passed_over(summary), naming_hint(summary)) if text],
        writing=_writing(result),
        tools=_tools(result),
        composition=composition,
        scores=scores,
        lone_scores=_lone_scores(result),
        figures=for_browser([*figures, *filter(None, [composition]), *scores]),
    )
    return Page(result.id, result.run.name, body, plot_kinds(scores))


def _settings(result: RunResult, varied: dict[str, Setting]) -> list[tuple[str, Setting]]:
    """Without the varied ones, which go by the short names that a comparison gives them."""
    rows: list[tuple[str, Setting]] = [("source", result.run.source)] if result.run.source else []
    for name, value in sorted(result.run.settings.items(), key=lambda item: item[0].lower()):
        if not any(f".{name}".endswith(f".{short}") and value == shown for short, shown in varied.items()):
            rows.append((name, value))
    return rows


def _may_be_unweighted(result: RunResult) -> bool:
    """Any weight but 1 in the logged sum shows that it is a weighted one."""
    is_plain_sum = all(part.weight in (1, None) for part in result.diagnosis.reward_parts)
    return is_plain_sum and may_log_unweighted_sum(result.run, result.shown.vocabulary)


def _keys_to_show(figure: Figure) -> list[str]:
    """As they were logged, since that is what a reader searches for. The title may be the key already."""
    return [line.key for line in figure.lines if line.key != figure.title]


def _score_figures(result: RunResult) -> list[Figure]:
    """After the curve that was trained on, so that the two can be read together."""
    summary = result.shown
    figures = [
        by_step_figure(result, benchmark, f"{result.id}--scores-{at}")
        for at, benchmark in enumerate(summary.scores_by_step, 1)
        if len(benchmark.points) > 1
    ]
    trained = summary.vocabulary.key(Role.REWARD) or summary.headline
    if figures and trained in summary.metrics:
        curve = metric_figure(result, [summary.vocabulary.meanings[trained]], f"{result.id}--scores-0")
        figures.insert(0, replace(curve, caption=""))
    return captioned_once(figures, set())


def _lone_scores(result: RunResult) -> list[LoneScore]:
    rows = []
    for benchmark in result.shown.scores_by_step:
        if len(benchmark.points) > 1:
            continue
        score = benchmark.last
        interval = " to ".join(plain(end, score) for end in score.interval or ())
        base = score_text(benchmark.base) if benchmark.base else ""
        metric = score.scores[0].metric
        rows.append(
            LoneScore(
                benchmark.label, metric, base, score_text(score), interval, score.n, benchmark.last_step
            )
        )
    return rows


def kind_name(vocabulary: Vocabulary) -> str:
    """`Kind.PPO` holds all reinforcement learning that shows no groups."""
    if vocabulary.kind == Kind.PPO and not vocabulary.key(Role.VALUE_LOSS):
        return "Online preference" if vocabulary.key(Role.CHOSEN) else "Reinforcement"
    return _KINDS[vocabulary.kind]


def _writing(result: RunResult) -> object:
    if result.summary.writing is None:
        return None
    from runcard.present.pages.writing_view import writing_view

    return writing_view(result.summary.writing)


def _tools(result: RunResult) -> object:
    if result.summary.tool_use is None:
        return None
    from runcard.present.pages.tools_view import tools_view

    return tools_view(result.summary.tool_use)


def _notes(text: str) -> Markup:
    if not text.strip():
        return Markup()
    from runcard.present.authored.markup import safe_html

    return Markup(safe_html(text))


def _constant(result: RunResult, key: str) -> str:
    metric = result.shown.metrics.get(key)
    if metric is None:
        return "never a finite number"
    return number(metric.last) + (" (logged once)" if metric.whole.count == 1 else "")


def _range(result: RunResult, key: str) -> str:
    metric = result.shown.metrics.get(key)
    if metric is None or metric.whole.min == metric.whole.max:
        return _constant(result, key)
    return f"{number(metric.whole.min)} to {number(metric.whole.max)}"


def _facts(result: RunResult) -> dict[str, str]:
    summary = result.shown
    facts = {
        "Kind": kind_name(summary.vocabulary),
        "Model": result.run.settings.get("model"),
        "Steps": result.steps_done if result.run.step_name != "Epoch" else None,
        "Epochs": summary.epochs and number(summary.epochs),
        "Runtime": summary.runtime and duration(summary.runtime),
        "Tokens": summary.tokens and number(summary.tokens),
    }
    return {name: str(value) for name, value in facts.items() if value}
