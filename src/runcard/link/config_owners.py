"""Which config of a project's tree belongs to which run. Where that is in doubt, none does."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from runcard.link.config_precedence import contradicted
from runcard.model.run import Config, Run, Tie
from runcard.names.hyperparameters import own_name
from runcard.names.name import seed_stem

_RUN_NAME = re.compile(r"(.*[._])?(run|exp|experiment)_?name|name|(wandb|swanlab|run|experiment)[._]name")
_OUTPUT_FOLDER = re.compile(
    r"(.*\.)?((output|out|save|log|logging|run|exp|experiment|work|results?|ckpt|checkpoint)_?(dir|folder)"
    r"|(output|save|log)_path|default_(local|root)_dir)"
)
# Such a folder holds runs, and names none. It is often renamed when results are copied.
_CONTAINER = re.compile(
    r"\.*|~|(out(put)?|result|run|log|checkpoint|ckpt|save|experiment|exp|model|config)s?"
    r"|train(ing)?|final|data|tmp|default",
    re.I,
)
_WORDS = re.compile(r"\d+(?:\.\d+)?e-\d+|\d+\.\d+|[^\W\d_]+|\d+")
# The strongest comes last.
_STRENGTH = (Tie.FILE_NAME, Tie.OUTPUT_FOLDER, Tie.RUN_NAME)
Parts = tuple[str, ...]


@dataclass(frozen=True)
class _Fit:
    run: Run
    config: Config
    # The greater decides, in this order: that it fits with the run's seed too, the kinds of evidence,
    # how many folders agree, and that nothing contradicts.
    weight: tuple[bool, int, int, bool]


@dataclass(frozen=True)
class _Labels:
    """What a config says of its run."""

    run_names: list[Parts]
    output_folders: list[Parts]
    # The words of its file's name, alone and followed by its seed.
    file_words: list[Parts]
    file_folders: Parts


def ties(runs: Sequence[Run], configs: Iterable[Config]) -> dict[Run, Config]:
    """A config and a run are tied if each fits the other best. Seeds of one name count as one run."""
    by_word: dict[str, set[Run]] = defaultdict(set)
    for run in runs:
        for place in _places(run) + _places_of_seeds(run):
            by_word[_key(place[-1])].add(run)
            by_word[_key("/".join(place[-2:]))].add(run)
    fits_by_run: dict[Run, list[_Fit]] = defaultdict(list)
    for config in configs:
        labels = _labels(config)
        names = [parts[-1] for parts in labels.run_names + labels.output_folders]
        keys = [*map(_key, names), *map(" ".join, labels.file_words)]
        near = set().union(*(by_word.get(key, ()) for key in keys))
        fits = [_fit(run, config, labels, exact=exact) for run in near for exact in (True, False)]
        best = _best([fit for fit in fits if fit])
        if _are_one_experiment([fit.run for fit in best]):
            for fit in best:
                fits_by_run[fit.run].append(fit)
    decided = {run: _best(fits) for run, fits in fits_by_run.items()}
    return {run: fits[0].config for run, fits in decided.items() if len(fits) == 1}


def words_of_names(runs: Sequence[Run]) -> set[Parts]:
    """A file can only be tied to one of these runs if it holds all the words of one of these."""
    return {words_in(place[-1]) for run in runs for place in _places(run) + _places_of_seeds(run)}


def words_in(text: str) -> Parts:
    return tuple(_WORDS.findall(text.lower()))


def _key(text: str) -> str:
    return " ".join(words_in(text))


def _best(fits: list[_Fit]) -> list[_Fit]:
    most = max((fit.weight for fit in fits), default=None)
    return [fit for fit in fits if fit.weight == most]


def _are_one_experiment(runs: list[Run]) -> bool:
    return len(runs) == 1 or (all(map(_seedless, runs)) and len(set(map(_seedless, runs))) == 1)


def _seedless(run: Run) -> str | None:
    """A bare number, as in `rank/8`, may be anything."""
    return None if run.name.rpartition("/")[2].isdigit() else seed_stem(run.name)


def _parts(path: str) -> Parts:
    return tuple(part for part in re.split(r"[/\\]", path) if not _CONTAINER.fullmatch(part))


def _places(run: Run) -> list[Parts]:
    """What the run is called: by its name, and by its folder if its file is merely `train_log.csv`."""
    if run.training:
        return []
    names = [run.name]
    source = PurePosixPath(run.source)
    if run.name == str(source.parent / source.stem) and re.search("log|metric|histor", source.stem, re.I):
        names.append(str(source.parent))
    return [parts for parts in map(_parts, names) if parts]


def _places_of_seeds(run: Run) -> list[Parts]:
    parts = _parts(_seedless(run) or "")
    return [parts] if parts and not run.training else []


def _labels(config: Config) -> _Labels:
    texts = {name: value for name, value in config.facts.items() if isinstance(value, str)}
    file = PurePosixPath(config.file)
    words = words_in(file.stem)
    seeds = [str(value) for name, value in config.facts.items() if own_name(name) == "seed"]

    def named_by(pattern: re.Pattern[str]) -> list[Parts]:
        return [parts for name, text in texts.items() if pattern.fullmatch(name) and (parts := _parts(text))]

    return _Labels(
        named_by(_RUN_NAME),
        named_by(_OUTPUT_FOLDER),
        [words, *((*words, seed) for seed in seeds)],
        _parts(str(file.parent)),
    )


def _fit(run: Run, config: Config, labels: _Labels, *, exact: bool) -> _Fit | None:
    places = _places(run) if exact else _places_of_seeds(run)
    depths = {
        Tie.RUN_NAME: _shared_end(places, labels.run_names),
        Tie.OUTPUT_FOLDER: _shared_end(places, labels.output_folders),
        Tie.FILE_NAME: _file_name_depth(places, labels),
    }
    evidence = [tie for tie in _STRENGTH if depths[tie]]
    agrees = not contradicted(run, config.facts)
    # A file's name proves little against what the file or the run says.
    names_another = bool(labels.run_names or labels.output_folders)
    if not evidence or (evidence == [Tie.FILE_NAME] and (names_another or not agrees)):
        return None
    strength = sum(2 ** _STRENGTH.index(tie) for tie in evidence if tie != Tie.FILE_NAME)
    depth = max(depths[tie] for tie in evidence if tie != Tie.FILE_NAME or not strength)
    return _Fit(run, replace(config, tie=evidence[-1]), (exact, strength, depth, agrees))


def _shared_end(places: list[Parts], labels: list[Parts]) -> int:
    """How many last parts agree. One is not enough where the parts before it differ."""
    most = 0
    for place in places:
        for label in labels:
            pairs = list(zip(reversed(place), reversed(label)))
            count = next((at for at, (own, named) in enumerate(pairs) if own != named), len(pairs))
            if count == len(pairs) or count > 1:
                most = max(most, count)
    return most


def _file_name_depth(places: list[Parts], labels: _Labels) -> int:
    """`grpo_small.yaml` fits `grpo-small` and `grpo/small`; and `grpo_small_7`, if its seed is 7."""
    most = 0
    for place in places:
        for count in (1, 2):
            if len(place) >= count and words_in("/".join(place[-count:])) in labels.file_words:
                above = place[:-count]
                shared = _shared_end([above], [labels.file_folders])
                if shared or not above or not labels.file_folders:
                    most = max(most, count + shared)
    return most
