"""The page of one run."""

from dataclasses import replace

from markupsafe import Markup

from runcard.common.wording import duration, number
from runcard.compare.results import Report, RunResult
from runcard.compare.siblings import Standing, standing_of
from runcard.diagnose.versions import may_log_unweighted_sum
from runcard.names.hyperparameters import Setting
from runcard.names.metrics import Vocabulary
from runcard.names.metrics.roles import Kind, Role
from runcard.names.metrics.table import SECTIONS
from runcard.present.charts.figures import Figure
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
from runcard.present.prose.siblings import how_it_differs, place_in

_KINDS = {
    Kind.GRPO: "GRPO",
    Kind.PPO: "PPO",
    Kind.PREFERENCE: "Preference",
    Kind.SUPERVISED: "Supervised",
    Kind.OTHER: "Other",
}


def run_page(
    result: RunResult,
    page_data: PageData,
    neighbours: tuple[RunResult | None, RunResult | None],
    link: Links,
    report: Report | None = None,
) -> Page:
    summary = result.shown
    standing = standing_of(result, report) if report else None
    headline: Figure | None = None
    sections: dict[str, list[Figure]] = {section: [] for section in SECTIONS}
    charted = charted_topics(result)
    for figure_id, meanings in charted.items():
        figure = metric_figure(result, meanings, figure_id)
        if any(meaning.key == summary.headline for meaning in meanings):
            headline = replace(figure, caption=f"{figure.caption} {result.diagnosis.measurement}".strip())
        else:
            lead = meanings[0]
            sections["evaluation" if lead.split and lead.section != "other" else lead.section].append(figure)
    constants: list[tuple[str, str]] = []
    speeds: list[tuple[str, str]] = []
    for meanings in topics(summary).values():
        if meanings in charted.values():
            continue
        if is_evaluation_speed(meanings):
            speeds += [(meaning.key, _range(result, meaning.key)) for meaning in meanings]
        else:
            constants += [(meaning.key, _constant(result, meaning.key)) for meaning in meanings]
    sections = _with_captions_said_once(sections)
    figures = [*filter(None, [headline]), *(figure for section in sections.values() for figure in section)]
    composition = composition_figure(result)
    scores = _score_figures(result)
    folded_keys = {key for key, _ in (*constants, *speeds)}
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
        headline=headline,
        sketch=page_data.sketch,
        sections=[(name, SECTIONS[name], found) for name, found in sections.items() if found],
        constants=constants,
        speeds=speeds,
        standing=standing,
        places=[(placing.experiment, place_in(placing, standing)) for placing in standing.placings]
        if standing
        else [],
        difference=how_it_differs(standing.nearest_sound) if standing and standing.nearest_sound else "",
        settings=_settings(result, standing),
        may_be_unweighted=may_log_unweighted_sum(result.run, summary.vocabulary),
        levels=[(key, metric) for key, metric in summary.metrics.items() if key not in folded_keys],
        totals={
            key: value
            for key, value in result.run.totals.items()
            if key not in (*summary.non_finite, "epoch") and value
        },
        incidents=incidents(result, page_data.samples, standing),
        not_checked=not_checked(result),
        guesses=guesses(summary),
        asides=[text for text in (passed_over(summary), naming_hint(summary)) if text],
        writing=_writing(result),
        tools=_tools(result),
        composition=composition,
        scores=scores,
        figures=for_browser([*figures, *filter(None, [composition]), *scores]),
    )
    return Page(result.id, result.run.name, body, plot_kinds(scores))


def _with_captions_said_once(sections: dict[str, list[Figure]]) -> dict[str, list[Figure]]:
    said = set()
    kept: dict[str, list[Figure]] = {name: [] for name in sections}
    for name, figures in sections.items():
        for figure in figures:
            kept[name].append(replace(figure, caption="") if figure.caption in said else figure)
            said.add(figure.caption)
    return kept


def _settings(result: RunResult, standing: Standing | None) -> list[tuple[str, Setting]]:
    """Those that were varied come first, under the short names that a comparison gives them."""
    varied = standing.varied if standing else {}
    rows: list[tuple[str, Setting]] = [(name, f"{value} (varied)") for name, value in varied.items()]
    if result.run.source:
        rows.append(("source", result.run.source))
    for name, value in sorted(result.run.settings.items(), key=lambda item: item[0].lower()):
        if not any(f".{name}".endswith(f".{short}") and value == shown for short, shown in varied.items()):
            rows.append((name, value))
    return rows


def _keys_to_show(figure: Figure) -> list[str]:
    """As they were logged, since that is what a reader searches for. The title may be the key already."""
    return [line.key for line in figure.lines if line.key != figure.title]


def _score_figures(result: RunResult) -> list[Figure]:
    """After the curve that was trained on, so that the two can be read together."""
    summary = result.shown
    figures = [
        by_step_figure(result, benchmark, f"{result.id}--scores-{at}")
        for at, benchmark in enumerate(summary.scores_by_step, 1)
    ]
    trained = summary.vocabulary.key(Role.REWARD) or summary.headline
    if figures and trained in summary.metrics:
        figures.insert(
            0, metric_figure(result, [summary.vocabulary.meanings[trained]], f"{result.id}--scores-0")
        )
    return figures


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
