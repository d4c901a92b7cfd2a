"""Change the source in one small way at a time, and list the changes that no test notices.

python benchmarks/mutation.py [FILE[:LINE,LINE...]...]    Paths are under src/runcard. Needs Linux.

Each change is made in a forked process and never on disk. It meets only the tests that reach its line,
quickest first. Tests in the browser, those of other processes and the slow ones are left out.
"""

import ast
import importlib
import importlib.machinery
import json
import multiprocessing
import os
import resource
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import coverage
import pytest

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = ROOT / "src/runcard"
TARGETS = (
    *(
        f"diagnose/{name}.py"
        for name in ("verdict", "evidence", "diagnosis", "incidents", "account", "checkpoint")
    ),
    "diagnose/phrases.py",
    "diagnose/rules/*.py",
    "link/**/*.py",
    "compare/*.py",
    "compare/claims/*.py",
    "output.py",
    "present/anonymity/*.py",
)
SLOWEST_TEST_SECONDS, PATIENCE_SECONDS = 1.5, 120
MEMORY_BYTES = 4 * 1024**3
SWAPS = {
    ast.Lt: ast.GtE, ast.LtE: ast.Gt, ast.Gt: ast.LtE, ast.GtE: ast.Lt, ast.Eq: ast.NotEq, ast.NotEq: ast.Eq,
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult,
}  # fmt: skip
OPPOSITES = {"min": "max", "argmin": "argmax", "any": "all", "ERROR": "WARNING"}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()} | {"NOTE": "WARNING"}


@dataclass(frozen=True)
class Mutant:
    path: Path
    line: int
    change: str
    source: str


def replacements(node):
    """Pairs of a node within `node` and the text to put in its place."""
    if isinstance(node, ast.If | ast.IfExp):
        yield node.test, f"({ast.unparse(node.test)}) and False"
        yield node.test, f"({ast.unparse(node.test)}) or True"
    elif isinstance(node, ast.comprehension):
        yield from ((test, f"({ast.unparse(test)}) or True") for test in node.ifs)
    elif isinstance(node, ast.BoolOp):
        for dropped in node.values:
            yield node, ast.unparse(ast.BoolOp(node.op, [v for v in node.values if v is not dropped]))
    elif isinstance(node, ast.Compare) and type(node.ops[0]) in SWAPS:
        yield (
            node,
            ast.unparse(
                ast.Compare(node.left, [SWAPS[type(node.ops[0])](), *node.ops[1:]], node.comparators)
            ),
        )
    elif isinstance(node, ast.BinOp) and type(node.op) in SWAPS:
        yield node, ast.unparse(ast.BinOp(node.left, SWAPS[type(node.op)](), node.right))
    elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        yield node, ast.unparse(node.operand)
    elif isinstance(node, ast.Name) and node.id in OPPOSITES:
        yield node, OPPOSITES[node.id]
    elif isinstance(node, ast.Attribute) and node.attr in OPPOSITES:
        yield node, f"({ast.unparse(node.value)}).{OPPOSITES[node.attr]}"
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        yield node.value, "None"


def mutants(path):
    source = path.read_text(encoding="utf-8")
    lines = source.encode().splitlines(keepends=True)
    functions = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)]
    # Positions within an f-string are not reliable before Python 3.12.
    quoted = {
        id(n) for f in functions for s in ast.walk(f) if isinstance(s, ast.JoinedStr) for n in ast.walk(s)
    }
    nodes = {
        id(node): node for function in functions for node in ast.walk(function) if id(node) not in quoted
    }
    for node in nodes.values():
        for old, new in replacements(node):
            before = b"".join(lines[: old.lineno - 1]) + lines[old.lineno - 1][: old.col_offset]
            after = lines[old.end_lineno - 1][old.end_col_offset :] + b"".join(lines[old.end_lineno :])
            change = f"{ast.unparse(old)}  =>  {new}"
            yield Mutant(path, old.lineno, change, f"{before.decode()}({new}){after.decode()}")


class Survey:
    """A pytest plugin that notes which lines each test reaches, and how long it takes."""

    def __init__(self):
        self.coverage, self.seconds = coverage.Coverage(data_file=None, source=[str(PACKAGE)]), {}

    def pytest_runtest_logstart(self, nodeid):
        self.coverage.switch_context(nodeid)

    def pytest_runtest_logreport(self, report):
        assert not report.failed, f"{report.nodeid} fails with no change made"
        self.seconds[report.nodeid] = self.seconds.get(report.nodeid, 0) + report.duration


def survey(out):
    """Writes the quick tests that reach each line, quickest first."""
    plugin = Survey()
    with plugin.coverage.collect():
        pytest.main(["-q", "--ignore=tests/browser", "-p", "no:cacheprovider"], plugins=[plugin])
    data, reached = plugin.coverage.get_data(), {}
    for file in data.measured_files():
        for line, tests in data.contexts_by_lineno(file).items():
            ordered = sorted(filter(None, tests), key=plugin.seconds.get)
            quick = [test for test in ordered if plugin.seconds[test] < SLOWEST_TEST_SECONDS]
            reached[f"{file}:{line}"] = quick or ordered[:2]
    Path(out).write_text(json.dumps(reached))


def try_mutant(mutant, tests, scratch):
    """In a child process: exits with 0 if the tests pass."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(1, 2)
    signal.alarm(PATIENCE_SECONDS)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    loader = importlib.machinery.SourceFileLoader
    get_code = loader.get_code

    def changed_code(self, name):
        if Path(self.path) == mutant.path:
            return compile(mutant.source, self.path, "exec")
        return get_code(self, name)

    loader.get_code = changed_code
    plain = ["-x", "-q", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", f"--basetemp={scratch}/tests"]
    os._exit(pytest.main([*plain, *tests]))


def survives(job):
    mutant, tests = job
    if not tests:
        return True
    with tempfile.TemporaryDirectory() as scratch:
        child = os.fork()
        if child == 0:
            try_mutant(mutant, tests, scratch)
        return os.waitpid(child, 0)[1] == 0


def tests_for(mutant, reached):
    """Tests named after the file come first. A line within a statement goes by the nearest above it."""
    lines = (f"{mutant.path}:{line}" for line in range(mutant.line, 0, -1))
    tests = next((reached[line] for line in lines if line in reached), [])
    topic = mutant.path.stem.replace("_", "-")
    return sorted(tests, key=lambda test: topic not in test)


def main(targets):
    os.chdir(ROOT)
    os.environ |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.NamedTemporaryFile() as file:
        subprocess.run([sys.executable, __file__, "--survey", file.name], check=True)
        reached = json.loads(Path(file.name).read_text())
    for library in (
        "altair",
        "hypothesis",
        "pandas",
        "scipy.signal",
        "scipy.stats",
        "click",
        "jinja2",
        "markdown",
    ):
        importlib.import_module(library)
    jobs = []
    for target in targets:
        pattern, _, lines = target.partition(":")
        for path in sorted(PACKAGE.glob(pattern)):
            chosen = [m for m in mutants(path) if not lines or str(m.line) in lines.split(",")]
            jobs += [(mutant, tests_for(mutant, reached)) for mutant in sorted(chosen, key=lambda m: m.line)]
    survivors = 0
    with multiprocessing.get_context("fork").Pool() as pool:
        for (mutant, _), survived in zip(jobs, pool.imap(survives, jobs)):
            if survived:
                survivors += 1
                print(f"{mutant.path.relative_to(PACKAGE)}:{mutant.line}: {mutant.change}", flush=True)
    print(f"{len(jobs) - survivors:,} of {len(jobs):,} changes fail a test")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--survey"]:
        survey(sys.argv[2])
    else:
        main(sys.argv[1:] or TARGETS)
