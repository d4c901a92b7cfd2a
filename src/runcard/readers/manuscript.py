"""The parts of `report.md`: front matter, title and body."""

import re
from dataclasses import dataclass
from pathlib import Path

_FRONT_MATTER_END = re.compile(r"^(?:---|\.\.\.) *$", re.M)
_SPACE_AND_COMMENTS = re.compile(r"(?:\s++|<!--.*?-->)*+", re.S)
_HEADING = re.compile(r"# ++(?P<hashed>[^\n]+)|(?P<underlined>\w[^\n]*+)\n=+ *$", re.M)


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


def parse_manuscript(folder: Path, text: str) -> Manuscript:
    fields, start = _front_matter(text)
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


def _front_matter(text: str) -> tuple[list[Field], int]:
    """Its entries and its end. Anything but a YAML mapping is ordinary text between two rules."""
    end = _FRONT_MATTER_END.search(text, 1) if text.startswith("---\n") else None
    if end is None or text.startswith("---\n\n"):
        return [], 0
    import yaml

    try:
        mapping = yaml.compose(text[: end.start()], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return [], 0
    if not isinstance(mapping, yaml.MappingNode):
        return [], 0

    def written(node: yaml.Node) -> str:
        is_scalar = isinstance(node, yaml.ScalarNode)
        return " ".join(
            (node.value if is_scalar else text[node.start_mark.index : node.end_mark.index]).split()
        )

    fields = []
    for key, node in mapping.value:
        items = node.value if isinstance(node, yaml.SequenceNode) else [node]
        if value := ", ".join(map(written, items)):
            fields.append(Field(written(key), value, key.start_mark.line + 1))
    return fields, end.end()
