"""Tell the traceback of a training from that of a package which failed to install."""

import re

from runcard.read.syntax.console_errors import TRACEBACK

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


def shows_crashed_training(text: str) -> bool:
    if TRACEBACK not in text:
        return False
    without_packages, package_lines = _ABOUT_A_PACKAGE.subn("", text)
    tracebacks = text.split(TRACEBACK)[1:]
    is_of_install = all(_is_of_install(each, after_packages=package_lines > 0) for each in tracebacks)
    return not is_of_install and bool(_LIBRARY.search(without_packages))


def _is_of_install(traceback: str, *, after_packages: bool) -> bool:
    files = _FRAME.findall(traceback)
    # An install often ends with a trial such as `python -c "import torch"`.
    is_trial = after_packages and files[:1] in (["<string>"], ["<stdin>"])
    return is_trial or any(map(_OF_INSTALLER.search, files))
