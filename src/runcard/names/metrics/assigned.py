"""The roles and directions that `runcard.toml` gives to keys, and the lines that give them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from runcard.names.identifiers import matches
from runcard.names.metrics.describe import split_of
from runcard.names.metrics.meaning import Meaning, in_role, of_function, plain
from runcard.names.metrics.roles import Basis, Role

NO_ROLE = "none"
ROLE_NAMES = (*(role.value for role in Role if role != Role.RL_LOSS), NO_ROLE)
# The author's word beats every listed spelling.
_RANK = -1


@dataclass(frozen=True)
class Assignment:
    """What the author says of the keys that match `pattern`. None leaves a thing as it was found."""

    pattern: str
    role: str | None = None
    direction: int | None = None
    # Empty for training; else "evaluation", or the name of an evaluation set.
    split: str | None = None
    function: str | None = None


def assignment_for(meaning: Meaning, assignments: Sequence[Assignment]) -> Assignment | None:
    """The last that names the key. Failing that, an evaluation follows its training counterpart."""
    for assignment in reversed(assignments):
        if matches(meaning.key, assignment.pattern):
            return assignment
    for assignment in reversed(assignments):
        twin = ("", split_of(meaning.key)[1])
        if meaning.split and assignment.split is None and split_of(assignment.pattern) == twin:
            return assignment
    return None


def as_assigned(meaning: Meaning, assignment: Assignment, base: str) -> Meaning:
    """Without the direction, which is applied once the kind of run has had its say."""
    key = meaning.key
    split = meaning.split if assignment.split is None else assignment.split
    name = assignment.role or meaning.role
    if name is None:
        return replace(meaning, split=split, basis=Basis.ASSIGNED)
    if name == NO_ROLE:
        return replace(plain(key, base, split), basis=Basis.ASSIGNED)
    role = Role(name)
    if role in (Role.FUNCTION, Role.FUNCTION_STD):
        return of_function(key, role, assignment.function or meaning.function or base, split, Basis.ASSIGNED)
    if assignment.role is None:
        return replace(meaning, split=split)
    return in_role(key, role, split, _RANK, Basis.ASSIGNED)


def role_name(role: Role) -> str:
    return (Role.LOSS if role == Role.RL_LOSS else role).value


def assigning_line(key: str, role: str) -> str:
    """For the `[metrics]` table."""
    return f'"{escaped(key)}" = "{role}"'


def escaped(key: str) -> str:
    """As within a TOML string. Backticks and runs of spaces are escaped too, to survive on a page."""
    characters = []
    for before, character in zip(f"_{key}", key):
        if character in '"\\':
            character = f"\\{character}"
        elif character == "`" or character == before == " " or not character.isprintable():
            character = f"\\U{ord(character):08X}"
        characters.append(character)
    return "".join(characters)
