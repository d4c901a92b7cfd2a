import shutil
import tarfile
import zipfile

import fsspec
import pytest
from fsspec.implementations.memory import MemoryFileSystem
from support import FIXTURES, check, contents, learning, runcard, state_text, write, write_run

import runcard as api
from runcard.scan import members, remote


@pytest.fixture
def runs(tmp_path):
    folder = tmp_path / "mine"
    shutil.copytree(FIXTURES / "traces/state", folder / "toy")
    shutil.unpack_archive(FIXTURES / "stores.zip", folder / "stores")
    write(write_run(folder / "b/checkpoint-60", learning()) / "model.safetensors", "weights")
    write(folder / "loose.csv", "step,loss\n1,2\n")
    write(folder / "data.jsonl", '{"text": "a"}\n' * 200_000)
    write(folder / "runcard.toml", 'title = "Mine"')
    write(folder / "report.md", "![a](plot.png)")
    write(folder / "plot.png", "png")
    return folder


@pytest.mark.parametrize(
    ("kind", "url"), [("zip", "{}"), ("gztar", "{}"), ("zip", "zip://mine::{}"), ("gztar", "tar://mine::{}")]
)
def test_an_archive_gives_the_same_site_as_its_folder(runs, tmp_path, kind, url):
    archive = shutil.make_archive(tmp_path / "packed", kind, tmp_path, "mine")
    api.build(runs, tmp_path / "one")
    api.build(url.format(archive), tmp_path / "two")
    assert contents(tmp_path / "one") == contents(tmp_path / "two")


def test_a_url_is_read_without_its_weights_or_data(runs, monkeypatch):
    memory, fetched = fsspec.filesystem("memory"), {}
    memory.pipe({f"/bucket/{name}": data for name, data in contents(runs).items()})
    opened = MemoryFileSystem._open

    def spy(self, path, *arguments, **options):
        file = fetched[path.rpartition("/")[2]] = opened(self, path, *arguments, **options)
        return file

    monkeypatch.setattr(MemoryFileSystem, "_open", spy)
    assert check("memory://bucket") == check(runs)
    assert "model.safetensors" not in fetched
    assert fetched["data.jsonl"].tell() <= 1024**2


def test_problems_with_a_url_or_archive_are_plain_errors(tmp_path, monkeypatch):
    assert "no files at that URL" in runcard("check", "memory://nothing").err
    assert "Cannot read bad" in runcard("check", write(tmp_path / "bad.zip", "junk")).err
    assert "--watch needs folders" in runcard("build", tmp_path / "bad.zip", "--watch").err
    monkeypatch.setattr(members, "find_spec", lambda name: name == "fsspec")
    assert "`pip install s3fs`" in runcard("check", "s3://bucket/runs").err


def test_an_archive_cannot_write_outside_its_scratch_folder(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for folder in ("good", "../" * 20 + str(tmp_path / "up"), str(tmp_path / "absolute")):
            archive.writestr(f"{folder}/trainer_state.json", state_text(learning()))
    assert [run["name"] for run in check(tmp_path / "a.zip")["runs"]] == ["good"]
    assert list(contents(tmp_path)) == ["a.zip"]


@pytest.mark.parametrize(
    ("name", "gib", "message"), [("trainer_state.json", 3, "2,048 MiB"), ("big.bin", 300, "256 GiB")]
)
def test_a_huge_member_is_refused_by_its_header(tmp_path, name, gib, message):
    member = tarfile.TarInfo(name)
    member.size = gib * 1024**3
    outcome = runcard("check", write(tmp_path / "a.tar", member.tobuf() + bytes(2048)))
    assert (outcome.status, message in outcome.err) == (2, True), outcome.err


def test_the_unpacked_size_of_logs_is_limited(runs, tmp_path, monkeypatch):
    monkeypatch.setattr(remote, "MAX_COPIED_BYTES", 1000)
    archive = shutil.make_archive(tmp_path / "packed", "zip", runs)
    assert "unpack to more than the limit" in runcard("check", archive).err
