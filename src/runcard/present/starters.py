"""The files that `runcard init` writes."""

import json
import os
import re
import shlex
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from runcard.common.errors import RuncardError
from runcard.compare.results import Report
from runcard.config.settings import REPORT_FILE, SETTINGS_FILE
from runcard.present.pages.environment import TEMPLATES
from runcard.present.understanding.settling import offers
from runcard.read.configs.arguments_copy import WORKFLOW_FILE

_GIT_URL = re.compile(r"(?:git\+)?((?:https?://|file://|ssh://(?:git@)?)[\w.:~-]*/[\w./~%+-]+(?:@[\w./-]+)?)")


def starter_files(folder: Path, report: Report) -> dict[Path, str]:
    settling = offers(report.decisions)
    # Each key that has a line, and the tables that it lies in.
    paths = [path for offer in settling for path in offer.lines]
    offered = {path[: depth + 1] for path in paths for depth in range(len(path))}
    context = {"report": report, "offers": settling, "offered": offered}
    return {folder / name: _render(name, **context) for name in (SETTINGS_FILE, REPORT_FILE)}


def workflow_file(folder: Path, source: str | None, history: str) -> dict[Path, str]:
    """Nothing, if there is a workflow already and no source is given."""
    if source is None and (repository_top(folder) / WORKFLOW_FILE).exists():
        return {}
    url = _GIT_URL.fullmatch(source or "")
    if url is None:
        raise RuncardError(
            "--pages needs --source: the git URL to install runcard from, with no password in it, "
            "such as https://github.com/OWNER/runcard@TAG."
        )
    top = repository_top(folder)
    runs = folder.resolve().relative_to(top).as_posix()
    if "${{" in runs:
        raise RuncardError("The folder's name holds '${{', which GitHub would evaluate. Rename it.")
    runs = shlex.quote("./" + runs if runs.startswith("-") else runs)
    paths = f"{runs} {history}"
    text = _render(
        "pages.yml",
        install=f"pip install {shlex.quote('git+' + url[1])}",
        # A checkout lacks a folder that git ignores.
        folders=f"mkdir -p {paths}",
        build=f"runcard build {paths} -o _site",
        summary=f'runcard check {paths} --markdown >> "$GITHUB_STEP_SUMMARY"',
    )
    return {Path(os.path.relpath(top / WORKFLOW_FILE)): text}


def repository_top(folder: Path) -> Path:
    here = folder.resolve()
    top = next((parent for parent in (here, *here.parents) if (parent / ".git").exists()), None)
    if top is None:
        raise RuncardError(
            f"{folder} is not in a git repository, and a Pages workflow needs one. Run `git init`."
        )
    return top


def _word(name: str) -> str:
    """A name as a directive reads it. Names are patterns there, so ? can stand for what cannot be written."""
    pattern = re.sub(r'[",{}\[\]“”]', "?", name)
    return pattern if re.fullmatch(r"[\w./-]+", pattern) else f'"{pattern}"'


def _render(name: str, **context: object) -> str:
    # Both report.md and workflows use {{ }} themselves.
    jinja = Environment(
        loader=FileSystemLoader(TEMPLATES / "starters"),
        variable_start_string="<<",
        variable_end_string=">>",
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    jinja.filters.update(quoted=lambda text: json.dumps(text, ensure_ascii=False), word=_word)
    return jinja.get_template(name).render(context)
