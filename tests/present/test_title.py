"""A report without a title is called after its project."""

import re

import pytest
from support import contents, learning, runcard, write, write_run


def built(path, out, *flags):
    assert runcard("build", path, "-o", out, *flags).status == 0
    return re.search("<title>(.*?)</title>", (out / "index.html").read_text())[1]


@pytest.mark.parametrize(
    ("folder", "repository", "title"),
    [
        ("quokka/sweep<1>", "quokka", "sweep&lt;1&gt;"),
        ("quokka/outputs/runs", "quokka", "quokka"),
        ("quokka/runs", None, "Training report"),
        ("home/quokka/runs", "home/quokka", "Training report"),
    ],
)
def test_it_is_the_folder_or_the_repository_and_never_a_home(tmp_path, folder, repository, title):
    write_run(tmp_path / folder / "a", learning())
    if repository:
        (tmp_path / repository / ".git").mkdir()
    assert built(tmp_path / folder, tmp_path / "site") == title


def test_an_anonymous_report_never_has_it_even_after_init(tmp_path):
    folder = tmp_path / "quokka"
    write_run(folder / "a", learning())
    assert runcard("init", folder).status == 0
    assert built(folder, tmp_path / "site", "--anonymize") == "Training report"
    assert not any(b"quokka" in content for content in contents(tmp_path / "site").values())


def test_the_authors_title_counts_and_the_way_to_the_folder_does_not(tmp_path, monkeypatch):
    folder = tmp_path / "quokka"
    write_run(folder / "a", learning())
    monkeypatch.chdir(folder)
    assert built(".", tmp_path / "near") == built(folder, tmp_path / "far") == "quokka"
    assert contents(tmp_path / "near") == contents(tmp_path / "far")
    write(folder / "runcard.toml", 'title = "Training report"')
    assert built(folder, tmp_path / "site") == "Training report"
