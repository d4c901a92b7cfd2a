"""Search the inputs and the finished output for anything identifying."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from runcard.common.errors import RuncardError
from runcard.compare.results import Report
from runcard.config.settings import SETTINGS_FILE
from runcard.present.anonymity import texts
from runcard.present.anonymity.own_words import has_foreign_word, is_foreign
from runcard.present.anonymity.scrub import Secrets
from runcard.present.anonymity.shapes import (
    BYLINE,
    COMPACT_DATE,
    COUNTED,
    DATE,
    LISTED_NUMBERS,
    PARTIAL_DATE,
    PATH,
    SHAPES,
)
from runcard.present.anonymity.texts import Text
from runcard.present.authored.blocks import Authored
from runcard.read.authors_files import Manuscript

_MOST_SHOWN = 10
# How many characters on each side show where a leak stands.
_AROUND = 30
# A word ends where the letters do, or where a capital begins the next.
_WORD_START, _WORD_END = (
    "(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z][a-z]{3}))",
    "(?:(?![A-Za-z])|(?<=[a-z])(?=[A-Z][a-z]{3}))",
)


_BETWEEN_WORDS = re.compile(r"[\s_-]+|(?<=[a-z])(?=[A-Z][a-z])")


class _Source(Enum):
    """The more of a text a person chose, the less in it is there by chance."""

    AUTHOR = auto()
    LOGGED_NAME = auto()
    OTHER = auto()


@dataclass(frozen=True)
class _Leak:
    text: Text
    kind: str
    start: int
    stop: int

    @property
    def words(self) -> str:
        return " ".join(self.text.content[self.start : self.stop].split())

    def __str__(self) -> str:
        text = self.text
        line = text.content.count("\n", 0, self.start) + 1
        found = f"{text.place}{f', line {line}' if text.has_lines else ''}: '{self.words}' ({self.kind})"
        if text.remedy:
            return f"{found}. {text.remedy}."
        around = text.content[max(self.start - _AROUND, 0) : self.stop + _AROUND]
        return f"{found}, in: {' '.join(around.split())}"


def refuse_leaks(
    files: Mapping[str, str | bytes],
    report: Report,
    manuscript: Manuscript | None,
    authored: Authored | None,
    secrets: Secrets,
    allowed: Sequence[str],
) -> None:
    # A phrase may be wrapped over two lines.
    phrases = (re.escape(phrase).replace(r"\ ", r"\s+") for phrase in sorted(allowed, key=len, reverse=True))
    harmless = re.compile("|".join(phrases) or "(?!)", re.I)

    # Some are called after the month of their contest.
    benchmarks = {evaluation.score.benchmark for evaluation in report.benchmarks.evaluations}
    dated = [_any_spelling(name) for name in benchmarks if PARTIAL_DATE.search(name)]
    no_dates = re.compile("|".join([*dated, LISTED_NUMBERS.pattern]), re.I)

    def search(within: Iterable[Text], wanted: Secrets, source: _Source = _Source.OTHER) -> list[_Leak]:
        patterns = _patterns(wanted, source)
        return [leak for text in within for leak in _leaks(text, patterns, harmless, no_dates, source)]

    # A word that every report may hold can be looked for only in what the author wrote.
    words, names, listed = (frozenset(filter(is_foreign, found)) for found in vars(secrets).values())
    foreign, in_logs = Secrets(words, names, listed), Secrets(words, names, secrets.listed)
    # The inputs come first, since that is where a leak can be fixed.
    leaks = search(texts.authors_texts(report, manuscript, authored), secrets, _Source.AUTHOR)
    leaks += search(texts.image_texts(manuscript), foreign)
    leaks += search(texts.logged_names(report), in_logs, _Source.LOGGED_NAME)
    leaks += search(texts.logged_values(report), in_logs)
    leaks = leaks or search(texts.rendered_texts(authored), foreign, _Source.AUTHOR)
    leaks = leaks or search(texts.link_addresses(authored), foreign)
    if leaks := leaks or search(texts.output_texts(files), foreign):
        raise RuncardError(_refusal(leaks))


def _refusal(leaks: list[_Leak]) -> str:
    # What runcard wrote or was given many times is told once.
    distinct: dict[object, _Leak] = {}
    for leak in leaks:
        distinct.setdefault(str(leak) if leak.text.has_lines else leak.words.lower(), leak)
    shown = list(distinct.values())[:_MOST_SHOWN]
    lines = ["Nothing was written, because this could identify you:", *(f"  {leak}" for leak in shown)]
    if len(distinct) > len(shown):
        lines.append(f"  and {len(distinct) - len(shown):,} more")
    words = json.dumps(list(dict.fromkeys(leak.words for leak in shown)), ensure_ascii=False)
    lines.append(
        f"Whatever is harmless may stay if {SETTINGS_FILE} lists it:\n  [anonymize]\n  allow = {words}"
    )
    return "\n".join(lines)


def _patterns(secrets: Secrets, source: _Source) -> dict[str, re.Pattern[str]]:
    def any_of(spellings: Iterable[str], start: str, end: str) -> re.Pattern[str]:
        longest_first = sorted(spellings, key=lambda spelling: (-len(spelling), spelling))
        return re.compile(rf"{start}(?i:{'|'.join(longest_first)}){end}")

    wanted = {
        "a listed word": (list(map(_any_spelling, secrets.listed)), _WORD_START, _WORD_END),
        "a user, host or organisation": (list(map(_any_spelling, secrets.words)), _WORD_START, _WORD_END),
        "a run's name": ([_name_pattern(name, source) for name in secrets.names], r"(?<![^\W_])", ""),
    }
    return {kind: any_of(words, start, end) for kind, (words, start, end) in wanted.items() if words}


def _any_spelling(name: str) -> str:
    """A pattern for its words, joined in any way."""
    return r"[\s_-]*".join(map(re.escape, _words(name)))


def _words(name: str) -> list[str]:
    return list(filter(None, _BETWEEN_WORDS.split(name))) or [name]


def _name_pattern(name: str, source: _Source) -> str:
    """`quokka_sparse` is also in "Quokka sparse" and `quokka_sparse_v2`. "High entropy" is only English."""
    words = _words(name)
    if len(words) > 1 and has_foreign_word(name):
        return rf"{_any_spelling(name)}(?![^\W_])"
    spelled = re.escape(name)
    if source is _Source.AUTHOR:
        spelled = "[_-]".join(map(re.escape, re.split("[_-]", name)))
    spelled = spelled.replace(r"\ ", r"[\s_-]*")
    return rf"(?<!_){spelled}(?!\w)"


def _leaks(
    text: Text,
    names: dict[str, re.Pattern[str]],
    harmless: re.Pattern[str],
    no_dates: re.Pattern[str],
    source: _Source,
) -> Iterator[_Leak]:
    allowed = harmless.sub(_blank, text.content)
    for kind, pattern in names.items():
        for match in pattern.finditer(text.content):
            # To allow a word does not allow a longer name that holds it.
            if allowed[match.start() : match.end()].strip():
                yield _Leak(text, kind, *match.span())
    for kind, pattern in SHAPES.items():
        # The syntax of a PDF is full of what looks like paths.
        if not (text.is_binary and kind == PATH):
            yield from (_Leak(text, kind, *match.span()) for match in pattern.finditer(allowed))
    if source is not _Source.OTHER:
        for match in COMPACT_DATE.finditer(COUNTED.sub(_blank, allowed)):
            yield _Leak(text, DATE, *match.span())
    if source is _Source.AUTHOR:
        for match in PARTIAL_DATE.finditer(no_dates.sub(_blank, SHAPES[DATE].sub(_blank, allowed))):
            yield _Leak(text, DATE, *match.span())
        yield from (_Leak(text, "a byline", *match.span()) for match in BYLINE.finditer(allowed))


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])
