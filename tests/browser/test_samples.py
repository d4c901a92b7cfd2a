import json
import shutil

import pandas as pd
from axe_playwright_python.sync_playwright import Axe
from looking import chart, drawn
from playwright.sync_api import expect
from support import FIXTURES, write


def control(page, name):
    return page.locator(f".current .samples [name={name}]")


def showing(page, step):
    """The picker and the text agree on it."""
    expect(control(page, "step")).to_have_value(str(step))
    expect(page.locator(f".current .group[data-step='{step}']").first).to_be_visible()
    expect(page.locator(f".current .group:not([data-step='{step}'])")).to_have_count(0)


def test_a_finding_leads_to_its_samples_best_and_worst_first(visit, publish, tmp_path):
    run = shutil.copytree(FIXTURES / "traces/state", tmp_path / "toy")
    state = json.loads((run / "trainer_state.json").read_text())
    state["log_history"][14]["grad_norm"] = 1e4
    write(run / "trainer_state.json", json.dumps(state))
    page = visit(publish(run)("run-toy"), viewport={"width": 375, "height": 900})
    showing(page, 60)
    page.get_by_role("link", name="samples").click()
    showing(page, 30)
    shown = page.locator(".samples .group").first
    table = pd.read_parquet(run / "completions/completions_00030.parquet")
    best, worst = shown.locator(".completions > div").all_inner_texts()[:2]
    assert "correct 1" in best and "correct 0" in worst and "advantage -" in worst
    assert set(shown.locator(".completions pre").all_inner_texts()) <= set(table["completion"])
    control(page, "step").select_option("2")
    showing(page, 2)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    violations = Axe().run(page, options={"preload": False}).response["violations"]
    assert [v for v in violations if v["impact"] in ("serious", "critical")] == []


def test_another_framework_lies_over_trl_and_a_seam_is_marked(visit, publish, tmp_path):
    shutil.copytree(FIXTURES / "traces/state", tmp_path / "trl")
    write(
        tmp_path / "verl.log",
        "".join(f"step:{s} - critic/score/mean:0.{s}00\n" for s in (1, 2, 3, 4, 3, 4, 5)),
    )
    url = publish(tmp_path)
    assert {rows[0]["series"] for rows in drawn(chart(visit(url("compare")), "Reward"))} == {"trl", "verl"}
    reward = chart(visit(url("run-verl")), "Reward")
    assert reward.locator(".role-mark.mark-rule line").count() == 1 and "resumed here" in reward.inner_text()
