"""The section "What the model learned to write"."""

from dataclasses import dataclass, field

from runcard.analyse.text.payment import PaidPhrase, Payment
from runcard.analyse.text.phrases import Trend
from runcard.analyse.text.solving import Rate, Solving, Uncounted
from runcard.analyse.text.writing import Writing
from runcard.common.masking import masked
from runcard.common.wording import capital, code_span, counted, listed, number, percent
from runcard.diagnose.quotes import beside, kind_of_texts, placement, quoted
from runcard.diagnose.text_flaws import limit_of
from runcard.present.charts.sketch import Sketch, share_sketch
from runcard.present.pages.marked import Pieces, by_difference, by_snippets, shortened
from runcard.present.pages.sample_groups import Mark
from runcard.present.pages.sample_links import BONUS_FILTER, wording_filter

_PROMPT_END = 160
_UNCOUNTED = {
    Uncounted.NO_PROMPTS: "no prompts were saved",
    Uncounted.NO_SCORES: "no scores were saved",
    Uncounted.NO_JUDGE: "no reward's name says that it checks the answer",
    Uncounted.NO_TWO_HEAPS: "the scores do not fall into a high heap and a low one",
}


@dataclass(frozen=True)
class Statement:
    text: str
    # What to ask the viewer for, to see the samples behind it. None if there are none to see.
    samples: dict[str, object] | None = None


@dataclass(frozen=True)
class ShareRow:
    label: str
    note: str
    sketch: Sketch
    change: str
    samples: dict[str, object] | None = None


@dataclass(frozen=True)
class Pair:
    # Empty if no prompt was saved both early and late.
    prompt: str
    whole_prompt: str
    steps: tuple[int, int]
    texts: tuple[Pieces, Pieces]
    caption: str


@dataclass(frozen=True)
class WritingView:
    method: str
    # In place of the trends, if there are none to show.
    no_trends: str
    trends: dict[str, list[ShareRow]]
    pair: Pair | None
    payments: list[Statement]
    flaws: list[Statement]
    rates: list[ShareRow] = field(default_factory=list)
    solved: list[Statement] = field(default_factory=list)


def writing_view(writing: Writing) -> WritingView:
    trends = {"Rose": writing.trends.rose, "Fell": writing.trends.fell}
    return WritingView(
        method=_method(writing),
        no_trends=_no_trends(writing),
        trends={
            way: [_trend_row(writing, trend) for trend in found] for way, found in trends.items() if found
        },
        pair=_pair(writing),
        payments=_payments(writing),
        flaws=_flaws(writing),
        rates=[_rate_row(writing, rate) for rate in writing.solving.rates] if writing.solving else [],
        solved=_solved(writing, writing.solving) if writing.solving else _uncounted(writing),
    )


def _steps(span: tuple[int, int]) -> str:
    return f"step {span[0]:,}" if span[0] == span[1] else f"steps {span[0]:,}–{span[1]:,}"


def _method(writing: Writing) -> str:
    kind = kind_of_texts(writing)
    text = f"From all {writing.sampled:,} saved {kind}."
    if writing.is_sampled:
        text = f"From {writing.sampled:,} of the {writing.drawn_from:,} saved {kind}, evenly spread."
    if writing.read < writing.sampled:
        text += f" Phrases and rewards are compared in {writing.read:,} of them."
    if writing.characters_read:
        text += (
            f" Phrases are sought in a text's first and last {writing.characters_read // 2:,} characters, "
            "and counted in all of it."
        )
    if writing.early == writing.late:
        return text
    early, late = _steps(writing.early), _steps(writing.late)
    return f"{text} Early is {early} and late is {late}. Each prompt counts once."


def _no_trends(writing: Writing) -> str:
    trends = writing.trends
    if not writing.has_text:
        return "The phrases and samples are left out of this report."
    if trends.rose or trends.fell:
        return ""
    if writing.early == writing.late:
        return "They are all from one step, so no change can be seen."
    if trends.visible_from is None:
        return "Too few prompts were saved to tell whether the wording changed."
    points = f"{100 * trends.visible_from:.0f} points"
    if not trends.could_be_seen:
        return f"No change of wording shows, but with so few prompts only one of about {points} would."
    where = " at the start or end of the texts" if writing.characters_read else ""
    return (
        f"The wording did not change{where}: no phrase or layout became clearly more or less common. A "
        f"change of about {points} in a common one would have shown."
    )


def _trend_row(writing: Writing, trend: Trend) -> ShareRow:
    label, note = trend.wording.text, placement(trend.wording)
    if context := trend.context:
        label = context.part
        place = " ".join(filter(None, [beside(context), note]))
        note = (
            f"{place}, which itself went from {percent(context.shift.early)} to {percent(context.shift.late)}"
        )
    change = f"{percent(trend.shift.early)} → {percent(trend.shift.late)}"
    samples: dict[str, object] = {"filter": wording_filter(writing.wordings.index(trend.wording))}
    return ShareRow(label, note, share_sketch(trend.curve), change, samples)


def _pair(writing: Writing) -> Pair | None:
    if writing.before_and_after is None:
        return None
    before, after = writing.before_and_after
    fell, rose = (
        [trend.wording.snippet for trend in found] for found in (writing.trends.fell, writing.trends.rose)
    )
    old, new = shortened(masked(before.text), fell), shortened(masked(after.text), rose)
    prompt = before.prompt if before.prompt == after.prompt else ""
    caption = "A typical answer to one prompt, early and late."
    if not prompt:
        caption = "No prompt was saved both early and late, so these typical answers are to different ones."
    texts = by_difference(old, new) if prompt else None
    if texts:
        caption += " What differs is marked."
    else:
        texts = by_snippets(old, fell), by_snippets(new, rose)
        caption += (
            " The phrases that fell or rose are marked." if any(m for text in texts for _, m in text) else ""
        )
    return Pair(shortened(masked(prompt)), prompt, (before.step, after.step), texts, caption)


def _payments(writing: Writing) -> list[Statement]:
    functions = [payment for payment in writing.payments if payment.function] or list(writing.payments)
    statements = [statement for payment in functions for statement in _payment(payment, writing)]
    if bonus := writing.bonus:
        use = code_span(bonus.tag) if writing.has_text else "use of one tag"
        text = (
            f"Among wrong answers, each {use}{limit_of(bonus)} goes with {number(bonus.per_use, 2)} more "
            f"reward. A completion has a median of {bonus.early:g} early and {bonus.late:g} late."
        )
        statements.append(Statement(text, {"filter": BONUS_FILTER}))
    silent = [
        _payer(function) for function in functions if function.was_tested and not _payment(function, writing)
    ]
    if silent:
        neither = "Apart from that, neither" if writing.bonus else "Neither"
        statements.append(Statement(f"{neither} a phrase nor length clearly goes with {listed(silent)}."))
    if untested := [_payer(payment) for payment in functions if not payment.was_tested]:
        statements.append(Statement(f"Too few groups differ in {listed(untested)} to compare their texts."))
    return statements


def _payer(payment: Payment) -> str:
    return code_span(payment.function) if payment.function else "the reward"


def _paid_phrase(payer: str, phrase: PaidPhrase) -> str:
    text = (
        f"{payer} is {number(abs(phrase.gap), 2)} {'higher' if phrase.gap > 0 else 'lower'} with "
        f"{quoted(phrase.wording)} than without, over the {phrase.groups:,} groups that have both"
    )
    if number(phrase.untied_gap, 2) == number(phrase.gap, 2):
        return f"{text}."
    return (
        f"{text} ({number(abs(phrase.untied_gap), 2)} over the {phrase.untied_groups:,} that are not tied)."
    )


def _payment(payment: Payment, writing: Writing) -> list[Statement]:
    payer, statements, has_text = capital(_payer(payment)), [], writing.has_text
    for phrase in payment.phrases if has_text else ():
        samples: dict[str, object] = {"filter": wording_filter(writing.wordings.index(phrase.wording))}
        statements.append(Statement(_paid_phrase(payer, phrase), samples))
    if payment.phrases and not has_text:
        statements.append(Statement(f"{payer} goes with a phrase, which is not shown."))
    if payment.longer_wins is not None:
        winner, share = (
            ("longer", payment.longer_wins)
            if payment.longer_wins > 0.5
            else ("shorter", 1 - payment.longer_wins)
        )
        text = f"{payer} is higher for the {winner} of two answers {percent(share)} of the time, ties apart."
        statements.append(Statement(text))
    if payment.pays_for_loops:
        statements.append(Statement(f"{payer} is higher for loops than for other text.", {"filter": "loops"}))
    return statements


def _flaws(writing: Writing) -> list[Statement]:
    shifts = {
        "Loops": (writing.loops, Mark.LOOPS),
        "Empty answers": (writing.empty, Mark.EMPTY),
        "Stray scripts": (writing.stray, Mark.STRAY),
        "Heaps of unmatched tags": (writing.tag_soup, Mark.TAGS),
    }
    statements, absent = [], []
    for name, (shift, viewer_filter) in shifts.items():
        if shift and (shift.early or shift.late):
            early = f"{percent(shift.early)} of the {kind_of_texts(writing)}"
            text = f"{name}: {early} early, and {percent(shift.late)} late."
            statements.append(Statement(text, {"filter": viewer_filter}))
        elif shift:
            absent.append(name.lower())
    if absent:
        opening = "The sample has" if writing.is_sampled else "There are"
        statements.append(
            Statement(f"{opening} no {listed(absent).replace(' and ', ' or ')}, early or late.")
        )
    return statements


def _rate_row(writing: Writing, rate: Rate) -> ShareRow:
    note = "one try is right" if rate.k == 1 else f"any of {rate.k} is"
    change = f"{percent(rate.early)} → {percent(rate.late)}"
    if writing.early == writing.late:
        change = percent(rate.late)
    return ShareRow(f"pass@{rate.k}", note, share_sketch(rate.curve), change)


def _uncounted(writing: Writing) -> list[Statement]:
    assert writing.uncounted
    return [Statement(f"No prompt is listed as always or never solved: {_UNCOUNTED[writing.uncounted]}.")]


def _solved(writing: Writing, solving: Solving) -> list[Statement]:
    mark = solving.pass_mark
    by = code_span(mark.function) if mark.function else "the reward"
    text = f"Right means {number(mark.worst_right)} or more from {by} (inferred)."
    if writing.is_sampled:
        text += f" This is counted over all {writing.drawn_from:,} saved {kind_of_texts(writing)}."
    if solving.prompts:
        text += (
            f" Of {counted(solving.prompts, 'prompt')} with four or more tries, always solved: "
            f"{solving.always:,}; never solved: {solving.never:,}."
        )
    else:
        text += " No prompt had four tries, so none is listed as always or never solved."
    if not solving.settled:
        return [Statement(text)]
    statements = [Statement(f"{text} `runcard export` lists them as CSV.")]
    for settled in solving.hardest:
        ending = " ".join(masked(settled.prompt).split())
        ending = ending if len(ending) <= _PROMPT_END else f"…{ending[-_PROMPT_END:]}"
        statements.append(Statement(f"Never solved in {settled.tries:,} tries: {code_span(ending)}"))
    return statements
