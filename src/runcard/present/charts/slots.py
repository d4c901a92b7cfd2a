"""A string in a spec that starts with @ is a slot, and so is a list that holds only such a string.

`fill` here and `fillSlots` in the browser put a figure's own values there.
"""

from typing import Any

Spec = dict[str, Any]
LABEL_SIZE = "labelSize"


def fill(spec: Any, slots: dict[str, Any]) -> Any:
    if isinstance(spec, list):
        if len(spec) == 1 and isinstance(spec[0], str) and spec[0] in slots:
            return slots[spec[0]]
        return [fill(item, slots) for item in spec]
    if isinstance(spec, dict):
        return {key: fill(value, slots) for key, value in spec.items()}
    return slots.get(spec, spec) if isinstance(spec, str) else spec
