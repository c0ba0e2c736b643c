"""Table 2's rows and columns that come from the user's files."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from latentext.errors import LatentextError
from latentext.evaluation.own_answers import one_each
from latentext.evaluation.reconstruction.outputs import ACTIVE_VARIANCE, Reconstructions
from latentext.runtime.own_code import own_definition


def reconstruct_with(code: Path, training: Sequence[str], sentences: list[str]) -> Reconstructions:
    model = own_definition(code, "Autoencoder")(list(training))
    if missing := [name for name in ("encode", "decode") if not hasattr(model, name)]:
        raise LatentextError(f"{code}: `Autoencoder` needs the method `{missing[0]}`; see docs/extending.md")
    latents = one_each(model.encode(list(sentences)), sentences, 2, f"{code}: `encode`")
    outputs = model.decode(latents)
    if not (
        isinstance(outputs, list | tuple)
        and [isinstance(each, str) for each in outputs] == [True] * len(latents)
    ):
        raise LatentextError(f"{code}: `decode` must give a list with one text for each vector")
    return Reconstructions(
        references=sentences,
        outputs=list(outputs),
        tokens=[],
        loss=[],
        loss_shuffled=[],
        kl=[],
        active_units=int((latents.var(axis=0) > ACTIVE_VARIANCE).sum()),
        too_long=0,
        cut_off=0,
        own_file=code.name,
    )


def score_with(code: Path, metric: str, runs: Mapping[str, Reconstructions]) -> dict[str, dict[str, Any]]:
    """For each run, the scores of its sentences and of their control."""
    score = own_definition(code, "score")

    def checked(references: list[str], outputs: list[str]) -> list[float]:
        return one_each(score(list(references), list(outputs)), references, 1, f"{code}: `score`").tolist()

    return {
        name: {
            metric: checked(run.references, run.outputs),
            f"{metric}_shuffled": checked(run.references, run.outputs_shuffled),
        }
        for name, run in runs.items()
    }
