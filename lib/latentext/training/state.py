"""All that changes during a training, to and from a checkpoint."""

import math
from typing import Any

import torch
from torch import Tensor

from latentext.training.checkpoints import State
from latentext.training.objective import Objective
from latentext.training.settings import TrainingSettings


class TrainingState:
    """The schedule and the order of the data follow from the number of steps in `history`."""

    def __init__(self, objective: Objective, settings: TrainingSettings) -> None:
        self.objective = objective
        groups = [group for group in objective.parameter_groups() if group["params"]]
        shared: dict[str, Any] = {"lr": settings.learning_rate, "betas": settings.adam_betas}
        self.optimizers: list[torch.optim.Optimizer] = []
        if dense := [group for group in groups if not group.get("sparse")]:
            self.optimizers.append(
                torch.optim.AdamW(dense, weight_decay=settings.weight_decay, fused=True, **shared)
            )
        if sparse := [group for group in groups if group.get("sparse")]:
            self.optimizers.append(torch.optim.SparseAdam(sparse, **shared))
        self.groups = [group for optimizer in self.optimizers for group in optimizer.param_groups]
        optimised = {weight for group in self.groups for weight in group["params"]}
        self.weights = {name: weight for name, weight in objective.named_parameters() if weight in optimised}
        self.device = next(iter(self.weights.values())).device
        self.history: list[dict[str, float]] = []
        self.best_loss = math.inf
        self.best: dict[str, Tensor] = {}

    def remember_if_best(self, loss: float) -> None:
        if loss < self.best_loss:
            self.best_loss, self.best = (
                loss,
                {name: each.detach().clone() for name, each in self.weights.items()},
            )

    def return_to_best(self) -> None:
        for name, weight in self.best.items():
            self.weights[name].data.copy_(weight)

    def _live(self) -> dict[str, Tensor]:
        tensors = {f"weights/{name}": weight.data for name, weight in self.weights.items()}
        return tensors | {f"other/{name}": tensor for name, tensor in self.objective.other_state().items()}

    def snapshot(self) -> State:
        tensors = self._live() | {f"best/{name}": weight for name, weight in self.best.items()}
        tensors["random/cpu"] = torch.get_rng_state()
        if self.device.type != "cpu":
            tensors[f"random/{self.device.type}"] = torch.get_device_module(self.device).get_rng_state(
                self.device
            )
        counts: dict[str, int] = {}
        for number, optimizer in enumerate(self.optimizers):
            for index, moments in optimizer.state_dict()["state"].items():
                for name, value in moments.items():
                    (tensors if torch.is_tensor(value) else counts)[f"optimizer/{number}/{index}/{name}"] = (
                        value
                    )
        record = {"history": self.history, "best_loss": self.best_loss, "counts": counts}
        return State({name: tensor.cpu().numpy() for name, tensor in tensors.items()}, record)

    def restore(self, state: State) -> None:
        tensors = {name: torch.from_numpy(array) for name, array in state.arrays.items()}
        for name, tensor in self._live().items():
            tensor.copy_(tensors[name])
        self.best = {name: tensors[f"best/{name}"] for name in self.weights if f"best/{name}" in tensors}
        self.history, self.best_loss = state.record["history"], state.record["best_loss"]
        for number, optimizer in enumerate(self.optimizers):
            moments: dict[int, dict[str, Any]] = {}
            for key, value in (tensors | state.record["counts"]).items():
                if key.startswith(f"optimizer/{number}/"):
                    _, _, index, name = key.split("/")
                    moments.setdefault(int(index), {})[name] = value
            optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
        self.groups = [group for optimizer in self.optimizers for group in optimizer.param_groups]
        torch.set_rng_state(tensors["random/cpu"])
        if self.device.type != "cpu" and (stored := tensors.get(f"random/{self.device.type}")) is not None:
            torch.get_device_module(self.device).set_rng_state(stored, self.device)
