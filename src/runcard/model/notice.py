"""Something that a reader should know of how a file was read, and that stops nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Code:
    """A kind of notice. It is declared beside the code that gives it."""

    name: str
    # For `str.format`, with `subject` and the names of the data.
    text: str

    def notice(self, subject: str = "", **data: str | int) -> "Notice":
        return Notice(self, subject, data)


@dataclass(frozen=True)
class Notice:
    """To act on one, look at its code, and never at its text."""

    code: Code
    # The file or the key that it is about, if that is not the run itself.
    subject: str = ""
    data: Mapping[str, str | int] = field(default_factory=dict, hash=False)

    def __str__(self) -> str:
        return self.code.text.format(subject=self.subject, **self.data)
