"""Whether a tool's result is an error. Sound results speak of errors too, so only how it opens counts."""

import re

_OPENING = re.compile(
    r"""(?:<\w+>\s*)?(?:
        \[?(?i:(?:tool\ |execution\ )?error)
            (?:\]|\s*:|\ -|\s*\Z|\ (?:executing|calling|when|while|during|occurred)\b)
        | Traceback\ \(most\ recent\ call\ last\) | File\ "[^"\n]+",\ line\ \d
        | [\w.]*(?:Error|Exception)[:(]
        | Unknown\ function | Invalid\ JSON\ in\ arguments
    )""",
    re.X,
)
_FIELD = re.compile(
    r"""["']_?error["']\s*:\s*(?:["'][^"']|\{\s*["']|[Tt]rue)|["']status["']\s*:\s*["'](?:error|timeout)["']"""
)
_START_OF_OBJECT = 200


def is_failure(result: str) -> bool:
    if result.startswith("{"):
        return bool(_FIELD.search(result, 0, _START_OF_OBJECT))
    return bool(_OPENING.match(result))
