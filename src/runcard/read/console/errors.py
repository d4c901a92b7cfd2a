"""The error that ended a launch, told from those that it lived through and from a failed installation."""

import re

from runcard.common.masking import masked, secrets_in

TRACEBACK = "Traceback (most recent call last)"
_ERROR = re.compile(
    r"\b((?:[a-z_]\w{0,40}\.){0,8}[A-Z]\w{0,60}(?:Error|Exception|Interrupt)(?:\(\w+\))?(?::[^\r\n]*|(?=\s*$))"
    # These plain names also stand in sentences, so they count only at the start, or after a rank.
    r"|(?:^|(?<=\]: ))(?:Exception|(?:[a-z_]\w{0,40}\.){1,8}Error): [^\r\n]*"
    r"|CANCELLED AT[^\r\n]*|Segmentation fault[^\r\n]*|Killed(?=\s*$))",
    re.M,
)
_FROM_OUTSIDE = ("CANCELLED", "Segmentation", "Killed")
# Launchers end with an error of their own, which only says that a worker had one.
_ECHOES = ("ChildFailedError", "CalledProcessError", "SignalException", "RayTaskError")
# A traceback begins where the exception was caught, or at the top of the program if it was not.
_FIRST_FRAME = re.compile(re.escape(TRACEBACK) + r'[^\n]*\n[^\n]{0,200}?(File "[^"\n]*", line \d+)')
# Python and its logging module say so when they go on after an exception.
_IGNORED = re.compile(r"(?:Exception ignored|--- Logging error ---)[^\n]*\n[^\n]*\Z")
_RAY_WORKER = re.compile(r"\(\w[^\n()]{0,100} pid=\d+")
_PATH = re.compile(r"(?<![\w.])(?:[A-Z]:)?(?:[/\\][\w.@+-]+)+[/\\](?=[\w.-])")
_LONGEST_QUOTE, _SEARCHED_CHARACTERS, _LONGEST_PREFACE = 400, 1_000_000, 600

_LIBRARY = re.compile(r"\b(verl|transformers|trl|torch|deepspeed|openrlhf|swift)\b")
# What pip and uv print about each package.
_ABOUT_A_PACKAGE = re.compile(
    r"^ *(?:Collecting|Downloading|Using cached|Requirement already|Installing collected|Building wheel"
    r"|Successfully (?:installed|built|uninstalled)|Attempting uninstall|Uninstalling|Found existing"
    r"|Looking in|[+-] [\w.-]+==).*",
    re.M,
)
_FRAME = re.compile(r'File "([^"\n]*)", line \d')
_OF_INSTALLER = re.compile(
    r"(?:^|[/\\])(?:setup\.py|pip3?|conda|conda-script\.py|mamba|poetry)$|<pip-setuptools-caller>"
    r"|[/\\](?:pip[/\\]_|pyproject_hooks[/\\]|setuptools[/\\]build_meta|conda[/\\](?:cli[/\\]|exception))"
)


def fatal_error(after: str, *, survived: str = "") -> str:
    """`after` follows the last sign of progress. Training went on from any error in `survived`."""
    after = after[-_SEARCHED_CHARACTERS:]
    survived = survived[-_SEARCHED_CHARACTERS:]
    catching = set(_FIRST_FRAME.findall(survived))
    workers_catch = TRACEBACK in survived
    before, *tracebacks = after.split(TRACEBACK)
    errors = _errors_in(before, caught=True, workers_catch=workers_catch)
    for preface, traceback in zip([before, *tracebacks], tracebacks):
        frame = _FIRST_FRAME.match(TRACEBACK + traceback)
        caught = bool(_IGNORED.search(preface[-_LONGEST_PREFACE:]) or (frame and frame[1] in catching))
        errors += _errors_in(traceback, caught=caught, workers_catch=workers_catch)
    causes = [error for error in errors if not any(echo in error for echo in _ECHOES)] or errors
    return quoted(causes[-1]) if causes else ""


def _errors_in(text: str, *, caught: bool, workers_catch: bool) -> list[str]:
    """Ray's driver repeats an error that ends the job, without a worker's prefix."""
    errors = []
    for line in text.split("\n"):
        harmless = caught or (workers_catch and _RAY_WORKER.match(line))
        errors += [error for error in _ERROR.findall(line) if not harmless or error.startswith(_FROM_OUTSIDE)]
    return errors


def error_kind(error: str) -> str:
    """Without its message and its module, which could identify the author."""
    return error.partition(":")[0].partition(" AT ")[0].rpartition(".")[2]


def quoted(error: str) -> str:
    """Short, and without the folders of any path. A secret is left to `publishing`, unless this maims it."""
    error = error.strip()
    short = _shortened(error)
    return short if _secret_texts(short) == _secret_texts(error) else _shortened(masked(error))


def _shortened(error: str) -> str:
    return _PATH.sub("…/", error[:_LONGEST_QUOTE])


def _secret_texts(text: str) -> list[str]:
    return [text[secret.start : secret.stop] for secret in secrets_in(text)]


def shows_crashed_training(text: str) -> bool:
    if TRACEBACK not in text:
        return False
    without_packages, package_lines = _ABOUT_A_PACKAGE.subn("", text)
    tracebacks = text.split(TRACEBACK)[1:]
    is_of_install = all(
        _is_of_install(traceback, after_packages=package_lines > 0) for traceback in tracebacks
    )
    return not is_of_install and bool(_LIBRARY.search(without_packages))


def _is_of_install(traceback: str, *, after_packages: bool) -> bool:
    files = _FRAME.findall(traceback)
    # An install often ends with a trial such as `python -c "import torch"`.
    is_trial = after_packages and files[:1] in (["<string>"], ["<stdin>"])
    return is_trial or any(map(_OF_INSTALLER.search, files))
