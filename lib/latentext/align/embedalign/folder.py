"""EmbedAlign, to and from its folder. It keeps up to two sets of weights."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import numpy as np

from latentext.align.embedalign.aligner import NeuralAligner
from latentext.align.embedalign.fit import Fitted
from latentext.align.embedalign.network import EmbedAlign
from latentext.align.embedalign.pretrained import FrozenEncoder, PretrainedAligner, neural_aligner
from latentext.align.folder import StoredEmbedAlign, write_aligner
from latentext.data.readers.parallel import FIRST_WORD
from latentext.storage.backbones import Backbone
from latentext.storage.folder import ALIGNER
from latentext.storage.networks import named_under, restore_network
from latentext.training.devices import choose_device

Selection = Literal["bound", "aer"]
"""The one with the best validation bound, or with the best validation AER."""


def write_embedalign(folder: Path, fitted: Fitted, corpora: Mapping[str, str], seed: int) -> None:
    """`corpora` has each pair's name and description."""
    model, networks = fitted.model, {"bound": fitted.model.network, "aer": fitted.best_aligning}
    checks = [row["validation_loss"] for row in fitted.history if "validation_loss" in row]
    backbone = model.encoder.backbone if isinstance(model, PretrainedAligner) else None
    settings, record = model.network.settings, backbone.as_record(folder) if backbone else None
    if record and record["path"]:  # the settings have the folder as it was typed
        settings = settings.model_copy(update={"encoder": record["name"]})
    about = StoredEmbedAlign(
        corpora=list(corpora.values()),
        pairs=list(corpora),
        source_vocabulary=list(model.source_vocabulary),
        target_vocabularies=[list(words) for words in model.target_vocabularies],
        settings=settings,
        seed=seed,
        pairs_seen=int(fitted.history[-1]["sentences"]),
        pairs_too_long=fitted.too_long,
        validation_loss=min(checks) if model.network.settings.training.keep_best else checks[-1],
        encoder_model=record,
    )
    arrays = {
        f"{selection}.{name}": tensor.cpu().numpy()
        for selection, network in networks.items()
        if network
        for name, tensor in network.state_dict().items()
    }
    write_aligner(folder, about, arrays)


def restore_embedalign(
    folder: Path,
    about: StoredEmbedAlign,
    arrays: Mapping[str, np.ndarray],
    selection: Selection,
    device: str,
    pair: str | None = None,
) -> NeuralAligner:
    """Without validation links there is only the set with the best bound."""
    sources, *targets = (
        FIRST_WORD + len(words) for words in [about.source_vocabulary, *about.target_vocabularies]
    )
    prefix = selection if has_weights(arrays, selection) else "bound"
    network = restore_network(
        lambda: EmbedAlign(about.settings, sources, targets),
        named_under(f"{prefix}.", arrays),
        ALIGNER.misfit(folder),
    )
    network.to(choose_device(device)).eval().requires_grad_(False)
    language, encoder = about.pairs.index(pair) if pair else 0, restore_encoder(folder, about, device)
    return neural_aligner(network, about.source_vocabulary, about.target_vocabularies, language, encoder)


def has_weights(arrays: Mapping[str, np.ndarray], selection: Selection) -> bool:
    return any(name.startswith(f"{selection}.") for name in arrays)


def restore_encoder(folder: Path, about: StoredEmbedAlign, device: str) -> FrozenEncoder | None:
    if about.settings.inference != "pretrained":
        return None
    if not about.encoder_model:
        raise ALIGNER.misfit(folder)
    backbone = Backbone.from_record(about.encoder_model, folder)
    encoder = FrozenEncoder(about.settings, backbone, choose_device(device))
    if encoder.hub.size != about.settings.latent_size:
        raise ALIGNER.misfit(folder)
    return encoder
