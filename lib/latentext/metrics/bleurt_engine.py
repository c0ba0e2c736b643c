"""What BLEURT's two engines share and, run as a script, the bleurt-pytorch engine itself.

That engine's environment has transformers 4 and no latentext, so this file imports nothing of ours.
"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from tqdm import tqdm

BATCH_TOKENS = 2048

Pair = tuple[list[int], list[int]]  # token ids, segment ids


class UnusableInput(Exception):
    """A checkpoint that cannot be scored, with the fix."""


def load_model(model_class: Any, folder: str, config: Any, renames: dict[str, str], **options: Any) -> Any:
    """transformers fills absent weights with random ones, which would still give plausible scores."""
    state = {}
    for path in sorted(Path(folder).glob("*.safetensors")):
        state.update(load_file(path))
    for pattern, replacement in renames.items():
        state = {re.sub(pattern, replacement, name): weight for name, weight in state.items()}
    config.num_labels = 1
    model, report = model_class.from_pretrained(
        None,
        config=config,
        state_dict=state,
        dtype=torch.float32,
        ignore_mismatched_sizes=True,
        output_loading_info=True,
        **options,
    )
    for problem in ["missing", "mismatched", "unexpected"]:
        names = (key if isinstance(key, str) else key[0] for key in report[f"{problem}_keys"])
        if weights := sorted(name for name in names if not name.endswith("position_ids")):
            raise UnusableInput(
                f"{folder} is not a whole BLEURT checkpoint ({len(weights)} {problem} weights, such as "
                f"{weights[0]}); download it again or name another"
            )
    return model


def token_batches(lengths: Sequence[int], tokens: int = BATCH_TOKENS) -> list[list[int]]:
    """Row numbers of one length each, up to a number of tokens. Empty rows are left out."""
    by_length = defaultdict(list)
    for index, length in enumerate(lengths):
        if length:
            by_length[length].append(index)
    batches: list[list[int]] = []
    for length, indices in by_length.items():
        size = max(1, tokens // length)
        batches += (indices[start : start + size] for start in range(0, len(indices), size))
    return batches


def _truncated(pair: Pair, limit: int) -> Pair:
    """As the original BLEURT does: the longer sentence loses its last token until both fit."""
    ids, segments = pair
    boundary = segments.index(1)
    first, second = ids[:boundary], ids[boundary:]  # [CLS] reference [SEP], and candidate [SEP]
    while len(first) + len(second) > limit:
        del (first if len(first) - 2 > len(second) - 1 else second)[-2]
    return first + second, [0] * len(first) + [1] * len(second)


def score_pairs(model: Any, pairs: Sequence[Pair], device: str, progress: Any = tqdm) -> list[float]:
    limit = model.config.max_position_embeddings
    if too_long := sum(len(ids) > limit for ids, _ in pairs):
        print(
            f"warning: {too_long} of {len(pairs)} pairs are cut to BLEURT's {limit} tokens", file=sys.stderr
        )
        pairs = [_truncated(pair, limit) for pair in pairs]

    model.to(device).eval()
    scores = torch.empty(len(pairs))
    for batch in progress(token_batches([len(ids) for ids, _ in pairs]), "BLEURT"):
        tokens, segments = torch.tensor([pairs[index] for index in batch], device=device).unbind(dim=1)
        with torch.no_grad():
            scores[batch] = model(input_ids=tokens, token_type_ids=segments).logits[:, 0].cpu()
    return scores.tolist()


def _bleurt_pytorch(folder: str, references: list[str], candidates: list[str], device: str) -> list[float]:
    from bleurt_pytorch import BleurtConfig, BleurtForSequenceClassification, BleurtTokenizer
    from transformers.utils import logging

    logging.set_verbosity_error()
    # An original checkpoint may ask for tying, which a classifier ignores and BleurtConfig refuses.
    config = BleurtConfig.from_dict(BleurtConfig.get_config_dict(folder)[0] | {"tie_word_embeddings": False})
    model = load_model(BleurtForSequenceClassification, folder, config, {r"^bert\.": "bleurt."})
    encoded = BleurtTokenizer.from_pretrained(folder)(references, candidates, return_token_type_ids=True)
    pairs = list(zip(encoded["input_ids"], encoded["token_type_ids"], strict=True))
    return score_pairs(model, pairs, device, lambda items, label: tqdm(items, label, delay=3, mininterval=15))


if __name__ == "__main__":
    answer: dict[str, Any]
    try:
        answer = {"scores": _bleurt_pytorch(**json.load(sys.stdin))}
    except UnusableInput as error:
        answer = {"error": str(error)}
    except ImportError:
        sys.exit(1)  # the caller explains how to build the environment
    except Exception as error:  # the caller shows one line
        answer = {"error": f"bleurt-pytorch failed: {error!r}; check the checkpoint's files"}
    print("\n" + json.dumps(answer))
