"""What `runcard.report` gives. Its attributes without an underscore are public."""

import json
import warnings
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import finalize

import numpy as np

from runcard import delivery, pipeline
from runcard.common.errors import RuncardError
from runcard.present.authored.blocks import Block, FigureBlock, TableBlock
from runcard.present.authored.directives import block_of, parse_directive
from runcard.present.pages.document import summary_json
from runcard.present.pages.terminal import terminal_text

if TYPE_CHECKING:
    import pandas as pd

    from runcard.present.charts.notebook import AltairChart

_CHART_WIDTH, _TEXT_WIDTH = 640, 100
# Without `allow-same-origin`, the report cannot reach the notebook's server.
_FRAME = (
    '<iframe title="{title}" sandbox="allow-scripts allow-downloads allow-modals allow-popups" '
    'style="width: 100%; height: 720px; border: 1px solid #8884; resize: vertical" srcdoc="{page}"></iframe>'
)


@dataclass(frozen=True)
class Finding:
    """As in `summary.json`."""

    id: str
    severity: str
    message: str
    metrics: list[str]
    steps: list[list[int]]
    cause: str | None
    # What it means, and what to do about it. A symptom has neither.
    means: str | None = None
    advice: str | None = None


@dataclass(frozen=True)
class RunReport:
    name: str
    verdict: str
    # Findings that put an "improved" in doubt.
    doubted_by: list[str]
    findings: list[Finding]


class Report:
    """The runs as they were when it was made."""

    def __init__(self, draft: pipeline.Draft, copies: ExitStack) -> None:
        self._draft = delivery.titled(draft)
        # Pages quote from files, so the local copies of remote runs last as long as the report.
        finalize(self, copies.close)

    @cached_property
    def summary(self) -> dict[str, Any]:
        text = summary_json(self._draft.report)
        delivery.guard(self._draft, {"summary.json": text})
        return dict(json.loads(text))

    @cached_property
    def runs(self) -> list[RunReport]:
        return [
            RunReport(
                run["name"],
                run["verdict"],
                run["doubted_by"],
                [Finding(**finding) for finding in run["findings"]],
            )
            for run in self.summary["runs"]
        ]

    def chart(self, metric: str = "") -> "AltairChart":
        """`metric` is what follows `chart` in `report.md`: names, and any options."""
        from runcard.present.charts.notebook import altair_chart
        from runcard.present.export.figures import printed_spec

        block = self._block("chart", metric)
        assert isinstance(block, FigureBlock)
        with np.errstate(all="ignore"):
            return altair_chart(printed_spec(self._draft.report, block, _CHART_WIDTH))

    def table(self, metric: str = "") -> "pd.DataFrame":
        """`metric` is what follows `table` in `report.md`. `attrs["method"]` says how it was measured."""
        import pandas as pd

        block = self._block("table", metric)
        assert isinstance(block, TableBlock)
        frame = pd.DataFrame(list(block.table.records))
        frame.attrs["method"] = block.table.caption
        return frame

    def save(self, out: str | PathLike[str] = "report.html") -> Path:
        """Write one file if `out` ends in `.html`, or else a site. Returns the page to open."""
        for warning in delivery.write_pages(self._draft, Path(out)):
            warnings.warn(str(warning), stacklevel=2)
        return delivery.front_page(Path(out))

    def export(self, out: str | PathLike[str] = "export") -> Path:
        """Write what `runcard export` writes. Returns the folder."""
        for warning in delivery.write_exports(self._draft, Path(out), "column"):
            warnings.warn(str(warning), stacklevel=2)
        return Path(out)

    def _block(self, verb: str, text: str) -> Block:
        if not isinstance(text, str):
            raise RuncardError(f'{verb} takes text, such as "reward" or "reward, kl".')
        with np.errstate(all="ignore"):
            return block_of(parse_directive(f"{verb} {text}"), self._draft.report, 1)

    def _repr_html_(self) -> str:
        page = delivery.single_file(self._draft, "report.html")
        return _FRAME.format(title=escape(self._draft.report.title), page=escape(page))

    def __repr__(self) -> str:
        text = terminal_text(self._draft.report, _TEXT_WIDTH)
        delivery.guard(self._draft, {"the printed report": text})
        return text.rstrip()
