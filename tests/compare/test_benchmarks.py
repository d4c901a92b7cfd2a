"""Benchmark scores beside the runs: ties, the table, findings, directives and exports."""

import csv
import json
import shutil
import subprocess

import pytest
from support import check, contents, learning, runcard, table_text, write, write_run


def score(path, right, n=1000, **fields):
    return write(path, json.dumps({"benchmark": "sums", "accuracy": right / n, "n": n} | fields))


def items(path, rights, n=200, **fields):
    rows = [{"question": f"What is {at} + {at}? <b>", "correct": at in rights} for at in range(n)]
    return write(
        path, json.dumps({"benchmark": "sums", "accuracy": len(rights) / n, "results": rows} | fields)
    )


def ties(folder):
    return {row["source"]: (row["run"], row["step"], row["base"]) for row in check(folder)["benchmarks"]}


def page(folder, *flags):
    out = folder.parent / "report.html"
    outcome = runcard("build", folder, "-o", out, *flags)
    assert outcome.status == 0, outcome.err
    return out.read_text()


@pytest.fixture
def runs(tmp_path):
    write_run(tmp_path / "p/out/plain", learning(seed=1, gain=0.6))
    write_run(tmp_path / "p/out/tuned", learning(seed=2, gain=0.3))
    return tmp_path / "p"


@pytest.mark.parametrize(
    ("file", "fields", "expected"),
    [
        ("eval/a.json", {"model": "/home/someone/work/out/tuned/checkpoint-40"}, ("out/tuned", 40, False)),
        ("eval/a.json", {"model": "Qwen/Qwen3-4B", "adapter": "out/tuned/final"}, ("out/tuned", None, False)),
        ("out/tuned/eval/step20.json", {}, ("out/tuned", 20, False)),
        ("out/tuned/checkpoint-20/sums.json", {"model": "Qwen/Qwen3-4B"}, ("out/tuned", 20, False)),
        ("eval/tuned_ckpt60_sums.json", {}, ("out/tuned", 60, False)),
        ("eval/tuned/step_60/metrics.json", {}, ("out/tuned", 60, False)),
        ("eval/tuned_v2_step60.json", {}, (None, 60, False)),
        ("eval/tuned_step9000.json", {}, (None, 9000, False)),
        ("eval/step20.json", {}, (None, 20, False)),
        ("out/tuned/eval/a.json", {"model": "elsewhere/sft/checkpoint-20"}, (None, 20, False)),
        ("out/tuned/eval/base.json", {}, (None, None, True)),
        ("eval/base_results.json", {}, (None, None, True)),
        ("eval/a.json", {"model": "me/Qwen3-4B-Base-GRPO"}, (None, None, False)),
    ],
)
def test_a_score_is_tied_only_on_evidence(runs, file, fields, expected):
    score(runs / file, 500, **fields)
    assert ties(runs) == {file: expected}


def test_a_name_that_two_runs_share_ties_to_neither(tmp_path):
    for folder in ("small/ours/seed1", "large/ours/seed1"):
        write_run(tmp_path / folder, learning(seed=len(folder) + folder.count("s")))
    score(tmp_path / "eval/a.json", 500, model="ours/seed1")
    score(tmp_path / "eval/b.json", 510, model="large/ours/seed1")
    score(tmp_path / "eval/c.json", 520, model="theirs/seed1")
    assert [run for run, _, _ in ties(tmp_path).values()] == [None, "large/ours/seed1", None]


def test_settings_tie_a_score_and_name_the_base(runs):
    score(runs / "eval/x.json", 500)
    score(runs / "eval/y.json", 600)
    settings = '[benchmarks]\nbase = "eval/x.json"\n[benchmarks.files."eval/y*"]\nrun = "*tuned"\nstep = 60\n'
    write(runs / "runcard.toml", settings)
    assert ties(runs) == {"eval/x.json": (None, None, True), "eval/y.json": ("out/tuned", 60, False)}
    assert "set in runcard.toml" in page(runs)
    write(runs / "runcard.toml", settings.replace("*tuned", "out/tunde"))
    assert "out/tuned" in runcard("check", runs).err


def test_numbered_folders_are_steps_but_seeds_are_not(tmp_path):
    for at in (1, 2, 3):
        score(tmp_path / f"ours_{50 * at}/results.json", 500 + at, model="me/model")
        score(tmp_path / f"theirs_{41 + at}/results.json", 400 + at, model="me/model")
    found = {(row["model"], row["step"]) for row in check(tmp_path)["benchmarks"]}
    assert found == {("ours", 50), ("ours", 100), ("ours", 150)} | {
        (f"theirs_{n}", None) for n in (42, 43, 44)
    }


@pytest.mark.parametrize("fields", [{"num_fewshot": 5}, {"n": 500}])
def test_scores_that_were_measured_otherwise_are_not_compared(tmp_path, fields):
    score(tmp_path / "p/base.json", 200, num_fewshot=0)
    score(tmp_path / "p/ours.json", 400, **{"num_fewshot": 0} | fields)
    assert check(tmp_path / "p")["benchmark_comparisons"] == []
    assert "measured in several ways" in page(tmp_path / "p")


def test_a_base_model_of_another_size_is_no_baseline(tmp_path):
    score(tmp_path / "7B/base.json", 700)
    score(tmp_path / "7B/ours_7B.json", 720)
    score(tmp_path / "1.5B/ours_1.5B.json", 300)
    assert [row["other"] for row in check(tmp_path)["benchmark_comparisons"]] == ["ours_7B"]


def test_pairing_shows_a_gain_that_counts_cannot_and_lists_its_items(tmp_path):
    items(tmp_path / "p/base.json", range(100))
    items(tmp_path / "p/ours.json", range(1, 113))
    (paired,) = check(tmp_path / "p")["benchmark_comparisons"]
    assert (paired["paired"], paired["distinguishable"]) == (True, True)
    html = page(tmp_path / "p")
    assert "13 gained and 1 lost" in html
    assert "What is 0 + 0? &lt;b&gt;" in html
    assert "What is 0" not in page(tmp_path / "p", "--anonymize")
    score(tmp_path / "p/base.json", 100, n=200)
    (unpaired,) = check(tmp_path / "p")["benchmark_comparisons"]
    assert (unpaired["paired"], unpaired["distinguishable"]) == (False, False)


def test_more_tests_in_a_table_ask_for_more(tmp_path):
    score(tmp_path / "base.json", 500)
    score(tmp_path / "ours.json", 550)
    assert [row["distinguishable"] for row in check(tmp_path)["benchmark_comparisons"]] == [True]
    for name in "wxyz":
        score(tmp_path / f"{name}.json", 500)
    assert not any(row["distinguishable"] for row in check(tmp_path)["benchmark_comparisons"])


def test_the_conclusion_rests_on_scores_and_says_that_the_curves_disagree(runs):
    score(runs / "out/plain/eval/step60.json", 500)
    score(runs / "out/tuned/eval/step60.json", 600)
    summary = check(runs)
    conclusion = summary["experiments"][0]["conclusion"]
    assert conclusion.startswith("On sums, tuned scores best, 60.0%, against 50.0% for plain")
    assert "The training curves disagree: plain has the best final reward" in conclusion
    assert [ranking["order"][0]["group"] for ranking in summary["rankings"]] == ["out/tuned", "out/plain"]


@pytest.mark.parametrize(
    ("n", "by_step", "expected"),
    [
        (1000, {0: 500, 60: 400}, "fell from 50.0% for the base model to 40.0%"),
        (2000, {0: 1000, 60: 1004}, "did not move"),
        (100, dict(zip(range(10, 61, 10), [30, 31, 29, 30, 30, 29])), "did not move"),
        (100, {10: 30, 60: 29}, "not checked"),
        (1000, {0: 500, 60: 530}, "not checked"),
        (2000, {50: 1000, 60: 1000}, "not checked"),
        (1000, {60: 500}, "not checked"),
        (1000, {0: 500, 60: 600}, "passed"),
    ],
)
def test_a_reward_that_the_benchmark_does_not_follow_is_in_doubt(tmp_path, n, by_step, expected):
    write_run(tmp_path, learning())
    for step, right in by_step.items():
        score(tmp_path / f"eval/step{step}.json", right, n)
    (run,) = check(tmp_path)["runs"]
    assert run["verdict"] == "improved"
    if expected in ("passed", "not checked"):
        assert "benchmark-gap" in run[expected.replace(" ", "_")]
        assert run["doubted_by"] == []
    else:
        assert run["doubted_by"] == ["benchmark-gap"]
        assert expected in run["paragraph"]


def test_a_gain_on_one_benchmark_excuses_another(tmp_path):
    write_run(tmp_path, learning())
    for name, right in {"sums": 1400, "spelling": 1000}.items():
        score(tmp_path / f"eval/{name}_step0.json", 1000, 2000, benchmark=name)
        score(tmp_path / f"eval/{name}_step60.json", right, 2000, benchmark=name)
    assert "benchmark-gap" in check(tmp_path)["runs"][0]["passed"]


@pytest.mark.parametrize(("last", "kept"), [(550, "checkpoint-40"), (690, "checkpoint-60")])
def test_the_checkpoint_to_keep_is_an_earlier_one_only_if_it_is_clearly_better(tmp_path, last, kept):
    write_run(tmp_path / "p", learning())
    for step, right in {20: 560, 40: 700, 60: last}.items():
        score(tmp_path / f"p/eval/step{step}.json", right)
    html = page(tmp_path / "p")
    assert f"<dt>Checkpoint to keep</dt><dd><code>{kept}</code>" in html
    assert "reached 70.0% at step 40, but luck alone" in html


@pytest.fixture
def seeds(tmp_path):
    rows = [("base", "", "sums", 40, 0.5), ("base", "", "r&d_2", 500, 0.3)]
    for seed, shares in enumerate([(0.55, 0.5), (0.45, 0.51), (0.65, 0.52)], 1):
        rows += [("=ours", seed, "sums", 40, shares[0]), ("=ours", seed, "r&d_2", 500, shares[1])]
    write(tmp_path / "p/results.csv", table_text("method,seed,benchmark,n,accuracy", rows))
    return tmp_path / "p"


def test_one_number_on_the_page_in_the_text_and_in_every_export(seeds, tmp_path):
    values = " ".join(
        f'{{{{ value "=ours" sums {name} }}}}' for name in ("mean", "sd", "difference", "seeds")
    )
    blocks = ["table benchmarks id=main", "chart benchmarks", "differences sums"]
    write(seeds / "report.md", "\n\n".join([f"Got {values}.", *(f"{{{{ {block} }}}}" for block in blocks)]))
    html = page(seeds)
    assert "Got 55.0 10.0 5.0 3." in html
    assert html.count("<td>55.0 ± 10.0") == 2
    assert "cannot show a gap, in points, of less than about" in html
    assert runcard("export", seeds, "-o", tmp_path / "out").status == 0
    files = {name: data.decode(errors="replace") for name, data in contents(tmp_path / "out").items()}
    assert r"\runcarddefine{ours}{sums-mean}{55.0}" in files["macros.tex"]
    assert r"55.0 \ensuremath{\pm} 10.0" in files["tables/main.tex"]
    assert "55.0 ± 10.0" in files["tables/main.md"]
    assert {"figures/figure-1.pdf", "figures/figure-2.pdf"} <= set(files)
    *_, ours = csv.DictReader(files["tables/main.csv"].splitlines())
    assert (ours["model"], float(ours["mean"]), float(ours["sd"])) == (
        "'=ours",
        *map(pytest.approx, (0.55, 0.1)),
    )


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_table_compiles(seeds, tmp_path):
    assert runcard("export", seeds, "-o", tmp_path / "out").status == 0
    body = r"\usepackage{booktabs,graphicx}\begin{document}\input{out/tables/benchmarks}\end{document}"
    write(tmp_path / "paper.tex", r"\documentclass{article}" + body)
    subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, check=True, capture_output=True)
    text = subprocess.run(
        ["pdftotext", "paper.pdf", "-"], cwd=tmp_path, capture_output=True, text=True
    ).stdout
    assert "+21.0*" in text


@pytest.mark.parametrize(
    ("directive", "message"),
    [("table sumz", "sums"), ("value nobody sums mean", "no model called"), ("value base sums sd", "no sd")],
)
def test_a_wrong_name_in_a_directive_is_an_error_with_its_line(seeds, directive, message):
    write(seeds / "report.md", f"Text.\n\n{{{{ {directive} }}}}")
    outcome = runcard("build", seeds, "-o", seeds.parent / "site")
    assert outcome.status == 2
    assert "line 3" in outcome.err and message in outcome.err


def test_no_home_folder_is_shown_and_an_anonymous_report_has_no_names(runs):
    score(runs / "eval/__home__marmot__zebrafish/a.json", 500, model="/home/marmot/zebrafish/checkpoint-9")
    score(runs / "eval/b.json", 600, model="/home/marmot/out/tuned")
    html = page(runs)
    assert "zebrafish" in html and "marmot" not in html
    html = page(runs, "--anonymize")
    assert "Model " in html and "zebrafish" not in html


def test_scores_of_a_hidden_run_go_with_it(runs):
    score(runs / "out/plain/eval/step60.json", 500)
    write(runs / "runcard.toml", 'hide_runs = ["out/plain"]')
    assert check(runs)["benchmarks"] == []


def test_a_placeholder_step_of_the_final_model_is_no_step(runs):
    score(runs / "eval/a.json", 500, model="out/tuned/final", step=99999)
    assert ties(runs) == {"eval/a.json": ("out/tuned", None, False)}


def test_two_seeds_far_above_the_base_are_told_from_it_among_many_tests(tmp_path):
    for benchmark in "abcdef":
        score(tmp_path / f"base_{benchmark}.json", 400, benchmark=benchmark, model="base")
        for seed, right in ((1, 600), (2, 615)):
            score(tmp_path / f"{seed}_{benchmark}.json", right, benchmark=benchmark, model=f"ours_seed{seed}")
    assert [row["distinguishable"] for row in check(tmp_path)["benchmark_comparisons"]] == [True] * 6


def test_init_in_a_folder_of_scores_alone(tmp_path):
    score(tmp_path / "base.json", 400)
    assert runcard("init", tmp_path).status == 0
    settings = tmp_path / "runcard.toml"
    write(settings, settings.read_text().replace("# [benchmarks]\n# base", "[benchmarks]\nbase"))
    assert runcard("build", tmp_path, "-o", tmp_path.parent / "scores.html").status == 0


def test_a_table_that_names_one_model_for_the_base_and_a_run_compares_them(runs):
    write(runs / "out/tuned/adapter_config.json", json.dumps({"base_model_name_or_path": "Qwen/Qwen3-1.7B"}))
    score(runs / "eval/a.json", 500, run_id="base", model="qwen3_17b")
    score(runs / "eval/b.json", 600, run_id="tuned_step60", model="qwen3_17b")
    assert [row["other"] for row in check(runs)["benchmark_comparisons"]] == ["out/tuned"]


def test_the_lead_does_not_credit_training_with_a_published_model(runs):
    score(runs / "eval/base.json", 500)
    score(runs / "eval/rival.json", 900, model="Qwen3-4B-Instruct_cot")
    score(runs / "out/plain/eval/step60.json", 600)
    score(runs / "out/tuned/eval/step60.json", 610)
    lead = check(runs)["lead"]
    assert "from 50.0% to 61.0% in tuned" in lead and "90.0" not in lead


def test_a_claim_on_all_models_leaves_out_those_with_no_base_and_names_unequal_steps(tmp_path):
    score(tmp_path / "p/7B/base.json", 700)
    score(tmp_path / "p/7B/ours_7B_step50.json", 705)
    score(tmp_path / "p/7B/theirs_7B_step400.json", 710)
    score(tmp_path / "p/1.5B/ours_1.5B.json", 300)
    html = page(tmp_path / "p")
    assert "Of the two models compared with the base model, none can be told from it." in html
    assert "The checkpoints compared are from steps 50 to 400." in html


def test_a_model_keeps_one_base_across_benchmarks(tmp_path):
    for name in ("sums", "words", "dates"):
        score(tmp_path / f"far/base_old_{name}.json", 400, benchmark=name, model="base_old")
        score(tmp_path / f"near/ours_{name}.json", 600, benchmark=name, model="ours")
        score(tmp_path / f"near/base_new_{name}.json", 500, benchmark=name, model="base_new")
    (tmp_path / "far/base_old_dates.json").rename(tmp_path / "near/base_old_dates.json")
    (tmp_path / "near/base_new_dates.json").rename(tmp_path / "far/base_new_dates.json")
    assert [row["baseline"] for row in check(tmp_path)["benchmark_comparisons"]] == ["base_new"] * 3


def test_of_many_benchmarks_only_the_finest_and_the_coarsest_limit_are_given(tmp_path):
    for at, name in enumerate(("sums", "words", "dates", "maps", "tunes", "rhymes"), 1):
        for model in ("base", "ours"):
            score(tmp_path / f"p/{model}_{name}.json", 50 * at, 100 * at, benchmark=name, model=model)
    assert "on rhymes (600 items) and 14 on sums (100 items). The other" in page(tmp_path / "p")
