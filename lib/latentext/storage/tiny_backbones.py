"""Tiny random models in the layouts of real ones, for the smoke preset and tests. They know nothing."""

import json
import string
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from latentext.errors import LatentextError
from latentext.storage.schema import suggestion

WIDTH = 32
POSITIONS = 256
_LAYERS = {
    "hidden_size": WIDTH,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "max_position_embeddings": POSITIONS,
    # Ten times the usual, or a frozen model could not make one token much likelier than another.
    "initializer_range": 0.2,
}
_WIDE = {"intermediate_size": 2 * WIDTH}
_GEMMA = {
    "num_key_value_heads": 1,
    "head_dim": 16,
    "query_pre_attn_scalar": 12,
    "sliding_window": POSITIONS // 2,
    "layer_types": ["sliding_attention", "full_attention"],
}
DECODERS: dict[str, tuple[str, dict[str, Any]]] = {
    "llama": ("llama", _WIDE | {"num_key_value_heads": 4, "tie_word_embeddings": False}),
    "llama-gqa": ("llama", _WIDE | {"num_key_value_heads": 2, "tie_word_embeddings": True}),
    "qwen2": ("qwen2", _WIDE | {"num_key_value_heads": 1}),
    "mistral": ("mistral", _WIDE | {"num_key_value_heads": 2, "head_dim": 16, "sliding_window": POSITIONS}),
    "gpt2": ("gpt2", {}),
    "qwen3": ("qwen3", _WIDE | {"num_key_value_heads": 2, "head_dim": 16}),
    "gemma3": ("gemma3_text", _WIDE | _GEMMA),
    "phi3": ("phi3", _WIDE | {"num_key_value_heads": 2, "pad_token_id": None}),
    "smollm3": (
        "smollm3",
        _WIDE | {"num_key_value_heads": 2, "pad_token_id": None, "no_rope_layer_interval": 2},
    ),
    "pythia": ("gpt_neox", _WIDE),
    "olmo2": ("olmo2", _WIDE | {"num_key_value_heads": 4}),
}
_CHAT = ("llama", DECODERS["llama-gqa"][1] | {"max_position_embeddings": 16 * POSITIONS})
_CHAT_TEMPLATE = "{% for turn in messages %}{{ turn.role }}: {{ turn.content }}\n{% endfor %}assistant: "
KINDS = [*DECODERS, "bert", "bleurt", "chat", "openai-gpt", "sentence-t5"]


def build_tiny(kind: str, folder: Path) -> Path:
    if kind not in KINDS:
        raise LatentextError(f"there is no tiny model '{kind}'; {suggestion(kind, KINDS)}")
    transformers.logging.disable_progress_bar()
    folder.mkdir(parents=True, exist_ok=True)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        if kind in DECODERS or kind == "chat":
            tokenizer, (family, options) = byte_tokenizer(), DECODERS.get(kind, _CHAT)
            tokenizer.chat_template = _CHAT_TEMPLATE if kind == "chat" else None
            special = {"bos_token_id": tokenizer.bos_token_id, "eos_token_id": tokenizer.eos_token_id}
            options = _LAYERS | options | special | {"vocab_size": len(tokenizer)}
            config = transformers.AutoConfig.for_model(family, **options)
            model = transformers.AutoModelForCausalLM.from_config(config)
        elif kind == "openai-gpt":
            tokenizer = byte_tokenizer()
            model = transformers.OpenAIGPTModel(
                transformers.OpenAIGPTConfig(vocab_size=len(tokenizer), **_LAYERS)
            )
        elif kind == "sentence-t5":
            tokenizer = letter_tokenizer()
            sizes = {"d_model": WIDTH, "d_kv": 8, "d_ff": WIDTH, "num_layers": 1, "num_heads": 4}
            model = transformers.T5EncoderModel(transformers.T5Config(vocab_size=len(tokenizer), **sizes))
            add_sentence_modules(folder, WIDTH, 24)
        else:
            tokenizer = letter_tokenizer()
            config = transformers.BertConfig(vocab_size=len(tokenizer), num_labels=1, **_LAYERS, **_WIDE)
            build = transformers.BertModel if kind == "bert" else transformers.BertForSequenceClassification
            model = build(config)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def byte_tokenizer() -> Any:
    """Bytes, with each letter also merged into the space before it."""
    merges = [("Ġ", letter) for letter in string.ascii_lowercase]
    pieces = ["<|endoftext|>", *sorted(pre_tokenizers.ByteLevel.alphabet()), *map("".join, merges)]
    tokenizer = Tokenizer(models.BPE({piece: index for index, piece in enumerate(pieces)}, merges))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, bos_token=pieces[0], eos_token=pieces[0]
    )


def letter_tokenizer() -> Any:
    letters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation, *letters]
    pieces += [f"##{letter}" for letter in letters]
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    return transformers.BertTokenizer(vocab=vocabulary, model_max_length=POSITIONS)


def add_sentence_modules(folder: Path, width: int, size: int) -> None:
    """Mean pooling, a dense layer without bias and normalisation, as sentence-t5 is published."""
    paths = {"Transformer": "", "Pooling": "1_Pooling", "Dense": "2_Dense", "Normalize": "3_Normalize"}
    files = {
        "modules.json": [
            {"idx": index, "name": str(index), "path": path, "type": f"sentence_transformers.models.{module}"}
            for index, (module, path) in enumerate(paths.items())
        ],
        "sentence_bert_config.json": {"max_seq_length": POSITIONS, "do_lower_case": False},
        "1_Pooling/config.json": {"word_embedding_dimension": width, "pooling_mode_mean_tokens": True},
        "2_Dense/config.json": {
            "in_features": width,
            "out_features": size,
            "bias": False,
            "activation_function": "torch.nn.modules.linear.Identity",
        },
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content), encoding="utf-8")
    save_file({"linear.weight": torch.randn(size, width)}, folder / "2_Dense/model.safetensors")
