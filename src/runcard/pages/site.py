"""Put the pages together, as a folder or as one file."""

import base64
import hashlib
import json

from markupsafe import Markup

from runcard.authored.blocks import Authored
from runcard.charts.group_curves import shared_packs
from runcard.charts.runtime import vega_runtime
from runcard.charts.specs import spec_of
from runcard.pages.compare import compare_page
from runcard.pages.document import summary_json
from runcard.pages.environment import script, stylesheet
from runcard.pages.overview import overview
from runcard.pages.page import Links, Page, render
from runcard.pages.run_page import run_page
from runcard.results import Report

# Set before the first paint, so that the single file never flashes all of its pages.
_BOOT = 'document.documentElement.className="js"'


def site(report: Report, authored: Authored | None) -> dict[str, str]:
    link = Links(single_file=False)
    pages = _pages(report, authored, link)
    assets = {"vega.js": vega_runtime(), "runcard.js": _script(pages), "runcard.css": stylesheet()}
    paths = {
        name: "assets/" + name.replace(".", f"-{_digest(text).hex()[:8]}.") for name, text in assets.items()
    }
    files = {paths[name]: text for name, text in assets.items()}
    policy = _policy(f"'self' file: {_allowed(_BOOT)}", "'self' file: 'unsafe-inline'")
    for page in pages:
        files[link(page.id)] = _frame(report, page.title, [page], link, policy, paths=paths)
    files |= {
        f"data/{name}.js": f'runcardPack("{name}", "{packed}");\n' for name, packed in _packs(report).items()
    }
    return files | {"summary.json": summary_json(report)}


def single_file(report: Report, authored: Authored | None) -> str:
    link = Links(single_file=True)
    pages = _pages(report, authored, link)
    scripts = [vega_runtime(), _script(pages)]
    policy = _policy(" ".join(map(_allowed, [_BOOT, *scripts])), "'unsafe-inline'")
    inline = {"style": Markup(stylesheet()), "scripts": list(map(Markup, scripts)), "packs": _packs(report)}
    return _frame(report, report.title, pages, link, policy, inline=inline)


def _pages(report: Report, authored: Authored | None, link: Links) -> list[Page]:
    around = [None, *report.entries, None]
    runs = [run_page(entry, (around[at], around[at + 2]), link) for at, entry in enumerate(report.entries)]
    return [overview(report, authored, link), *([compare_page(report, link)] if runs[1:] else []), *runs]


def _packs(report: Report) -> dict[str, str]:
    return shared_packs(report) | {entry.id: entry.curves.packed for entry in report.entries}


def _frame(
    report: Report,
    title: str,
    pages: list[Page],
    link: Links,
    policy: str,
    *,
    paths: object = None,
    inline: object = None,
) -> str:
    frame = render(
        "frame.html", report=report, title=title, pages=pages, link=link, policy=policy, boot=Markup(_BOOT),
        paths=paths, inline=inline,
    )  # fmt: skip
    return str(frame)


def _script(pages: list[Page]) -> str:
    kinds = sorted({"curve", "curve-log"}.union(*(page.plots for page in pages)))
    specs = {kind: spec_of(kind) for kind in kinds}
    return f"const RUNCARD_SPECS = {json.dumps(specs, separators=(',', ':'))};\n{script()}"


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def _allowed(inline_script: str) -> str:
    return f"'sha256-{base64.b64encode(_digest(inline_script)).decode()}'"


def _policy(scripts: str, styles: str) -> str:
    return (
        f"default-src 'none'; script-src {scripts}; style-src {styles}; "
        "img-src data: blob:; base-uri 'none'; form-action 'none'"
    )
