"""Make the links of `report.md` lead where the author meant, and name those that lead nowhere."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from urllib.parse import unquote

from runcard.compare.results import Report
from runcard.names.identifiers import slugs
from runcard.present.authored.blocks import PageLink
from runcard.present.authored.markup import Node, Start, is_local, starts

# The report's own pages, charts and data go by such ids.
_RESERVED_ID = re.compile(
    r"(index|compare|chart-keys)$|(run|task|ref|small)-|pack:|.*--|.*-template$|vega|runcard", re.I
)
_LOCAL_FILE = "a link to a local file would not work for a reader, so only its text is shown."
_NOWHERE = "a link leads to no heading or page of this report, so only its text is shown."
_RUN_PAGE = re.compile(r"(?:\./)?run-[\w-]+\.html")
_REPORTS_ADDRESS = re.compile(r"#|(?:\./)?(?:index|compare|run-[\w-]+)\.html")
# Two hyphens part a page's id from that of a place on it.
_ID = re.compile(r"\w+(?:-\w+)*")
# The runs that a link to Compare ticks: their ids without "run-", between tildes.
_TICKED = re.compile(r"(?<=[?&]runs=)[^&]+")
_NOT_COPIED = "a linked file is not copied, so the link works only if you publish the file beside the report."


@dataclass(frozen=True)
class DeadLink:
    # Its address, or its text if the sanitiser has removed the address.
    typed: str
    problem: str


class Places:
    """All that a link may lead to. An id of the author's that the report uses is changed in `nodes`."""

    def __init__(
        self, nodes: list[Node], report: Report, labels: list[str], title: str, *, text_only: bool
    ) -> None:
        self.pages = {"index", "compare", *(result.id for result in report.results)}
        sections = {experiment.id for experiment in report.experiments}
        sections |= {table.id for table in report.benchmarks.every_table}
        if text_only:
            self.pages, sections = {"index"}, set()
        self.reserved = self.pages | sections | {f"ref-{name}" for name in labels}
        self.is_anonymous = report.options.naming.hides_author
        self.renamed = _renamed_ids(report)
        self.ids: dict[str, str] = {}
        self._give_ids(starts(nodes))
        self.by_letters = {_letters(title): "index", "top": "index", "": "index"}
        self.by_letters |= {_letters(typed): given for typed, given in reversed(self.ids.items())}

    def _give_ids(self, tags: list[Start]) -> None:
        for tag in tags:
            if name := tag.attributes.pop("name", ""):
                tag.attributes.setdefault("id", name)
        taken = self.reserved | {tag.attributes.get("id", "") for tag in tags}
        for tag in tags:
            typed = tag.attributes.get("id", "")
            if typed in self.reserved or _RESERVED_ID.match(typed):
                given = "section-" + re.sub(r"\W+", "-", typed)
                while given in taken:
                    given += "_"
                taken.add(given)
                tag.attributes["id"] = given
            if typed:
                self.ids.setdefault(typed, tag.attributes["id"])

    def mend_links(self, nodes: list[Node]) -> Iterator[DeadLink]:
        """A link that cannot work loses its address, which may hold the author's path."""
        for node, following in pairwise(nodes):
            if not isinstance(node, Start) or node.tag != "a":
                continue
            address = node.attributes.get("href")
            if address is None:
                if "id" not in node.attributes and isinstance(following, str):
                    yield DeadLink(following, _LOCAL_FILE)
            elif problem := self._mend(node, address):
                yield DeadLink(address, problem)

    def _mend(self, link: Start, typed: str) -> str | None:
        """Returns what is wrong with it. That is shown on the page, so an anonymous one quotes nothing."""
        address = link.attributes["href"] = self._with_shown_ids(typed)
        if address.startswith("#"):
            if target := self._target(address[1:]):
                link.attributes["href"] = f"#{target}"
                return None
            problem = (
                _NOWHERE if self.is_anonymous else f"there is no heading for the link to '{unquote(typed)}'."
            )
        elif not is_local(address) or address.startswith("//") or self._is_page(address):
            return None
        elif address.startswith(("/", "\\", "~")):
            problem = _LOCAL_FILE
        elif self.is_anonymous and _RUN_PAGE.match(address):
            problem = _NOWHERE
        else:
            return _NOT_COPIED
        del link.attributes["href"]
        return problem

    def _with_shown_ids(self, address: str) -> str:
        is_authors_place = address.startswith("#") and address[1:] in self.ids
        if is_authors_place or not _REPORTS_ADDRESS.match(address):
            return address
        place, mark, keys = address.partition("?")
        place = _ID.sub(lambda match: self._shown_id(match[0]), place)
        return place + _TICKED.sub(self._shown_ticks, mark + keys)

    def _shown_id(self, typed: str) -> str:
        return self.renamed.get(_spelled_as_id(typed), typed)

    def _shown_ticks(self, ticked: re.Match[str]) -> str:
        ids = [self._shown_id(f"run-{slug}") for slug in re.split("~|%7[Ee]", ticked[0])]
        return "~".join(run_id.removeprefix("run-") for run_id in ids)

    def page_link(self, node: Node) -> PageLink | None:
        """For a link to another of the report's pages, typed as in a site or as in a single file."""
        if not isinstance(node, Start) or node.tag != "a" or "id" in node.attributes:
            return None
        file, _, fragment = node.attributes.get("href", "").removeprefix("./").partition("#")
        page = file.removesuffix(".html") if file else re.split(r"--|\?", fragment)[0]
        if page not in self.pages or page == file or (page == "index" and not file):
            return None
        return PageLink(page, fragment, node.attributes.get("title", ""))

    def _target(self, fragment: str) -> str | None:
        place = unquote(fragment).partition("?")[0]
        if place in self.ids:
            return self.ids[place] + "".join(fragment.partition("?")[1:])
        if place.partition("--")[0] in self.reserved:
            return fragment
        return self.by_letters.get(_letters(place))

    def _is_page(self, address: str) -> bool:
        file = address.partition("#")[0].removeprefix("./")
        return file == "summary.json" or (file.endswith(".html") and file.removesuffix(".html") in self.pages)


def _renamed_ids(report: Report) -> dict[str, str]:
    """The id that each run has under its own name, and the one that it has in this report."""
    own_slugs = slugs([result.original_name for result in report.results])
    renamed = {_spelled_as_id(f"run-{slug}"): result.id for slug, result in zip(own_slugs, report.results)}
    usable = report.options.naming.aliases({name: _spelled_as_id(shown) for name, shown in renamed.items()})
    return {name: renamed[name] for name in usable}


def _spelled_as_id(typed: str) -> str:
    return typed.lower().replace("_", "-")


def _letters(name: str) -> str:
    """Sites differ in how they make an id of a heading, but only in accents and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.lower())))


def lines_with(typed: str, text: str) -> list[int]:
    """Where an address or a link's text stands. Markdown itself keeps no positions."""
    lines = text.split("\n")
    whole = re.compile(rf"""(?:[(\[<>"'=]|\]:) *{re.escape(typed)}(?![^\s)\]<>"'])""")
    found = [number for number, line in enumerate(lines, 1) if typed in line and whole.search(line)]
    # Escapes and entities may hide the rest of it.
    start = re.split(r"[^\w#./-]", typed)[0]
    return found or [next((number for number, line in enumerate(lines, 1) if start in line), 1)]
