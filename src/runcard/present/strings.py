"""Reach every string in a tree of runcard's objects, whatever its fields are called."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from typing import Any, TypeVar

from runcard.model.completion import Completions
from runcard.model.score import Questions

T = TypeVar("T")
_SEQUENCES = (tuple, list, set, frozenset)


def strings_in(tree: object, *, skipped: Collection[str] = ()) -> list[str]:
    """Each once, keys included. `skipped` names the fields that are not entered."""
    found: dict[str, None] = {}
    seen: set[int] = set()
    waiting: list[Any] = [tree]
    while waiting:
        node = waiting.pop()
        kind: Any = type(node)
        if _is_leaf(kind):
            continue
        if isinstance(node, str):
            found[node] = None
        elif id(node) not in seen:
            seen.add(id(node))
            if isinstance(node, _SEQUENCES):
                waiting += node
            elif isinstance(node, dict):
                waiting += node
                waiting += node.values()
            else:
                waiting += [getattr(node, name) for name in _field_names(node) if name not in skipped]
    return list(found)


def rewritten(
    tree: T,
    texts: Mapping[str, str],
    special: Mapping[str, Callable[[Any], Any]],
    swapped: Iterable[tuple[object, object]] = (),
) -> T:
    """With strings replaced as `texts` says, and each field that `special` names put through its function.

    `swapped` pairs objects of the tree with those that take their place. Nothing is changed in place: what
    needs no change stays the same object, and what was shared still is.
    """
    done: dict[int, Any] = {id(old): new for old, new in swapped}

    def visit(node: Any) -> Any:
        kind: Any = type(node)
        if _is_leaf(kind):
            return node
        if isinstance(node, str):
            return kind(texts[node]) if node in texts else node
        if id(node) not in done:
            done[id(node)] = rebuilt(node)
        return done[id(node)]

    def rebuilt(node: Any) -> Any:
        kind: Any = type(node)
        if isinstance(node, _SEQUENCES):
            items = [visit(item) for item in node]
            if _are_same(items, node):
                return node
            return kind._make(items) if hasattr(node, "_make") else kind(items)
        if isinstance(node, dict):
            keys, values = [visit(key) for key in node], [visit(value) for value in node.values()]
            if _are_same(keys, node) and _are_same(values, node.values()):
                return node
            mapping = node.copy()
            mapping.clear()
            mapping.update(dict(zip(keys, values)))
            return mapping
        old = {name: getattr(node, name) for name in _field_names(node)}
        new = {name: special.get(name, visit)(value) for name, value in old.items()}
        if _are_same(new.values(), old.values()):
            return node
        # Without its constructor, which may want other arguments, and without a dataclass's cached values.
        copy = object.__new__(kind)
        vars(copy).update(new)
        return copy

    result: T = visit(tree)
    return result


@cache
def _is_leaf(kind: Any) -> bool:
    """Numbers, arrays, constants, and what stays on disk."""
    if issubclass(kind, Enum | Completions | Questions):
        return True
    return not issubclass(kind, (str, dict, *_SEQUENCES)) and not kind.__module__.startswith("runcard.")


def _field_names(node: Any) -> Collection[str]:
    kind: Any = type(node)
    return _declared_names(kind) or list(vars(node))


@cache
def _declared_names(kind: Any) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind)) if is_dataclass(kind) else ()


def _are_same(new: Collection[object], old: Collection[object]) -> bool:
    return all(first is second for first, second in zip(new, old))
