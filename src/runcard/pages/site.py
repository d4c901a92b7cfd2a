"""Put the pages together, as a folder or as one file."""

import base64
import hashlib
import json

from markupsafe import Markup

from runcard.authored.blocks import Authored
from runcard.charts.curves import group_curves, headline_curves
from runcard.charts.overlays import HEADLINES
from runcard.charts.pack import pack
from runcard.charts.runtime import vega_runtime
from runcard.charts.specs import spec_of
from runcard.pages.compare import compare_page
from runcard.pages.document import summary_json
from runcard.pages.environment import script, stylesheet
from runcard.pages.material import Materials
from runcard.pages.overview import overview
from runcard.pages.page import Links, Page, render
from runcard.pages.run_page import run_page
from runcard.pages.samples import sample_packs
from runcard.results import Report

# Set before the first paint, so that the single file never flashes all of its pages.
_BOOT = 'document.documentElement.className="js"'


def site(report: Report, materials: Materials, authored: Authored | None) -> dict[str, str]:
    link = Links(single_file=False)
    pages = _pages(report, materials, authored, link)
    assets = {"vega.js": vega_runtime(), "runcard.js": _script(pages), "runcard.css": stylesheet()}
    paths = {
        name: "assets/" + name.replace(".", f"-{_digest(text).hex()[:8]}.") for name, text in assets.items()
    }
    files = {paths[name]: text for name, text in assets.items()}
    policy = _policy(f"'self' file: {_allowed(_BOOT)}", "'self' file: 'unsafe-inline'")
    for page in pages:
        files[link(page.id)] = _frame(report, page.title, [page], link, policy, paths=paths)
    files |= {
        f"data/{name}.js": f'runcardPack("{name}", "{packed}");\n'
        for name, packed in _packs(report, materials, authored).items()
    }
    return files | {"summary.json": summary_json(report)}


def single_file(report: Report, materials: Materials, authored: Authored | None) -> str:
    link = Links(single_file=True)
    pages = _pages(report, materials, authored, link)
    scripts = [vega_runtime(), _script(pages)]
    policy = _policy(" ".join(map(_allowed, [_BOOT, *scripts])), "'unsafe-inline'")
    inline = {
        "style": Markup(stylesheet()),
        "scripts": list(map(Markup, scripts)),
        "packs": _packs(report, materials, authored),
    }
    return _frame(report, report.title, pages, link, policy, inline=inline)


def _pages(report: Report, materials: Materials, authored: Authored | None, link: Links) -> list[Page]:
    entries = report.entries
    pages = [overview(report, materials, authored, link)]
    if len(entries) > 1:
        pages.append(compare_page(report, materials, link))
    for before, entry, after in zip([None, *entries], entries, [*entries[1:], None]):
        pages.append(run_page(entry, materials[entry.original_name], (before, after), link))
    return pages


def _packs(report: Report, materials: Materials, authored: Authored | None) -> dict[str, str]:
    by_run = {entry.id: materials[entry.original_name] for entry in report.entries}
    packs = {
        HEADLINES: pack(headline_curves({run_id: material.headline for run_id, material in by_run.items()}))
    }
    charted = authored.packs if authored else set()
    groups = [group for group in report.groups if group.has_seeds]
    groups += [group for group in report.pooled_groups if group.id in charted]
    packs |= {group.id: pack(group_curves(group)) for group in groups}
    samples = {entry: by_run[entry.id].samples for entry in report.entries}
    packs |= sample_packs({entry: found for entry, found in samples.items() if found})
    return packs | {run_id: material.packed for run_id, material in by_run.items()}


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
