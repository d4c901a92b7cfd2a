"""A stand-in for the transformers Trainer, which calls a callback in the same order."""

import json
from pathlib import Path
from types import SimpleNamespace

from runcard.callback import ReportCallback


class Arguments(SimpleNamespace):
    world_size = 1

    def to_dict(self):
        return dict(vars(self))


class Dataset(list):
    column_names = ("prompt",)

    def with_format(self, _):
        return self

    def iter(self, _):
        yield SimpleNamespace(to_pylist=lambda: [{"prompt": prompt} for prompt in self])


class State(SimpleNamespace):
    is_world_process_zero = True
    trial_name = None

    def save_to_json(self, path):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(json.dumps(vars(self)))


class Trainer:
    """It logs `rows`, one a step. `after_step` is called with each step, and may end it."""

    def __init__(self, folder, rows, *, reward_funcs=(), prompts="abc", saves=(), callback=None, **settings):
        self.args = Arguments(output_dir=str(folder), **settings)
        self.rows, self.reward_funcs, self.saves = rows, list(reward_funcs), saves
        self.loader = SimpleNamespace(dataset=Dataset(prompts))
        self.callback = callback or ReportCallback()
        # Building is slow, and has tests of its own.
        self.callback._build = self._save_at_end

    def _save_at_end(self, args, state, *, save_state):
        if save_state:
            state.save_to_json(self.callback._folder(args, state) / "trainer_state.json")

    def _get_output_dir(self, trial):
        return Path(self.args.output_dir, "" if trial is None else f"run-{trial}")

    def train(self, resume_from_checkpoint=None, trial=None, after_step=lambda _: False):
        state = State(global_step=0, log_history=[])
        if resume_from_checkpoint:
            state = State(**json.loads((resume_from_checkpoint / "trainer_state.json").read_text()))
        state.max_steps, state.is_hyper_param_search = len(self.rows), trial is not None
        self.callback.on_train_begin(self.args, state, None, train_dataloader=self.loader)
        for row in self.rows[state.global_step :]:
            state.global_step = row["step"]
            state.log_history.append(row)
            self.callback.on_log(self.args, state, None)
            if state.global_step in self.saves:
                state.save_to_json(
                    self._get_output_dir(trial) / f"checkpoint-{row['step']}/trainer_state.json"
                )
                self.callback.on_save(self.args, state, None)
            if after_step(state.global_step):
                break
        state.log_history.append({"step": state.global_step, "train_runtime": 9.5, "train_loss": 0.1})
        self.callback.on_log(self.args, state, None)
        self.callback.on_train_end(self.args, state, None)
