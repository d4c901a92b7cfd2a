"""Samples as compact text for a page: base64 of zlib of a line of JSON."""

import json
import re

from runcard.present.charts.pack import deflated

# The search for leaks reads only escapes by number.
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\"}


def packed(content: object) -> str:
    line = json.dumps(content, default=vars, separators=(",", ":"))
    line = re.sub(r"\\([nrt\\])", lambda escape: f"\\u{ord(_ESCAPED[escape[1]]):04x}", line)
    return deflated(line.encode())
