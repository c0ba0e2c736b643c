"""ELMo's scalar mix: a weight for each layer and one scale, learnt for each task."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from latentext.data.tasks import Example
from latentext.evaluation.spaces.task_vectors import KnownVectors

STEPS = 60
DECAY = 1e-2


class MixedLayers(KnownVectors):
    """Without labels, as for cosine similarity, the layers count equally."""

    def __init__(self, texts: Sequence[str], layers: np.ndarray) -> None:
        """`layers` is [sentences, layers, size]."""
        # Layers differ in length by orders of magnitude, so each is brought to unit variance.
        self.layers = layers / np.sqrt(np.square(layers).mean(axis=2, keepdims=True)).clip(min=1e-9)
        super().__init__(texts, self.layers.mean(axis=1))
        self.learnt: list[np.ndarray] = []

    def adapted(self, examples: Sequence[Example]) -> KnownVectors:
        """Learn the mix together with a linear model, which is then dropped."""
        sides = [
            torch.from_numpy(self.layers[[self.rows[text] for text in texts]])
            for texts in zip(*(example.texts for example in examples), strict=True)
        ]
        labels = [example.label for example in examples]
        is_score = not isinstance(labels[0], str)
        classes = np.unique(labels, return_inverse=True)[1]
        wanted = (
            torch.tensor(np.array(labels) - np.mean(labels), dtype=torch.float32)
            if is_score
            else torch.tensor(classes)
        )
        logits = torch.zeros(self.layers.shape[1], requires_grad=True)
        log_scale = torch.zeros((), requires_grad=True)
        head = torch.zeros(
            len(sides) * self.layers.shape[2] + 1, 1 if is_score else classes.max() + 1, requires_grad=True
        )
        optimizer = torch.optim.Adam(
            [
                {"params": [head], "lr": 0.01},
                {"params": [logits], "lr": 0.1},
                {"params": [log_scale], "lr": 0.01},
            ]
        )
        with torch.enable_grad():
            for _ in range(STEPS):
                first, *second = (log_scale.exp() * logits.softmax(dim=0) @ side for side in sides)
                features = (
                    torch.cat([(first - second[0]).abs(), first * second[0]], dim=1) if second else first
                )
                outputs = (features - features.mean(dim=0)) @ head[1:] + head[0]
                loss = (
                    functional.mse_loss(outputs[:, 0], wanted)
                    if is_score
                    else functional.cross_entropy(outputs, wanted)
                )
                (loss + DECAY * head[1:].square().sum()).backward()
                optimizer.step()
                optimizer.zero_grad()
        self.learnt.append(logits.softmax(dim=0).detach().numpy())
        return KnownVectors(list(self.rows), float(log_scale.detach().exp()) * self.learnt[-1] @ self.layers)
