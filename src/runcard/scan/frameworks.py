"""The files that came with a training framework, in a project that forked it or keeps a copy of it."""

import re
from collections.abc import Collection

_PACKAGE = re.compile(
    r"(?P<tree>(?:.*/)??)(?:src/)?"
    r"(?:verl|trl|openrlhf|llamafactory|swift|unsloth|axolotl|transformers|peft|torchtune)/__init__\.py"
)
# Authors do launch the scripts under `examples`, so a log there may well be theirs.
_SHIPPED = re.compile(r"tests?/.*|(?:examples?|docs?|tutorials?|notebook)/.*\.ipynb")
_BUILD_FILES = ("setup.py", "pyproject.toml")


def shipped_with_frameworks(files: Collection[str]) -> list[str]:
    """Their tutorials and their tests' fixtures."""
    packages = (_PACKAGE.fullmatch(file) for file in files if file.endswith("/__init__.py"))
    trees = {package["tree"] for package in packages if package}
    return [
        file
        for tree in trees
        if any(tree + name in files for name in _BUILD_FILES)
        for file in files
        if file.startswith(tree) and _SHIPPED.fullmatch(file, len(tree))
    ]
