"""Time a single-file report in Chromium: until its first chart, and from a control to the redrawn chart."""

import re
import shutil
from statistics import median

from playwright.sync_api import sync_playwright

# Resolves, with the page's clock, in the frame after a chart is put on the page.
PAINTED = """() => new Promise((resolve) => new MutationObserver((changes, observer) => {
  if (!changes.some(({ target }) => target.className === "plot" && target.querySelector("svg"))) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
}).observe(document, { childList: true, subtree: true }))"""
# No chart comes before the file is parsed, and watching the parser would slow it.
FIRST = f"""window.firstChart = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve))
  .then({PAINTED})"""
CONTROL = f"""async ([name, value]) => {{
  const select = document.querySelector(`.current [name=${{name}}]`);
  const [painted, start] = [({PAINTED})(), performance.now()];
  select.value = value;
  select.dispatchEvent(new Event("change", {{ bubbles: true }}));
  return (await painted) - start;
}}"""


def measure(report):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        slugs = re.findall(r'id="pack:run-([^"]*)"', report.read_text())
        views = {"overview": "index", "run": f"run-{slugs[0]}", "compare": "compare"}
        for name, view in (views | {"compare, all ticked": f"compare?runs={'~'.join(slugs)}"}).items():
            first, controls = [], []
            for _ in range(5):
                page = browser.new_page(viewport={"width": 1280, "height": 1000})
                page.add_init_script(FIRST)
                page.goto(f"{report.as_uri()}#{view}")
                # A chart is drawn only when it nears the screen.
                page.evaluate("document.querySelector('.current .plot').scrollIntoView({block: 'nearest'})")
                first.append(page.evaluate("firstChart"))
                for change in (("smoothing", "3"), ("scale", "log"), ("smoothing", "0")):
                    page.wait_for_timeout(1500)
                    controls.append(page.evaluate(CONTROL, change))
                page.close()
            print(
                f"{name}: first chart {median(first):.0f} ms, "
                f"control {median(controls):.0f} ms (worst {max(controls):.0f})"
            )
