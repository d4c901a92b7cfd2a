"""Put the pages together, as a folder or as one file."""

import base64
import hashlib
import json

from markupsafe import Markup

from runcard.charts.runtime import vega_runtime
from runcard.charts.specs import page_specs
from runcard.pages.document import summary_json
from runcard.pages.environment import script, stylesheet
from runcard.pages.overview import overview
from runcard.pages.page import Links, Page, render
from runcard.pages.run_page import run_page
from runcard.results import Report

# Set before the first paint, so that the single file never flashes all of its pages.
_BOOT = 'document.documentElement.className="js"'


def site(report: Report) -> dict[str, str]:
    link = Links(single_file=False)
    pages = _pages(report, link)
    assets = {"vega.js": vega_runtime(), "runcard.js": _script(), "runcard.css": stylesheet()}
    paths = {
        name: "assets/" + name.replace(".", f"-{_digest(text).hex()[:8]}.") for name, text in assets.items()
    }
    files = {paths[name]: text for name, text in assets.items()}
    policy = _policy(f"'self' file: {_allowed(_BOOT)}", "'self' file: 'unsafe-inline'")
    for page in pages:
        files[link(page.id)] = _frame(report, page.title, [page], link, policy, paths=paths)
        files |= {
            f"data/{name}.js": f'runcardPack("{name}", "{packed}");\n' for name, packed in page.packs.items()
        }
    return files | {"summary.json": summary_json(report)}


def single_file(report: Report) -> str:
    link = Links(single_file=True)
    scripts = [vega_runtime(), _script()]
    policy = _policy(" ".join(map(_allowed, [_BOOT, *scripts])), "'unsafe-inline'")
    inline = {"style": Markup(stylesheet()), "scripts": list(map(Markup, scripts))}
    return _frame(report, report.title, _pages(report, link), link, policy, inline=inline)


def _pages(report: Report, link: Links) -> list[Page]:
    around = [None, *report.entries, None]
    runs = [run_page(entry, (around[at], around[at + 2]), link) for at, entry in enumerate(report.entries)]
    return [overview(report, link), *runs]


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


def _script() -> str:
    return f"const RUNCARD_SPECS = {json.dumps(page_specs(), separators=(',', ':'))};\n{script()}"


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def _allowed(inline_script: str) -> str:
    return f"'sha256-{base64.b64encode(_digest(inline_script)).decode()}'"


def _policy(scripts: str, styles: str) -> str:
    return (
        f"default-src 'none'; script-src {scripts}; style-src {styles}; "
        "img-src data: blob:; base-uri 'none'; form-action 'none'"
    )
