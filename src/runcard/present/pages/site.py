"""Put the pages together, as a folder or as one file."""

import base64
import hashlib
import json
from weakref import WeakKeyDictionary

from markupsafe import Markup

from runcard.compare.results import Group, Report
from runcard.compare.since import Changes
from runcard.present.authored.blocks import Authored
from runcard.present.changes import change_sentences, with_changes
from runcard.present.charts import runtime
from runcard.present.charts.curves import group_curves, headline_curves
from runcard.present.charts.overlays import HEADLINES
from runcard.present.charts.pack import pack
from runcard.present.charts.specs import spec_of
from runcard.present.pages.compare import compare_page
from runcard.present.pages.document import summary_json
from runcard.present.pages.environment import boot_script, script, stylesheet
from runcard.present.pages.overview import overview, text_page
from runcard.present.pages.page import Links, Page, render
from runcard.present.pages.page_data import PageData, PageDataByRun
from runcard.present.pages.run_page import run_page
from runcard.read.earlier_report import abridged

# For `--watch`, which keeps a run's material while its files stay the same. By the first seed's: the
# other seeds', and the pack of their means.
_GROUP_PACKS: WeakKeyDictionary[PageData, tuple[list[PageData], str]] = WeakKeyDictionary()


def site(
    report: Report,
    data_by_run: PageDataByRun,
    authored: Authored | None,
    vega: str | None,
    changes: Changes | None = None,
) -> dict[str, str]:
    """Without the Vega runtime, pages have no scripts, and show what they show without JavaScript."""
    opens_on_run = _opens_on_run(report, authored)
    link = Links(single_file=False, opens_on_run=opens_on_run, front_only=_is_text_only(authored))
    pages = _pages(report, data_by_run, authored, link)
    files = {}
    assets = {"runcard.css": stylesheet()}
    if vega:
        data_paths = {}
        for name, packed in _packs(report, data_by_run, authored).items():
            text = f'runcardPack("{name}", "{packed}");\n'
            data_paths[name] = _hashed_path("data", f"{name}.js", text)
            files[data_paths[name]] = text
        assets |= {"vega.js": vega, "runcard.js": _script(pages, data_paths)}
    paths = {name: _hashed_path("assets", name, text) for name, text in assets.items()}
    files |= {paths[name]: text for name, text in assets.items()}
    policy = _policy(f"'self' file: {_allowed(boot_script())}", "'self' file: 'unsafe-inline'")
    for page in pages:
        files[f"{page.id}.html"] = _frame(report, page.title, [page], link, policy, changes, paths=paths)
    if opens_on_run:
        # Both pages in one file, so that `index.html#benchmarks` still leads to the overview's section.
        within = Links(single_file=True, opens_on_run=True)
        both = _pages(report, data_by_run, authored, within)
        files["index.html"] = _frame(report, report.title, both, within, policy, changes, paths=paths)
    return files | {"summary.json": with_changes(summary_json(report), changes)}


def single_file(
    report: Report,
    data_by_run: PageDataByRun,
    authored: Authored | None,
    vega: str | None,
    changes: Changes | None = None,
) -> str:
    link = Links(
        single_file=True, opens_on_run=_opens_on_run(report, authored), front_only=_is_text_only(authored)
    )
    pages = _pages(report, data_by_run, authored, link)
    own_script, packs, allowed = "", {}, [boot_script()]
    if vega:
        own_script = runtime.CREDIT + _script(pages, {})
        packs = {"vega": runtime.packed(vega), **_packs(report, data_by_run, authored)}
        allowed += [vega, own_script]
    policy = _policy(" ".join(map(_allowed, allowed)), "'unsafe-inline'")
    inline: dict[str, object] = {"style": Markup(stylesheet()), "script": Markup(own_script), "packs": packs}
    # For the next build to compare with. A report of the author's text alone tells nothing else.
    inline["summary"] = "" if link.front_only else abridged(summary_json(report))
    return _frame(report, report.title, pages, link, policy, changes, inline=inline)


def _opens_on_run(report: Report, authored: Authored | None) -> bool:
    return len(report.results) == 1 and authored is None


def _is_text_only(authored: Authored | None) -> bool:
    return authored is not None and authored.is_text_only


def _pages(report: Report, data_by_run: PageDataByRun, authored: Authored | None, link: Links) -> list[Page]:
    """A file opens on the first of its pages."""
    if authored and authored.is_text_only:
        return [text_page(report, data_by_run, authored, link)]
    results = report.results
    pages = [overview(report, data_by_run, authored, link)]
    if len(results) > 1:
        pages.append(compare_page(report, data_by_run, link))
    for before, result, after in zip([None, *results], results, [*results[1:], None]):
        pages.append(run_page(result, data_by_run[result.original_name], (before, after), link, report))
    if link.opens_on_run:
        pages.reverse()
    return pages


def _packs(report: Report, data_by_run: PageDataByRun, authored: Authored | None) -> dict[str, str]:
    by_run = {result.id: data_by_run[result.original_name] for result in report.results}
    packs = {
        HEADLINES: pack(headline_curves({run_id: page_data.headline for run_id, page_data in by_run.items()}))
    }
    charted = authored.packs if authored else set()
    groups = [group for group in report.groups if group.has_seeds]
    packs |= {group.id: _group_pack(group, data_by_run) for group in groups}
    samples = {result: by_run[result.id].samples for result in report.results}
    if any(samples.values()):
        from runcard.present.pages.samples import sample_packs

        packs |= sample_packs({result: found for result, found in samples.items() if found})
    packs |= {run_id: page_data.packed for run_id, page_data in by_run.items()}
    if _is_text_only(authored):
        return {name: packed for name, packed in packs.items() if name in charted}
    return packs


def _group_pack(group: Group, data_by_run: PageDataByRun) -> str:
    first, *others = (data_by_run[member.original_name] for member in group.averaged)
    known = _GROUP_PACKS.get(first)
    if known is None or known[0] != others:
        known = _GROUP_PACKS[first] = others, pack(group_curves(group))
    return known[1]


def _frame(
    report: Report,
    title: str,
    pages: list[Page],
    link: Links,
    policy: str,
    changes: Changes | None,
    *,
    paths: object = None,
    inline: object = None,
) -> str:
    frame = render(
        "frame.html", report=report, title=title, pages=pages, link=link, policy=policy,
        boot=Markup(boot_script()), paths=paths, inline=inline,
        changes=change_sentences(changes) if changes and not link.front_only else [],
    )  # fmt: skip
    return str(frame)


def _script(pages: list[Page], data_paths: dict[str, str]) -> str:
    kinds = sorted({"curve", "curve-log"}.union(*(page.plots for page in pages)))
    specs = {kind: spec_of(kind) for kind in kinds}
    return (
        f"const RUNCARD_SPECS = {json.dumps(specs, separators=(',', ':'))};\n"
        f"const RUNCARD_DATA = {json.dumps(data_paths)};\n{script()}"
    )


def _hashed_path(folder: str, name: str, text: str) -> str:
    """A name changes with its content, so that no cache can pair a page with another build's files."""
    stem, _, suffix = name.rpartition(".")
    return f"{folder}/{stem}-{_digest(text).hex()[:8]}.{suffix}"


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def _allowed(inline_script: str) -> str:
    return f"'sha256-{base64.b64encode(_digest(inline_script)).decode()}'"


def _policy(scripts: str, styles: str) -> str:
    return (
        f"default-src 'none'; script-src {scripts}; style-src {styles}; "
        "img-src data: blob:; base-uri 'none'; form-action 'none'"
    )
