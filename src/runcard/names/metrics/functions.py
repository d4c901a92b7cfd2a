"""What a reward function pays for, as far as its name tells."""

import re

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# A name with one of these is about the task, whatever else it holds: `accuracy_with_length_penalty`.
_OF_THE_TASK = re.compile(r"acc|accuracy|correct|correctness|solved|pass|outcome")
_OF_FORM = re.compile(
    r"format\w*|fmt|tags?|xml\w*|structure\w*|schema|syntax|parse\w*|int|integer|digits?|eos|steps"
    r"|len|length|overlong|brevity|concise\w*|verbosity|repetition"
)


def pays_for_form(function: str) -> bool:
    """Whether it scores the format or the length of a completion, and not what it says."""
    return any(map(_OF_FORM.fullmatch, _words(function))) and not measures_correctness(function)


def measures_correctness(function: str) -> bool:
    return any(map(_OF_THE_TASK.fullmatch, _words(function)))


def _words(function: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(function)]
