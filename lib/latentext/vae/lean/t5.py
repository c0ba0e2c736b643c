"""Sentence-T5: T5's encoder, the mean over tokens, a dense layer, and unit length.

Each weight has the name and place that sentence-transformers gives it, so a model folder fits both.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from latentext.runtime.products import CpuLinear
from latentext.vae.lean.weights import Norm, embedding, group
from latentext.vae.parts import Encoder

TEXTS_AT_ONCE = 10_000
REMEMBERED_BYTES = 2**30


class Block(nn.Module):
    def __init__(self, index: int, weights: Mapping[str, Tensor], epsilon: float) -> None:
        super().__init__()

        def own(name: str) -> Tensor:
            return weights[f"encoder.block.{index}.layer.{name}.weight"]

        attention = group(**{name: CpuLinear(own(f"0.SelfAttention.{name}")) for name in "qkvo"})
        if index == 0:
            attention["relative_attention_bias"] = embedding(
                own("0.SelfAttention.relative_attention_bias").float()
            )
        mlp = group(**{name: CpuLinear(own(f"1.DenseReluDense.{name}")) for name in ("wi", "wo")})
        self.layer: Any = nn.ModuleDict(
            {
                "0": group(SelfAttention=attention, layer_norm=Norm(own("0.layer_norm"), epsilon)),
                "1": group(DenseReluDense=mlp, layer_norm=Norm(own("1.layer_norm"), epsilon)),
            }
        )

    def forward(self, hidden: Tensor, bias: Tensor) -> Tensor:
        """[sentences, tokens, width], and [heads, tokens, tokens]."""
        first, second = self.layer.values()
        attention, mlp, normed = first.SelfAttention, second.DenseReluDense, first.layer_norm(hidden)
        query, key, value = (
            attention[name](normed).unflatten(2, (len(bias), -1)).transpose(1, 2) for name in "qkv"
        )
        attended = (query @ key.mT + bias).softmax(dim=3) @ value
        hidden = hidden + attention.o(attended.transpose(1, 2).flatten(2))
        return hidden + mlp.wo(mlp.wi(second.layer_norm(hidden)).relu_())


class SentenceT5(Encoder):
    def __init__(self, facts: Mapping[str, Any], weights: Mapping[str, Tensor], dense: Tensor) -> None:
        """`facts["buckets"]` has the stock model's bucket for each distance, from the most negative on."""
        super().__init__()
        self.tokenizer, self.buckets = Tokenizer.from_str(facts["tokenizer"]), torch.tensor(facts["buckets"])
        self.size, self.max_tokens = len(dense), facts["max_tokens"]
        blocks = nn.ModuleList(Block(index, weights, facts["epsilon"]) for index in range(facts["layers"]))
        last_norm = Norm(weights["encoder.final_layer_norm.weight"], facts["epsilon"])
        tied = "shared.weight" if "shared.weight" in weights else "encoder.embed_tokens.weight"
        t5 = group(
            shared=embedding(weights[tied]),
            encoder=group(block=blocks, final_layer_norm=last_norm),
        )
        # Made as the stock one is, so that a seed starts the rest of the network in the same way.
        last = nn.Linear(dense.shape[1], len(dense), bias=False)
        last.weight.data = dense.float()
        self.model: Any = nn.ModuleDict({"0": group(model=t5), "2": group(linear=last)})
        self.frozen_blocks, self.room = 0, REMEMBERED_BYTES
        self.remembered: dict[str, Tensor] = {}

    def lengths(self, texts: Sequence[str]) -> list[int]:
        parts = (texts[start : start + TEXTS_AT_ONCE] for start in range(0, len(texts), TEXTS_AT_ONCE))
        return [len(tokens) for part in parts for tokens in self._tokenize(part)]

    def encode_equal_lengths(self, texts: Sequence[str]) -> Tensor:
        t5, tokens = self.model["0"].model, torch.tensor(self._tokenize(texts))[:, : self.max_tokens]
        places, blocks = torch.arange(tokens.shape[1]), t5.encoder.block
        buckets = self.buckets[places - places[:, None] + len(self.buckets) // 2]
        bias = blocks[0].layer["0"].SelfAttention.relative_attention_bias(buckets).permute(2, 0, 1)
        hidden = self._after_frozen_blocks(texts, tokens, bias)
        for block in blocks[self.frozen_blocks :]:
            hidden = block(hidden, bias)
        pooled = t5.encoder.final_layer_norm(hidden).mean(dim=1)
        return functional.normalize(self.model["2"].linear(pooled).float())

    def remember_frozen_blocks(self) -> None:
        """From now on, each text goes through the lowest blocks once, as far as they do not train."""
        t5 = self.model["0"].model
        if not t5.shared.weight.requires_grad:
            self.frozen_blocks = sum(not next(each.parameters()).requires_grad for each in t5.encoder.block)

    def _after_frozen_blocks(self, texts: Sequence[str], tokens: Tensor, bias: Tensor) -> Tensor:
        t5 = self.model["0"].model
        if not self.frozen_blocks:
            return t5.shared(tokens).float()
        states = {text: self.remembered[text] for text in texts if text in self.remembered}
        if new := [row for row, text in enumerate(texts) if text not in states]:
            hidden = t5.shared(tokens[new]).float()
            for block in t5.encoder.block[: self.frozen_blocks]:
                hidden = block(hidden, bias)
            states |= (found := dict(zip((texts[row] for row in new), hidden, strict=True)))
            if self.room >= hidden.nbytes:
                self.remembered |= found
                self.room -= hidden.nbytes
        return torch.stack([states[text] for text in texts])

    def _tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        return [each.ids for each in self.tokenizer.encode_batch_fast(list(texts))]
