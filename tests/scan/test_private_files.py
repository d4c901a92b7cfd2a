"""Files that lie among runs and are not meant for a report."""

import json
import random
import shutil
import subprocess

import pytest
from support import check, learning, only_run, runcard, table_text, write, write_run

from runcard.scan.gitignore import IgnoreRules

PEOPLE = table_text(
    "name,accuracy,n", [(f"person_{letter}", 0.5 + at / 10, 40) for at, letter in enumerate("abc")]
)


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def tickets(per_step=3, **further):
    return lines(
        {"step": step, "prompt": f"Refund order {step}{at}", "response": "Sorry, zorvath.", **further}
        for step in range(1, 13)
        for at in range(per_step)
    )


def marked(model, right):
    items = [{"question": f"zorvath {at}?", "correct": at < right} for at in range(40)]
    return json.dumps({"model": model, "benchmark": "gsm8k", "items": items})


@pytest.fixture
def repo(tmp_path):
    top = tmp_path / "project"
    write(top / ".git/HEAD", "")
    write(top / ".gitignore", "runs/\ndata/\n")
    write_run(top / "runs/ours", learning())
    return top


def names(*paths):
    return [run["name"] for run in check(*paths)["runs"]]


def sources(*paths):
    return {score["source"] for score in check(*paths)["benchmarks"]}


def page(*paths):
    out = paths[0].parent / "report.html"
    outcome = runcard("build", *paths, "-o", out)
    assert outcome.status == 0, outcome.err
    return out.read_text()


GUESSES = {
    "tickets.jsonl": tickets(),
    "rated_tickets.jsonl": tickets(score=4),
    "single_tickets.jsonl": tickets(1, score=4, accuracy=0.5),
    "unstepped_generations.jsonl": lines([{"prompt": "Refund", "response": "Sorry, zorvath."}] * 5),
    "staff_results.csv": PEOPLE,
    "staff_rounds.csv": table_text(
        "name,step,accuracy", [(f"person_{who}", step, step / 20) for who in "ab" for step in range(1, 13)]
    ),
}


@pytest.mark.parametrize("name", GUESSES)
def test_an_ignored_guess_leaves_no_trace_in_the_report(repo, name):
    write(repo / "notes.md", "zorvath owes us")
    before = check(repo)
    write(repo / "data" / name, GUESSES[name])
    assert check(repo) == before and names(repo) == ["runs/ours"]
    shown = page(repo)
    assert [word for word in (name, "zorvath", "person_a") if word in shown] == []
    assert f"left out: data/{name}: git ignores it" in runcard("check", repo).err


@pytest.mark.parametrize("name", GUESSES)
def test_with_nothing_else_the_error_names_the_ignored_guess(repo, name):
    shutil.rmtree(repo / "runs")
    write(repo / "data" / name, GUESSES[name])
    outcome = runcard("check", repo)
    assert outcome.status == 2 and f"data/{name}: git ignores it" in outcome.err


def test_a_lone_log_at_the_top_does_not_take_a_data_set_for_its_completions(repo):
    shutil.rmtree(repo / "runs")
    write(repo / "logs/train.jsonl", lines(learning()))
    write(repo / "data/tickets.jsonl", tickets())
    assert "zorvath" not in page(repo)
    write(repo / ".gitignore", "")
    assert "zorvath" not in page(repo)


def test_ignored_runs_keep_their_logs_completions_and_scores(repo):
    write(repo / "runs/ours/samples.jsonl", tickets())
    write(repo / "runs/loop.jsonl", lines(learning(seed=1)))
    write(repo / "runs/bare/completions.jsonl", tickets())
    write(repo / "runs/eval/after.json", marked("runs/ours", 30))
    write(repo / "runs/eval/before.json", marked("base", 10))
    ignored = check(repo)
    write(repo / ".gitignore", "")
    assert ignored == check(repo) and len(ignored["runs"]) == 3 and len(ignored["benchmarks"]) == 2


@pytest.mark.parametrize("rule", ["data/", "data/*", "/data/**", "*"])
def test_naming_a_folder_lifts_the_rule_for_it(repo, rule):
    write(repo / ".gitignore", f"{rule}\nprivate_*")
    write(repo / "data/results.csv", PEOPLE)
    write(repo / "data/private_results.csv", PEOPLE)
    assert sources(repo) == set() and sources(repo / "data") == {"results.csv"}


def test_a_named_file_is_read(repo):
    table, texts = write(repo / "data/results.csv", PEOPLE), write(repo / "data/tickets.jsonl", tickets())
    assert sources(repo, table) == {"results.csv"} and names(repo, texts) == ["runs/ours", "tickets"]
    write(repo / "runcard.toml", '[benchmarks.files."data/results.csv"]')
    assert sources(repo) == {"data/results.csv"} and names(repo) == ["runs/ours"]


@pytest.mark.parametrize(
    ("name", "holds", "runs", "scored"),
    [
        ("tickets.jsonl", "completions", ["project", "runs/ours"], set()),
        ("staff_results.csv", "scores", ["runs/ours"], {"data/staff_results.csv"}),
        ("staff_rounds.csv", "log", ["person_a", "person_b", "runs/ours"], set()),
    ],
)
def test_to_say_what_an_ignored_file_holds_is_to_name_it(repo, name, holds, runs, scored):
    write(repo / "data" / name, GUESSES[name])
    write(repo / "runcard.toml", f'[files."data/{name}"]\nholds = "{holds}"')
    assert (sorted(names(repo)), sources(repo)) == (runs, scored)


def test_a_display_name_does_not_publish_an_ignored_file(repo):
    write(repo / "data/staff_rounds.csv", GUESSES["staff_rounds.csv"])
    write(repo / "runcard.toml", '[runs."data/staff_rounds"]\nname = "Staff"')
    outcome = runcard("check", repo, "--json")
    assert outcome.status == 2 and "person_a" not in outcome.out


@pytest.mark.parametrize("run", ["", 'run = "ours"'])
def test_no_setting_lets_text_be_quoted_through_a_link_to_outside(tmp_path, run):
    runs = tmp_path / "runs"
    write_run(runs / "ours", learning())
    (runs / "said.jsonl").symlink_to(write(tmp_path / "said", tickets(reward=1)))
    write(runs / "more.jsonl", tickets(reward=1).replace("zorvath", "quibble"))
    for name, model, right in (("before", "base", 10), ("after", "ours", 30)):
        (runs / f"{name}.json").symlink_to(write(tmp_path / name, marked(model, right)))
    write(
        runs / "runcard.toml",
        f'[files."*.jsonl"]\nholds = "completions"\n{run}\n[files."[ab]*.json"]\nholds = "scores"',
    )
    shown = page(runs)
    assert "quibble" in shown and "zorvath" not in shown and len(sources(runs)) == 2


def test_the_rules_of_a_work_tree_are_found_and_no_program_is_run(repo, tmp_path):
    shutil.rmtree(repo / ".git")
    write(repo / ".git", "gitdir: ../main/.git/worktrees/project\n")
    write(tmp_path / "main/.git/worktrees/project/commondir", "../..\n")
    write(tmp_path / "main/.git/info/exclude", "staff*")
    write(repo / "runs/staff_results.csv", PEOPLE)
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(subprocess, "Popen")
        assert sources(repo / "runs") == set()


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_the_rules_agree_with_git(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    folders = ["", "a/", "b/", "a/b/", "a/b/c/", "b/a/"]
    files = [folder + name for folder in folders for name in ("x.csv", "y.json", "#z")]
    for file in files:
        write(tmp_path / file, "")
    patterns = (
        "a a/ /a b/ b/* a/** a/**/ **/b a/**/c a/b * */ *.csv /*.csv /* x.* [xy].json b/x.csv \\#z #z [ ?"
    )
    choose = random.Random(0)
    for _ in range(150):
        for place in (".git/info/exclude", ".gitignore", "a/.gitignore", "a/b/.gitignore"):
            chosen = choose.sample(patterns.split(), choose.randrange(4))
            write(tmp_path / place, "\n".join(choose.choice(["", "!"]) + pattern for pattern in chosen))
        git = subprocess.run(["git", "check-ignore", *files], cwd=tmp_path, capture_output=True, text=True)
        rules = IgnoreRules(tmp_path)
        assert [file for file in files if rules.ignores(tmp_path / file)] == git.stdout.split()


def test_prompts_and_answers_alone_are_a_data_set(tmp_path):
    write_run(tmp_path / "ours", learning())
    write(tmp_path / "support/tickets.jsonl", tickets())
    summary = check(tmp_path)
    assert len(summary["runs"]) == 1 and "data set" in summary["unused"][0]["reason"]
    write(tmp_path / "support/tickets.jsonl", tickets(reward=1))
    assert len(names(tmp_path)) == 2


def test_a_repositorys_notes_are_not_those_of_a_run_in_its_outputs(repo):
    write(repo / "outputs/completions.jsonl", tickets(reward=1))
    write(repo / "notes.md", "quibble owes us")
    assert "quibble" not in page(repo) and len(names(repo)) == 2
    write_run(repo, learning(seed=1))
    assert "quibble" in page(repo)
    write(repo / ".gitignore", "notes.md")
    assert "quibble" not in page(repo)


LINKED = {
    "ours/notes.md": "zorvath owes us",
    "ours/completions.jsonl": tickets(reward=1),
    "after.json": marked("ours", 30),
    "job.log": "".join(f"{{'loss': {2 - at / 10}, 'epoch': {at / 100}}}\n" for at in range(1, 13))
    + 'Traceback (most recent call last):\n  File "train.py", line 1, in <module>\nValueError: zorvath\n',
}


@pytest.mark.parametrize("name", LINKED)
def test_text_is_quoted_through_a_link_only_from_inside(tmp_path, name):
    runs = tmp_path / "runs"
    write_run(runs / "ours", learning())
    write(
        runs / "before.json",
        marked("base", 10).replace("zorvath", "zorvath" if name == "after.json" else "q"),
    )
    link = runs / name
    if name == "after.json":
        (runs / "before.json").rename(tmp_path / "before")
        (runs / "before.json").symlink_to(tmp_path / "before")
    link.symlink_to(write(runs / ".store/file", LINKED[name]))
    assert "zorvath" in page(runs)
    link.unlink()
    link.symlink_to(write(tmp_path / "elsewhere", LINKED[name]))
    assert "zorvath" not in page(runs)


def test_a_linked_note_is_warned_of_and_a_linked_report_refused(tmp_path):
    run, outside = write_run(tmp_path / "ours", learning()), write(tmp_path / "diary", "zorvath")
    (run / "notes.md").symlink_to(outside)
    assert "link to outside" in only_run(run / "trainer_state.json")["warnings"][0]
    (run / "report.md").symlink_to(outside)
    outcome = runcard("build", run, "-o", tmp_path / "site")
    assert outcome.status == 2 and "report.md: it is a link to outside" in outcome.err


def test_a_run_that_is_linked_as_a_whole_keeps_its_text(tmp_path):
    real = write_run(tmp_path / "scratch/ours", learning())
    write(real / "notes.md", "quibble")
    write(real / "completions.jsonl", tickets(reward=1))
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs/ours").symlink_to(real)
    assert "quibble" in page(tmp_path / "runs")
    (tmp_path / "snapshot").mkdir()
    for name in ("trainer_state.json", "completions.jsonl"):
        (tmp_path / "snapshot" / name).symlink_to(real / name)
    assert "zorvath" in page(tmp_path / "snapshot")
