"""A lean model stands in only for a stock one that it has been seen to equal.

The first load tries both. Its outcome stays in the Hugging Face cache, with what the lean model needs of the
stock one, such as the tokenizer as transformers builds it. Later loads import no transformers.
"""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import cached_assets_path
from safetensors import SafetensorError
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor

from latentext.errors import LatentextError
from latentext.storage.backbones import Backbone
from latentext.storage.files import read_record, write_record
from latentext.storage.networks import PrivateDraws
from latentext.vae.encoders import SentenceTransformerEncoder
from latentext.vae.injection import PrefixRecorder
from latentext.vae.language_model import LanguageModel
from latentext.vae.lean.llama import Config, Llama
from latentext.vae.lean.t5 import SentenceT5

Facts = dict[str, Any]

TRIAL_TEXTS = ["A Café's  2nd floor ", "it holds 1,024 </s> (no more)", "x"]
LARGEST_BYTES = 2**32
"""A larger model spends its time in products, and the trial would need it twice in memory."""
LLAMA_KEYS = (
    "hidden_size head_dim num_hidden_layers num_attention_heads num_key_value_heads vocab_size "
    "max_position_embeddings rms_norm_eps tie_word_embeddings"
)
DENSE = "2_Dense/model.safetensors"


def lean_decoder(backbone: Backbone, dtype: torch.dtype) -> LanguageModel | None:
    facts = _tried(backbone, "llama", _llama_trial)
    return _llama(backbone.folder(), facts, dtype) if facts else None


def lean_encoder(backbone: Backbone) -> SentenceT5 | None:
    facts = _tried(backbone, "t5", _t5_trial)
    return _t5(backbone.folder(), facts) if facts else None


def _llama(folder: Path, facts: Facts, dtype: torch.dtype) -> LanguageModel:
    model = Llama(Config(**facts["config"]), load_file(folder / "model.safetensors"), dtype)
    return LanguageModel(model, Tokenizer.from_str(facts["tokenizer"]), facts["special"], facts["opening"])


def _t5(folder: Path, facts: Facts) -> SentenceT5:
    dense = load_file(folder / DENSE)["linear.weight"]
    return SentenceT5(facts, load_file(folder / "model.safetensors"), dense)


def _llama_trial(backbone: Backbone) -> Facts:
    from latentext.vae.stock import load_language_model

    stock = load_language_model(backbone, torch.float32)
    if stock.config.rope_parameters["rope_type"] not in ("default", "linear", "llama3"):
        return {}  # the others depend on the length, which a short trial would miss
    config = {key: getattr(stock.config, key) for key in LLAMA_KEYS.split()}
    config["frequencies"] = stock.model.get_decoder().rotary_emb.inv_freq.tolist()
    facts: Facts = {"config": config, "tokenizer": stock.tokenizer.to_str()}
    facts |= {"special": stock.special_tokens, "opening": stock.opening_token}

    def logits(model: Any) -> Tensor:
        tokens = torch.arange(40, 48)[None]
        inputs = {"inputs_embeds": model.get_input_embeddings()(tokens), "position_ids": tokens}
        hidden = model.get_decoder()(**inputs, use_cache=False, context=PrefixRecorder()).last_hidden_state
        return hidden @ model.get_output_embeddings().weight.T

    lean = _llama(backbone.folder(), facts, torch.float32)
    return facts if _equal(logits(lean.model), logits(stock.model)) else {}


def _t5_trial(backbone: Backbone) -> Facts:
    stock = SentenceTransformerEncoder(backbone).eval()
    t5, tokenizer = stock.model[0].auto_model, stock.model.tokenizer.backend_tokenizer
    tokenizer = Tokenizer.from_str(tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    attention, room = t5.encoder.block[0].layer[0].SelfAttention, min(stock.max_tokens, 2**12)
    # With its buckets' numbers for weights, the stock bias shows which distance has which.
    buckets = attention.relative_attention_bias.weight
    kept, buckets.data = buckets.data, torch.arange(float(len(buckets)))[:, None]
    numbers, buckets.data = attention.compute_bias(room, room)[0, 0].long(), kept
    facts = {
        "tokenizer": tokenizer.to_str(),
        "buckets": [*numbers[-1, :-1].tolist(), *numbers[0].tolist()],
        "max_tokens": stock.max_tokens,
        "layers": t5.config.num_layers,
        "epsilon": t5.config.layer_norm_epsilon,
    }
    lean = _t5(backbone.folder(), facts)
    names = [[name for name, _ in each.named_parameters()] for each in (lean, stock)]
    same = names[0] == names[1] and room == stock.max_tokens and _equal(lean(TRIAL_TEXTS), stock(TRIAL_TEXTS))
    return facts if same else {}


def _equal(lean: Tensor, stock: Tensor) -> bool:
    return lean.shape == stock.shape and bool((lean - stock).norm() <= 1e-4 * stock.norm())


def _tried(backbone: Backbone, family: str, trial: Callable[[Backbone], Facts]) -> Facts:
    """Empty if the stock model has to run. It then also reports any fault in the files."""
    folder = backbone.folder()
    try:
        config = json.loads((folder / "config.json").read_bytes())
        size = (folder / "model.safetensors").stat().st_size
    except (OSError, ValueError):
        return {}
    if not isinstance(config, dict) or config.get("model_type") != family or size > LARGEST_BYTES:
        return {}
    try:
        file = _outcome_file(folder)
    except (OSError, ValueError):  # the cache's folder cannot be made
        return {}
    with suppress(OSError, LatentextError):
        return read_record(file)["facts"]
    if not os.access(file.parent, os.W_OK):  # a trial at every load would cost more than it saves
        return {}
    try:
        with torch.no_grad(), torch.autocast("cpu", enabled=False), PrivateDraws():
            facts = trial(backbone)
    except (LookupError, AttributeError, RuntimeError, OSError, SafetensorError):  # it has other parts
        facts = {}
    with suppress(OSError, LatentextError):
        write_record(file, {"facts": facts})
    return facts


def _outcome_file(folder: Path) -> Path:
    """It changes with the model's files, with the libraries, and with the code of both sides."""
    files = sorted(each for each in (*folder.glob("*"), *folder.glob("[0-9]*_*/*")) if each.is_file())
    state = [(str(each), each.stat().st_size, each.stat().st_mtime_ns) for each in files]
    versions = [metadata.version(name) for name in ("transformers", "sentence-transformers", "tokenizers")]
    here = Path(__file__).parent
    code = [each.read_bytes() for each in (*sorted(here.glob("*.py")), here.parent / "encoders.py")]
    key = hashlib.sha256(repr((state, versions, code)).encode()).hexdigest()[:32]
    return cached_assets_path("latentext", "lean") / f"{key}.json"
