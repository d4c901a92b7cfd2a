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
            answers = [(f"{late}: {at}", int(prompt > 0 and at > 1), 0) for at in range(4)]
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
    with pytest.warns(UserWarning, match="credential|Skipped") as caught:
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
    assert run["warnings"] == ["Values that are not numbers were left out of auth [masked]."]
