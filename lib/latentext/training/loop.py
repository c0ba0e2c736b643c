"""The one training loop. A model takes part through an `Objective`."""

import math
import sys
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from latentext.errors import LatentextError
from latentext.runtime.progress import progress
from latentext.training.batches import Batch
from latentext.training.checkpoints import Checkpoint
from latentext.training.distributed import gather, process_count, process_rank, sum_gradients
from latentext.training.live import curve_writer
from latentext.training.objective import Objective
from latentext.training.settings import TrainingSettings
from latentext.training.state import TrainingState


def train(
    objective: Objective, batches: Sequence[Batch], settings: TrainingSettings, label: str
) -> list[dict[str, float]]:
    """Train in place, leave the model in evaluation mode, and return one row of history per step."""
    if settings.accumulation % process_count():
        raise LatentextError(
            f"{label}: {process_count()} processes need a training.accumulation that they divide"
        )
    state, steps, seed = TrainingState(objective, settings), len(batches), torch.initial_seed()
    rates = [group["lr"] for group in state.groups]
    checks = {math.ceil(steps * (check + 1) / settings.validations) for check in range(settings.validations)}
    inspections = objective.inspection_steps(steps, math.ceil(settings.warmup * steps))

    objective.train()
    with Checkpoint(label) as checkpoint:
        if stored := checkpoint.load():
            state.restore(stored)
        del stored
        history, done = state.history, len(state.history)
        with (
            progress(None, label, total=steps, initial=done, unit="step", disable=process_rank() > 0) as bar,
            curve_writer(done + 1) as draw,
        ):
            for step, batch in enumerate(batches[done:], start=done + 1):
                figures = _backward(objective, batch, (step - 1) / steps, settings.accumulation, (seed, step))
                sum_gradients(list(state.weights.values()))
                if not math.isfinite(figures.pop("total") + _clip(state, settings.clip_norm)):
                    kept = checkpoint.keep_diverged(state.snapshot)
                    raise LatentextError(
                        f"{label}: the loss or its gradient is not finite at step {step} of {steps}; "
                        "lower the learning rate or add warmup"
                        + (f". The state before that step is in {kept}" if kept else "")
                    )
                for group, rate in zip(state.groups, rates, strict=True):
                    group["lr"] = rate * rate_factor(step - 1, steps, settings)
                for optimizer in state.optimizers:
                    optimizer.step()
                    optimizer.zero_grad()

                seen = len(batch.rows) + (history[-1]["sentences"] if history else 0)
                history.append({"step": step, "epoch": batch.epoch, "sentences": seen, **figures})
                if step in checks:
                    history[-1] |= _validate(objective)
                    if settings.keep_best:
                        state.remember_if_best(history[-1]["validation_loss"])
                draw(history[-1])
                if step in inspections and not process_rank() and (warning := _inspect(objective)):
                    bar.write(f"{label}: warning at step {step} of {steps}: {warning}", file=sys.stderr)
                checkpoint.after_step(state.snapshot, any(gather(checkpoint.terminated)))
                bar.set_postfix({name: f"{value:.2f}" for name, value in figures.items()}, refresh=False)
                bar.update()

    state.return_to_best()
    objective.eval()
    return history


def _backward(
    objective: Objective, batch: Batch, done: float, parts: int, seeds: tuple[int, int]
) -> dict[str, float]:
    """Accumulate this process's parts of the batch. The figures, `total` among them, are the whole's."""
    found = []
    for part, rows in list(enumerate(np.array_split(batch.rows, parts)))[process_rank() :: process_count()]:
        if parts > 1:  # so that a part draws the same noise in whichever process it is
            torch.manual_seed(int(np.random.SeedSequence([*seeds, part]).generate_state(1)[0]))
        if len(rows):
            share = len(rows) / len(batch.rows)
            loss, figures = objective.loss(Batch(rows, batch.epoch), done)
            (loss * share if objective.averages else loss).backward()
            found.append(
                (part, {name: share * value for name, value in figures.items()} | {"total": loss.item()})
            )
    everyone = [figures for _, figures in sorted(each for own in gather(found) for each in own)]
    return {name: sum(figures[name] for figures in everyone) for name in everyone[0]}


def _clip(state: TrainingState, limit: float | None) -> float:
    """Clip each dense group's gradients. Their summed norms tell whether all are finite."""
    total = 0.0
    for group in (group for group in state.groups if not group.get("sparse")):
        norm = nn.utils.get_total_norm([weight.grad for weight in group["params"] if weight.grad is not None])
        if limit:
            nn.utils.clip_grads_with_norm_(group["params"], limit, norm)
        total += norm.item()
    return total


def rate_factor(step: int, steps: int, settings: TrainingSettings) -> float:
    warmup = math.ceil(settings.warmup * steps)
    if step < warmup:
        return (step + 1) / warmup
    return (steps - step) / max(steps - warmup, 1) if settings.schedule == "linear" else 1.0


@torch.no_grad()
def _validate(objective: Objective) -> dict[str, float]:
    objective.eval()
    figures = {"validation_loss": objective.validation_loss(), **objective.validation_figures()}
    objective.train()
    return figures


@torch.no_grad()
def _inspect(objective: Objective) -> str | None:
    objective.eval()
    warning = objective.warning()
    objective.train()
    return warning
