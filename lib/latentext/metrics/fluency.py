"""How surprised a pretrained language model is by sentences."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from latentext.metrics.bleurt_engine import token_batches
from latentext.runtime.products import for_inference
from latentext.storage.backbones import SAFE_LOADING

TOKENS_AT_ONCE = 512


class Fluency:
    """Each sentence is lower-cased and follows the end-of-text token. Its own end is not scored."""

    def __init__(self, folder: Path | str, device: torch.device) -> None:
        from transformers import AutoModelForCausalLM, AutoTokenizer

        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32, **SAFE_LOADING)
        for_inference(self.model.to(device))
        self._known = {"": (0.0, 0)}

    @torch.no_grad()
    def losses(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, 2]: summed nats, and tokens."""
        new = list(dict.fromkeys(text for text in texts if text not in self._known))
        room, tokens = vars(self.model.config).get("n_positions"), []
        for text in new:
            own = self.tokenizer(text.lower(), add_special_tokens=False, verbose=False)["input_ids"]
            tokens.append([self.tokenizer.eos_token_id, *own][:room])
        for rows in token_batches(list(map(len, tokens)), TOKENS_AT_ONCE):
            batch = torch.tensor([tokens[row] for row in rows], device=self.model.device)
            logits, wanted = self.model(batch).logits[:, :-1], batch[:, 1:]
            nats = functional.cross_entropy(logits.flatten(0, 1), wanted.flatten(), reduction="none")
            for row, each in zip(rows, nats.view_as(wanted), strict=True):
                self._known[new[row]] = (each.sum().item(), len(each))
        return np.array([self._known[text] for text in texts], float).reshape(-1, 2)
