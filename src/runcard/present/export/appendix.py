"""The tables of a paper's appendix: settings and compute."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from runcard.common.wording import duration, listed, number
from runcard.compare.results import Group, Origin, Report, RunResult
from runcard.names.hyperparameters import Setting, own_name, short_names
from runcard.present.export.escaping import csv_text
from runcard.present.export.tables import latex_table, markdown_table
from runcard.present.prose.labels import setting_text
from runcard.present.tables.cells import Row, Table

UNKNOWN = "–"
# A float cannot break across pages, and a wider one would be scaled down too far.
_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 45, 4, 36
_LIBRARIES = {"trl": "TRL", "pytorch": "PyTorch", "peft": "PEFT", "vllm": "vLLM", "deepspeed": "DeepSpeed"}
_HARDWARE = {"gpu_model": "GPU", "num_processes": "Processes"}
# How often the log and the checkpoints were written says nothing about the training.
_HOUSEKEEPING = {"logging_steps", "save_steps", "save_strategy", "logging_nan_inf_filter"}


def appendix_files(report: Report, *, full_width: bool) -> dict[str, str]:
    if not report.results:
        return {}
    files = _files("compute", [_compute_table(report.results)], _compute_csv(report.results), full_width)
    settings = {group: of_group for group in report.groups if (of_group := settings_of(group, report))}
    if settings:
        shared = _shared(settings)
        tables = _settings_tables(settings, shared, lacking=[g for g in report.groups if g not in settings])
        files |= _files("settings", tables, _settings_csv(settings, shared), full_width)
    return files


def _files(name: str, tables: list[Table], csv: str, full_width: bool) -> dict[str, str]:
    parts = [part for table in tables for part in _in_parts(table)]
    labels = [name, *(f"{name}-{number}" for number in range(2, len(parts) + 1))]
    latex = (latex_table(part, label, full_width=full_width) for part, label in zip(parts, labels))
    return {
        f"tables/{name}.tex": "\n".join(latex),
        f"tables/{name}.md": "\n".join(map(markdown_table, tables)),
        f"tables/{name}.csv": csv,
    }


def _in_parts(table: Table) -> list[Table]:
    """Each fits a page, and repeats the first column."""
    width = len(table.headings)
    parts: list[Table] = []
    for left in range(1, width, _MOST_COLUMNS):
        columns = [0, *range(left, min(left + _MOST_COLUMNS, width))]
        for top in range(0, len(table.rows), _MOST_ROWS):
            rows = [[_short(row.cells[at]) for at in columns] for row in table.rows[top : top + _MOST_ROWS]]
            caption = f"{table.caption.partition('.')[0]}, continued." if parts else table.caption
            parts.append(plain_table([table.headings[at] for at in columns], rows, caption))
    return parts


def _short(text: str) -> str:
    """From its middle, since names often differ at their ends."""
    half = _LONGEST_CELL // 2
    return text if len(text) <= _LONGEST_CELL else f"{text[:half]}…{text[1 - half :]}"


def plain_table(headings: Iterable[str], rows: Iterable[Iterable[str]], caption: str) -> Table:
    return Table(tuple(headings), tuple(Row(None, tuple(cells)) for cells in rows), caption, records=())


def settings_of(group: Group, report: Report) -> dict[str, str]:
    """Those on its runs' pages, and any other in which an experiment shows it to differ."""
    names = dict.fromkeys(name for member in group.members for name in member.run.settings)
    settings = {
        name: _joined(member.run.settings.get(name) for member in group.members)
        for name in names
        if not _is_about_compute(name) and own_name(name) not in _HOUSEKEEPING
    }
    for experiment in report.experiments:
        for varied in experiment.differences.varied:
            is_known = any(f".{name}".endswith(f".{varied.name}") for name in names)
            if group.id in varied.by_group and not (is_known and varied.origin == Origin.SETTINGS):
                settings[varied.label] = setting_text(varied.by_group[group.id])
    return settings


def _joined(values: Iterable[Setting | None]) -> str:
    """Of a group's seeds."""
    return ", ".join(dict.fromkeys(setting_text(value) for value in values if value is not None))


def _is_about_compute(name: str) -> bool:
    return name in _HARDWARE or name.endswith("_version")


def _shared(settings: dict[Group, dict[str, str]]) -> dict[str, str]:
    first, *others = settings.values()
    return {
        name: first[name]
        for name in sorted(first)
        if all(of_group.get(name) == first[name] for of_group in others)
    }


def _settings_tables(
    settings: dict[Group, dict[str, str]], shared: dict[str, str], lacking: list[Group]
) -> list[Table]:
    every = sorted({name for of_group in settings.values() for name in of_group})
    short = short_names(every)
    differing = [name for name in every if name not in shared]
    note = f" None were found for {listed([group.name for group in lacking])}." if lacking else ""
    tables = []
    if shared:
        whose = "Settings" if len(settings) == 1 else "Settings that the runs share"
        rows = [(short[name], value) for name, value in shared.items()]
        tables.append(plain_table(("Setting", "Value"), rows, f"{whose}.{note}"))
    if not differing:
        return tables
    headings = ["Run", *(short[name] for name in differing)]
    cells = [
        [group.name, *(of_group.get(name, UNKNOWN) for name in differing)]
        for group, of_group in settings.items()
    ]
    caption = f"Settings that differ.{'' if shared else note}"
    if any(UNKNOWN in row for row in cells):
        caption += " A dash is a setting that was not set or not recorded."
    if len(differing) > max(len(settings), _MOST_COLUMNS):
        headings, *cells = map(list, zip(["Setting", *headings[1:]], *cells))
    return [*tables, plain_table(headings, cells, caption)]


def _settings_csv(settings: dict[Group, dict[str, str]], shared: dict[str, str]) -> str:
    rows: list[list[object]] = [[name, True, "", value] for name, value in shared.items()]
    for group, of_group in settings.items():
        rows += [[name, False, group.name, of_group[name]] for name in sorted(of_group) if name not in shared]
    return csv_text([["setting", "shared", "run", "value"], *rows])


def compute_of(result: RunResult) -> dict[str, str]:
    """Only what is known."""
    run, summary = result.run, result.shown
    facts = {
        "Steps" if run.step_name == "Step" else f"Length ({run.step_name.lower()})": f"{run.last_step:,}"
    }
    if summary.tokens:
        facts["Tokens"] = number(summary.tokens)
    if summary.runtime:
        facts["Runtime"] = duration(summary.runtime)
    return facts | {name: str(value) for name, value in _machinery(result).items()}


def _machinery(result: RunResult) -> dict[str, Setting]:
    settings = result.run.settings
    found = {heading: settings[name] for name, heading in _HARDWARE.items() if name in settings}
    for name in sorted(settings):
        if name.endswith("_version"):
            library = own_name(name).removesuffix("_version")
            found[_LIBRARIES.get(library, library.capitalize())] = settings[name]
    return found


def _compute_table(results: Sequence[RunResult]) -> Table:
    facts = [compute_of(result) for result in results]
    first, *others = map(_machinery, results)
    shared = {
        name: value for name, value in first.items() if all(of_run.get(name) == value for of_run in others)
    }
    headings = [
        name for name in dict.fromkeys(name for of_run in facts for name in of_run) if name not in shared
    ]
    rows = [
        [e.run.name, *(of_run.get(name, UNKNOWN) for name in headings)] for e, of_run in zip(results, facts)
    ]
    table = plain_table(["Run", *headings], rows, "Compute.")
    notes = []
    if any(UNKNOWN in row for row in rows):
        notes.append("A dash was not recorded.")
    if "Runtime" in headings:
        notes.append(
            "Runtime is the trainer's own figure, which for a resumed run covers only its last launch."
        )
    if shared:
        notes.append(f"In every run: {', '.join(f'{name} {value}' for name, value in shared.items())}.")
    totals = _totals(results)
    if others and totals:
        total = Row(None, ("Total", *(totals.get(name, "") for name in headings)))
        table = replace(table, rows=(*table.rows, total))
    return replace(table, caption=" ".join([table.caption, *notes]))


def _totals(results: Sequence[RunResult]) -> dict[str, str]:
    """Of what every run recorded."""
    totals = {}
    if all(result.run.step_name == "Step" for result in results):
        totals["Steps"] = f"{sum(result.run.last_step for result in results):,}"
    if all(result.shown.tokens for result in results):
        totals["Tokens"] = number(sum(result.shown.tokens or 0 for result in results))
    if all(result.shown.runtime for result in results):
        totals["Runtime"] = duration(sum(result.shown.runtime or 0 for result in results))
    return totals


def _compute_csv(results: Sequence[RunResult]) -> str:
    machinery = [_machinery(result) for result in results]
    names = list(dict.fromkeys(name for of_run in machinery for name in of_run))
    rows: list[list[object]] = []
    for result, of_run in zip(results, machinery):
        run, summary = result.run, result.shown
        rows.append(
            [run.name, run.last_step, run.step_name, summary.tokens, summary.runtime, *map(of_run.get, names)]
        )
    return csv_text(
        [["run", "steps", "step_name", "tokens", "runtime_seconds", *map(str.lower, names)], *rows]
    )
