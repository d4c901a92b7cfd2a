"""What the record says of a launch. It may be uploaded with the model, so it holds nothing private."""

import sys
from typing import Any

from runcard.model.run import Run
from runcard.names.hyperparameters import Facts, is_compared, is_listed, showable
from runcard.read.configs.fields import with_fields
from runcard.recording.code import state_of_git
from runcard.recording.data import data_fingerprint

LIBRARIES = (
    "trl",
    "transformers",
    "torch",
    "peft",
    "accelerate",
    "datasets",
    "vllm",
    "deepspeed",
    "unsloth",
)
_OF_THE_ADAPTER = ("peft_type", "r", "lora_alpha", "lora_dropout", "target_modules", "use_dora", "use_rslora")


def record_of(args: Any, model: Any, dataset: Any, rewards: dict[str, str]) -> dict[str, Any]:
    versions = {name: getattr(sys.modules.get(name), "__version__", None) for name in LIBRARIES}
    return {
        "settings": _harmless(_fields(args, model)),
        "versions": {name: str(version) for name, version in versions.items() if version},
        "code": state_of_git() | {"rewards": rewards},
        "data": {"fingerprint": data_fingerprint(dataset)},
    }


def _fields(args: Any, model: Any) -> dict[str, Any]:
    """Under the names that the Trainer's own files give them."""
    fields = args.to_dict() | {"config_class": type(args).__name__, "num_processes": args.world_size}
    fields["gpu_model"] = _gpu_model(model)
    config = getattr(model, "config", None)
    fields["model"] = getattr(config, "_name_or_path", None) or None
    fields["model_type"] = getattr(config, "model_type", None)
    if adapter := getattr(model, "peft_config", {}).get("default"):
        for name in _OF_THE_ADAPTER:
            value = getattr(adapter, name, None)
            fields[name] = getattr(value, "value", value)
    return dict(fields)


def _gpu_model(model: Any) -> str | None:
    device = getattr(model, "device", None)
    if getattr(device, "type", None) != "cuda":
        return None
    return str(sys.modules["torch"].cuda.get_device_name(device))


def _harmless(fields: dict[str, Any]) -> Facts:
    kept: Facts = {}
    for name, value in with_fields(Run(), fields).all_settings.items():
        if (is_compared(name) or is_listed(name)) and (shown := showable(name, value)) is not None:
            kept[name] = None if value is None else shown
    return kept
