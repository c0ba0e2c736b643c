"""A model's card: its recipe, data, scores and licences, as the Hugging Face Hub shows them."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from latentext.data.catalog.registry import datasets
from latentext.errors import LatentextError
from latentext.report.tables.markdown import markdown_text
from latentext.storage.backbones import Backbone, hub_file
from latentext.storage.files import read_record
from latentext.storage.folder import AUTOENCODER
from latentext.storage.stamps import Hashes, Stamp, stamp_path
from latentext.storage.whereabouts import last_name
from latentext.vae.description import Description

SCORES_FILE = "scores.json"
SCORES = {
    "bleu1": "BLEU-1",
    "bleu4": "BLEU-4",
    "exact_match": "Reproduced exactly",
    "loss": "Loss, nats a token",
    "bleu1_meaning": "BLEU-1 from meaning alone",
    "bleu1_shuffled": "BLEU-1 with another sentence's z",
    "loss_shuffled": "Loss with another sentence's z",
}


def facts_beside(folder: Path, weights_sha256: str | None) -> dict[str, Any]:
    """Its data and scores, from `latentext.train` or from the results folder around it. No user's text."""
    found: dict[str, Any] = {}
    with suppress(LatentextError):  # the folder may be gone, or trained again, since the model was loaded
        if AUTOENCODER.read_description(folder).get("weights_sha256") != weights_sha256:
            return {}
        # The workflow writes no such file, so one beside its stamp is left from a model that it replaced.
        if (folder / SCORES_FILE).is_file() and not stamp_path(
            folder / AUTOENCODER.description_file
        ).exists():
            found = read_record(folder / SCORES_FILE)
        elif len(folder.parents) > 2:
            found = _from_results(folder.parents[2], folder.parent.name, folder.name)
    if not found.get("data_licence"):  # no published dataset, so its name is that of the user's file
        found.pop("data", None)
    return {
        key: found[key]
        for key in ("data", "data_licence", "test_sentences", *SCORES)
        if found.get(key) is not None
    }


def _from_results(results: Path, corpus: str, name: str) -> dict[str, Any]:
    if not (about := results / "corpora" / corpus / "corpus.json").is_file():
        return {}
    record, table = read_record(about), results / "table2.csv"
    declared = datasets().get(record["dataset"])
    found = {"data": record["source"], "data_licence": declared and declared.licence}
    model, stamp = f"models/{corpus}/{name}/model.json", Stamp.read(stamp_path(table))
    # Or else the table's scores are another model's.
    if stamp and stamp.inputs.get(model) == Hashes().of_input(results, model):
        rows = read_record(table.with_suffix(".json"))["rows"]
        own = (row for row in rows if (row["corpus"], row["name"], row["split"]) == (corpus, name, "test"))
        row: dict[str, Any] = next(own, {})
        return {key: row.get(f"{key}_by_seed", [value])[0] for key, value in row.items()} | found
    return found


def model_card(description: Description, facts: dict[str, Any], name: str, licence: str | None) -> str:
    settings, backbones = description.blueprint.settings, description.blueprint.backbones
    training = description.training
    header: dict[str, Any] = {"library_name": "latentext", "tags": ["autoencoder", "sentence-similarity"]}
    header |= {"license": licence} if licence else {}
    if bases := [each.name for each in backbones.values() if not each.path]:
        header["base_model"] = bases
    recipe = {
        "Kind": f"{settings.kind}, with a latent vector of {settings.latent_size} numbers",
        "Encoder": training.encoder,
        "Decoder": training.decoder,
        "Differences from that kind's paper": "; ".join(settings.departures()) or "none",
        "Data": facts.get("data", training.corpus),
        "Training": f"{training.sentences_seen:,} sentences, seed {training.seed}, {training.precision}",
    }
    licences = {
        "These weights": licence or "not stated",
        **{
            last_name(each.name) if each.path else each.name: _licence_of(each) for each in backbones.values()
        },
        "The data": facts.get("data_licence", "not stated"),
    }
    if settings.init_from:
        recipe["Fine-tuned from"] = f"{settings.init_from}, whose sentences are counted above"
        licences["The model that it started from, and that one's data"] = "see its own card"
    scores = {title: f"{facts[key]:.3f}" for key, title in SCORES.items() if key in facts}
    measured = f"Greedy reconstruction of {facts.get('test_sentences', 0):,} held-out sentences."
    return "\n\n".join(
        [
            f"---\n{yaml.safe_dump(header, sort_keys=False)}---",
            f"# {markdown_text(name)}",
            "A sentence autoencoder. It holds only what was trained, and `model.json` has every setting.",
            f"```python\nimport latentext\n\nmodel = latentext.load({name!r})\n```",
            f"## Recipe\n\n{_listed(recipe)}",
            f"## Scores\n\n{measured}\n\n{_listed(scores)}"
            if scores
            else "## Scores\n\nIt has not been scored.",
            f"## Licences\n\n{_listed(licences)}\n",
        ]
    )


def _listed(facts: dict[str, str]) -> str:
    return "\n".join(f"- {markdown_text(name)}: {markdown_text(text)}" for name, text in facts.items())


def _licence_of(backbone: Backbone) -> str:
    from huggingface_hub import metadata_load

    card = (
        Path(backbone.path, "README.md")
        if backbone.path
        else hub_file(f"{backbone.name}@{backbone.revision}", "README.md")
    )
    try:
        return str((metadata_load(card) or {})["license"]) if card else "see its own page"
    except (OSError, KeyError, ValueError, yaml.YAMLError):
        return "see its own page"
