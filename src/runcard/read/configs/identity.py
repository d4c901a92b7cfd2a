"""Words in a run's files that could identify its author, for `--anonymize` to look for."""

import re
from collections.abc import Iterable

from runcard.names.paths import users_in

_BUCKET = re.compile(r"(?:s3a?|gc?s|oss)://([\w.-]+)")
_ACCOUNT = re.compile(r"(?:wandb\.ai|comet\.(?:com|ml)|app\.neptune\.ai)/([\w.-]+)")
# As in `May05_10-00-00_host`. A pattern that begins with a fixed character is searched for faster.
_HOST_OF_FOLDER = re.compile(r"_(?<=[A-Z][a-z]{2}\d\d_)\d\d-\d\d-\d\d_([\w.-]+)")
_HOST_OF_EVENTS = re.compile(r"tfevents\.\d+\.([A-Za-z][\w-]*)")
_HUB_ID = re.compile(r"([\w-][\w.-]*)/[\w.-]+")
# Those whose models and code anybody uses. Any other owner may be the author.
_PUBLISHERS = """qwen meta-llama facebook facebookai google google-bert google-t5 microsoft mistralai
    deepseek-ai openai openai-community eleutherai allenai bigscience bigcode tiiuae huggingfacetb
    huggingfaceh4 unsloth thudm zai-org nvidia ibm-granite distilbert internlm opengvlab trl-lib
    huggingface pytorch modelscope openrlhf verl-project vllm-project"""
PUBLISHERS = _PUBLISHERS.split()


def identifying_words(texts: Iterable[object]) -> set[str]:
    """User, account, host and bucket names within paths and links."""
    text = "\n".join(text for text in texts if isinstance(text, str))
    hosts = _HOST_OF_FOLDER.findall(text) + _HOST_OF_EVENTS.findall(text)
    buckets = _BUCKET.findall(text) if "://" in text else []
    return {word.strip(".") for word in (*users_in(text), *_ACCOUNT.findall(text), *hosts, *buckets)}


def hub_words(hub_id: object) -> set[str]:
    match = _HUB_ID.fullmatch(hub_id) if isinstance(hub_id, str) else None
    return {match[0], match[1]} if match else set()


def is_public_model(name: object) -> bool:
    match = _HUB_ID.fullmatch(name) if isinstance(name, str) else None
    return bool(match and match[1].lower() in PUBLISHERS)


def private_words(fields: dict[str, object]) -> set[str]:
    """From saved arguments, before the allow-list drops them."""
    models = [fields.get(key) for key in ("base_model_name_or_path", "_name_or_path", "model")]
    hub_ids = [fields.get("hub_model_id"), *(model for model in models if not is_public_model(model))]
    return identifying_words(fields.values()).union(*map(hub_words, hub_ids))
