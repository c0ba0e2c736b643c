"""BLEURT from an original or a bleurt-pytorch checkpoint."""

import json
import subprocess
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from latentext.errors import LatentextError, first_line
from latentext.runtime.progress import progress
from latentext.storage.backbones import Backbone, loading
from latentext.storage.pickled_weights import without_pickles

if TYPE_CHECKING:
    import torch

_SET_UP = (
    "run `python -m latentext.metrics.bleurt_setup FOLDER` and name FOLDER/bin/python as its interpreter"
)


def bleurt_scores(
    folder: Path | str,
    references: Sequence[str],
    candidates: Sequence[str],
    device: "torch.device | str",
    engine: str = "transformers",
    python: Path | str | None = None,
) -> np.ndarray:
    """One score per pair. `python` is the interpreter of the bleurt-pytorch engine's environment."""
    folder = without_pickles(Path(folder))
    config = _checked_config(folder)
    if not len(references):
        return np.empty(0)
    run = partial(_stock_scores, config) if engine == "transformers" else partial(_subprocess_scores, python)
    return np.array(run(folder, list(references), list(candidates), str(device)))


def _checked_config(folder: Path) -> dict[str, Any]:
    path = folder / "config.json"
    try:
        config = json.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        raise LatentextError(f"{path} is missing or not JSON; name a BLEURT checkpoint's folder") from None
    if not isinstance(config, dict) or config.get("model_type") not in ("bert", "bleurt"):
        raise LatentextError(f"the model_type in {path} is neither bert nor bleurt; name a BLEURT checkpoint")
    if not any(folder.glob("*.safetensors")):
        raise LatentextError(f"{folder} has no .safetensors or pytorch_model.bin; download it again")
    if not any((folder / name).exists() for name in ["spm.model", "vocab.txt", "tokenizer.json"]):
        raise LatentextError(f"{folder} has no spm.model, vocab.txt or tokenizer.json; download it again")
    return config


def _stock_scores(
    config: dict[str, Any], folder: Path, references: list[str], candidates: list[str], device: str
) -> list[float]:
    import transformers

    from latentext.metrics.bleurt_engine import UnusableInput, load_model, score_pairs

    sizes = {key: value for key, value in config.items() if key not in ("model_type", "architectures")}
    if config.get("embedding_size"):  # BLEURT-20 and its distillations are RemBERT under other names
        model_class = transformers.RemBertForSequenceClassification
        sizes["input_embedding_size"] = config["embedding_size"]
        renames = {r"^bleurt\.": "rembert.", "embedding_projection": "embedding_hidden_mapping_in"}
    else:
        model_class, renames = transformers.BertForSequenceClassification, {r"^bleurt\.": "bert."}
    try:
        with loading(Backbone(str(folder), path=str(folder))) as path:
            model = load_model(
                model_class, path, model_class.config_class(**sizes), renames, use_kernels=False
            )
            ids, start, separator = _tokenize(folder, references + candidates)
        pairs = [
            ([start, *first, separator, *second, separator], [0] * (len(first) + 2) + [1] * (len(second) + 1))
            for first, second in zip(ids[: len(references)], ids[len(references) :], strict=True)
        ]
        return score_pairs(model, pairs, device, progress)
    except UnusableInput as error:
        raise LatentextError(str(error)) from None


def _tokenize(folder: Path, texts: list[str]) -> tuple[list[list[int]], int, int]:
    """Each text's ids, then those of [CLS] and [SEP]."""
    if (folder / "spm.model").exists():
        from sentencepiece import SentencePieceProcessor

        try:
            pieces = SentencePieceProcessor(model_file=str(folder / "spm.model"))
        except RuntimeError:
            raise ValueError("spm.model is damaged") from None
        start, separator = pieces.piece_to_id(["[CLS]", "[SEP]"])
        if pieces.unk_id() in (start, separator):
            raise ValueError("spm.model lacks [CLS] or [SEP]")
        return pieces.encode(texts), start, separator

    from transformers import BertTokenizer

    tokenizer = BertTokenizer.from_pretrained(folder)
    ids = tokenizer(texts, add_special_tokens=False)["input_ids"]
    return ids, tokenizer.cls_token_id, tokenizer.sep_token_id


def _subprocess_scores(
    python: Path | str | None, folder: Path, references: list[str], candidates: list[str], device: str
) -> list[float]:
    if python is None:
        raise LatentextError(f"the bleurt-pytorch engine needs an environment of its own; {_SET_UP}")
    request = {"folder": str(folder), "references": references, "candidates": candidates, "device": device}
    # -I keeps PYTHONPATH and the script's own folder out of that environment.
    command = [str(Path(python).expanduser()), "-I", str(Path(__file__).with_name("bleurt_engine.py"))]
    try:
        process = subprocess.run(command, input=json.dumps(request).encode(), stdout=subprocess.PIPE)
    except OSError as error:
        raise LatentextError(f"cannot start {python} ({first_line(error)}); {_SET_UP}") from None
    if process.returncode or not process.stdout:
        raise LatentextError(
            f"{python} could not run bleurt-pytorch (exit status {process.returncode}); {_SET_UP}"
        )
    answer = json.loads(process.stdout.splitlines()[-1])
    if "error" in answer:
        raise LatentextError(answer["error"])
    return answer["scores"]
