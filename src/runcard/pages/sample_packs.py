"""Samples as compact text for a page: base64 of zlib of a line of JSON."""

import base64
import json
import re
import zlib

# The search for leaks knows a pack by the header of this level, and reads only escapes by number.
_LEVEL = 4
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\"}


def packed(content: object) -> str:
    line = json.dumps(content, default=vars, separators=(",", ":"))
    line = re.sub(r"\\([nrt\\])", lambda escape: f"\\u{ord(_ESCAPED[escape[1]]):04x}", line)
    return base64.b64encode(zlib.compress(line.encode(), _LEVEL)).decode()
