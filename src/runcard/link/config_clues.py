"""The clues that a config of a project's tree is a run's. To add one, write it and list it at the end."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from runcard.link.config_precedence import contradicted
from runcard.model.decision import Clue, Strength
from runcard.model.run import Config, Run
from runcard.names.hyperparameters import own_name
from runcard.names.name import parse, seed_stem
from runcard.names.paths import parts_in, shared_end
from runcard.names.words import pieces_in, table

_RUN_NAME_KEY = re.compile(r"(.*[._])?(run|exp|experiment)_?name|name|(wandb|swanlab|run|experiment)[._]name")
_OUTPUT_FOLDER_KEY = re.compile(
    r"(.*\.)?((output|out|save|log|logging|run|exp|experiment|work|results?|ckpt|checkpoint)_?(dir|folder)"
    r"|(output|save|log)_path|default_(local|root)_dir)"
)
# A folder of only such words holds runs, and is often renamed when they are copied. A run may be `test`.
_HOLDS_RUNS = table("content", "written", "folders", "dumps", "weights", "final")
_CALLED_A_LOG = re.compile("log|metric|histor", re.I)

_RUN_NAME = Clue("run-name", Strength.STATED, "it gives this run's name", (2,))
_OUTPUT_FOLDER = Clue("output-folder", Strength.STATED, "its output folder is this run's", (1,))
_FILE_NAME = Clue("file-name", Strength.NAMED, "it is named like this run", (0,))
_LONGER_PATH = Clue("longer-path", Strength.PLACED, "more of its path is like this run's")
_NOTHING_AGAINST = Clue("same-numbers", Strength.PLACED, "the run shows no other settings", (0,))
_OTHER_NUMBERS = Clue("other-numbers", Strength.NAMED, "the run shows other settings", against=True)

Parts = tuple[str, ...]


@dataclass(frozen=True)
class Labels:
    """What a config says of its run."""

    run_names: list[Parts]
    output_folders: list[Parts]
    # The words of its file's name, alone and followed by its seed.
    file_words: list[Parts]
    file_folders: Parts


# Clues, each with the number of parts of a path that agree. That is 0 where the clue does not hold.
_Found = Iterator[tuple[Clue, int]]


def clues_for(run: Run, config: Config, labels: Labels) -> list[Clue]:
    """What fits the run with its seed counts before anything that fits all of its seeds."""
    found = _found(places_of(run), labels)
    if not found:
        found = {_of_all_seeds(clue): depth for clue, depth in _found(places_of_seeds(run), labels).items()}
    if not found:
        return []
    clues = list(found)
    if (depth := max(found.values())) > 1:
        clues.append(replace(_LONGER_PATH, closeness=(depth,)))
    if not contradicted(run, config.facts):
        clues.append(_NOTHING_AGAINST)
    elif all(clue.kind == _FILE_NAME.kind for clue in found):
        clues.append(_OTHER_NUMBERS)
    return clues


def labels_of(config: Config) -> Labels:
    texts = {name: value for name, value in config.facts.items() if isinstance(value, str)}
    file = PurePosixPath(config.file)
    words = tuple(pieces_in(file.stem))
    seeds = [str(value) for name, value in config.facts.items() if own_name(name) == "seed"]

    def named_by(key: re.Pattern[str]) -> list[Parts]:
        return [parts for name, text in texts.items() if key.fullmatch(name) and (parts := _parts(text))]

    return Labels(
        named_by(_RUN_NAME_KEY),
        named_by(_OUTPUT_FOLDER_KEY),
        [words, *((*words, seed) for seed in seeds)],
        _parts(str(file.parent)),
    )


def places_of(run: Run) -> list[Parts]:
    """What the run is called: by its name, and by its folder if its file is merely `train_log.csv`."""
    if run.training:
        return []
    names = [run.name]
    source = PurePosixPath(run.source)
    if run.name == str(source.parent / source.stem) and _CALLED_A_LOG.search(source.stem):
        names.append(str(source.parent))
    return [parts for parts in map(_parts, names) if parts]


def places_of_seeds(run: Run) -> list[Parts]:
    parts = _parts(seedless_name(run) or "")
    return [parts] if parts and not run.training else []


def seedless_name(run: Run) -> str | None:
    """A bare number, as in `rank/8`, may be anything."""
    return None if run.name.rpartition("/")[2].isdigit() else seed_stem(run.name)


def _found(places: list[Parts], labels: Labels) -> dict[Clue, int]:
    return {clue: depth for find in _CLUES for clue, depth in find(places, labels) if depth}


def _of_all_seeds(clue: Clue) -> Clue:
    detail = f"{clue.detail}, but for the seed"
    return replace(clue, strength=Strength.NAMED, detail=detail, closeness=(-1, *clue.closeness))


def _run_name(places: list[Parts], labels: Labels) -> _Found:
    yield _RUN_NAME, _depth(places, labels.run_names)


def _output_folder(places: list[Parts], labels: Labels) -> _Found:
    yield _OUTPUT_FOLDER, _depth(places, labels.output_folders)


def _file_name(places: list[Parts], labels: Labels) -> _Found:
    """`grpo_small.yaml` fits `grpo-small` and `grpo/small`; and `grpo_small_7`, if its seed is 7."""
    # A file's name proves nothing against what the file says.
    if labels.run_names or labels.output_folders:
        return
    depths = [0]
    for place in places:
        for count in (1, 2):
            if len(place) >= count and tuple(pieces_in("/".join(place[-count:]))) in labels.file_words:
                above = place[:-count]
                shared = _depth([above], [labels.file_folders])
                if shared or not above or not labels.file_folders:
                    depths.append(count + shared)
    yield _FILE_NAME, max(depths)


def _depth(places: list[Parts], paths: list[Parts]) -> int:
    """How many last parts agree. One is not enough where the parts before it differ."""
    depths = [0]
    for place in places:
        for path in paths:
            count = shared_end(place, path)
            if count > 1 or count == min(len(place), len(path)):
                depths.append(count)
    return max(depths)


def _parts(path: str) -> Parts:
    return tuple(part for part in parts_in(path) if not _HOLDS_RUNS.issuperset(parse(part).words))


_CLUES: tuple[Callable[[list[Parts], Labels], _Found], ...] = (_run_name, _output_folder, _file_name)
