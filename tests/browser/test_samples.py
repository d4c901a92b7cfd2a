import json
import shutil

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from looking import chart, drawn
from playwright.sync_api import expect
from sampled_runs import STEPS, write_sampled_run
from support import FIXTURES, HOSTILE, write

from runcard.present.pages.sample_links import samples_link


def control(page, name):
    return page.locator(f".current .samples [name={name}]")


def showing(page, step):
    """The picker and the text agree on it."""
    expect(control(page, "step")).to_have_value(str(step))
    expect(page.locator(f".current .group[data-step='{step}']").first).to_be_visible()
    expect(page.locator(f".current .group:not([data-step='{step}'])")).to_have_count(0)


def texts(page):
    return page.locator(".current .completions pre")


def assert_accessible(page):
    violations = Axe().run(page, options={"preload": False}).response["violations"]
    assert [v for v in violations if v["impact"] in ("serious", "critical")] == []


@pytest.fixture(scope="module")
def two_runs(publish, tmp_path_factory):
    runs = tmp_path_factory.mktemp("runs")
    write_sampled_run(runs / "one")
    write_sampled_run(runs / "two")
    write(runs / "report.md", "# Notes\n\n{{ findings one }}\n")
    return publish(runs)


def address(url, **view):
    """Of a view of the first run, as Python writes it."""
    fragment = samples_link(lambda page, anchor: anchor, "run-one", **view)
    return f"{url('run-one').partition('#')[0]}#{fragment}"


def test_a_link_in_the_report_opens_its_step_and_back_and_reload_keep_picker_and_text_together(
    visit, two_runs
):
    page = visit(two_runs("index"))
    page.locator(".inset h3", has_text="step 15").get_by_role("link", name="samples").click()
    showing(page, 15)
    expect(control(page, "step")).to_be_in_viewport()
    control(page, "step").select_option("3")
    showing(page, 3)
    page.reload()
    showing(page, 3)
    expect(control(page, "step")).to_be_in_viewport()
    page.get_by_role("link", name="Overview").click()
    expect(page.locator(".inset")).to_be_visible()
    page.go_back()
    showing(page, 3)
    page.go_back()
    showing(page, 15)
    page.go_forward()
    showing(page, 3)


def test_a_search_by_keyboard_covers_all_steps_and_is_undone_at_once(visit, two_runs):
    page = visit(two_runs("run-one"))
    showing(page, STEPS)
    control(page, "search").press_sequentially("fine QUESTION (")
    expect(page.locator(".current .samples mark")).to_have_text(["Fine question ("])
    page.go_back()
    showing(page, STEPS)
    expect(control(page, "search")).to_have_value("")
    control(page, "search").focus()
    for key in ("Tab", "Tab", "Tab", "ArrowDown"):
        page.keyboard.press(key)
    expect(control(page, "filter")).to_have_value("wrong")
    expect(control(page, "filter")).to_be_focused()
    expect(texts(page)).to_have_text(["What a Fine question (really)"])


def test_links_open_a_filter_or_a_search_and_say_what_is_not_there(visit, two_runs):
    page = visit(address(two_runs, filter="loops"), color_scheme="dark")
    found = page.locator(".current .found")
    expect(texts(page)).to_contain_text(["again and again"])
    expect(texts(page)).to_have_count(1)
    page.goto(address(two_runs, search=HOSTILE))
    expect(page.locator(".current .samples mark")).to_have_text([HOSTILE])
    assert_accessible(page)
    page.goto(address(two_runs, step=2, filter="empty"))
    found.get_by_role("link", name="1 at other steps").click()
    expect(page.locator(".current .group")).to_have_attribute("data-step", "11")
    page.goto(address(two_runs, step=999, filter="cut", prompt="never asked"))
    showing(page, STEPS)
    for remark in ("That prompt is not in", "no filter for “cut off”", "Step 999 is not in"):
        expect(found).to_contain_text(remark)
    page.goto(address(two_runs, search="Question 1"))
    expect(found).to_contain_text("No completion with")
    control(page, "within").select_option("prompts")
    expect(found).to_contain_text(f"{2 * STEPS} completions")


def test_a_prompt_is_followed_over_training_and_into_another_run(visit, two_runs):
    page = visit(address(two_runs, prompt="Question 0?"), viewport={"width": 375, "height": 900})
    groups = page.locator(".current .group")
    expect(page.locator(".current .prompt")).to_have_text(["Question 0?"])
    expect(groups.first).to_contain_text("one is right at 1.")
    expect(groups.last).to_contain_text(f"one is right at {STEPS}.")
    page.get_by_role("button", name="Show all steps").press("Enter")
    expect(groups).to_have_count(STEPS)
    page.keyboard.press("Tab")
    expect(texts(page).first).to_be_focused()
    control(page, "beside").select_option(label="two")
    page.reload()
    expect(page.locator(".two-runs").last.locator(".group")).to_contain_text(
        [f"one is right at {STEPS}.", f"two is right at {STEPS}."]
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert_accessible(page)


def test_evaluation_is_kept_apart_and_cut_off_is_offered_where_it_was_saved(visit, publish, tmp_path):
    run = write_sampled_run(tmp_path / "one")
    rows = [
        {"step": 20, "completion": f"held out, {ending}", "finish_reason": ending}
        for ending in ("stop", "length")
    ]
    write(run / "eval_completions.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    page = visit(address(publish(run), search="held out"))
    expect(page.locator(".found")).to_contain_text("No completion with")
    expect(control(page, "filter")).not_to_contain_text("Cut off")
    control(page, "set").select_option("evaluation")
    expect(texts(page)).to_have_count(2)
    control(page, "filter").select_option("cut")
    page.reload()
    expect(texts(page)).to_have_text(["held out, length"])
    expect(page.locator(".group h3")).to_have_text("Evaluation at step 20")


def test_samples_show_without_scripts_and_on_paper(visit, two_runs):
    page = visit(two_runs("run-one"), java_script_enabled=False)
    for step in (1, STEPS):
        expect(page.locator("#run-one--samples").get_by_text(f"one is right at {step}.")).to_be_visible()
    expect(page.locator("#run-one [name=search]")).to_be_hidden()
    page = visit(address(two_runs, filter="wrong"))
    page.emulate_media(media="print")
    expect(page.get_by_text("1 completion marked “well paid but wrong”")).to_be_visible()
    expect(texts(page)).to_be_visible()


def test_a_finding_leads_to_its_samples_best_and_worst_first(visit, publish, tmp_path):
    run = shutil.copytree(FIXTURES / "traces/state", tmp_path / "toy")
    state = json.loads((run / "trainer_state.json").read_text())
    state["log_history"][14]["grad_norm"] = 1e4
    write(run / "trainer_state.json", json.dumps(state))
    page = visit(publish(run)("run-toy"), viewport={"width": 375, "height": 900})
    showing(page, 60)
    page.locator(".finding").get_by_role("link", name="samples").click()
    showing(page, 30)
    shown = page.locator(".samples .group").first
    table = pd.read_parquet(run / "completions/completions_00030.parquet")
    best, worst = shown.locator(".completions > div").all_inner_texts()[:2]
    assert "correct 1" in best and "correct 0" in worst and "advantage -" in worst
    assert set(shown.locator(".completions pre").all_inner_texts()) <= set(table["completion"])
    control(page, "step").select_option("2")
    showing(page, 2)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert_accessible(page)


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


def test_the_link_beside_a_statement_finds_what_was_counted(visit, publish, tmp_path):
    def text(step, prompt):
        if step > 10:
            return f"<a><b><a></c><b><b> so the answer {step}"
        return f"answer {prompt} comes first" if prompt else "<|im_end|>"

    rows = [
        {"step": step, "prompt": f"q{step}.{prompt}", "completion": text(step, prompt)}
        for step in range(1, 21)
        for prompt in range(10)
    ]
    write(tmp_path / "one/completions.jsonl", "\n".join(map(json.dumps, rows)))
    page = visit(publish(tmp_path / "one")("run-one"))
    page.locator(".current summary", has_text="Flaws").click()
    for statement, count in {"comes first": 90, "Empty answers": 10, "Heaps of unmatched": 100}.items():
        page.locator(".current li", has_text=statement).get_by_role("link", name="samples").first.click()
        expect(page.locator(".current .found")).to_contain_text(f"{count} completions")
    page.locator(".current li", has_text="comes first").get_by_role("link", name="samples").first.click()
    expect(page.locator(".current .found")).to_contain_text("with “answer N comes first”")
    expect(page.locator(".current .samples mark").first).to_have_text("comes first")
