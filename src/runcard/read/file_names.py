"""What a log was called before it was rotated or compressed: `train.log` for `train.log.2.gz`."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePath

# Python's logging and logrotate give an older part a number, or a date and perhaps a time.
_ROTATED = re.compile(
    r"(.+\.(?:log|txt|(?:std)?(?:out|err)|jsonl|ndjson))"
    r"(?:\.(?P<number>\d{1,3})|[.-](?P<date>20\d\d-?\d\d-?\d\d(?:[_-]\d\d){0,3}))",
    re.I,
)
# PBS and Grid Engine end a job's output and errors with its number: `job.o123` and `job.e123`.
_JOB_STREAM = re.compile(r"(?P<job>.+)\.(?P<stream>[oe])(?P<number>\d{3,}(?:[.-]\d+)?)")
# People mark a log by adding to its name: `train.log.done`, `train.log.lr2e6`. Each is a log of its own.
_MARKED = re.compile(r".+\.(?:log|out)\.(?P<mark>[\w-]+)", re.I)
# These say what else the file is.
_NO_MARKS = re.compile(
    r"json|jsonl|ndjson|csv|tsv|txt|log|out|err|md|html?|xml|ya?ml|toml|ipynb|py|sh|[jt]s|png|jpe?g|svg|pdf"
    r"|zip|tar|tgz|bz2|xz|zst|lz4|7z|rar|pt|pth|bin|pkl|np[yz]|parquet|db|lock|lck|pid|sw[op]|tmp|bak|orig"
    r"|md5|sha\d*|metadata|wandb",
    re.I,
)
_ENDS_OF_PARTS = (*"0123456789", "z", "Z")
# These are not unpacked.
OTHER_PACKINGS = (".bz2", ".xz", ".zst", ".lz4", ".7z", ".rar")
ONLY_GZIP = "only gzip is unpacked; unpack it first"


def is_compressed(name: str) -> bool:
    return name[-3:].lower() == ".gz" and len(name) > len(".gz")


def _uncompressed(name: str) -> str:
    return name[:-3] if is_compressed(name) else name


def unpacked(path: PurePath) -> PurePath:
    """Without its `.gz`."""
    return path.with_suffix("") if is_compressed(path.name) else path


def plain_name(name: str) -> str:
    """Without what rotation or compression added, and with a suffix for a job's stream or a marked log."""
    if not name.endswith(_ENDS_OF_PARTS) and ".log." not in name and ".out." not in name:
        return name
    name = _uncompressed(name)
    if job := _JOB_STREAM.fullmatch(name):
        return name + (".out" if job["stream"] == "o" else ".err")
    if rotated := _ROTATED.fullmatch(name):
        return rotated[1]
    marked = _MARKED.fullmatch(name)
    return f"{name}.log" if marked and not _NO_MARKS.fullmatch(marked["mark"]) else name


def other_job_stream(name: str) -> str | None:
    job = _JOB_STREAM.fullmatch(_uncompressed(name))
    return f"{job['job']}.{'e' if job['stream'] == 'o' else 'o'}{job['number']}" if job else None


def plain_path(path: Path) -> Path:
    """With its `plain_name`."""
    name = plain_name(path.name)
    return path if name == path.name else path.with_name(name)


def plain_suffix(name: str) -> str:
    """In lower case."""
    stem, dot, suffix = plain_name(name).rpartition(".")
    return dot + suffix.lower() if stem else ""


def without_suffixes(path: Path) -> Path:
    """`train` of `train.log.2.gz`, in the same folder."""
    return plain_path(path).with_suffix("")


def parts_by_log(paths: Iterable[Path]) -> dict[Path, list[Path]]:
    """The files of each log under its plain path, the oldest first."""
    parts = defaultdict(list)
    for path in sorted(paths, key=_age, reverse=True):
        parts[plain_path(path)].append(path)
    return dict(sorted(parts.items(), key=lambda log: str(log[0])))


def _age(path: Path) -> tuple[bool, int, bool]:
    """The oldest part has the highest number, or the earliest date."""
    rotated = _ROTATED.fullmatch(_uncompressed(path.name))
    if rotated is None:
        return False, 0, is_compressed(path.name)
    age = int(rotated["number"]) if rotated["number"] else -int(re.sub(r"\D", "", rotated["date"]))
    return True, age, is_compressed(path.name)
