"""Where along their training runs are compared."""

import math
import re
from dataclasses import dataclass
from enum import StrEnum, auto

from runcard.common.errors import RuncardError
from runcard.common.wording import number


class Where(StrEnum):
    END = auto()
    BEST = auto()
    # The last step that all runs reached.
    COMMON = auto()
    STEP = auto()
    EPOCH = auto()
    TOKENS = auto()


AXES = (Where.STEP, Where.EPOCH, Where.TOKENS)
_WORDS = {"last": Where.END, "final": Where.END, "common step": Where.COMMON}
_AMOUNT = re.compile(r"(\d+(?:\.\d+)?(?:e\+?\d+)?) ?([kmb]\b)?")
_UNITS = {"": Where.STEP, "step": Where.STEP, "epoch": Where.EPOCH, "token": Where.TOKENS}
_MULTIPLES = {None: 1, "k": 1e3, "m": 1e6, "b": 1e9}


@dataclass(frozen=True)
class Point:
    where: Where = Where.END
    # For a point on one of the `AXES`.
    amount: float = 0

    @property
    def text(self) -> str:
        """As an author writes it."""
        return f"{self.where} {self.amount:.12g}" if self.where in AXES else str(self.where)

    @property
    def words(self) -> str:
        """To follow "at"."""
        return {
            Where.END: "their own ends",
            Where.BEST: "their best",
            Where.COMMON: "the last step that all reached",
            Where.STEP: f"step {self.amount:,.0f}",
            Where.EPOCH: f"epoch {self.amount:.3g}",
            Where.TOKENS: f"{number(self.amount)} tokens",
        }[self.where]


def parse_point(text: str) -> Point:
    plain = re.sub(r"(?<=\d)[,_](?=\d{3}(?!\d))", "", text.lower())
    plain = " ".join(re.split(r"[\s:=_]+", plain)).strip()
    if plain in (*_WORDS, Where.END, Where.BEST, Where.COMMON):
        return Point(_WORDS.get(plain) or Where(plain))
    amount = _AMOUNT.search(plain)
    unit = _AMOUNT.sub("", plain, count=1).strip().removesuffix("s")
    value = float(amount[1]) * _MULTIPLES[amount[2]] if amount else 0
    if unit not in _UNITS or not 0 < value < math.inf:
        raise RuncardError(
            f"at must be end, best, common, or a point such as 'step 100', 'epoch 2' or 'tokens 5M', "
            f"not '{text}'."
        )
    return Point(_UNITS[unit], value)
