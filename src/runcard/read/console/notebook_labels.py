"""What a notebook calls each of its trainings. Its code is only searched, as text."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from runcard.names.hyperparameters import is_listed
from runcard.names.paths import last_name
from runcard.names.words import WORD
from runcard.read.console.notebook_code import trained_methods, without_comments
from runcard.read.console.notebook_outputs import Cell, trainer_table

# The last plain string of the value, as in `output_dir=root + "/ours"`.
_NAMING = re.compile(
    r"""\b(?:output_dir|run_name) *=(?!=)[^,\n]{0,200}?(["'])([^"'\n]{1,200})\1 *(?:[,)]|$)""",
    re.I | re.M,
)
_HEADING = re.compile(r"^#{1,6} +(.+)", re.M)
_NUMBERING = re.compile(r"^\W*(?:(?:step|part|cell|section|task) *)?\d+(?:\.\d+)*[a-z]?[.):]* +", re.I)
_OF_ANY_TRAINING = {"train", "training", "trainer", "run", "start", "the", "model", "loop", "with", "a"}
_SETTING = re.compile(
    r"\b([a-z_]{1,40}) *[=:] *(\d+(?:\.\d+)?(?:e-?\d+)?) *(?=[,)|;\"]|\s+[a-z_]+ *[=:]|$)", re.I | re.M
)
# Such as `--- Starting training: lora_r8 ---`, or `=== Training LoRA r=8 ===`.
_ANNOUNCED = re.compile(
    r"^(?:[^\w\n]*(?:(?:start(?:ing)?|running) +(?:training|run|experiment)(?: +for)?"
    r"|run name|experiment) *: *"
    r"|[-=#*]{3,} *(?:starting|running|training) +(?!training\b|evaluation\b))"
    r"([a-z][\w .=+-]{0,60}?)[ =#*.-]*$",
    re.I | re.M,
)
_ADAPTER = re.compile(r"\b(Lora|AdaLora|LoHa|LoKr|IA3|Vera|PrefixTuning|PromptTuning|PromptEncoder)Config\(")
_RANK = re.compile(r"\br *= *(\d{1,4})\b")
# A longer line is a sentence.
_MOST_WORDS = 5
_MOST_SETTINGS, _NEAR_CHARACTERS = 3, 20_000


def labels_of(cells: Sequence[Cell], positions: Sequence[int]) -> list[str]:
    """For the trainings that begin in the cells at `positions`. Empty unless something tells all apart."""
    leading_up = [cells[before + 1 : at + 1] for before, at in pairwise([-1, *positions])]
    methods = trained_methods([cell.code for cell in cells])
    by_method = [methods[at] for at in positions]
    by_comment = [_opening_comment(cells[at]) for at in positions]
    by_folder, by_heading = list(map(_folder, leading_up)), list(map(_heading, leading_up))
    for labels in (by_folder, by_method, by_heading, by_comment, list(map(_adapter, leading_up))):
        if all(labels) and len(set(labels)) == len(labels):
            return labels
    return [""] * len(positions)


def _printed_before(cell: Cell, trainings: int) -> list[str]:
    """For each of a cell's trainings, what was printed above its table."""
    found: list[str] = []
    printed = ""
    for html, preface in zip(cell.html, cell.prefaces):
        printed += preface
        if (table := trainer_table(html)) and table.rows:
            # A table that was drawn twice has nothing above it.
            found.append(found[-1] if found and not printed else printed)
            printed = ""
    return found if len(found) == trainings else [""] * trainings


def printed_titles(cell: Cell, trainings: int) -> list[str]:
    """For each of a cell's trainings, the name by which it was announced, if any."""
    titles = []
    for printed in _printed_before(cell, trainings):
        announced = _ANNOUNCED.findall(printed[-_NEAR_CHARACTERS:])
        titles.append(_title(announced[-1]) if announced else "")
    return titles


def settings_before(cell: Cell, trainings: int) -> list[dict[str, str]]:
    """For each of a cell's trainings, the numbers that were set: in its code, or printed above its table."""
    found = list(map(_settings_in, _printed_before(cell, trainings)))
    return [_settings_in(without_comments(cell.code)) | found[0]] if trainings == 1 else found


def labels_by_settings(settings: Sequence[Mapping[str, str]]) -> list[str]:
    """Such as `beta=0.1`. Empty unless the settings that all state tell all apart."""
    shared = [name for name in settings[0] if all(name in stated for stated in settings)]
    varied = [name for name in shared if len({float(stated[name]) for stated in settings}) > 1]
    for names in (*([name] for name in varied), varied[:_MOST_SETTINGS]):
        labels = [",".join(f"{name}={stated[name]}" for name in names) for stated in settings]
        if len(set(labels)) == len(labels):
            return labels
    return [""] * len(settings)


def _settings_in(text: str) -> dict[str, str]:
    pairs = _SETTING.findall(text[-_NEAR_CHARACTERS:])
    return {name.lower(): value for name, value in pairs if is_listed(name.lower())}


def _folder(cells: Sequence[Cell]) -> str:
    named = [match[2] for cell in cells for match in _NAMING.finditer(without_comments(cell.code))]
    label = last_name(named[-1]) if named else ""
    return "" if "{" in label else label


def _adapter(cells: Sequence[Cell]) -> str:
    """Such as `lora-r8`, if the cells set up only one."""
    code = "\n".join(without_comments(cell.code) for cell in cells)
    methods, ranks = set(_ADAPTER.findall(code)), set(_RANK.findall(code))
    if len(methods) != 1 or len(ranks) > 1:
        return ""
    return "-r".join([methods.pop().lower(), *ranks])


def _heading(cells: Sequence[Cell]) -> str:
    """The nearest that says more than "Training". A text cell of one short line is a heading too."""
    for cell in reversed(cells):
        for heading in reversed(_HEADING.findall(cell.prose) or [cell.prose]):
            if label := _label(heading):
                return label
    return ""


def _opening_comment(cell: Cell) -> str:
    first_line = cell.code.lstrip().partition("\n")[0]
    return _label(first_line) if first_line.startswith("# ") else ""


def _title(announced: str) -> str:
    """A single word is a name as it stands."""
    return _label(announced.replace("=", "")) if " " in announced else announced


def _label(title: str) -> str:
    words = WORD.findall(_NUMBERING.sub("", title))
    telling = [word for word in words if word.lower() not in _OF_ANY_TRAINING]
    return "-".join(telling) if len(telling) <= _MOST_WORDS else ""
