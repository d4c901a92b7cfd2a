"""Train toy policies with the real TRL GRPOTrainer on the CPU, in seconds each. Needs `pip install trl`.

    python examples/train_toy.py faults OUT    a healthy run, and five with a fault caused on purpose
    python examples/train_toy.py sweep OUT     three learning rates, three seeds each
    python examples/train_toy.py traces OUT    one run that leaves every kind of log

The task: given a digit, think for a few tokens, then answer with the next digit.
"""

import copy
import random
import shutil
import sys
from pathlib import Path

import torch
from datasets import Dataset
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast, Qwen2Config, Qwen2ForCausalLM
from trl import GRPOConfig, GRPOTrainer

DIGITS = list("012345")
WORDS = ["<pad>", "<eos>", "next", "hmm", "so", "answer", *DIGITS]


def following(digit):
    return DIGITS[(int(digit) + 1) % len(DIGITS)]


def correct(prompts, completions, **_):
    pairs = zip(prompts, completions)
    return [float(text.split()[-2:] == ["answer", following(prompt[-1])]) for prompt, text in pairs]


def answered(completions, **_):
    return [0.25 * ("answer" in text) for text in completions]


def boxed(completions, **_):
    """Asks for a word that the policy cannot write."""
    return [float("boxed" in text) for text in completions]


def thoughtful(completions, **_):
    """Far easier to earn than a right answer, and it leaves no room for one."""
    return [0.4 * text.count("hmm") for text in completions]


def make_tokenizer():
    words = Tokenizer(models.WordLevel({word: at for at, word in enumerate(WORDS)}, unk_token="<pad>"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return PreTrainedTokenizerFast(tokenizer_object=words, pad_token="<pad>", eos_token="<eos>")


def warm_start(tokenizer):
    """A two-layer model that knows the format, sometimes gives up, and is right under half the time."""
    torch.manual_seed(0)
    draw = random.Random(0)
    config = Qwen2Config(
        vocab_size=len(WORDS), hidden_size=32, intermediate_size=64, num_hidden_layers=2,
        num_attention_heads=2, num_key_value_heads=2, pad_token_id=0, eos_token_id=1, initializer_range=0.1,
    )  # fmt: skip
    model = Qwen2ForCausalLM(config)
    optimiser = torch.optim.AdamW(model.parameters(), 3e-3)

    def example():
        digit = draw.choice(DIGITS)
        thought = " ".join(draw.choices(["hmm", "so"], k=draw.randint(4, 6)))
        answer = following(digit) if draw.random() < 0.35 else draw.choice(DIGITS)
        return f"next {digit} {thought} {'' if draw.random() < 0.15 else f'answer {answer}'} <eos>"

    for _ in range(1200):
        batch = tokenizer([example() for _ in range(64)], padding=True, return_tensors="pt")
        labels = batch.input_ids.masked_fill(batch.attention_mask == 0, -100)
        model(batch.input_ids, batch.attention_mask, labels=labels).loss.backward()
        optimiser.step()
        optimiser.zero_grad()
    return model


class Toy:
    def __init__(self):
        self.tokenizer = make_tokenizer()
        self.model = warm_start(self.tokenizer)

    def train(self, folder, rewards=(correct, answered), callbacks=(), **changes):
        settings = {
            "learning_rate": 5e-4, "max_steps": 120, "logging_steps": 2, "warmup_steps": 10,
            "per_device_train_batch_size": 64, "num_generations": 8, "max_completion_length": 12,
            "save_strategy": "no", "report_to": "none", "use_cpu": True, "bf16": False,
            "gradient_checkpointing": False,
        }  # fmt: skip
        trainer = GRPOTrainer(
            copy.deepcopy(self.model),
            list(rewards),
            GRPOConfig(str(folder), **settings | changes),
            Dataset.from_dict({"prompt": [f"next {digit}" for digit in DIGITS] * 100}),
            processing_class=self.tokenizer,
            callbacks=list(callbacks),
        )
        trainer.train()
        trainer.save_state()
        torch.save(trainer.args, folder / "training_args.bin")
        for checkpoint in folder.glob("checkpoint-*"):
            shutil.rmtree(checkpoint)


def faults(toy, out):
    toy.train(out / "healthy", hub_token="hf_not_a_real_token")
    toy.train(out / "dead-reward", rewards=(correct, answered, boxed), seed=1)
    toy.train(out / "short-cap", rewards=(correct,), max_completion_length=3)
    toy.train(out / "rate-too-low", learning_rate=1e-8)
    toy.train(out / "rate-too-high", learning_rate=0.3, warmup_steps=100)
    toy.train(out / "easy-reward", rewards=(correct, thoughtful))


def sweep(toy, out):
    for rate in ("3e-5", "4e-5", "3e-4"):
        for seed in (1, 2, 3):
            folder = out / f"lr{rate}_seed{seed}"
            toy.train(folder, learning_rate=float(rate), seed=seed, max_steps=80)


def traces(toy, out):
    toy.train(out, max_steps=60, report_to="tensorboard", log_completions=True, num_completions_to_print=1)


if __name__ == "__main__":
    {"faults": faults, "sweep": sweep, "traces": traces}[sys.argv[1]](Toy(), Path(sys.argv[2]))
