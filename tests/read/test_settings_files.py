import io
import json
import pickle
import zipfile

import pytest
from support import FIXTURES, contents, learning, only_run, write, write_run

import runcard as api


def test_real_training_arguments_are_read_without_their_token(tmp_path):
    folder = FIXTURES / "trl/healthy"
    assert b"hf_not_a_real_token" in (folder / "training_args.bin").read_bytes()
    expected = {"num_generations": 8, "lr_scheduler_type": "linear", "config_class": "GRPOConfig"}
    assert expected.items() <= only_run(folder)["settings"].items()
    api.build(folder, tmp_path)
    assert not any(b"hf_not_a_real_token" in data for data in contents(tmp_path).values())


@pytest.mark.parametrize("protocol", [2, 4])
def test_a_pickle_is_never_run(tmp_path, protocol):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w"), {"beta": 0.5}

    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("args/data.pkl", pickle.dumps(Trap(), protocol))
    write(write_run(tmp_path, learning()) / "training_args.bin", archive.getvalue())
    assert only_run(tmp_path)["settings"]["beta"] == 0.5
    assert not (tmp_path / "sprung").exists()


def test_files_beside_the_log(tmp_path):
    write_run(tmp_path / "checkpoint-60", learning())
    adapter = {"r": 8, "base_model_name_or_path": "/data/models/tiny", "api_key": "secret"}
    write(tmp_path / "checkpoint-60/adapter_config.json", json.dumps(adapter))
    write(tmp_path / "config.json", '{"model_type": "qwen2"}')
    write(tmp_path / "all_results.json", '{"train_runtime": 75}')
    write(tmp_path / "README.md", "# Card\n### Framework versions\n\n- TRL: 0.21.0\n")
    write(tmp_path / "training_args.bin", "junk")
    run = only_run(tmp_path)
    assert run["settings"] == {
        "lora_rank": 8,
        "model": "tiny",
        "model_type": "qwen2",
        "trl_version": "0.21.0",
    }
    assert run["runtime_seconds"] == 75
    assert "training_args.bin was not read" in run["warnings"][0]
