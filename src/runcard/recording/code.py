"""Which code ran: its commit, and a hash of each reward function."""

import ast
import functools
import hashlib
import inspect
import re
import subprocess
import sys
import sysconfig
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType
from typing import Any

from runcard.names.identifiers import distinct

_GIT_SECONDS = 20


def state_of_git() -> dict[str, str | bool]:
    """Empty outside a repository. Untracked files do not count, since a run's own output is often one."""
    script = getattr(sys.modules.get("__main__"), "__file__", None)
    folder = Path(script).parent if script and _is_own_file(script) else Path.cwd()

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", *arguments]
        done = subprocess.run(command, cwd=folder, capture_output=True, check=True, timeout=_GIT_SECONDS)
        return done.stdout.decode(errors="replace").strip()

    try:
        return {"commit": git("rev-parse", "HEAD"), "dirty": bool(git("status", "--porcelain", "-uno"))}
    except (OSError, subprocess.SubprocessError):
        return {}


class RewardHashes:
    """A function is hashed once, when it is first seen: later its file may be edited, or its counters run."""

    def __init__(self, given: Iterable[object] = ()) -> None:
        self._seen: list[tuple[object, str | None]] = []
        self.given = self._by_name(given)

    def with_those_of(self, functions: Iterable[object]) -> dict[str, str]:
        return self.given | self._by_name(functions)

    def _by_name(self, functions: Iterable[object]) -> dict[str, str]:
        """By the name that TRL logs. One whose source cannot be found is left out."""
        callables = list(filter(callable, functions))
        names = distinct([_name(function) for function in callables])
        return {name: digest for name, digest in zip(names, map(self._hash, callables)) if digest}

    def _hash(self, function: object) -> str | None:
        for seen, digest in self._seen:
            if seen is function:
                return digest
        digest = None
        if _source(_definition(function)):
            text = "\n".join(_ingredients(function, seen=set()))
            digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
        self._seen.append((function, digest))
        return digest


def _name(function: Any) -> str:
    while isinstance(function, functools.partial):
        function = function.func
    return str(getattr(function, "__name__", type(function).__name__))


def _definition(thing: Any) -> Any:
    """The function or class whose source stands for it."""
    while isinstance(thing, functools.partial):
        thing = thing.func
    thing = inspect.unwrap(getattr(thing, "__self__", thing) if inspect.ismethod(thing) else thing)
    return thing if inspect.isroutine(thing) or inspect.isclass(thing) else type(thing)


def _source(definition: Any) -> str:
    """Without its comments and layout."""
    try:
        source = textwrap.dedent(inspect.getsource(definition))
    except (OSError, TypeError):
        # In a notebook, only the methods of a class can be traced to their source.
        members = vars(definition).values() if inspect.isclass(definition) else []
        return "\n".join(map(_source, filter(inspect.isfunction, members)))
    try:
        return ast.unparse(ast.parse(source))
    except SyntaxError:  # The line of a lambda need not be a whole statement.
        return source


def _ingredients(thing: Any, seen: set[int]) -> Iterator[str]:
    """Its source, the numbers that it was made with, and the author's own functions that it uses."""
    for name, value in _bound_values(thing):
        # Text is left out: it may be the run's name, or the path of its log.
        if isinstance(value, int | float | re.Pattern):
            yield f"{name}={getattr(value, 'pattern', value)!r}"
    definition = _definition(thing)
    if id(definition) in seen:
        return
    seen.add(id(definition))
    yield _source(definition)
    members = vars(definition).values() if inspect.isclass(definition) else [definition]
    used = [value for _, value in _bound_values(thing)]
    for function in filter(inspect.isfunction, members):
        for name, value in _globals_used(function):
            used.append(value)
            # A whole number may be the seed, or a count of calls.
            if isinstance(value, float | re.Pattern):
                yield f"{name}={getattr(value, 'pattern', value)!r}"
    for value in filter(_is_own_code, used):
        yield from _ingredients(value, seen)


def _bound_values(thing: Any) -> list[tuple[str, object]]:
    if isinstance(thing, functools.partial):
        given = [*(("", value) for value in thing.args), *sorted(thing.keywords.items())]
        return given + _bound_values(thing.func)
    if inspect.ismethod(thing):
        thing = thing.__self__
    thing = inspect.unwrap(thing)
    if inspect.isfunction(thing):
        return sorted(inspect.getclosurevars(thing).nonlocals.items())
    return [] if inspect.isclass(thing) else sorted(getattr(thing, "__dict__", {}).items())


def _globals_used(function: Any) -> list[tuple[str, object]]:
    names = sorted(_names_in(function.__code__))
    used = [(name, function.__globals__[name]) for name in names if name in function.__globals__]
    # As in `checks.is_right(answer)`.
    for module in [value for _, value in used if inspect.ismodule(value) and _is_own_code(value)]:
        used += [(name, vars(module)[name]) for name in names if name in vars(module)]
    return [(name, value) for name, value in used if not inspect.ismodule(value)]


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)


def _is_own_code(value: Any) -> bool:
    if not callable(value) and not inspect.ismodule(value):
        return False
    try:
        return _is_own_file(inspect.getfile(value if inspect.ismodule(value) else _definition(value)))
    except (OSError, TypeError):
        return False


def _is_own_file(file: str) -> bool:
    path = Path(file)
    installed = {"site-packages", "dist-packages"}.intersection(path.parts)
    return not installed and not path.is_relative_to(sysconfig.get_path("stdlib"))
