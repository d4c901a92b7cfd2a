import pytest
from snapshots import FOLDERS, STORED, take

REFRESH = "If the change is meant, run `make snapshots` and read the diff."


@pytest.mark.parametrize("folder", FOLDERS)
def test_the_examples_say_what_they_said(folder, tmp_path):
    stored = {path.name: path.read_text(encoding="utf-8") for path in (STORED / folder).iterdir()}
    taken = take(folder, tmp_path)
    assert sorted(taken) == sorted(stored), REFRESH
    for name, text in taken.items():
        assert text == stored[name], f"{folder}/{name} changed. {REFRESH}"
