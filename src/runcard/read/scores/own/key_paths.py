"""The keys that `runcard.toml` may name, also those that lead through objects, as `metrics.hit.all` does."""

from collections.abc import Sequence

from runcard.names.metrics.scores import spelled

_ROWS_SEARCHED, _DEEPEST = 100, 8


def lift(node: object, path: Sequence[str], depth: int = 0) -> None:
    """Each object in which the path starts gets what it leads to, under the whole path as its key."""
    if depth > _DEEPEST or not isinstance(node, list | dict):
        return
    for inner in node.values() if isinstance(node, dict) else node:
        lift(inner, path, depth + 1)
    if isinstance(node, dict) and (found := _at(node, path)) is not None:
        node[".".join(path)] = found


def _at(node: object, path: Sequence[str]) -> object:
    if not path:
        return node
    if not isinstance(node, dict):
        return None
    # A key may hold dots itself, as `qwen2.5` does.
    for length in range(1, len(path) + 1):
        wanted = spelled(".".join(path[:length]))
        for key, inner in node.items():
            if spelled(key) == wanted and (found := _at(inner, path[length:])) is not None:
                return found
    return None


def keys_in(node: object, above: str = "", depth: int = 0) -> set[str]:
    """Each by itself, and with the path to it."""
    if depth > _DEEPEST or not isinstance(node, list | dict):
        return set()
    found: set[str] = set()
    if isinstance(node, list):
        return found.union(*(keys_in(row, "", depth + 1) for row in node[:_ROWS_SEARCHED]))
    for key, inner in node.items():
        found |= {key, above + key, *keys_in(inner, f"{above}{key}.", depth + 1)}
    return found
