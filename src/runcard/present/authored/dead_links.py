"""Links of `report.md` that can be told to be dead only once the pages are made."""

import re
from collections.abc import Iterable
from html import escape
from urllib.parse import unquote

from runcard.config.settings import REPORT_FILE
from runcard.model.notice import Code, Notice
from runcard.present.authored.blocks import Authored, PageLink

_NO_SUMMARY = Code("dead-link", "{subject}: a single file has no summary.json, so the link to it is dead.")
_NO_PART = Code("dead-link", "{subject}: the link to '{part}' is dead, since that page has no such part.")
_TO_SUMMARY = re.compile(r'<a [^>]*href="(?:\./)?summary\.json')


def dead_links(authored: Authored, pages: Iterable[str], *, is_one_file: bool) -> list[Notice]:
    """`pages` are the files of the report."""
    notices = []
    if is_one_file and any(isinstance(piece, str) and _TO_SUMMARY.search(piece) for piece in authored.pieces):
        notices.append(_NO_SUMMARY.notice(REPORT_FILE))
    links = [piece for piece in authored.pieces if isinstance(piece, PageLink)]
    missing = {unquote(link.anchor).partition("?")[0] for link in links} - {
        "",
        *(link.page for link in links),
    }
    for page in pages if missing else ():
        missing = {part for part in missing if f'id="{escape(part)}"' not in page}
    return notices + [_NO_PART.notice(REPORT_FILE, part=part) for part in sorted(missing)]
