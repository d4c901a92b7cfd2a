"""A table by step whose metrics nobody knows is listed, and can be read."""

from support import check, learning, table_text, write, write_run


def test_it_is_listed_with_the_setting_that_reads_it(tmp_path):
    write_run(tmp_path / "ours", learning())
    rows = [(step, 200, 0.9, step / 50) for step in range(10)]
    write(tmp_path / "audit/protocol.csv", table_text("step,n,malformed_rate,execute_succeeded_rate", rows))
    (unused,) = check(tmp_path)["unused"]
    assert unused["source"] == "audit/protocol.csv" and 'holds = "log"' in unused["reason"]
    write(tmp_path / "runcard.toml", '[files."audit/protocol.csv"]\nholds = "log"')
    assert len(check(tmp_path)["runs"]) == 2
    write(tmp_path / ".gitignore", "*.csv")
    (tmp_path / "runcard.toml").unlink()
    assert check(tmp_path)["unused"] == []
