"""What a rule is, and what it finds."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from runcard.findings.evidence import Evidence

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")
Limits = Mapping[str, float]
REINFORCEMENT = ("grpo", "ppo")
WITH_LOSS = ("supervised", "preference")
ANY_KIND = (*REINFORCEMENT, *WITH_LOSS, "other")
MUTED = "muted in `runcard.toml`"


class NotChecked(Exception):
    """The log lacks what a rule needs. The message says what."""


@dataclass(frozen=True)
class Finding:
    severity: Severity
    metrics: tuple[str, ...]
    # Ranges of steps, the most important first.
    steps: tuple[tuple[int, int], ...]
    # One sentence, for the run's paragraph; and the further numbers behind it.
    gist: str
    detail: str = ""
    id: str = ""
    # The finding of which this one is probably a symptom.
    cause: str | None = None

    @property
    def middle(self) -> int:
        return sum(self.steps[0]) // 2

    @property
    def message(self) -> str:
        return f"{self.gist} {self.detail}".strip()


@dataclass(frozen=True)
class Rule:
    """The three texts are Markdown with code spans only. They feed the page, `explain` and the docs."""

    id: str
    title: str
    kinds: tuple[str, ...]
    # None for a rule that compares runs.
    check: Callable[[Evidence, Limits], Finding | None] | None
    looks_for: str
    means: str
    remedy: str
    # Name, then the default and what it is.
    thresholds: dict[str, tuple[float, str]] = field(default_factory=dict)

    def limits(self, changed: Mapping[str, Limits]) -> Limits:
        return {name: value for name, (value, _) in self.thresholds.items()} | dict(changed.get(self.id, {}))
