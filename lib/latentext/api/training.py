"""What `latentext.train` does: the workflow's corpus, training and scoring for one model."""

import hashlib
import json
import os
import signal
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from latentext.api.card import SCORES_FILE
from latentext.api.inputs import checked_sentences
from latentext.api.model import Model
from latentext.api.sharing import (
    HISTORY_FILE,
    TOLD_TO,
    another_model,
    clear_model,
    refuse_taken,
    sole_writer,
)
from latentext.api.training_options import TrainingOptions
from latentext.data.build.corpus import split_sentences
from latentext.data.build.sentence_filter import SentenceFilter
from latentext.data.readers.sentences import read_items
from latentext.errors import LatentextError
from latentext.evaluation.reconstruction.outputs import reconstruct
from latentext.metrics.bleu import bleu4_statistics, corpus_bleu4, exact_match, sentence_bleu1
from latentext.report.tables.writing import write_csv
from latentext.storage.backbones import fetch
from latentext.storage.files import read_record, record_if_any, sha256, write_record
from latentext.storage.folder import AUTOENCODER
from latentext.training.checkpoints import Store, resumable
from latentext.training.devices import choose_device, own_random_state
from latentext.training.live import live_curves
from latentext.vae.description import OWN_CORPUS, REQUEST_FILE
from latentext.vae.fit import Fitting, fit_further, fit_new
from latentext.vae.folder import write_network
from latentext.vae.inference import TrainedAutoencoder
from latentext.vae.settings import PretrainedVaeSettings

CHECKPOINTS = ".checkpoints"
CHECKPOINT_SECONDS = 60
SCORED_SENTENCES = 100
EXAMPLES = 3


def train(sentences: str | os.PathLike[str] | Iterable[str], options: TrainingOptions) -> Model:
    folder, splits = options.output, _splits(sentences, options)
    start = options.start and AUTOENCODER.read_description(options.start)["weights_sha256"]
    chosen = [options.model.model_dump(mode="json", exclude_defaults=True), options.seed, start, splits]
    key = hashlib.sha256(json.dumps(chosen).encode()).hexdigest()
    if _needs_training(options, key):
        _fit(options, splits, key)
    else:
        print(f"{folder}: already trained with these sentences and settings", file=sys.stderr)
    examples = []
    if not (folder / SCORES_FILE).exists():
        scores = _scores(TrainedAutoencoder(folder, options.device), splits["test"])
        examples = scores.pop("examples", [])  # the user's text, which stays out of the folder
        write_record(folder / SCORES_FILE, scores)
    model = Model(folder, options.device)
    if too_long := model._autoencoder.description.training.sentences_too_long:
        limit = options.model.max_tokens
        print(
            f"{too_long:,} sentences over {limit} tokens were left out; raise the setting max_tokens",
            file=sys.stderr,
        )
    print(_summary(folder, read_record(folder / SCORES_FILE) | {"examples": examples}), file=sys.stderr)
    return model


def _needs_training(options: TrainingOptions, key: str) -> bool:
    """Refuses if that would replace anything but this very request's unfinished or truncated model."""
    folder, request = options.output, record_if_any(options.output / REQUEST_FILE)
    if options.overwrite:
        return True
    if not (folder / AUTOENCODER.description_file).exists():
        if "key" not in request:
            refuse_taken(folder, REQUEST_FILE, HISTORY_FILE, CHECKPOINTS)
        elif request["key"] != key and any((folder / CHECKPOINTS).glob("*.safetensors")):
            raise LatentextError(
                f"{folder} holds a stopped training with other sentences or settings, which would be lost; "
                f"repeat its command to finish it, {TOLD_TO}"
            )
        return True
    if request.get("key") != key or request.get("unfinished"):
        raise another_model(folder)
    try:
        described = AUTOENCODER.read_description(folder).get("weights_sha256")
        with safe_open(folder / AUTOENCODER.weights_file, "np"):
            pass
    except (LatentextError, OSError, SafetensorError):
        return True
    if described != request.get("weights_sha256", described):
        raise another_model(folder)
    if described != sha256(weights := folder / AUTOENCODER.weights_file):
        raise LatentextError(f"{weights} is damaged or another model's; to train it again, {TOLD_TO}")
    return False


def _splits(given: Any, options: TrainingOptions) -> dict[str, list[str]]:
    keep = SentenceFilter(options.corpus)
    if isinstance(given, str | os.PathLike):
        file = Path(given).expanduser()
        source, texts = file.name, (text for _, text in read_items(file, options.corpus))
    else:
        source, texts = "the given sentences", (text for text in checked_sentences(given))
    splits = split_sentences(list(keep(texts)), None, options.corpus, keep.dropped, source)
    sizes = ", ".join(f"{len(lines):,} for {part}" for part, lines in splits.items())
    dropped = ", ".join(f"{count:,} {reason}" for reason, count in keep.dropped.most_common()) or "none"
    print(f"{source}: {sizes}; dropped: {dropped}", file=sys.stderr)
    return splits


def _fit(options: TrainingOptions, splits: Mapping[str, list[str]], key: str) -> None:
    folder, settings, device = options.output, options.model, choose_device(options.device)
    run = Fitting(folder.name, OWN_CORPUS, splits["train"], splits["validation"], options.seed, device)
    backbones = {}
    if isinstance(settings, PretrainedVaeSettings) and not options.start:
        backbones = {"encoder": fetch(settings.encoder), "decoder": fetch(settings.decoder)}
    with (
        sole_writer(folder),
        _resumable(Store(folder / CHECKPOINTS, key, CHECKPOINT_SECONDS)),
        live_curves(folder / "tensorboard" if options.live_curves else None),
        own_random_state(device),
    ):
        if not (folder / AUTOENCODER.description_file).exists():
            write_record(folder / REQUEST_FILE, {"key": key, "unfinished": True})
        trained = (
            fit_further(options.start, settings, run) if options.start else fit_new(settings, backbones, run)
        )
        if not _needs_training(options, key):  # a model may have come meanwhile, by a way that takes no lock
            return
        if options.overwrite:
            clear_model(folder)
        (folder / SCORES_FILE).unlink(missing_ok=True)
        write_csv(folder / HISTORY_FILE, trained.history)
        if not (folder / AUTOENCODER.description_file).exists():
            write_record(folder / REQUEST_FILE, {"key": key})  # in case of a kill just after the next line
        write_network(folder, trained.network, trained.record)
        write_record(
            folder / REQUEST_FILE, {"key": key, "weights_sha256": sha256(folder / AUTOENCODER.weights_file)}
        )


@contextmanager
def _resumable(store: Store) -> Iterator[None]:
    """After Ctrl-C a job exits, but a notebook or a prompt has to live on."""
    try:
        with resumable(store):
            yield
    except SystemExit:
        if store.stopped_by == signal.SIGINT:
            raise KeyboardInterrupt from None
        raise


def _scores(model: TrainedAutoencoder, held_out: list[str]) -> dict[str, Any]:
    if sum(model.fits(texts := held_out[:SCORED_SENTENCES])) < 2:
        return {"test_sentences": 0}
    found = reconstruct(model, texts, meaning_size=model.meaning_size)
    references, tokens = found.references, sum(found.tokens)
    scores = {
        "test_sentences": len(references),
        "bleu1": sentence_bleu1(references, found.outputs).mean(),
        "bleu4": corpus_bleu4(bleu4_statistics(references, found.outputs)),
        "exact_match": exact_match(references, found.outputs).mean(),
        "loss": sum(found.loss) / tokens,
        "bleu1_shuffled": sentence_bleu1(references, found.outputs_shuffled).mean(),
        "loss_shuffled": sum(found.loss_shuffled) / tokens,
    }
    shown = {"sentence": references, "decoded": found.outputs}
    if found.outputs_meaning:
        scores["bleu1_meaning"] = sentence_bleu1(references, found.outputs_meaning).mean()
        shown["from meaning"] = found.outputs_meaning
    rows = range(min(EXAMPLES, len(references)))
    return scores | {"examples": [{name: texts[row] for name, texts in shown.items()} for row in rows]}


def _summary(folder: Path, scores: dict[str, Any]) -> str:
    if not scores["test_sentences"]:
        return f"{folder} is ready. Too few held-out sentences are within max_tokens to score it."
    lines = [
        f"{folder} is ready. On {scores['test_sentences']} held-out sentences:",
        "  BLEU-1 {bleu1:.2f}, BLEU-4 {bleu4:.2f}, {exact_match:.0%} exact, loss {loss:.2f}".format(**scores),
        "  with another sentence's z: BLEU-1 {bleu1_shuffled:.2f}, loss {loss_shuffled:.2f}".format(**scores),
    ]
    if "bleu1_meaning" in scores:
        lines.append(f"  from meaning alone: BLEU-1 {scores['bleu1_meaning']:.2f}")
    for example in scores["examples"]:
        lines += ["", *(f"  {name:>12}: {text}" for name, text in example.items())]
    return "\n".join(lines)
