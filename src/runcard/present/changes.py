"""What has changed since an earlier report, in words and in `summary.json`."""

import json
import textwrap

from runcard.common.wording import code_span, listed
from runcard.compare.since import Changes

_MOST_NAMED = 8


def change_sentences(changes: Changes) -> list[str]:
    changed = [f"{code_span(name)} ({how})" for name, how in changes.changed.items()]
    kinds = {
        "New": [*map(code_span, changes.new)],
        "Gone": [*map(code_span, changes.gone)],
        "Changed": changed,
    }
    sentences = [f"{kind}: {listed(names, _MOST_NAMED)}." for kind, names in kinds.items() if names]
    return [*sentences, *changes.conclusions] or ["No run is new, gone or changed."]


def changes_text(changes: Changes, width: int) -> str:
    wrapper = textwrap.TextWrapper(width, "  ", "    ", break_long_words=False, break_on_hyphens=False)
    return "\n".join(["Since the earlier report:", *map(wrapper.fill, change_sentences(changes))])


def with_changes(summary: str, changes: Changes | None) -> str:
    if changes is None:
        return summary
    told = {
        "new": changes.new,
        "gone": changes.gone,
        "changed": list(changes.changed),
        "how": changes.changed,
        "conclusions": changes.conclusions,
    }
    return json.dumps(json.loads(summary) | {"changes": told}) + "\n"
