"""Search the finished output for anything identifying, inside packed data too."""

import base64
import html
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from runcard.anonymity.scrub import Secrets
from runcard.authored.specials import INNER_DIRECTIVE
from runcard.charts.runtime import vega_runtime
from runcard.errors import RuncardError
from runcard.pages.environment import TEMPLATES
from runcard.readers.settings.identity import PUBLISHERS
from runcard.results import Report
from runcard.settings import REPORT_FILE, SETTINGS_FILE

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_KINDS = {
    "a path": r"(?<![\w.<])/(?:home|Users|root|mnt|scratch|data|nfs|gpfs|lustre|work|workspace)/[\w.-]+"
    r"|\b[A-Z]:\\\w+",
    "a tracker link": r"(?:wandb\.ai|comet\.(?:com|ml)|neptune\.ai|tensorboard\.dev|\.hf\.space)[\w/.-]*",
    "an account link": r"(?:github\.com|gitlab\.com|huggingface\.co|hf\.co)/(?:datasets/|spaces/)?"
    rf"(?!(?i:{'|'.join(PUBLISHERS)}|papers|docs|blog|datasets|spaces)(?![\w-]))[\w.-]+"
    r"|(?<![\w-])(?!vega\.)[\w-]{1,40}\.github\.io",  # Every chart names its schema at Vega's.
    "an e-mail address": r"(?<![\w.+-])[\w.+-]{1,64}@[A-Za-z][\w-]*\.[a-z]{2,}",
    "a date": rf"\b20\d\d[-/][01]\d[-/][0-3]\d|\b[0-3]?\d[./][01]?\d[./]20\d\d\b"
    rf"|\b\d\d? {_MONTH},? 20\d\d|\b{_MONTH} \d\d?, 20\d\d",
}
_PACKED = re.compile(r'(?:(?<=base64,)|(?<=[">])(?=eF))[A-Za-z0-9+/]{16,}=*')
_ESCAPE = re.compile(r"\\u([0-9a-f]{4})|\\([_%&#${}])")
_TEXT_IN_BYTES = re.compile(rb"[ -~]{12,}")
_MOST_SHOWN = 10


def refuse_leaks(
    files: Mapping[str, str | bytes],
    report: Report,
    manuscript: str,
    secrets: Secrets,
    allowed: Sequence[str],
) -> None:
    harmless = re.compile("|".join(map(re.escape, allowed)) or "(?!)", re.I)

    def search(texts: Iterable[tuple[str, str]], wanted: Secrets) -> list[str]:
        return list(_search(((place, harmless.sub(" ", text)) for place, text in texts), _patterns(wanted)))

    # The author's own text comes first, since that is where a leak can be fixed.
    leaks = search(_authors_texts(report, manuscript), secrets)
    leaks += search(_logged_texts(report), Secrets(frozenset(), frozenset(), secrets.listed))
    # A word that runcard uses itself can only be looked for above.
    foreign = Secrets(*(frozenset(filter(_is_foreign, words)) for words in vars(secrets).values()))
    if leaks := leaks or search(_output_texts(files), foreign):
        raise RuncardError(
            "Nothing was written, because this could identify you:\n  "
            + "\n  ".join(list(dict.fromkeys(leaks))[:_MOST_SHOWN])
            + f"\nReword it; or, if it is harmless, list it in {SETTINGS_FILE} "
            'under [anonymize] as allow = ["..."].'
        )


def _patterns(secrets: Secrets) -> dict[str, re.Pattern[str]]:
    def any_of(words: Iterable[str], neighbour: str) -> re.Pattern[str]:
        spelled = (
            re.escape(word).replace(r"\ ", r"[\s_-]*") for word in sorted(words, key=lambda w: (-len(w), w))
        )
        return re.compile(rf"(?<!{neighbour})(?:{'|'.join(spelled) or '(?!)'})(?!{neighbour})", re.I)

    return {
        "a listed word": any_of(secrets.listed, "[a-z]"),
        "a user, host or organisation": any_of(secrets.words, "[a-z]"),
        "a run's name": any_of(secrets.names, r"\w"),
    } | {kind: re.compile(pattern) for kind, pattern in _KINDS.items()}


def _search(texts: Iterable[tuple[str, str]], patterns: dict[str, re.Pattern[str]]) -> Iterator[str]:
    for place, text in texts:
        for kind, pattern in patterns.items():
            if match := pattern.search(text):
                line = f", line {text.count(chr(10), 0, match.start()) + 1}" if "\n" in text else ""
                yield f"{place}{line}: '{match[0]}' ({kind})"


def _authors_texts(report: Report, manuscript: str) -> Iterator[tuple[str, str]]:
    def blanked(match: re.Match[str]) -> str:
        shown = re.findall(r'caption="[^"]*"|\bid=\S+', match[0].replace("\n", " "))
        return " ".join(shown) + "\n" * match[0].count("\n")

    # Values go first, since a caption may hold one.
    manuscript = INNER_DIRECTIVE.sub(blanked, manuscript)
    # Directives name runs in order to find them, and comments and image paths are dropped.
    yield (
        REPORT_FILE,
        re.sub(
            r"\{\{.*?\}\}|<!--.*?-->|(?<=\]\()[^)\s]+\.(?:png|jpe?g|gif|svg|webp)(?=\))",
            blanked,
            manuscript,
            flags=re.S,
        )
        + "\n",
    )
    yield "the title", report.title
    for group in report.groups:
        yield "a display name", " ".join([group.name, *(member.run.name for member in group.members)])


def _logged_texts(report: Report) -> Iterator[tuple[str, str]]:
    for entry in report.entries:
        logged = (*entry.shown.vocabulary.meanings, *map(str, entry.run.settings.values()))
        yield f"a metric or setting of {entry.original_name}", " ".join(logged)


def _output_texts(files: Mapping[str, str | bytes]) -> Iterator[tuple[str, str]]:
    for name, content in files.items():
        yield "a file name", name
        if isinstance(content, bytes):
            yield name, _readable(content)
            continue
        content = content.replace(vega_runtime(), "") if name.endswith((".html", ".htm", ".js")) else content
        for packed in _PACKED.findall(content):
            yield f"data packed in {name}", _unpacked(packed)
        yield name, _unescaped(_PACKED.sub("", content))


def _unpacked(packed: str) -> str:
    data = base64.b64decode(
        packed.rstrip("=")[: len(packed.rstrip("=")) // 4 * 4] if len(packed) % 4 else packed
    )
    with suppress(zlib.error):
        return _unescaped(zlib.decompress(data).partition(b"\n")[0].decode())
    return _readable(data)


def _readable(data: bytes) -> str:
    """The metadata of an image or a PDF. A figure's own text is searched in its SVG twin."""
    return " ".join(found.decode() for found in _TEXT_IN_BYTES.findall(data.replace(b"\0", b" ")))


def _unescaped(text: str) -> str:
    return html.unescape(_ESCAPE.sub(lambda match: match[2] or chr(int(match[1], 16)), text))


@cache
def _own_text() -> str:
    sources = [*Path(__file__).parent.parent.rglob("*.py"), *TEMPLATES.rglob("*.*")]
    svg_words = "xmlns xlink version miterlimit translate matrix"
    return " ".join([svg_words, *(path.read_text(encoding="utf-8") for path in sources)]).lower()


def _is_foreign(word: str) -> bool:
    return not re.search(rf"(?<![a-z]){re.escape(word.lower())}(?![a-z])", _own_text())
