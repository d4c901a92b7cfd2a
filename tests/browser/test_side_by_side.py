"""What differs between ticked runs, and between a model and its base."""

import json
import math

import pytest
from looking import chart
from playwright.sync_api import expect
from support import learning, table_text, write, write_run

import runcard as api

TOKEN = "q7Zx2Lp9Vw4Kd8Rm"
LONG = "a_rather_long_name_for_a_model_{}_trained_on_all_of_the_data"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two folders of four runs. Only across them do `beta` and `temperature` differ."""
    folder = tmp_path_factory.mktemp("project")
    for place, beta, temperature in [("mango", 0.04, 0.7), ("papaya", 0.1, 1.2)]:
        for at in range(4):
            rows = learning(seed=at + 4 * (beta == 0.1))
            if (place, at) == ("papaya", 2):
                rows[40]["grad_norm"] = 1e4
            run = folder / place / f"{place[0]}{'abcd'[at]}"
            write_run(run, rows)
            settings = {"beta": beta, "temperature": temperature, "learning_rate": (at + 1) / 1e5}
            settings |= {"task": f"{place}{TOKEN}", "remark": f"quince {place}", "api_key": TOKEN}
            write(run / "config.yaml", "".join(f"{key}: {value}\n" for key, value in settings.items()))
    return folder


@pytest.fixture(scope="module")
def site(folder, tmp_path_factory):
    return api.build(folder, tmp_path_factory.mktemp("out") / "report.html").as_uri()


def tick_only(page, *names):
    page.get_by_role("button", name="Tick none").click()
    for name in names:
        page.get_by_role("checkbox", name=name).check()


def differences(page):
    rows = page.locator(".differences tbody tr").all_inner_texts()
    return {name: values for name, *values in (row.split("\t") for row in rows)}


def test_ticked_runs_come_together_with_what_differs_and_a_colour_each(visit, site):
    page = visit(f"{site}#compare", viewport={"width": 375, "height": 900})
    lines = chart(page, "Reward").locator(".role-mark.mark-line path:not([opacity])")
    assert len(set(lines.evaluate_all("paths => paths.map((path) => path.getAttribute('stroke'))"))) == 8
    assert page.locator(".picker").get_by_role("button", name="Steps").count() == 0

    tick_only(page, "mango/mb", "papaya/pb")
    found = differences(page)
    assert (found["beta"], found["temperature"]) == (["0.04", "0.1"], ["0.7", "1.2"])
    assert found.keys() == {"beta", "temperature", "task"}
    assert TOKEN not in page.content() and "quince" not in page.content()
    page.get_by_role("heading", name="Compare").hover()
    assert page.locator(".picker tbody th").all_inner_texts()[:2] == ["mango/mb", "papaya/pb"]

    page.locator(".picker .scroll").evaluate("box => box.scrollTo(500, 500)")
    expect(page.locator(".picker thead th").first).to_be_in_viewport(ratio=0.9)
    expect(page.locator(".picker tbody th").last).to_be_in_viewport(ratio=0.9)

    page.locator(".current").get_by_label("Filter runs").fill("gradient spike")
    expect(page.locator(".picker tbody th:visible")).to_have_text(["papaya/pc"])


def test_the_filter_finds_experiments_and_every_finding(visit, tmp_path):
    for at, name in enumerate(["a", "b", "c", "d"]):
        rows = learning(seed=at)
        if name == "a":
            rows[20]["grad_norm"] = 1e4
            rows[-10:] = [row | {"reward": math.nan, "grad_norm": math.nan} for row in rows[-10:]]
        write_run(tmp_path / "p" / name, rows)
    write(tmp_path / "p/runcard.toml", '[experiments]\nmango = ["a", "b"]\npapaya = ["c", "d"]')
    page = visit(api.build(tmp_path / "p", tmp_path / "report.html").as_uri())
    for words, names in {"papaya": ["c", "d"], "gradient spike": ["a"], "NaN": ["a"]}.items():
        page.locator(".current").get_by_label("Filter runs").fill(words)
        expect(page.locator(".runs tbody th a:visible")).to_have_text(names)


def test_an_anonymous_report_compares_only_the_trainers_settings(visit, folder, tmp_path):
    page = visit(api.build(folder, tmp_path / "report.html", anonymize=True).as_uri() + "#compare")
    assert differences(page).keys() == {"beta", "temperature", "learning_rate"}
    assert "mango" not in page.content()


def test_every_item_that_moved_is_quoted_with_both_answers(visit, tmp_path):
    for name, right in {"base": range(10), "ours": range(2, 40)}.items():
        rows = [
            {"question": f"What is {n} + 0?", "response": f"<b>{name}</b> says {n}, ask me@example.org"}
            | {"answer": n, "correct": n in right}
            for n in range(50)
        ]
        write(tmp_path / f"p/{name}_gsm8k.jsonl", "\n".join(map(json.dumps, rows)))
    with pytest.warns(UserWarning, match="e-mail address"):
        page = visit(api.build(tmp_path / "p", tmp_path / "report.html").as_uri())
    page.get_by_text("30 gained and 2 lost").click()
    expect(page.get_by_role("list", name="Gained").get_by_role("listitem")).to_have_count(30)
    item = page.get_by_role("list", name="Lost").get_by_role("listitem").filter(has_text="What is 1 + 0?")
    expected, before, after = item.locator("dd").all_inner_texts()
    assert (expected, before[:18], after[:18]) == ("1", "<b>base</b> says 1", "<b>ours</b> says 1")
    assert "me@example.org" not in page.content()


def test_twelve_benchmarks_are_all_charted_and_long_names_stay_apart(visit, tmp_path):
    names = ["gsm8k", "math500", "aime24", "aime25", "mmlu", "hellaswag"]
    names += ["winogrande", "humaneval", "mbpp", "ifeval", "gpqa", "boolq"]
    models = [LONG.format(word) for word in ("red", "green", "blue")]
    rows = [(model, *[0.3 + at / 10] * 12) for at, model in enumerate(models)]
    write(tmp_path / "p/results.csv", table_text(",".join(["model", *names]), rows))
    page = visit(api.build(tmp_path / "p", tmp_path / "report.html").as_uri())
    page.get_by_text("These scores in charts").click()
    assert set(names) <= set(page.locator("figure.chart header b").all_text_contents())
    labels = chart(page, "boolq").locator(".role-axis-label text").all_text_contents()
    for word in ("red", "green", "blue"):
        assert sum(word in label and len(label) <= 28 for label in labels) == 1


def test_a_level_that_is_not_at_a_runs_own_end_says_where_it_is(visit, tmp_path):
    for name, steps in {"short": 40, "long": 60}.items():
        write_run(tmp_path / f"p/{name}", learning(seed=steps)[:steps], max_steps=200)
    url = api.build(tmp_path / "p", tmp_path / "report.html").as_uri()
    page = visit(f"{url}#compare")
    expect(page.locator(".picker [data-levels]")).to_contain_text(["at step 40"] * 2)
    page.get_by_label("Compare at").select_option("Their best")
    expect(page.locator(".picker")).not_to_contain_text("at step")
