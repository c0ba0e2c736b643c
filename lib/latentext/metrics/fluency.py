"""How surprised a pretrained language model is by sentences."""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from latentext.runtime.products import for_inference

TOKENS_AT_ONCE = 512


class Fluency:
    """Each sentence is lower-cased and follows the end-of-text token. Its own end is not scored."""

    def __init__(self, folder: Path | str, device: torch.device) -> None:
        from transformers import AutoModelForCausalLM, AutoTokenizer

        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32, use_safetensors=True)
        for_inference(self.model.to(device))
        self._known = {"": (0.0, 0)}

    @torch.no_grad()
    def losses(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, 2]: summed nats, and tokens."""
        by_length: dict[int, dict[str, list[int]]] = {}
        room = vars(self.model.config).get("n_positions", sys.maxsize)
        for text in dict.fromkeys(text for text in texts if text not in self._known):
            own = self.tokenizer(text.lower(), add_special_tokens=False, verbose=False)["input_ids"]
            tokens = [self.tokenizer.eos_token_id, *own][:room]
            by_length.setdefault(len(tokens), {})[text] = tokens
        for length, group in by_length.items():
            names, at_once = list(group), max(TOKENS_AT_ONCE // length, 1)
            for start in range(0, len(names), at_once):
                part = names[start : start + at_once]
                batch = torch.tensor([group[text] for text in part], device=self.model.device)
                logits = self.model(batch).logits[:, :-1]
                nats = functional.cross_entropy(
                    logits.flatten(0, 1), batch[:, 1:].flatten(), reduction="none"
                )
                totals = nats.view(len(part), length - 1).sum(dim=1).tolist()
                self._known |= {text: (total, length - 1) for text, total in zip(part, totals, strict=True)}
        return np.array([self._known[text] for text in texts], float).reshape(-1, 2)
