"""YAML as plain data. Nothing that a tag names is imported or called."""

import re
from pathlib import Path
from typing import Any

import yaml

from runcard.common.errors import RuncardError
from runcard.read.files import read_text

# PyYAML's parser in Python takes seconds for a MiB. The one in C crashes on deep nesting.
_MAX_BYTES = 1024**2
# The scanner's work on each token grows with the number of open brackets.
_MAX_DEPTH = 32


class LimitedLoader(yaml.SafeLoader):
    """Refuses deep nesting as it is scanned, since the scanner runs ahead of the parser."""

    def fetch_more_tokens(self) -> None:
        if self.flow_level + len(self.indents) > _MAX_DEPTH:
            raise RuncardError(f"it is nested deeper than the limit of {_MAX_DEPTH} levels")
        super().fetch_more_tokens()


class _Loader(LimitedLoader):
    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        """Merges of merges (`<<`) repeat the same pairs, and would grow exponentially."""
        super().flatten_mapping(node)
        last_first = dict.fromkeys(reversed(node.value))
        node.value = list(reversed(last_first))


def _untagged(loader: _Loader, _: str, node: yaml.Node) -> Any:
    """Lightning writes tags that name Python objects. What stands under one is still a setting."""
    if isinstance(node, yaml.MappingNode):
        return loader.construct_mapping(node)
    if isinstance(node, yaml.SequenceNode):
        return loader.construct_sequence(node)
    return node.value or node.tag


_Loader.add_multi_constructor("", _untagged)
# PyYAML follows YAML 1.1, in which 1e-5 is text for want of a point.
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?\d+\.?\d*[eE][-+]?\d+$"), "-+0123456789"
)


def read_yaml(path: Path) -> dict[Any, Any]:
    """An error names the line, but never quotes it: it may hold a token."""
    text = read_text(path, _MAX_BYTES)
    try:
        found = yaml.load(text, _Loader)
    except RuncardError:
        raise
    except yaml.MarkedYAMLError as error:
        line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise RuncardError(f"it is not valid YAML{line}") from None
    except Exception:  # A value that does not fit its tag raises whatever its conversion does.
        raise RuncardError("it is not valid YAML") from None
    if found is not None and not isinstance(found, dict):
        raise RuncardError("it is not a YAML mapping")
    return found or {}
