"""Markdown as safe HTML, in a list of tags and texts."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from html import escape
from html.parser import HTMLParser
from urllib.parse import urlsplit

import nh3
from markdown import Extension, Markdown
from markdown.extensions.toc import TocExtension, slugify_unicode

from runcard.present.authored.layout import GitHubLayout
from runcard.present.authored.specials import Special, Specials

_TAGS = nh3.ALLOWED_TAGS - {"map", "area", "article", "header", "footer", "nav"}
_CLASSES = {"div": {"footnote", "toc"}}
_LAYOUT_ATTRIBUTES = {"div": {"align"}, "p": {"align"}, "details": {"open"}}
_EXTENSIONS = ("tables", "sane_lists", "pymdownx.saneheaders", "pymdownx.highlight", "pymdownx.superfences")
_INLINE_EXTENSIONS = ("pymdownx.tilde", "pymdownx.magiclink")
_OPTIONS: dict[str, dict[str, object]] = {
    "tables": {"use_align_attribute": True},
    "pymdownx.highlight": {"use_pygments": False},
    "pymdownx.superfences": {"relaxed_headers": True},
    "pymdownx.tilde": {"subscript": False},
}


@dataclass
class Start:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class End:
    tag: str


Node = Start | End | str | Special


def document(text: str) -> list[Node]:
    """The body of `report.md`."""
    specials = Specials()
    contents = TocExtension(slugify=lambda name, dash: slugify_unicode(specials.restored(name), dash))
    html = _markdown(*_EXTENSIONS, "footnotes", GitHubLayout(), contents, specials).convert(text)
    return _nodes(html, specials, with_ids=True)


def phrase(text: str, line: int) -> list[Node]:
    """A line such as the title. HTML in it stays text, and an image is its description."""
    specials = Specials(line, strict=False)
    markdown = _markdown(specials)
    markdown.preprocessors.deregister("html_block")
    markdown.inlinePatterns.deregister("html")
    for name in (
        "indent",
        "code",
        "hashheader",
        "setextheader",
        "hr",
        "olist",
        "ulist",
        "quote",
        "reference",
    ):
        markdown.parser.blockprocessors.deregister(name)
    nodes = _nodes(markdown.convert(text), specials, with_ids=False)
    return [
        node.attributes.get("alt", "") if isinstance(node, Start) and node.tag == "img" else node
        for node in nodes
        if node not in (Start("p"), End("p"))
    ]


def safe_html(text: str) -> str:
    """A run's notes: no ids, no links to local files, and images as words."""
    html = _markdown(*_EXTENSIONS, GitHubLayout(), TocExtension(baselevel=3)).convert(text)
    nodes = _nodes(html, Specials(), with_ids=False)
    for link in starts(nodes, "a"):
        if is_local(link.attributes.get("href", "")):
            link.attributes.clear()
    return "".join(
        escape(f"[image: {node.attributes.get('alt', '')}]")
        if isinstance(node, Start) and node.tag == "img"
        else html_of(node)
        for node in nodes
    )


def starts(nodes: Iterable[Node], tag: str | None = None) -> list[Start]:
    return [node for node in nodes if isinstance(node, Start) and tag in (None, node.tag)]


def is_local(address: str) -> bool:
    try:
        return not urlsplit(address).scheme
    except ValueError:
        return True


def html_of(node: Node) -> str:
    if isinstance(node, Start):
        attributes = "".join(f' {name}="{escape(value)}"' for name, value in node.attributes.items())
        return f"<{node.tag}{attributes}>"
    if isinstance(node, End):
        return f"</{node.tag}>"
    return escape(node if isinstance(node, str) else node.source, quote=False)


def _markdown(*extensions: str | Extension) -> Markdown:
    return Markdown(extensions=[*extensions, *_INLINE_EXTENSIONS], extension_configs=_OPTIONS)


def _nodes(html: str, specials: Specials, *, with_ids: bool) -> list[Node]:
    ids = {"*": {"id"}, "a": nh3.ALLOWED_ATTRIBUTES["a"] | {"name"}} if with_ids else {}
    clean = nh3.clean(
        html,
        tags=_TAGS,
        attributes=nh3.ALLOWED_ATTRIBUTES | _LAYOUT_ATTRIBUTES | ids,
        allowed_classes=_CLASSES if with_ids else None,
    )
    reader = _Reader(specials)
    reader.feed(clean)
    reader.close()
    return reader.nodes


class _Reader(HTMLParser):
    """Inside code or a tag, the author's words come back as they were."""

    def __init__(self, specials: Specials) -> None:
        super().__init__()
        self.specials = specials
        self.nodes: list[Node] = []
        self.open_codes = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "code":
            self.open_codes += 1
        attributes = {name: self.specials.restored(value or "") for name, value in attrs}
        if "href" in attributes:
            attributes["href"] = attributes["href"].replace(r"\(", "(").replace(r"\)", ")")
        self.nodes.append(Start(tag, attributes))

    def handle_endtag(self, tag: str) -> None:
        if tag == "code":
            self.open_codes -= 1
        self.nodes.append(End(tag))

    def handle_data(self, data: str) -> None:
        self.nodes += [self.specials.restored(data)] if self.open_codes else self.specials.split(data)
