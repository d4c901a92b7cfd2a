"""The section "What the model learned to write"."""

from dataclasses import dataclass, field

from runcard.analysis.text.payment import Payment
from runcard.analysis.text.phrases import Trend
from runcard.analysis.text.solving import Solving
from runcard.analysis.text.writing import Writing
from runcard.charts.sketch import Sketch, share_sketch
from runcard.findings.quotes import kind_of_texts, placement, quoted
from runcard.masking import masked
from runcard.pages.marked import Pieces, by_difference, by_snippets, shortened
from runcard.wording import capital, code_span, counted, listed, number, percent

_MOST_PROMPTS_SHOWN, _PROMPT_END = 3, 160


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
        trends={way: list(map(_trend_row, found)) for way, found in trends.items() if found},
        pair=_pair(writing),
        payments=_payments(writing),
        flaws=_flaws(writing),
        rates=_rates(writing.solving) if writing.solving else [],
        solved=_solved(writing, writing.solving) if writing.solving else [],
    )


def _steps(span: tuple[int, int]) -> str:
    return f"step {span[0]:,}" if span[0] == span[1] else f"steps {span[0]:,}–{span[1]:,}"


def _method(writing: Writing) -> str:
    kind = kind_of_texts(writing)
    text = f"From all {writing.count:,} saved {kind}."
    if writing.sampled < writing.count:
        text = f"From {writing.sampled:,} of the {writing.count:,} saved {kind}, evenly spread."
    if writing.read < writing.sampled:
        text += f" Phrases and rewards are compared in {writing.read:,} of them."
    if writing.characters_read:
        text += f" Phrases are sought in a text's first and last {writing.characters_read // 2:,} characters."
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
    return (
        "The wording did not change: no phrase or layout became clearly more or less common. A change of "
        f"about {points} in a common one would have shown."
    )


def _trend_row(trend: Trend) -> ShareRow:
    change = f"{percent(trend.shift.early)} → {percent(trend.shift.late)}"
    samples: dict[str, object] = {"search": trend.wording.snippet}
    return ShareRow(trend.wording.text, placement(trend.wording), share_sketch(trend.curve), change, samples)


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
    statements = [statement for payment in functions for statement in _payment(payment, writing.has_text)]
    if bonus := writing.bonus:
        each = code_span(bonus.tag) if writing.has_text else "use of one tag"
        text = (
            f"Among wrong answers, each {each} goes with {number(bonus.per_use, 2)} more reward. A "
            f"completion has a median of {bonus.early:g} early and {bonus.late:g} late."
        )
        statements.append(Statement(text, {"search": bonus.tag}))
    silent = [_payer(each) for each in functions if each.was_tested and not _payment(each, writing.has_text)]
    if silent:
        neither = "Apart from that, neither" if writing.bonus else "Neither"
        statements.append(Statement(f"{neither} a phrase nor length clearly goes with {listed(silent)}."))
    if untested := [_payer(payment) for payment in functions if not payment.was_tested]:
        statements.append(Statement(f"Too few groups differ in {listed(untested)} to compare their texts."))
    return statements


def _payer(payment: Payment) -> str:
    return code_span(payment.function) if payment.function else "the reward"


def _payment(payment: Payment, has_text: bool) -> list[Statement]:
    payer, statements = capital(_payer(payment)), []
    for phrase in payment.phrases if has_text else ():
        text = (
            f"{payer} is {number(abs(phrase.gap), 2)} {'higher' if phrase.gap > 0 else 'lower'} with "
            f"{quoted(phrase.wording)} than without, over {phrase.groups:,} groups."
        )
        statements.append(Statement(text, {"search": phrase.wording.snippet}))
    if payment.phrases and not has_text:
        statements.append(Statement(f"{payer} goes with a phrase, which is not shown."))
    if payment.longer_wins is not None:
        winner, share = (
            ("longer", payment.longer_wins)
            if payment.longer_wins > 0.5
            else ("shorter", 1 - payment.longer_wins)
        )
        statements.append(
            Statement(f"{payer} is higher for the {winner} of two answers {percent(share)} of the time.", {})
        )
    if payment.pays_for_loops:
        statements.append(Statement(f"{payer} is higher for loops than for other text.", {"filter": "loops"}))
    return statements


def _flaws(writing: Writing) -> list[Statement]:
    shifts = {
        "Loops": (writing.loops, "loops"),
        "Empty answers": (writing.empty, "empty"),
        "Stray scripts": (writing.stray, ""),
        "Heaps of unmatched tags": (writing.tag_soup, ""),
    }
    statements, absent = [], []
    for name, (shift, viewer_filter) in shifts.items():
        if shift and (shift.early or shift.late):
            early = f"{percent(shift.early)} of the {kind_of_texts(writing)}"
            text = f"{name}: {early} early, and {percent(shift.late)} late."
            statements.append(
                Statement(text, {"filter": viewer_filter} if viewer_filter else {"step": writing.late[1]})
            )
        elif shift:
            absent.append(name.lower())
    if absent:
        statements.append(
            Statement(f"There are no {listed(absent).replace(' and ', ' or ')}, early or late.")
        )
    return statements


def _rates(solving: Solving) -> list[ShareRow]:
    rates = {
        "pass@1": ("one try is right", solving.at_one),
        f"pass@{solving.k}": (f"any of {solving.k} is", solving.at_k),
    }
    return [
        ShareRow(label, note, share_sketch(rate.curve), f"{percent(rate.early)} → {percent(rate.late)}")
        for label, (note, rate) in rates.items()
    ]


def _solved(writing: Writing, solving: Solving) -> list[Statement]:
    by = code_span(solving.function) if solving.function else "the reward"
    text = f"Right means a high score from {by} (inferred)."
    never = [settled for settled in solving.settled if not settled.solved]
    if solving.prompts:
        always, prompts = len(solving.settled) - len(never), counted(solving.prompts, "prompt")
        text += (
            f" Of {prompts} with four or more tries, always solved: {always:,}; never solved: {len(never):,}."
        )
    if not writing.has_text or not solving.settled:
        return [Statement(text)]
    statements = [Statement(f"{text} `runcard export` lists them as CSV.")]
    for settled in never[:_MOST_PROMPTS_SHOWN]:
        ending = " ".join(masked(settled.prompt).split())
        ending = ending if len(ending) <= _PROMPT_END else f"…{ending[-_PROMPT_END:]}"
        statements.append(Statement(f"Never solved in {settled.tries:,} tries: {code_span(ending)}"))
    return statements
