"""The Jinja environment, and the browser code that lies beside the templates."""

import json
import re
from functools import cache
from pathlib import Path

import jinja2
from jinja2 import BytecodeCache, Environment, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup, escape

from runcard.common import wording
from runcard.common.cache import digest, recall, store
from runcard.common.palette import DASHES
from runcard.present.charts.rows import DRAWING
from runcard.present.pages.sample_links import samples_link

_PACKAGE = Path(__file__).resolve().parents[2]
# In a wheel the templates are inside the package; in a checkout, at the top of the repository.
TEMPLATES = next(p for p in (_PACKAGE / "templates", _PACKAGE.parent.parent / "templates") if p.is_dir())
STATIC = TEMPLATES / "static"
# While it loads, a script may use what the folders before its own declare. See `templates/README.md`.
_SCRIPT_FOLDERS = ("page", "charts", "curves", "plots", "samples", "tables", "compare")
# A number, or a name that is short enough for a line of its own.
_SHORT_NAME = 24
_WITH_EXPONENT = re.compile(r"(?<![\w.-])[\w.]{0,16}\de-\d\w{0,10}(?![\w-])")


class _CompiledTemplates(BytecodeCache):
    """Saves compiling the templates in every build, which takes 0.15 s.

    Jinja's own cache on disk would fail the build if its folder were read-only or a file in it damaged.
    Jinja notices by itself if a template or Python has changed, but not if the options here have.
    """

    def __init__(self) -> None:
        self._edition = digest(jinja2.__version__.encode() + Path(__file__).read_bytes())[:16]

    def load_bytecode(self, bucket: Bucket) -> None:
        if data := recall(f"template-{self._edition}-{bucket.key}"):
            bucket.bytecode_from_string(data)

    def dump_bytecode(self, bucket: Bucket) -> None:
        store(f"template-{self._edition}-{bucket.key}", bucket.bytecode_to_string())


@cache
def environment() -> Environment:
    jinja = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=_CompiledTemplates(),
    )
    jinja.filters.update(number=wording.number, percent=wording.percent, step="{:,}".format, prose=_prose)
    jinja.filters["breakable"] = _breakable
    jinja.globals["samples_link"] = samples_link
    jinja.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return jinja


def _prose(text: str) -> Markup:
    """Our own sentences: escaped, with `code spans` set as code, and no line break inside 1e-5."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(_with_whole_exponents(text))))


def _breakable(name: str, short: int = _SHORT_NAME) -> Markup:
    """A long name wraps after a folder or a word, and not in the middle of one."""
    if len(name) <= short:
        return escape(name)
    return Markup("<wbr>").join(map(_with_whole_exponents, re.split(r"(?<=[/_])", name)))


def _with_whole_exponents(text: str) -> Markup:
    return Markup(_WITH_EXPONENT.sub(r'<span class="unbroken">\g<0></span>', str(escape(text))))


def _joined(files: list[Path]) -> str:
    return "\n".join(file.read_text(encoding="utf-8") for file in files)


def constants() -> str:
    """What the browser's code must share with Python's."""
    powers = {
        "plain": wording.SMALLEST_PLAIN_POWER,
        "suffixed": wording.SUFFIXED_POWER,
        "largest": wording.LARGEST_POWER,
    }
    shared = {"DRAWING": vars(DRAWING), "POWERS": powers, "DASHES": DASHES}
    return "".join(f"const {name} = {json.dumps(value)};\n" for name, value in shared.items())


def script() -> str:
    """One classic script, since modules do not load from file://. Its files share one scope."""
    files = []
    for folder in _SCRIPT_FOLDERS:
        files += sorted((STATIC / folder).glob("*.js"))
    files.append(STATIC / "start.js")
    return f'"use strict";\n(() => {{\n{constants()}{_joined(files)}}})();\n'


def boot_script() -> str:
    return (STATIC / "boot.js").read_text(encoding="utf-8")


def stylesheet() -> str:
    """The numbers in the files' names give the order of the cascade."""
    return _joined(sorted((STATIC / "styles").glob("*.css")))
