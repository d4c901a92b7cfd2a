"""A small Parquet file may unpack to gigabytes."""

import json

import pyarrow
import pyarrow.parquet
import pytest
from support import check, learning, write, write_run

TEXT = "again " * 170_000


def repeated(count):
    return pyarrow.DictionaryArray.from_arrays([0] * count, [TEXT])


def save(path, columns, **options):
    """Without Arrow's own schema, a dictionary is read as plain text."""
    path.parent.mkdir(parents=True, exist_ok=True)
    table = columns if isinstance(columns, pyarrow.Table) else pyarrow.table(columns)
    pyarrow.parquet.write_table(table, path, compression="zstd", store_schema=False, **options)


def without_dictionary(encoding):
    table = pyarrow.concat_tables([pyarrow.table({"step": [1], "completion": [TEXT]})] * 300)
    return table, {"use_dictionary": False, "column_encoding": {"completion": encoding}}


LARGE = {
    "dictionary": lambda: ({"step": [1] * 1000, "completion": repeated(1000)}, {}),
    "row groups": lambda: ({"step": [1] * 1000, "completion": repeated(1000)}, {"row_group_size": 100}),
    "one list": lambda: (
        {"step": [1], "completion": pyarrow.ListArray.from_arrays([0, 1000], repeated(1000))},
        {},
    ),
    "compression": lambda: without_dictionary("PLAIN"),
    "shared starts": lambda: without_dictionary("DELTA_BYTE_ARRAY"),
}


@pytest.mark.parametrize("name", ["completions/completions_00001.parquet", "rollouts.parquet"])
@pytest.mark.parametrize("packing", LARGE)
def test_completions_past_the_limit_are_named_and_the_run_is_kept(tmp_path, packing, name):
    write_run(tmp_path, learning())
    columns, options = LARGE[packing]()
    save(tmp_path / name, columns, **options)
    save(
        tmp_path / "completions/completions_00002.parquet", {"prompt": ["Why?"] * 2, "completion": ["a", "b"]}
    )
    summary = check(tmp_path)
    (run,), (skipped,) = summary["runs"], summary["skipped"]
    assert skipped["source"] == name and "limit of 256 MiB" in skipped["reason"]
    assert run["completions"]["count"] == 2


def test_long_chats_within_the_limit_are_read(tmp_path):
    chats = [[{"role": "assistant", "content": f"{at} {TEXT[:2000]}"}] for at in range(600)]
    save(write_run(tmp_path, learning()) / "rollouts.parquet", {"step": [1] * 600, "completion": chats})
    summary = check(tmp_path)
    assert summary["skipped"] == [] and summary["runs"][0]["completions"]["count"] == 600


def test_details_past_the_limit_are_named_and_the_score_is_kept(tmp_path):
    stamp = "2026-01-02T03-04-05.000006"
    result = {"config_general": {"model_name": "tuned"}, "results": {"sums|0": {"em": 1.0}}}
    write(tmp_path / f"results/tuned/results_{stamp}.json", json.dumps(result))
    details = f"details/tuned/{stamp}/details_sums|0_{stamp}.parquet"
    save(tmp_path / details, {"example": repeated(1000), "metrics": [{"em": 1}] * 1000})
    summary = check(tmp_path)
    assert [item["source"] for item in summary["skipped"]] == [details] and len(summary["benchmarks"]) == 1
