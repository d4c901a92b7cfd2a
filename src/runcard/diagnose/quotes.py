"""The model's own words in a sentence."""

from typing import TYPE_CHECKING

from runcard.common.wording import code_span, percent, spelled
from runcard.diagnose.evidence import Evidence

if TYPE_CHECKING:
    from runcard.analyse.text.grams import Wording
    from runcard.analyse.text.phrases import Context, Trend
    from runcard.analyse.text.writing import Writing


def quoted(wording: "Wording") -> str:
    return " ".join(filter(None, [code_span(wording.text), placement(wording)]))


def quoted_change(trend: "Trend") -> str:
    """The part of the phrase that changed, and where it stands."""
    if trend.context is None:
        return quoted(trend.wording)
    return " ".join(
        filter(None, [code_span(trend.context.part), beside(trend.context), placement(trend.wording)])
    )


def beside(context: "Context") -> str:
    return f"{'before' if context.part_is_first else 'after'} {code_span(context.text)}"


def placement(wording: "Wording") -> str:
    if wording.is_layout:
        return "as the layout"
    if wording.times > 1:
        return f"{spelled(wording.times)} or more times"
    if wording.at_start and wording.at_end:
        return "as the whole text"
    return "at the start" if wording.at_start else "at the end" if wording.at_end else ""


def kind_of_texts(writing: "Writing") -> str:
    return "evaluation samples" if writing.is_evaluation else "completions"


def change_of_wording(evidence: Evidence) -> str:
    writing = evidence.summary.writing
    if writing is None or not writing.has_text:
        return ""
    clauses = [
        f"{quoted_change(trend)} {'rose' if trend.shift.change > 0 else 'fell'} from "
        f"{percent(trend.shift.early)} to {percent(trend.shift.late)}"
        for trend in (*writing.trends.rose[:1], *writing.trends.fell[:1])
        # A bare comma in a sentence reads as a misprint.
        if len(trend.wording.text) > 1 or trend.wording.text.isalnum()
    ]
    if not clauses and (writing.trends.rose or writing.trends.fell):
        return ""
    if clauses:
        clauses[0] += f" of the {kind_of_texts(writing)}"
        return f"In its text, {', and '.join(clauses)}."
    if not writing.trends.could_be_seen:
        return ""
    if writing.characters_read:
        return "The wording at the start and end of its texts did not clearly change."
    return "Its wording did not clearly change."
