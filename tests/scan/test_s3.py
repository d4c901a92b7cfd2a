"""Runs in a bucket, through s3fs and a local server."""

import fsspec
import pytest
from s3_mock import serving
from s3fs import S3FileSystem
from support import check, learning, runcard, state_text

import runcard as api

URL = "s3://bucket/runs"


def state(steps):
    return state_text(learning()[:steps]).encode()


@pytest.fixture(scope="module")
def server():
    with serving() as (bucket, environment), pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        options = {"endpoint_url": environment["AWS_ENDPOINT_URL"], "key": "dummy", "secret": "dummy"}
        patch.setitem(fsspec.config.conf, "s3", options)
        patch.setattr(S3FileSystem, "retries", 1)
        yield bucket


@pytest.fixture
def bucket(server):
    server.reset()
    server.files["runs/a/checkpoint-40/trainer_state.json"] = state(40)
    return server


def test_little_but_logs_is_fetched_and_each_of_them_once(bucket):
    for name in ("tokenizer.json", "tokenizer_config.json", "merges.txt", "model.safetensors"):
        bucket.files[f"runs/a/checkpoint-40/{name}"] = b"{}"
    bucket.files["runs/data.jsonl"] = b'{"text": "a"}\n' * 500_000
    bucket.files["runs/loose.csv"] = b"step,loss\n1,2\n2,1\n"
    assert [run["name"] for run in check(URL)["runs"]] == ["a", "loose"]
    fetched = ["", "runs/a/checkpoint-40/trainer_state.json", "runs/data.jsonl", "runs/loose.csv"]
    assert bucket.requests == dict.fromkeys(fetched, 1)
    assert bucket.sent["runs/data.jsonl"] == 1024**2


def test_a_checkpoint_deleted_meanwhile_gives_way_to_its_successor(bucket):
    bucket.files["runs/b/trainer_state.json"] = state(30)

    def rotate():
        bucket.files.pop("runs/a/checkpoint-40/trainer_state.json", None)
        bucket.files["runs/a/checkpoint-60/trainer_state.json"] = state(60)

    bucket.after_listing = rotate
    with pytest.warns(UserWarning, match="left out: a/checkpoint-40/trainer_state.json"):
        runs = api.load(URL)
    assert [len(run.history) for run in runs] == [60, 30]
    assert bucket.requests["runs/b/trainer_state.json"] == 1


def test_a_file_that_stays_listed_and_is_gone_costs_a_warning(bucket):
    bucket.files["runs/b/train.log"] = b"gone"
    bucket.refusals["runs/b/train.log"] = (404, "NoSuchKey", "The specified key does not exist.")
    outcome = runcard("check", URL)
    assert outcome.status == 0 and outcome.err.startswith("warning: Deleted") and "b/train.log" in outcome.err


def test_a_log_uploaded_anew_meanwhile_is_read_whole(bucket):
    bucket.files["runs/a/checkpoint-40/z.json"] = b"{}"
    bucket.after_listing = lambda: bucket.files.update({"runs/a/checkpoint-40/trainer_state.json": state(60)})
    (run,) = check(URL)["runs"]
    assert (run["last_step"], run["warnings"]) == (60, [])


@pytest.mark.parametrize("key", ["", "runs/a/checkpoint-40/trainer_state.json"])
@pytest.mark.parametrize(
    "refusal", [(403, "AccessDenied", "Access Denied"), (503, "SlowDown", "Please reduce your request rate.")]
)
def test_a_refusal_is_given_in_the_stores_words(bucket, key, refusal):
    bucket.refusals[key] = refusal
    outcome = runcard("check", URL)
    (line,) = outcome.err.splitlines()
    assert outcome.status == 2 and refusal[2] in line and key.removeprefix("runs/") in line


def test_a_jobs_output_is_searched_past_its_start_or_else_named(bucket):
    chatter = b"warmed up another shard of the cache\n" * 40_000
    rows = "".join(f"step {step} | loss={2 / step:.3f}\n" for step in range(1, 9)).encode()
    bucket.files["runs/job.out"] = chatter + rows
    bucket.files["runs/server.log"] = chatter * 12
    with pytest.warns(UserWarning, match="not searched further unless copied here: server.log"):
        assert [run.name for run in api.load(URL)] == ["a", "job"]
    assert bucket.sent["runs/server.log"] == 1024**2
