"""A change in the length of completions, in words."""

from runcard.common.wording import from_to, number

# The end-of-sequence token counts as one.
_EMPTY, _A_WORD_OR_TWO = 1.5, 5


def is_empty(tokens: float) -> bool:
    return tokens <= _EMPTY


def length_change(before: float, after: float) -> str:
    """A clause, in lower case."""
    if is_empty(after):
        return f"the answers became empty, from {number(before)} tokens"
    if after <= _A_WORD_OR_TWO < before / 10:
        return f"the answers became all but empty, {from_to(before, after)} tokens"
    return f"completions {'grew' if after > before else 'shrank'} {from_to(before, after)} tokens"
