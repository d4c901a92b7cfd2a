"""The section of a run's page on how the model used its tools."""

from dataclasses import dataclass

from runcard.analyse.episodes.tool_use import OTHERS, PerEpisode, Tool, ToolUse
from runcard.analyse.shapes import rolling_mean
from runcard.common.wording import number, percent, plural
from runcard.model.completion import Outcome
from runcard.model.run import Series
from runcard.present.charts.sketch import Sketch, share_sketch
from runcard.present.pages.sample_episodes import (
    ENDINGS,
    INVENTED,
    MOST_TOOLS_SHOWN,
    Aspect,
    ending_filter,
    tool_filter,
)
from runcard.present.pages.sample_groups import Mark

_POINTS_OF_SKETCH = 20
_WHY_UNANSWERED = {
    Outcome.IGNORED: "the conversation went on without a result",
    Outcome.LAST: "the episode ended there",
    Outcome.PASSED_OVER: "only another call of the same turn ran",
}


@dataclass(frozen=True)
class Linked:
    text: str
    # The key of the viewer's filter that finds its episodes, if there are any.
    filter: str | None = None


@dataclass(frozen=True)
class ToolRow:
    name: str
    numbers: list[Linked]
    error: Linked | None
    error_count: int


@dataclass(frozen=True)
class CountRow:
    label: str
    note: str
    sketch: Sketch | None
    # Early and late, each with a step of its time; or one level.
    levels: list[tuple[str, int]]


@dataclass(frozen=True)
class ToolsView:
    title: str
    # Pieces of one paragraph.
    opening: list[Linked]
    tools: list[ToolRow]
    counts: list[CountRow]
    endings: list[tuple[str, Linked, str]]
    method: str


def tools_view(use: ToolUse) -> ToolsView:
    has_tools = bool(use.written) or use.are_tools_offered
    counts = [_count_row("Turns of the model", use.turns)]
    if has_tools:
        counts.append(_count_row("Calls", use.calls))
    endings = [
        (ENDINGS[ending], Linked(f"{count:,}", ending_filter(ending)), percent(count / use.episodes))
        for ending, count in use.endings.items()
    ]
    return ToolsView(
        "How the model used its tools" if has_tools else "How the episodes went",
        _opening(use),
        [_tool_row(position, tool) for position, tool in enumerate(use.tools[:MOST_TOOLS_SHOWN])],
        counts,
        endings,
        _method(use),
    )


def _many(count: int, noun: str) -> str:
    return f"{count:,} {plural(noun, count)}"


def _opening(use: ToolUse) -> list[Linked]:
    episodes = _many(use.episodes, "episode") + (" of evaluation" if use.is_evaluation else "")
    if not use.written:
        return [
            Linked("In "),
            Linked(episodes, ""),
            Linked(" the model wrote no call that runcard knows as one."),
        ]
    pieces = [Linked("In "), Linked(episodes, ""), Linked(f" the model wrote {_many(use.written, 'call')}. ")]
    failed, unanswered = use.outcomes.get(Outcome.FAILED, 0), use.written - use.answered
    if use.answered:
        pieces.append(Linked(f"{use.answered:,} got a result" if unanswered else "All got a result"))
        pieces += [Linked(", "), Linked(f"{failed:,} of them an error", Mark.ERRORS)] if failed else []
        pieces.append(Linked(". "))
    if unanswered:
        reasons = {
            why: use.outcomes[outcome] for outcome, why in _WHY_UNANSWERED.items() if outcome in use.outcomes
        }
        told = [why if len(reasons) == 1 else f"{why} ({count:,})" for why, count in reasons.items()]
        count = f"{unanswered:,} got none" if use.answered else "None has a result in the files"
        pieces += [Linked(count, Mark.UNANSWERED), Linked(f": {', or '.join(told)}. ")]
    if use.with_invented_result:
        count = _many(use.with_invented_result, "episode")
        pieces += [Linked("In "), Linked(count, INVENTED), Linked(" the model wrote a result itself. ")]
    if use.of_unknown_author:
        results = (
            "the results"
            if use.of_unknown_author >= use.answered
            else f"{use.of_unknown_author:,} of the results"
        )
        pieces.append(Linked(f"The files do not say who wrote {results}: they may be no tool's."))
    return pieces


def _tool_row(position: int, tool: Tool) -> ToolRow:
    def linked(text: str, aspect: Aspect, count: int) -> Linked:
        return Linked(text, tool_filter(position, aspect) if count and tool.name != OTHERS else None)

    def share(count: int, of_the_rest: Aspect) -> Linked:
        return linked(percent(count / tool.calls), of_the_rest if count < tool.calls else Aspect.CALLS, 1)

    numbers = [
        linked(f"{tool.calls:,}", Aspect.CALLS, tool.calls),
        share(tool.parsed, Aspect.MALFORMED),
        share(tool.answered, Aspect.UNANSWERED),
        linked(percent(tool.failed / tool.answered) if tool.answered else "–", Aspect.ERRORS, tool.failed),
    ]
    message, count = tool.errors.commonest()
    return ToolRow(tool.name, numbers, linked(message, Aspect.COMMONEST, count) if message else None, count)


def _count_row(label: str, counted: PerEpisode) -> CountRow:
    first, last = int(counted.curve.steps[0]), int(counted.curve.steps[-1])
    if counted.ends is None:
        return CountRow(label, "", None, [(number(counted.mean, 2), last)])
    early, late = (number(level, 2) for level in counted.ends)
    note = "" if counted.is_beyond_chance or early == late else "within chance"
    values = rolling_mean(counted.curve.values, max(len(counted.curve) // _POINTS_OF_SKETCH, 1))
    heights = Series(counted.curve.steps, values / (values.max() or 1))
    return CountRow(label, note, share_sketch(heights), [(early, first), (late, last)])


def _method(use: ToolUse) -> str:
    sentences = []
    if use.episodes < use.saved:
        sentences.append(f"These are a sample of the {use.saved:,} that were saved, spread over the run.")
    if len(use.tools) > MOST_TOOLS_SHOWN:
        sentences.append(f"Only the {MOST_TOOLS_SHOWN} most called tools are listed.")
    if use.written:
        sentences.append(
            "A call is well formed if it ran, or the trainer parsed it, or its syntax is sound. Errors are "
            "a share of the answered calls, and are told by how a result opens: "
            "one in plain words is missed. “Well formed” and “answered” link to the calls that are not."
        )
    sentences.append("A limit counts as an ending only where the files record it.")
    return " ".join(sentences)
