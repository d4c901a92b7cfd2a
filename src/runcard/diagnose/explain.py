"""A rule's explanation as Markdown, for `runcard explain` and for the docs."""

from runcard.common.errors import RuncardError, suggest
from runcard.diagnose.advice import general_advice
from runcard.diagnose.rule import Effect, Rule
from runcard.diagnose.rules import RULES

_EFFECTS = {
    Effect.FAILS_RUN: "As an error, it fails the run.",
    Effect.LOSES_GAINS: "As an error, it makes a run that ends where it began count as worsened.",
    Effect.VOIDS_VALUES: "Rankings then leave out what was logged from its onset on.",
    Effect.CASTS_DOUBT: "As a warning or an error, it puts an improvement in doubt.",
    Effect.MARKS_COPIES: "A group that holds such copies gets no interval.",
}


def explain(finding_id: str) -> str:
    rule = RULES.get(finding_id.strip().lower().replace("_", "-"))
    if rule is None:
        raise RuncardError(f"There is no finding '{finding_id}'. {suggest(finding_id, RULES)}")
    return _markdown(rule)


def catalogue() -> str:
    return "\n".join(_markdown(RULES[name]) for name in sorted(RULES))


def _effects(rule: Rule) -> list[str]:
    return [sentence for effect, sentence in _EFFECTS.items() if effect in rule.effects]


def _markdown(rule: Rule) -> str:
    parts = [
        f"## {rule.id}: {rule.title}",
        f"Looks for: {rule.looks_for}",
        f"Probably means: {rule.means}",
        f"Try: {general_advice(rule.remedies)}",
    ]
    if effects := _effects(rule):
        parts.append(f"Effects: {' '.join(effects)}")
    if rule.thresholds:
        lines = (f"{name} = {value:g}  # {meaning}" for name, (value, meaning) in rule.thresholds.items())
        parts.append("\n".join(["```toml", f"[findings.{rule.id}]", *lines, "```"]))
    return "\n\n".join(parts) + "\n"
