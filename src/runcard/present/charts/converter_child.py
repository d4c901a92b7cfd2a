"""The program that `converter.py` starts. It answers calls of vl-convert until its input ends."""

import os
import pickle
import sys
from typing import Any


def _answer(function: str, arguments: tuple[object, ...], options: dict[str, object]) -> tuple[str, Any]:
    """The start of an error, or else the result."""
    try:
        import vl_convert

        return "", getattr(vl_convert, function)(*arguments, **options)
    except Exception as error:
        return " ".join(str(error).splitlines()[:2]) or type(error).__name__, None


def _serve() -> None:
    sys.path[:] = sys.argv[1:]
    if sys.platform != "win32":
        import resource

        # An abort must not leave a core dump among the user's runs.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Whatever the library prints must not mix with the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    questions = os.fdopen(0, "rb")
    while questions.peek():
        pickle.dump(_answer(*pickle.load(questions)), answers)
        answers.flush()


if __name__ == "__main__":
    _serve()
