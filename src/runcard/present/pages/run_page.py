"""The page of one run."""

from dataclasses import replace

from markupsafe import Markup

from runcard.common.wording import duration, number
from runcard.compare.results import Entry
from runcard.names.metrics import Vocabulary
from runcard.names.metrics.roles import Kind, Role
from runcard.names.metrics.table import SECTIONS
from runcard.present.charts.figures import Figure
from runcard.present.charts.run_figures import charted_topics, composition_figure, metric_figure, topics
from runcard.present.charts.score_figures import course_figure
from runcard.present.pages.contents import Contents
from runcard.present.pages.findings_view import incidents, not_checked
from runcard.present.pages.guesses import guesses, naming_hint, passed_over
from runcard.present.pages.material import Material
from runcard.present.pages.page import Links, Page, for_browser, plot_kinds, render

_KINDS = {
    Kind.GRPO: "GRPO",
    Kind.PPO: "PPO",
    Kind.PREFERENCE: "Preference",
    Kind.SUPERVISED: "Supervised",
    Kind.OTHER: "Other",
}


def run_page(
    entry: Entry, material: Material, neighbours: tuple[Entry | None, Entry | None], link: Links
) -> Page:
    summary = entry.shown
    headline: Figure | None = None
    sections: dict[str, list[Figure]] = {section: [] for section in SECTIONS}
    charted = charted_topics(entry)
    for figure_id, meanings in charted.items():
        figure = metric_figure(entry, meanings, figure_id)
        if any(meaning.key == summary.headline for meaning in meanings):
            headline = replace(figure, caption=f"{figure.caption} {entry.diagnosis.measurement}".strip())
        else:
            lead = meanings[0]
            sections["evaluation" if lead.split and lead.section != "other" else lead.section].append(figure)
    constants: list[tuple[str, str]] = []
    for meanings in topics(summary).values():
        if meanings not in charted.values():
            constants += [(meaning.key, _constant(entry, meaning.key)) for meaning in meanings]
    figures = [*filter(None, [headline]), *(figure for section in sections.values() for figure in section)]
    composition = composition_figure(entry)
    scores = _score_figures(entry)
    constant_keys = {key for key, _ in constants}
    body = render(
        "run.html",
        entry=entry,
        link=link,
        neighbours=neighbours,
        facts=_facts(entry),
        material=material,
        notes=_notes(entry.run.notes),
        contents=Contents(entry.id),
        keys={figure.id: _keys_to_show(figure) for figure in figures},
        headline=headline,
        sketch=material.sketch,
        sections=[(name, SECTIONS[name], found) for name, found in sections.items() if found],
        constants=constants,
        levels=[(key, metric) for key, metric in summary.metrics.items() if key not in constant_keys],
        totals={
            key: value
            for key, value in entry.run.totals.items()
            if key not in (*summary.non_finite, "epoch") and value
        },
        incidents=incidents(entry, material.samples),
        not_checked=not_checked(entry),
        guesses=guesses(summary),
        asides=[text for text in (passed_over(summary), naming_hint(summary)) if text],
        writing=_writing(entry),
        composition=composition,
        scores=scores,
        figures=for_browser([*figures, *filter(None, [composition]), *scores]),
    )
    return Page(entry.id, entry.run.name, body, plot_kinds(scores))


def _keys_to_show(figure: Figure) -> list[str]:
    """As they were logged, since that is what a reader searches for. The title may be the key already."""
    return [line.key for line in figure.lines if line.key != figure.title]


def _score_figures(entry: Entry) -> list[Figure]:
    """After the curve that was trained on, so that the two can be read together."""
    summary = entry.shown
    figures = [
        course_figure(entry, course, f"{entry.id}--scores-{at}")
        for at, course in enumerate(summary.courses, 1)
    ]
    trained = summary.vocabulary.key(Role.REWARD) or summary.headline
    if figures and trained in summary.metrics:
        figures.insert(
            0, metric_figure(entry, [summary.vocabulary.meanings[trained]], f"{entry.id}--scores-0")
        )
    return figures


def kind_name(vocabulary: Vocabulary) -> str:
    """`Kind.PPO` holds all reinforcement learning that shows no groups."""
    if vocabulary.kind == Kind.PPO and not vocabulary.key(Role.VALUE_LOSS):
        return "Online preference" if vocabulary.key(Role.CHOSEN) else "Reinforcement"
    return _KINDS[vocabulary.kind]


def _writing(entry: Entry) -> object:
    if entry.summary.writing is None:
        return None
    from runcard.present.pages.writing_view import writing_view

    return writing_view(entry.summary.writing)


def _notes(text: str) -> Markup:
    if not text.strip():
        return Markup()
    from runcard.present.authored.markup import safe_html

    return Markup(safe_html(text))


def _constant(entry: Entry, key: str) -> str:
    metric = entry.shown.metrics.get(key)
    if metric is None:
        return "never a finite number"
    return number(metric.last) + (" (logged once)" if metric.count == 1 else "")


def _facts(entry: Entry) -> dict[str, str]:
    summary = entry.shown
    facts = {
        "Kind": kind_name(summary.vocabulary),
        "Model": entry.run.settings.get("model"),
        "Steps": entry.steps_done if entry.run.step_name != "Epoch" else None,
        "Epochs": summary.epochs and number(summary.epochs),
        "Runtime": summary.runtime and duration(summary.runtime),
        "Tokens": summary.tokens and number(summary.tokens),
    }
    return {name: str(value) for name, value in facts.items() if value}
