"""The parts of `report.md`: front matter, title and body."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from runcard.common.errors import RuncardError
from runcard.config.settings import REPORT_FILE
from runcard.model.notice import Code, Notice

_MAX_FRONT_MATTER = 100_000
_TOO_LONG = f"it is longer than the limit of {_MAX_FRONT_MATTER:,} characters"
# Any other field may tell who, where or when.
_ABOUT_THE_WORK = frozenset({"title", "subtitle", "abstract", "summary", "description", "keywords", "tags"})
_FRONT_MATTER_END = re.compile(r"^(?:---|\.\.\.) *$", re.M)
_SPACE_AND_COMMENTS = re.compile(r"(?:\s++|<!--.*?-->)*+", re.S)
_HEADING = re.compile(r"# ++(?P<hashed>[^\n]+)|(?P<underlined>\w[^\n]*+)\n=+ *$", re.M)
_FRONT_MATTER_LEFT_OUT = Code(
    "front-matter-left-out", "{subject}: the front matter is left out, because {cause}."
)


@dataclass(frozen=True)
class Field:
    """An entry of the front matter."""

    name: str
    value: str
    line: int


@dataclass(frozen=True)
class Manuscript:
    """What is taken out of a text leaves empty lines, so that line numbers stay those of the file."""

    folder: Path
    # As typed: the opening heading, or else the title in the front matter.
    title: str | None
    title_line: int
    fields: tuple[Field, ...]
    # Without the opening heading; and without the front matter too.
    text: str
    body: str
    warnings: tuple[Notice, ...] = ()


def impersonal_fields(manuscript: Manuscript) -> list[Field]:
    """Those of the front matter that an anonymous report shows."""
    return [field for field in manuscript.fields if field.name.lower() in _ABOUT_THE_WORK]


def parse_manuscript(folder: Path, text: str) -> Manuscript:
    end = _FRONT_MATTER_END.search(text, 1) if text.startswith("---\n") else None
    if end is None or text.startswith("---\n\n"):
        return _manuscript(folder, text, [], 0)
    try:
        fields = _front_matter(text[: end.start()])
    except RuncardError as error:
        rest = _manuscript(folder, _blank(text[: end.end()]) + text[end.end() :], [], 0)
        return replace(rest, warnings=(_FRONT_MATTER_LEFT_OUT.notice(REPORT_FILE, cause=str(error)),))
    if fields is None:
        return _manuscript(folder, text, [], 0)
    return _manuscript(folder, text, fields, end.end())


def _manuscript(folder: Path, text: str, fields: list[Field], start: int) -> Manuscript:
    """`start` is where the front matter ends."""
    skipped = _SPACE_AND_COMMENTS.match(text, start)
    heading = _HEADING.match(text, skipped.end() if skipped else start)
    title = next((field for field in fields if field.name == "title"), None)
    if heading and (name := _without_closing_hashes(heading["hashed"] or heading["underlined"])):
        title = Field("title", name, text.count("\n", 0, heading.start()) + 1)
        text = text[: heading.start()] + _blank(heading[0]) + text[heading.end() :]
    body = _blank(text[:start]) + text[start:]
    if title is None:
        return Manuscript(folder, None, 1, tuple(fields), text, body)
    others = tuple(field for field in fields if (field.name, field.value) != (title.name, title.value))
    return Manuscript(folder, title.value, title.line, others, text, body)


def _blank(text: str) -> str:
    return "\n" * text.count("\n")


def _without_closing_hashes(heading: str) -> str:
    """The hash of "C#" stays."""
    bare = heading.rstrip().rstrip("#")
    return bare.strip() if not bare or bare.endswith(" ") else heading.strip()


def _front_matter(text: str) -> list[Field] | None:
    """Its entries. Anything but a YAML mapping is ordinary text between two rules, and gives None."""
    import yaml

    from runcard.read.syntax.safe_yaml import LimitedLoader

    if len(text) > _MAX_FRONT_MATTER:
        raise RuncardError(_TOO_LONG)
    try:
        mapping = yaml.compose(text, LimitedLoader)
    except yaml.YAMLError:
        return None
    if not isinstance(mapping, yaml.MappingNode):
        return None
    room = _MAX_FRONT_MATTER

    def written(node: yaml.Node) -> str:
        nonlocal room
        is_scalar = isinstance(node, yaml.ScalarNode)
        source = node.value if is_scalar else text[node.start_mark.index : node.end_mark.index]
        # References can repeat a long value thousands of times.
        room -= len(source) or 1
        if room < 0:
            raise RuncardError(_TOO_LONG)
        return " ".join(source.split())

    fields = []
    for key, node in mapping.value:
        items = node.value if isinstance(node, yaml.SequenceNode) else [node]
        if value := ", ".join(map(written, items)):
            fields.append(Field(written(key), value, key.start_mark.line + 1))
    return fields
