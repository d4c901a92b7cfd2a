"""A rule's explanation as Markdown, for `runcard explain` and for the docs."""

from runcard.errors import RuncardError, suggest
from runcard.findings.rule import Rule
from runcard.findings.rules import RULES


def explain(finding_id: str) -> str:
    rule = RULES.get(finding_id.strip().lower().replace("_", "-"))
    if rule is None:
        raise RuncardError(f"There is no finding '{finding_id}'. {suggest(finding_id, RULES)}")
    return _markdown(rule)


def catalogue() -> str:
    return "\n".join(_markdown(RULES[name]) for name in sorted(RULES))


def _markdown(rule: Rule) -> str:
    parts = [
        f"## {rule.id}: {rule.title}",
        f"Looks for: {rule.looks_for}",
        f"Probably means: {rule.means}",
        f"Try: {rule.remedy}",
    ]
    if rule.thresholds:
        lines = (f"{name} = {value:g}  # {meaning}" for name, (value, meaning) in rule.thresholds.items())
        parts.append("\n".join(["```toml", f"[findings.{rule.id}]", *lines, "```"]))
    return "\n\n".join(parts) + "\n"
