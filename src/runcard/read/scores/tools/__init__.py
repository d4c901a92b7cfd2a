"""The result files of evaluation tools: lm-evaluation-harness, lighteval, Inspect and evalscope."""

from pathlib import Path, PurePath

from runcard.common.errors import RuncardError, cause
from runcard.model.score import Score
from runcard.read.files import parse_json, read_text
from runcard.read.scores.tools import evalscope, inspect_ai, lighteval, lm_eval
from runcard.read.scores.tools.fields import mapping


def is_result(path: PurePath, head: str) -> bool:
    """By its name and its first few KB. `head` is empty for a binary file."""
    if path.suffix.lower() == ".json":
        return is_json_result(head)
    return inspect_ai.is_archive(path, head)


def is_json_result(head: str) -> bool:
    return any(tool.recognises(head) for tool in (lm_eval, lighteval, inspect_ai, evalscope))


def is_companion(path: PurePath) -> bool:
    """Whether it is one of the files that a tool writes along with a result, by name and place alone."""
    return any(tool.is_companion(path) for tool in (lm_eval, lighteval, evalscope))


def companions(path: Path) -> list[Path]:
    """The other files that reading this result may open."""
    return [*lm_eval.sample_files(path), *lighteval.detail_files(path), *evalscope.companions(path)]


def read(path: Path, source: str) -> list[Score]:
    try:
        scores = _scores(path, source)
    except OSError as error:
        raise RuncardError(cause(error)) from error
    if not scores:
        raise RuncardError("the evaluation holds no scores")
    return scores


def _scores(path: Path, source: str) -> list[Score]:
    if path.suffix.lower() == inspect_ai.ARCHIVE_SUFFIX:
        return inspect_ai.read_archive(path, source)
    try:
        content = mapping(parse_json(read_text(path)))
    except ValueError as error:
        raise RuncardError(f"it is not valid JSON ({error})") from error
    if "eval" in content:
        return inspect_ai.read_log(path, source, content)
    if "config_general" in content:
        return lighteval.read(path, source, content)
    if "dataset_name" in content:
        return evalscope.read(path, source, content)
    return lm_eval.read(path, source, content)
