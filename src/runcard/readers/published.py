"""Which settings may appear in a report. All others are dropped, since some hold tokens in clear."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from runcard.model import Run, Setting
from runcard.readers.identity import private_words
from runcard.readers.inert_pickle import Record

_ALLOWED = """
    learning_rate lr lr_scheduler_type warmup_steps warmup_ratio optim optimizer_name weight_decay
    adam_beta1 adam_beta2 adam_epsilon max_grad_norm num_train_epochs epochs max_steps batch_size
    per_device_train_batch_size gradient_accumulation_steps seed data_seed bf16 fp16 dropout
    gradient_checkpointing label_smoothing_factor neftune_noise_alpha group_by_length
    logging_steps save_strategy save_steps eval_strategy eval_steps load_best_model_at_end
    metric_for_best_model greater_is_better logging_nan_inf_filter
    beta num_generations num_iterations steps_per_generation generation_batch_size max_prompt_length
    max_completion_length max_length max_seq_length temperature top_p top_k min_p repetition_penalty
    epsilon epsilon_high delta loss_type scale_rewards reward_weights multi_objective_aggregation
    importance_sampling_level mask_truncated_completions entropy_coef top_entropy_quantile
    use_vllm vllm_mode vllm_importance_sampling_mode sync_ref_model disable_dropout
    kl_coef cliprange vf_coef gamma lam num_ppo_epochs label_smoothing rpo_alpha
    packing completion_only_loss assistant_only_loss
    peft_type lora_rank lora_alpha lora_dropout target_modules use_dora use_rslora
    model model_type architectures hidden_size num_hidden_layers num_layers
    config_class num_processes trl_version transformers_version pytorch_version peft_version
"""
ALLOWED = frozenset(_ALLOWED.split())
_SPELLINGS = {"r": "lora_rank", "base_model_name_or_path": "model", "_name_or_path": "model"}
_LOCAL_PATH = re.compile(r"[/\\~.]|[A-Za-z]:[/\\]|\w+://|.*/.*/")


def with_fields(run: Run, fields: dict[str, Any]) -> Run:
    """Add the settings that may be shown and that the run lacks, and remember what must stay private."""
    return replace(
        run, settings=_published(fields) | run.settings, private=run.private | private_words(fields)
    )


def _published(fields: Mapping[str, Any]) -> dict[str, Setting]:
    named = {_SPELLINGS.get(key, key): value for key, value in fields.items()}
    plain = {key: _plain(value) for key, value in named.items() if key in ALLOWED}
    if isinstance(model := plain.get("model"), str) and _LOCAL_PATH.match(model):
        plain["model"] = re.split(r"[/\\]", model.rstrip("/\\"))[-1]
    if plain.get("max_steps") == -1:
        del plain["max_steps"]
    return {key: value for key, value in plain.items() if value is not None and value != ""}


def _plain(value: Any) -> Setting | None:
    if isinstance(value, Record) and isinstance(value.arguments, list) and len(value.arguments) == 1:
        value = value.arguments[0]  # An enum member.
    if isinstance(value, list):
        words = [str(item)[:100] for item in map(_scalar, value[:100]) if item is not None]
        # PEFT saves its sets in a random order, which would make equal runs look different.
        return ", ".join(sorted(words) if all(isinstance(item, str) for item in value) else words)
    return _scalar(value)


def _scalar(value: Any) -> Setting | None:
    if isinstance(value, str):
        return value[:300].encode(errors="replace").decode()
    if isinstance(value, int | float) and abs(value) < 1e300 and not math.isnan(value):
        return value
    return None
