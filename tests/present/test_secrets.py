"""Credentials in quoted text. All of these are made up, and put together here so that no scanner sees one."""

import base64
import json
import re
import zlib

import pytest
from sampled_runs import group, write_groups
from support import check, contents, learning, only_run, runcard, write, write_run

import runcard as api

# A phrase would show one of its runs of letters.
CORE = "Zqxjv7Wkplm3Vbnrt9Ydfgh5Hcwsz1Mnbq"
TOKEN = "hf" + "_" + CORE
PARTS = re.compile("|".join(re.findall("[a-z]{5}", CORE.lower())), re.I)
ROWS = "".join(
    f"{{'loss': {2 - at / 20}, 'learning_rate': 1e-05, 'epoch': {at / 10}}}\n" for at in range(1, 9)
)


def crashed(folder, message, rows=ROWS):
    traceback = 'Traceback (most recent call last):\n  File "train.py", line 3, in <module>\n'
    return write(folder / "train.log", f"{rows}{traceback}ValueError: {message}\n")


def all_text(folder):
    text = "\n".join(content.decode(errors="replace") for content in contents(folder).values())
    # Any five letters may occur by chance in the base64 of the chart library.
    text = re.sub(r'(?<=id="pack:vega">)[^<]*', "", text)
    packs = (zlib.decompress(base64.b64decode(pack)) for pack in re.findall(r'[">](eF[\w+/]{16,}=*)', text))
    return "\n".join([text, *(pack.decode(errors="replace") for pack in packs)])


@pytest.mark.parametrize(
    ("message", "secret"),
    [
        ("Invalid token {}.", TOKEN),
        ("Incorrect API key provided: {}", "sk" + "-proj-" + CORE),
        ("Illegal header b'Bearer {}'", "sk" + "-" + CORE[:12]),
        ("headers={{'Authorization': 'Basic {}'}}", CORE[:16] + "=="),
        ("cannot clone https://{}@example.org", "ada:" + "sesame"),
        ("cannot clone https://{}@example.org", CORE),
        ("no route to postgresql+psycopg://{}@db:5432", "ada:" + "o/p@en"),
        ("no route to redis://{}@db", ":" + "sesame"),
        ("403 for example.org?key={}&alt=json", "sesame"),
        ("403 for example.org?a=1&X-Amz-Signature={}", CORE),
        ("WANDB_API_KEY={} is refused", "0a1b2c3d4e" * 4),
        ("ran with --api-key {}", CORE),
        ("Command '['hf', 'auth', 'login', '--token', '{}']' failed", CORE),
        ("Command '['wandb', 'login', '--relogin', '{}']' failed", "0a1b2c3d4e" * 4),
        ("Command '['docker', 'login', '--password', '{}']' failed", "sesame2"),
        ("no route to Server=db;Uid=ada;Pwd={};", "sesame"),
        ("bad {{'password': '{}'}}", "sesame"),
        ("host=db password={} failed", "sesame2"),
        ("denied for {}", "AK" + "IA" + CORE[:16].upper()),
        ("denied for {}", "gh" + "p_" + CORE),
        ("expired: {}", ".".join(["ey" + "J" + CORE] * 3)),
        ("İİ is no PRIVATE " + "KEY-----\\n{}-----END", CORE),
        ("İİ token={}", CORE),
    ],
)
def test_a_credential_in_a_crash_is_masked_with_a_warning(tmp_path, message, secret):
    run = only_run(crashed(tmp_path, message.format(secret)))
    assert run["crash"] == "ValueError: " + message.format("[masked]")
    assert "credential in the log's error" in run["warnings"][-1]


@pytest.mark.parametrize(
    "message",
    [
        "hf_hub_download failed on task-0123456789012345678901 with sk-learn-is-not-installed-here",
        "pad_token=<|endoftext|>, eos_token: 151645, key=model.layers.10.self_attn.q_proj",
        "Command '['train', '--eos_token', 'end', '--password', '--stdin']' failed; --password is required",
        "the bearer of bad news; Bearer authentication needs a token",
        "password=None; password: required; password=getpass(); set ?key=YOUR_KEY or ?token=${TOKEN}",
        "commit 0a1b2c3d4e0a1b2c3d4e0a1b2c3d4e0a1b2c3d4e of ssh://git@example.org",
    ],
)
def test_ordinary_text_stays(tmp_path, message):
    run = only_run(crashed(tmp_path, message))
    assert run["crash"] == f"ValueError: {message}" and "credential" not in " ".join(run["warnings"])


def test_a_credential_is_masked_before_the_quote_is_cut(tmp_path):
    assert not PARTS.search(only_run(crashed(tmp_path, "x" * 374 + " " + TOKEN))["crash"])


def sampled(folder, word):
    groups = []
    for step in range(1, 21):
        for prompt in range(8):
            late = f"I use {word} now" if step > 10 else "Let me think it over"
            answers = [(f"{late}: {at + 4 * step}", int(prompt > 0 and at > 1), 0) for at in range(4)]
            groups.append(group(step, f"Log in with {word}{prompt}, please", *answers))
    return write_groups(folder, groups, learning(20))


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secrets") / "runs"
    sampled(folder / "sampled", TOKEN)
    write(folder / "sampled/notes.md", f"Log in with `{TOKEN}`.")
    crashed(folder / "late", TOKEN)
    crashed(folder / "early", f"Trainer refused {TOKEN}", rows="Loading transformers\n")
    write(folder / "report.md", "Our runs.")
    return folder


@pytest.mark.parametrize(("command", "out"), [("build", "site"), ("build", "a.html"), ("export", "paper")])
def test_no_part_of_one_is_written_and_each_place_is_warned_of(runs, tmp_path, command, out):
    outcome = runcard(command, runs, "-o", tmp_path / out)
    assert outcome.status == 0
    written = all_text(tmp_path)
    assert PARTS.findall(written + outcome.out + outcome.err) == []
    assert "ValueError: [masked]" in written.replace("\\", "") and "Log in with [masked], please" in written
    warned = re.findall("credential in (.*) is shown", outcome.err)
    assert sorted(warned) == ["early/train.log", "notes.md", "the log's error", "the saved completions"]


def test_the_terminal_and_python_show_none(runs):
    outcome = runcard("check", runs)
    with pytest.warns(UserWarning, match="credential|Skipped|estimated") as caught:
        report = api.report(runs)
    said = [outcome.out, outcome.err, repr(report), json.dumps(report.summary), *map(str, caught)]
    assert PARTS.findall(" ".join(said)) == []
    assert any(": What looks like a credential in notes.md" in str(each.message) for each in caught)


def test_an_error_shows_none(runs):
    outcome = runcard("check", runs / "early")
    assert (outcome.status, "refused [masked]" in outcome.err) == (2, True)


def test_masking_changes_no_conclusion(runs, tmp_path):
    secret, plain = only_run(runs / "sampled"), only_run(sampled(tmp_path / "sampled", "hg_" + CORE))
    assert "[masked]" in secret["completions"]["rose"][0]["phrase"]
    for run in (secret, plain):
        run["findings"] = [finding["id"] for finding in run["findings"]]
        run["completions"] = [(each["early"], each["late"]) for each in run["completions"]["rose"]]
    for field in ("verdict", "findings", "completions", "metrics", "passed", "not_checked"):
        assert secret[field] == plain[field]


def test_one_in_a_single_sample_is_warned_of(tmp_path):
    groups = [
        group(step, "Why?", ("Because.", 1, 0), (TOKEN if step == 2 else "No.", 0, 0)) for step in (1, 2, 3)
    ]
    outcome = runcard("build", write_groups(tmp_path / "run", groups), "-o", tmp_path / "out/a.html")
    assert "run: What looks like a credential in the saved completions" in outcome.err
    assert not PARTS.search(all_text(tmp_path / "out"))


def test_a_benchmarks_question_is_masked(tmp_path):
    for name, right in (("base", 10), ("ours", 30)):
        rows = [{"question": f"Is {TOKEN} number {at}?", "correct": at < right} for at in range(40)]
        write(
            tmp_path / f"runs/{name}.json",
            json.dumps({"accuracy": right / 40, "benchmark": "sums", "results": rows}),
        )
    outcome = runcard("build", tmp_path / "runs", "-o", tmp_path / "out/a.html")
    written = all_text(tmp_path / "out")
    assert "Is [masked] number" in written and not PARTS.search(written)
    assert "credential in a quoted question" in outcome.err


def test_a_warning_that_quotes_a_file_is_masked(tmp_path):
    write_run(tmp_path, [row | {f"auth {TOKEN}": "yes" if row["step"] % 2 else 1} for row in learning()])
    (run,) = check(tmp_path)["runs"]
    assert run["warnings"][0] == "Values that are not numbers were left out of auth [masked]."


HEX = "7c1e9a4f2b8d6e0a3f5c9b1d7e2a8c4f6b0d3e9a"


def shows_none(folder, *outcomes):
    """In no file's name or content, and not on the terminal."""
    assert [outcome.status for outcome in outcomes] == [0] * len(outcomes)
    names = [str(path.relative_to(folder)) for path in folder.rglob("*")]
    text = "\n".join([all_text(folder), *names, *(outcome.out + outcome.err for outcome in outcomes)])
    assert re.findall("zqxjv|wkplm|vbnrt|ydfgh|hcwsz|7c1e9a4f|6b0d3e9a|sesame", text, re.I) == []
    return text


@pytest.mark.parametrize("options", [[], ["--anonymize"]])
@pytest.mark.parametrize(
    ("typed", "secret"),
    [
        ("token: `{}`", HEX),
        ("**API key:** {}", HEX),
        ("**API key**: *{}*", CORE),
        ("| Name | Value |\n|---|---|\n| WANDB_API_KEY | {} |", HEX),
        ("```\napi_key   = '{}'\n```", HEX),
        ('```\napi_key: str = "{}"\n```', HEX),
        ("My token:\n\n```\n{}\n```", HEX),
        ("password = {}", "sesame2"),
        ("**Password:** `{}`", "sesame"),
        ("---\npassword: {}\n---\nText", "sesame2"),
        ("# Runs with {}", TOKEN),
        ("So $x = {}$.", TOKEN),
        ('{{{{ chart reward caption="With {}" }}}}', TOKEN),
        ("token: {0}, and once more, {0}.", HEX),
    ],
)
def test_markdown_hides_no_credential(tmp_path, typed, secret, options):
    write_run(tmp_path / "runs/a", learning())
    write(tmp_path / "runs/report.md", typed.format(secret))
    outcome = runcard("build", tmp_path / "runs", "-o", tmp_path / "out/a.html", *options)
    shows_none(tmp_path / "out", outcome)
    assert "credential in report.md" in outcome.err


def sweep(folder, first, second):
    """The credentials stand in the names of runs, metrics, rewards, models and benchmarks."""
    for name, gain in ((first, 0.6), (second, 0.2)):
        rows = [row | {f"auth/{first}": row["step"], f"auth/{second}": 1} for row in learning(20, gain=gain)]
        groups = [group(step, "Why?", ("So.", 1, 0), ("No.", 0, 0)) for step in (1, 2, 3)]
        write_groups(folder / f"try_{name}", [each | {name: [0, 1]} for each in groups], rows)
        scores = {"model": f"m-{name}", "benchmark": f"sums {first}", "accuracy": gain, "n": 500}
        write(folder / f"evals/results-{name}.json", json.dumps(scores))
    return folder


@pytest.mark.parametrize(
    ("first", "second"), [(TOKEN + "A", TOKEN + "B"), ("password=sesame1", "password=sesame2")]
)
def test_names_that_differ_only_in_a_credential_stay_apart_and_can_be_named(tmp_path, first, second):
    runs, out = sweep(tmp_path / "runs", first, second), tmp_path / "out"
    write(runs / "runcard.toml", f'baseline = "try_{second}"\ntitle = "With {first}"')
    values = " and ".join(f'{{{{ value "try_{name}" reward late }}}}' for name in (first, second))
    write(runs / "report.md", f"Got {values}.")
    outcomes = [runcard("build", runs, "-o", out / "site"), runcard("export", runs, "-o", out / "paper")]
    outcomes += [runcard("build", runs, "-o", out / "a.html"), runcard("check", runs)]
    text = shows_none(out, *outcomes)
    better, worse = map(float, re.search(r"Got ([\d.]+) and ([\d.]*\d)", text).groups())
    assert better > worse
    summary = json.loads((out / "site/summary.json").read_text())
    names = [run["name"] for run in summary["runs"]]
    assert len(set(names)) == 2 and summary["comparisons"][0]["baseline"] == names[1]
    assert len(list((out / "site").glob("run-*.html"))) == 2
    assert sum(key.startswith("auth/") for key in summary["runs"][0]["metrics"]) == 2
    assert len({row["model"] for row in summary["benchmarks"]}) == 2

    plain = check(sweep(tmp_path / "plain", "hg_" + CORE + "A", "hg_" + CORE + "B"))
    assert [run["verdict"] for run in plain["runs"]] == [run["verdict"] for run in summary["runs"]]
    with pytest.warns(UserWarning, match="credential"):
        report = api.report(runs)
    said = [repr(report), report.chart("reward").to_json(), report.table("reward").to_csv()]
    assert not re.search("wkplm|sesame", " ".join(said), re.I)


@pytest.mark.parametrize(("column", "label"), [("run", TOKEN), ("api_key", HEX), ("arm", f"token={HEX}")])
def test_a_column_that_labels_runs_is_masked(tmp_path, column, label):
    rows = [f"{label}{arm},{step},{arm * step / 100}" for arm in (1, 2) for step in range(1, 41)]
    write(tmp_path / "runs/metrics.csv", "\n".join([f"{column},step,reward", *rows]))
    shows_none(tmp_path / "out", runcard("build", tmp_path / "runs", "-o", tmp_path / "out"))
    assert len({run["name"] for run in check(tmp_path / "runs")["runs"]}) == 2


def test_the_files_of_init_hold_none_and_build(tmp_path):
    runs = sweep(tmp_path / "runs", TOKEN + "A", TOKEN + "B")
    assert runcard("init", runs).status == 0
    assert not PARTS.search((runs / "report.md").read_text() + (runs / "runcard.toml").read_text())
    assert runcard("build", runs, "-o", tmp_path / "out").status == 0


def test_a_masked_name_can_be_copied_from_the_report(tmp_path):
    write_run(tmp_path / "try-a", learning())
    write_run(tmp_path / f"try-{TOKEN}", learning(seed=1))
    write(tmp_path / "runcard.toml", 'hide_runs = ["try-[masked]"]')
    assert only_run(tmp_path)["name"] == "try-a"


@pytest.mark.parametrize(
    "address",
    ["ada@example.org", "a.b+c@mail.uni-x.de", "ADA@EXAMPLE.COM", "88123@163.com", "ada@lab.institute"],
)
def test_an_address_in_a_crash_is_masked(tmp_path, address):
    run = only_run(crashed(tmp_path, f"no account for <{address}>, nor for {address}."))
    assert run["crash"] == "ValueError: no account for <[masked]>, nor for [masked]."
    assert "an e-mail address in the log's error" in run["warnings"][-1]


@pytest.mark.parametrize(
    "message",
    [
        "pass@1, pass@k.mean and val/acc/best@8.std",
        "@torch.no_grad() +@pytest.fixture \\n@pytest.mark.slow",
        "ada@gpu1:~$ and ada@login.example.org:~$ and git@github.com:org/repo",
        "x@w.T, q@k.transpose(1, 2), h@self.wq, hidden@layer.weight and A@B.dot(x)",
        "icon@2x.png and lodash@4.17.21",
        "| commit | 0a1b2c3d4e0a1b2c3d4e0a1b2c3d4e0a1b2c3d4e | token | 151645 | password == guess1",
    ],
)
def test_code_and_metrics_are_neither_addresses_nor_credentials(tmp_path, message):
    assert only_run(crashed(tmp_path, message))["crash"] == f"ValueError: {message}"


@pytest.mark.parametrize(("command", "out"), [("build", "site"), ("export", "paper")])
def test_quoted_addresses_are_masked_and_the_authors_stay(tmp_path, command, out):
    runs = tmp_path / "runs"
    sampled(runs / "a", "quokka@wombat.org ")
    for name, right in (("base", 10), ("ours", 30)):
        rows = [{"question": f"Is quokka@wombat.org number {at}?", "correct": at < right} for at in range(40)]
        write(
            runs / f"{name}.json", json.dumps({"accuracy": right / 40, "benchmark": "sums", "results": rows})
        )
    write(runs / "report.md", 'Ask ada@example.org.\n\n{{ table reward caption="By ada@example.org" }}')
    outcome = runcard(command, runs, "-o", tmp_path / out)
    written = all_text(tmp_path / out)
    assert not re.search("quokka|wombat", written + outcome.err)
    assert "Log in with [masked]" in written and "By ada@example.org" in written
    assert "an e-mail address in the saved completions" in outcome.err
