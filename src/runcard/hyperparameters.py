"""A run's settings: all are kept and compared, but only listed ones are shown, since some hold tokens."""

import re
from collections.abc import Mapping
from functools import lru_cache

Setting = str | int | float | bool
# None is a setting left unset. A table is the tuple of its keys; its values follow as `table.key`.
Fact = Setting | tuple[str, ...] | None
Facts = dict[str, Fact]

_LISTED = """
    learning_rate lr lr_scheduler_type warmup_steps warmup_ratio optim optimizer_name weight_decay
    adam_beta1 adam_beta2 adam_epsilon max_grad_norm num_train_epochs epochs max_steps batch_size
    train_batch_size per_device_train_batch_size gradient_accumulation_steps seed data_seed bf16 fp16
    dropout gradient_checkpointing label_smoothing_factor neftune_noise_alpha group_by_length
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
LISTED = frozenset(_LISTED.split())
_LISTED_BOOKKEEPING = {
    "seed",
    "data_seed",
    "logging_steps",
    "save_steps",
    "save_strategy",
    "eval_steps",
    "eval_strategy",
}
# Unlisted settings that say where, when and under what name a run was made, and not what was trained.
_BOOKKEEPING = re.compile(
    r"""_(?!target_).*
    | (.*_)?(seeds?|random_state|port|host|hostname|pid|uuid|timestamp|date|datetime|url|endpoint)
    | (.*_)?(api_?key|password|secret|(hf|hub|auth|access)_token|num_workers|num_proc)
    | (.*_)?(wandb|tensorboard|mlflow|trackio|comet|neptune|swanlab|clearml|slurm|hub|resume)(_.*)?
    | (.*_)?(output|out|save|logs?|logging|tb|work|run|exp|experiment|results?|ckpt|cache|tmp)
      _?(dir|path|file|folder)
    | (checkpoints?|default_\w+|rollout_data|validation_data)_dir
    | (run|exp|experiment|project|job|trial|group)_?(name|id)
    | (save|logging|report|process|local_process)_(to|steps|strategy|total_limit|only_model|index)
    | (save|log|logging|eval|test|val|print|checkpoint|ckpt)_(every|interval|freq)\w*
    | log_(level|completions|unique)\w* | \w+_to_print
    | (local|global|node)_rank | (start|end|created)_(time|at)
    | (cuda_visible_)?devices? | gpu(_ids?)? | master_addr | training_args
    | project | tags | notes | comment | description | logger | logging | verbose | disable_tqdm""",
    re.X | re.I,
)
# These name the run only at the top: `model.name` is what was trained.
_OWN_LABELS = {"name", "id", "group", "output", "out", "token"}
_PER_RUN_TEXT = re.compile(r"seed[-_= ]?\d+| at 0x[0-9a-f]+", re.I)
_LOCAL_PATH = re.compile(r"[/\\~.]|[A-Za-z]:[/\\]|\w+://|.*/.*/")
LONGEST_SHOWN = 300
UNSET = "unset"


def is_listed(name: str) -> bool:
    return _own_name(name) in LISTED


def is_nested(name: str) -> bool:
    return "." in name


def shown(facts: Mapping[str, Fact]) -> dict[str, Setting]:
    settings = {}
    for name, value in facts.items():
        if value is None or isinstance(value, tuple) or not is_listed(name):
            continue
        settings[name] = _shown_text(name, value) if isinstance(value, str) else value
    return settings


def comparable(facts: Mapping[str, Fact]) -> Facts:
    """What two seeds of one experiment have in common."""
    return {
        name: _PER_RUN_TEXT.sub("", value) if isinstance(value, str) else value
        for name, value in facts.items()
        if not _is_bookkeeping(name)
    }


def filled_in(facts: Mapping[str, Fact], further: Mapping[str, Fact]) -> Facts:
    """`facts` win wherever they have a value."""
    merged = dict(further)
    for name, value in facts.items():
        if value is not None or name not in merged:
            merged[name] = value
    return merged


def _own_name(name: str) -> str:
    return name.rpartition(".")[2]


def _shown_text(name: str, text: str) -> str:
    if _own_name(name) == "model" and _LOCAL_PATH.match(text):
        text = re.split(r"[/\\]", text.rstrip("/\\"))[-1]
    return text[:LONGEST_SHOWN]


@lru_cache(maxsize=4096)
def _is_bookkeeping(name: str) -> bool:
    if name in LISTED:
        return name in _LISTED_BOOKKEEPING
    parts = name.replace("-", "_").split(".")
    return name in _OWN_LABELS or any(p in _LISTED_BOOKKEEPING or _BOOKKEEPING.fullmatch(p) for p in parts)
