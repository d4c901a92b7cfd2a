"""The texts to search for leaks, each with the place to name: first the inputs, then the output."""

import base64
import html
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote

from markupsafe import Markup

from runcard.common.errors import RuncardError
from runcard.compare.results import Report
from runcard.config.settings import REPORT_FILE, SETTINGS_FILE
from runcard.present.authored.blocks import Authored
from runcard.present.authored.directives import parse_directive
from runcard.present.authored.options import label_pairs
from runcard.present.authored.specials import INNER_DIRECTIVE
from runcard.present.charts import runtime
from runcard.present.pages.environment import boot_script, script, stylesheet
from runcard.read.authors_files import Manuscript, embedded_image
from runcard.read.manuscript import impersonal_fields

_DIRECTIVE = re.compile(r"\{\{([^{}]*+(?:\{[^{}]*+\}[^{}]*+)*+)\}\}")
_SHOWN_OPTIONS = ("caption", "id", "xlabel", "ylabel")
_IMAGE = re.compile(
    r"""(?:\]\(<?|\]: |src=["'])([^()<>"'\n]{1,300}?\.(?:png|jpe?g|gif|svg|webp))(?!\w)""", re.I
)
# The address of a link within the report. It is renamed with its run, or dropped if it leads nowhere.
_INNER_ADDRESS = re.compile(
    r"""(\]\(<?|^ {0,3}\[[^\]^\n]+\]: *<?|href=["']?)"""
    r"""(?:#|(?:\./)?(?:index|compare|run-[\w-]+)\.html)[^\s()<>"']*""",
    re.M,
)
_ADDRESS = re.compile(r'href="([^"#][^"]*)"')
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_PACKED = re.compile(r'(?:(?<=base64,)|(?<=[">])(?=eF))[A-Za-z0-9+/]{16,}=*')
# These have been searched or stripped already.
_EMBEDDED_IMAGE = re.compile(r"data:image/[\w+]+;base64,[A-Za-z0-9+/]*=*")
_ESCAPE = re.compile(r"\\u([0-9a-f]{4})|\\([_%&#${}])")
_TEXT_IN_BYTES = re.compile(rb"[ -~]{12,}")
_OWN_PHRASES = ("Welch's method",)


@dataclass(frozen=True)
class Text:
    place: str
    content: str
    # What the author can do about a leak in it.
    remedy: str = ""
    # Its lines are those of a file that the author can open.
    has_lines: bool = False
    is_binary: bool = False


def authors_texts(report: Report, manuscript: Manuscript | None, authored: Authored | None) -> Iterator[Text]:
    if manuscript:
        fields = ["\n" * (field.line - 1) + field.value for field in impersonal_fields(manuscript)]
        for source in (*fields, manuscript.body):
            yield Text(REPORT_FILE, _shown_source(source), "Reword it", has_lines=True)
    yield Text("the title", report.title, "Reword it")
    names = [group.name for group in report.groups] + [experiment.name for experiment in report.experiments]
    names += [result.run.name for result in report.results]
    names += [model.name for score_table in report.benchmarks.tables for model in score_table.models]
    for name in dict.fromkeys(names):
        yield Text(f"the name '{name}' in {SETTINGS_FILE}", name, "Choose another")
    # A directive within code is shown as it was typed.
    for piece in authored.pieces if authored else ():
        if isinstance(piece, Markup):
            for typed in _DIRECTIVE.findall(piece.striptags()):
                yield Text(f"{REPORT_FILE}, in code", typed, "Reword it")


def rendered_texts(authored: Authored | None) -> Iterator[Text]:
    """Markdown's escapes and emphasis can hide in the source what a reader sees."""
    if authored:
        whole = Markup().join(piece for piece in authored.pieces if isinstance(piece, Markup))
        yield Text(REPORT_FILE, whole.striptags(), "Reword it")


def link_addresses(authored: Authored | None) -> Iterator[Text]:
    """As a browser shows them. In an address, an underscore ends a name as a hyphen does."""
    if authored is None:
        return
    for piece in (*authored.pieces, authored.title and authored.title.html):
        if isinstance(piece, Markup):
            for address in map(html.unescape, _ADDRESS.findall(piece)):
                place = f"{REPORT_FILE}, in the link to {address}"
                yield Text(place, unquote(address).replace("_", "-"), "Remove the link")


def _shown_source(source: str) -> str:
    """Directives and links name runs in order to find them, and comments and image paths are dropped."""

    def blank(match: re.Match[str]) -> str:
        return "\n" * match[0].count("\n")

    def shown_options(match: re.Match[str]) -> str:
        shown = []
        with suppress(RuncardError):
            options = parse_directive(match[1].replace("\n", " ")).options
            shown += [options[name] for name in _SHOWN_OPTIONS if name in options]
            shown += label_pairs(options).values()
        return " ".join(shown) + blank(match)

    # Values go first, since a caption may hold one.
    source = INNER_DIRECTIVE.sub(blank, _COMMENT.sub(blank, source))
    source = _INNER_ADDRESS.sub(r"\1", _DIRECTIVE.sub(shown_options, source))
    return _IMAGE.sub(lambda match: match[0] if "://" in match[1] else " ", source)


def image_texts(manuscript: Manuscript | None) -> Iterator[Text]:
    """The words in each drawing. Other images have none, once their metadata is gone."""
    if manuscript is None:
        return
    for source in dict.fromkeys(_IMAGE.findall(_COMMENT.sub("", manuscript.text))):
        if not source.lower().endswith(".svg"):
            continue
        with suppress(RuncardError):  # It is merely linked to.
            packed = embedded_image(manuscript.folder, source, bare=True).partition(",")[2]
            drawing = base64.b64decode(packed).decode(errors="replace")
            place = f"the image {source}"
            yield Text(place, html.unescape(_EMBEDDED_IMAGE.sub("", drawing)), "Edit the image")
            for inner in _PACKED.findall(drawing):
                yield Text(f"a picture within {place}", _unpacked(inner), "Edit the image", is_binary=True)


def logged_names(report: Report) -> Iterator[Text]:
    for result in report.results:
        for key in result.shown.vocabulary.meanings:
            yield Text(f"the metric {key}", key, "List the metric under hide_metrics")
    for evaluation in report.benchmarks.evaluations:
        score = evaluation.score
        names = [score.benchmark, score.part_of, score.metric, *score.protocol.values()]
        yield Text(f"the scores in {score.source}", ", ".join(names), "Reword it")


def logged_values(report: Report) -> Iterator[Text]:
    for result in report.results:
        for name, value in result.run.settings.items():
            yield Text(f"the setting {name} of {result.original_name}", f"{name} = {value}")
        for warning in result.run.warnings:
            yield Text(f"a warning about {result.original_name}", str(warning), "Remove its cause")


def output_texts(files: Mapping[str, str | bytes]) -> Iterator[Text]:
    vega = runtime.vega_runtime()
    own_code = (vega, runtime.packed(vega), runtime.CREDIT, script(), boot_script(), stylesheet())
    for name, content in files.items():
        yield Text("the name of a file to be written", name)
        if isinstance(content, bytes):
            yield Text(f"the metadata of {name}", _readable(content), is_binary=True)
            continue
        for code in own_code:
            content = content.replace(code, "")
        content = _EMBEDDED_IMAGE.sub("", content)
        for packed in _PACKED.findall(content):
            yield Text(f"data packed in {name}", _unpacked(packed))
        content = _unescaped(_PACKED.sub("", content))
        for phrase in _OWN_PHRASES:
            content = content.replace(phrase, "")
        yield Text(f"what would be written to {name}", content)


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
