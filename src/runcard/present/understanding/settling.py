"""The lines of `runcard.toml` that `runcard init` offers, each with the decision that it would settle.

They have dotted keys and no table headings, and no key comes twice. So any set of them is valid TOML.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from runcard.common.wording import printable
from runcard.config.writing import merged, toml_text
from runcard.model.decision import Certainty, Decision, Fix
from runcard.present.understanding.decisions import alike, grounds, statement, usable_fixes

_MOST_NAMES = 2
KeyPath = tuple[str, ...]


@dataclass(frozen=True)
class Offer:
    certainty: Certainty
    comment: str
    lines: dict[KeyPath, str]


def offers(decisions: Sequence[Decision]) -> list[Offer]:
    """The doubtful ones first."""
    answers = defaultdict(set)
    for fix in usable_fixes(decisions):
        for path, value in _settings_in(fix):
            if not isinstance(value, list | tuple):
                answers[path].add(value)
    found = []
    taken: set[KeyPath] = set()
    for same in alike(decisions):
        first, lines = same[0], {}
        for path, value in _settings_in(merged(usable_fixes(same))):
            # One key for several answers, such as the headline of unlike runs, would overrule the others.
            overrules = len(answers[path]) > 1 and first.answer is not None
            if path not in taken and not overrules:
                lines[path] = _dotted_line(path, value)
        taken.update(lines)
        if lines:
            why = f" ({grounds(first)})" if first.clues else ""
            comment = " ".join(printable(statement(same, _MOST_NAMES) + why).split())
            found.append(Offer(first.certainty, comment, lines))
    return found


def _settings_in(table: Fix, path: KeyPath = ()) -> Iterator[tuple[KeyPath, object]]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _settings_in(value, (*path, key))
        else:
            yield (*path, key), value


def _dotted_line(path: KeyPath, value: object) -> str:
    table: Fix = {path[-1]: value}
    for key in reversed(path[:-1]):
        table = {key: table}
    heading, _, line = toml_text(table).rstrip("\n").rpartition("\n")
    return f"{heading[1:-1]}.{line}" if heading else line
