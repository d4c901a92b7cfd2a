"""Give each run the settings of its config: the one named in `runcard.toml`, beside it, or tied to it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from runcard.common.errors import RuncardError, cause, suggest
from runcard.config.settings import SETTINGS_FILE, Settings, settings_error
from runcard.link.config_owners import Fit, fit_of, fits_of, words_of_names
from runcard.link.config_precedence import with_configs_applied
from runcard.link.plan import with_planned_steps
from runcard.link.policy import DECLARED
from runcard.link.subjects import file_subject
from runcard.model.decision import Clue, Fix, Strength
from runcard.model.notice import Code
from runcard.model.run import Config, Run, Tie, warned, with_decisions
from runcard.names.hyperparameters import is_listed
from runcard.names.identifiers import matches, matches_any
from runcard.names.name import seed_stem
from runcard.names.words import pieces_in
from runcard.read.configs.config_files import MAX_CONFIG_BYTES, ConfigReader
from runcard.read.configs.fields import config_of
from runcard.read.files import read_text, stamp
from runcard.read.source import Source, relative

_BESIDE = Clue("beside", Strength.PLACED, "it is beside the log")
_CONFIG_UNREADABLE = Code("config-unreadable", "The config {subject} was not read: {cause}.")


@dataclass(frozen=True)
class ConfigFile:
    """A file that may be some run's config."""

    root: Path
    path: Path


def with_files_beside(run: Run, source: Source) -> Run:
    """They are only noted here, since `runcard.toml` may name another."""
    reader = ConfigReader([source.root])
    for path in source.configs:
        try:
            config = config_of(reader.read(path), Tie.BESIDE, source.relative(path))
        except (RuncardError, OSError) as error:
            run = warned(run, _CONFIG_UNREADABLE.notice(path.name, cause=cause(error)))
            continue
        if _is_about_training(config):
            run = replace(run, configs=(*run.configs, config))
    return run


def configured(
    runs: Sequence[Run], files: Sequence[ConfigFile], roots: Sequence[Path], settings: Settings
) -> list[Run]:
    reader = ConfigReader(roots)
    chosen = _chosen(runs, roots, settings, reader)

    def fix(config: Config, run: str) -> Fix | None:
        # The path counts from the folder with `runcard.toml`, which may be any of several.
        is_nameable = len(roots) == 1 and not config.problem and file_subject(config.file) == config.file
        return {"runs": {run: {"config": config.file}}} if is_nameable else None

    of_the_tree = fits_of(runs, _of_the_tree(files, runs, reader), fix) if files else {}
    result = []
    for run in runs:
        beside = [config for config in run.configs if config.tie is Tie.BESIDE]
        if run in chosen:
            fits = [fit_of(config, {run.name: [DECLARED]}) for config in chosen[run]]
        elif len(beside) == 1:
            fits = [fit_of(beside[0], {run.name: [_BESIDE]}, fix)]
        elif beside:
            # They have no fix, since `config` takes one file in place of all others.
            fits = [fit_of(config, {run.name: [_BESIDE]}) for config in beside]
        else:
            fits = of_the_tree.get(run.name, [])
        result.append(with_planned_steps(_with_configs(run, fits)))
    return result


def _with_configs(run: Run, fits: list[Fit]) -> Run:
    if not fits and not run.configs:
        return run
    configs = [config for config in run.configs if config.tie is Tie.PRINTED]
    configs += [replace(fit.config, clue=fit.decision.clues[0]) for fit in fits if fit.decision.answer]
    run = with_decisions(run, [fit.decision for fit in fits])
    return with_configs_applied(replace(run, configs=tuple(configs)))


def _is_about_training(config: Config) -> bool:
    return any(map(is_listed, config.facts))


def _of_the_tree(files: Sequence[ConfigFile], runs: Sequence[Run], reader: ConfigReader) -> list[Config]:
    """Parsing is slow, so a file must first hold the words of some run's name."""
    names = words_of_names(runs)
    configs = []
    for file in files:
        if (found := stamp(file.path)) is None or found[0] > MAX_CONFIG_BYTES:
            continue
        try:
            words = set(pieces_in(f"{file.path.stem} {read_text(file.path)}"))
            # A seed may come from the file that it extends.
            if any(words.issuperset(name[:-1] if name[-1].isdigit() else name) for name in names if name):
                configs.append(
                    config_of(reader.read(file.path), Tie.ELSEWHERE, relative(file.path, file.root))
                )
        except (RuncardError, OSError) as error:
            configs.append(Config(Tie.ELSEWHERE, relative(file.path, file.root), problem=cause(error)))
    return [config for config in configs if config.problem or config.facts]


def _chosen(
    runs: Sequence[Run], roots: Sequence[Path], settings: Settings, reader: ConfigReader
) -> dict[Run, tuple[Config, ...]]:
    chosen: dict[Run, tuple[Config, ...]] = {}
    for pattern, file in settings.configs.items():
        meant = [run for run in runs if _is_meant(run, pattern, settings)]
        if not meant:
            hint = suggest(pattern, [run.name for run in runs])
            raise settings_error(f"a config is given for '{pattern}', which matches no run. {hint}")
        root = next(root for root in roots if stamp(root / SETTINGS_FILE))
        try:
            configs = (config_of(reader.read(root / file), Tie.ELSEWHERE, _shown_path(file)),) if file else ()
        except (RuncardError, OSError, ValueError) as error:
            raise settings_error(f"cannot read the config '{file}': {cause(error)}.") from None
        chosen |= dict.fromkeys(meant, configs)
    return chosen


def _shown_path(file: str) -> str:
    return Path(file).name if Path(file).is_absolute() else file


def _is_meant(run: Run, pattern: str, settings: Settings) -> bool:
    if matches_any(run.name, settings.groups.get(pattern, ())):
        return True
    return matches(run.name, pattern) or seed_stem(run.name) == pattern
