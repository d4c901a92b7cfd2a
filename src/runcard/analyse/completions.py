"""Read a run's completions once, for its curves, its summary and its page."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from runcard.analyse.episodes.tool_use import ToolUse, tool_use_in, without_names
from runcard.analyse.text.batch import Batch
from runcard.analyse.text.flaws import Flaws, flaw_curves, flaws_in
from runcard.analyse.text.writing import Writing, without_text, writing_in
from runcard.model.completion import Completions
from runcard.model.run import Series


@dataclass(frozen=True)
class Reading:
    completions: Completions
    batch: Batch
    flaws: Flaws
    tool_use: ToolUse | None

    @property
    def curves(self) -> dict[str, Series]:
        curves = flaw_curves(self.batch, self.flaws, is_evaluation=self.completions.is_evaluation)
        return curves | self.tool_use.curves if self.tool_use else curves

    def tools(self, *, with_text: bool) -> ToolUse | None:
        return self.tool_use if with_text or self.tool_use is None else without_names(self.tool_use)

    def writing(self, weights: Mapping[str, float | None], *, with_text: bool) -> Writing:
        saved, held_out = self.completions, self.completions.held_out
        held_out_count = held_out.count if held_out and not held_out.problem else 0
        writing = writing_in(
            self.batch,
            self.flaws,
            weights,
            count=saved.count + held_out_count,
            steps=len(saved.steps),
            is_evaluation=saved.is_evaluation,
            saved=saved,
        )
        writing = replace(writing, held_out=held_out_count)
        return writing if with_text else without_text(writing)


def read_completions(completions: Completions | None) -> Reading | None:
    if completions is None or completions.problem or not (sample := completions.sample()):
        return None
    batch = Batch(sample)
    return Reading(completions, batch, flaws_in(batch), tool_use_in(batch, completions))
