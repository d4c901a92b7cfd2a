"""What `runcard inspect` prints: about a screen of text, or all of it as JSON."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence

from runcard.common.wording import printable
from runcard.config.settings import SETTINGS_FILE
from runcard.config.writing import toml_text
from runcard.present.pages.document import _decision
from runcard.present.understanding.facts import Understanding
from runcard.present.understanding.outline import CHOICES, OPEN_QUESTIONS, Entry, Section, outline

_SCREEN_LINES = 50
_MOST_NAMES, _MOST_UNMERGED = 2, 8
_MOST_TURNS = 20
_LONG_PATH, _FEWEST_PARTS = 40, 2
# Nothing is analysed here, so it is not known which findings there are.
_MUTING = Entry(
    "A finding that is false",
    "`runcard check` gives their ids",
    toml_text({"findings": {"mute": ["ITS-ID"]}}),
)


def inspection_text(found: Understanding, width: int) -> str:
    sections = outline(found, most_names=_MOST_NAMES, most_entries=_MOST_UNMERGED)
    # These follow the screen, and take none of its room.
    choices = [section for section in sections if section.heading == CHOICES]
    sections = [section for section in sections if section.heading != CHOICES]
    shown = {section.heading: 1 for section in sections}
    # The sections take turns at the room that is left.
    turns = [OPEN_QUESTIONS, *shown] if OPEN_QUESTIONS in shown else list(shown)
    for heading in turns * _MOST_TURNS:
        more = shown | {heading: shown[heading] + 1}
        if len(_lines(sections, more, width)) <= _SCREEN_LINES:
            shown = more
    lines = _lines(sections, shown, width)
    for section in choices:
        lines += ["", section.heading]
        lines += [line for entry in section.entries for line in _entry_lines(entry, width, with_toml=True)]
    if choices and found.runs:
        lines += _entry_lines(_MUTING, width, with_toml=True)
    return printable("\n".join(lines)) + "\n"


def inspection_json(found: Understanding) -> str:
    document = {
        "schema": 1,
        "decisions": list(map(_decision, found.decisions)),
        "runs": list(map(vars, found.runs)),
        "groups": [{"name": name, "runs": runs} for name, runs in found.groups.items()],
        "experiments": [{"name": name, "runs": runs} for name, runs in found.experiments.items()],
        "stages": [{"model": model, "trained_from": start} for model, start in found.earlier_stages.items()],
        "scores": list(map(vars, found.scores)),
        "skipped": list(map(vars, found.skipped)),
        "unused": list(map(vars, found.unused)),
    }
    return json.dumps(document) + "\n"


def _lines(sections: Sequence[Section], most_entries: Mapping[str, int], width: int) -> list[str]:
    lines = [] if OPEN_QUESTIONS in most_entries else ["No open questions.", ""]
    for section in sections:
        shown = section.entries[: most_entries[section.heading]]
        lines.append(f"{section.heading} ({section.count:,})")
        for entry in shown:
            lines += _entry_lines(entry, width, with_toml=section.heading == OPEN_QUESTIONS)
        if left := section.count - sum(entry.count for entry in shown):
            lines.append(f"  and {left:,} more")
        lines.append("")
    return [*lines, f"--json gives all of it. To correct it, `runcard init` writes a {SETTINGS_FILE}."]


def _shortened(path: str) -> str:
    """Without the first folders of a long path."""
    parts = path.split("/")
    kept = parts
    while len(kept) > _FEWEST_PARTS and len("/".join(kept)) > _LONG_PATH:
        kept = kept[1:]
    return path if kept == parts else "/".join(["...", *kept])


def _entry_lines(entry: Entry, width: int, *, with_toml: bool) -> Iterator[str]:
    text = f"{entry.text} ({entry.why})" if entry.why else entry.text
    yield from textwrap.wrap(
        re.sub("`([^`]*)`", lambda span: _shortened(span[1]), text),
        width,
        initial_indent="  ",
        subsequent_indent="    ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    if with_toml:
        yield from (f"      {line}" for line in entry.toml.split("\n") if line)
