"""The `embedalign` section of the config, and the runs that follow from it."""

import re
from functools import cached_property
from typing import Any, NamedTuple, Self

from pydantic import Field, PositiveInt, ValidationInfo, field_validator, model_validator

from latentext.align.settings import AlignerSettings, Direction, EmbedAlignSettings
from latentext.baselines.words.settings import PretrainedSettings, RepresentationSettings
from latentext.data.build.pair_settings import PairSettings
from latentext.errors import LatentextError
from latentext.evaluation.spaces.settings import Protocol
from latentext.storage.schema import Settings, merged, named_entries, suggestion, with_inheritance
from latentext.storage.sweeps import unswept, with_sweeps


class Variant(Settings):
    pairs: list[str] = Field(min_length=1)
    """Names of pairs. Several train one model, with one source encoder."""
    translate: bool = True
    """If false, the model sees the source side only (the slides' EN)."""
    concatenate: bool = False
    """Join the sentence vectors of each pair's own model, instead of training one on all (COMBO)."""


class ModelEntry(EmbedAlignSettings):
    variants: list[str]
    """Names of the pairs or variants to train on."""

    def method(self) -> EmbedAlignSettings:
        return EmbedAlignSettings(**self.model_dump(exclude={"variants"}))


class Ablation(Settings):
    model: str
    """The entry of `embedalign.models` to change. If that is swept, its first values are used."""
    pair: str
    """The pair to train on. It needs `gold`."""
    changes: dict[str, dict[str, Any]] = Field({})
    """By name, the settings that each row lays over that model's."""

    @field_validator("changes", mode="before")
    @classmethod
    def _entries(cls, entries: Any) -> Any:
        return named_entries(entries)


class SubstitutionSettings(Settings):
    sentences: str | None = None
    """Your own items, laid out as `lexsub`'s `lst_test.preprocessed`. Give all three files or none."""
    gold: str | None = None
    """Their substitutes, laid out as `lst_test.gold`."""
    candidates: str | None = None
    """The words to rank, laid out as `lst.gold.candidates`."""
    items: PositiveInt | None = None
    """Score a random sample of so many from each split; all if unset."""

    @model_validator(mode="after")
    def _all_or_none(self) -> Self:
        if len(self.files) not in (0, 3):
            raise ValueError("your own data needs all of sentences, gold and candidates")
        return self

    @property
    def files(self) -> dict[str, str]:
        return self.model_dump(exclude={"items"}, exclude_none=True)


class WordRun(NamedTuple):
    """A model's folder is `models/VARIANT/NAME`."""

    variant: str
    name: str
    model: str
    seed: int | None = None
    untrained: bool = False

    @property
    def entry(self) -> str:
        """Its name in the config."""
        return self.model.removesuffix("-untrained")


class WordSettings(Settings):
    seeds: PositiveInt = 1
    """How many times each EmbedAlign is trained, with the seeds from `seed` upwards."""
    pairs: dict[str, PairSettings] = Field({})
    """Language pairs, with their parallel text."""
    variants: dict[str, Variant] = Field({})
    """Other ways to use `pairs`."""
    aligners: dict[str, AlignerSettings] = Field({})
    """The rows of `aer.csv` besides EmbedAlign's."""
    directions: list[Direction] = Field(["forward"], min_length=1)
    """In which `aligners` are scored. EmbedAlign links forward only."""
    models: dict[str, ModelEntry] = Field({})
    """The EmbedAlign models."""
    ablation: Ablation | None = None
    """One model with one part changed at a time."""
    representations: dict[str, RepresentationSettings] = Field({})
    """Other word representations, scored beside EmbedAlign."""
    substitution: SubstitutionSettings = SubstitutionSettings()
    """The data for lexical substitution."""
    protocol: Protocol = "sklearn"
    """The classifier for the transfer tasks."""

    @model_validator(mode="before")
    @classmethod
    def _without_removed_pairs(cls, values: Any) -> Any:
        """Setting a pair or variant to null also takes it out of the variants, models and ablation."""
        sections = ("pairs", "variants", "models")
        if not isinstance(values, dict) or not all(isinstance(values.get(key), dict) for key in sections):
            return values
        gone = [name for key in sections[:2] for name, entry in values[key].items() if entry is None]

        def listed(entry: Any, key: str) -> list[Any]:
            return entry[key] if isinstance(entry, dict) and isinstance(entry.get(key), list) else []

        gone += [
            name
            for name, entry in values["variants"].items()
            if any(each in gone for each in listed(entry, "pairs"))
        ]
        changes: dict[str, Any] = {"variants": {name: None for name in values["variants"] if name in gone}}
        changes["models"] = {
            name: {"variants": [each for each in entry["variants"] if each not in gone]}
            for name, entry in values["models"].items()
            if listed(entry, "variants")
        }
        ablation = values.get("ablation")
        if isinstance(ablation, dict) and (
            ablation.get("pair") in gone or values["models"].get(str(ablation.get("model")), 1) is None
        ):
            changes["ablation"] = None
        return merged(values, changes)

    @field_validator("pairs", "variants", "aligners", "models", "representations", mode="before")
    @classmethod
    def _entries(cls, entries: Any, section: ValidationInfo) -> Any:
        entries = with_inheritance({} if entries is None else entries)
        return entries if section.field_name in ("pairs", "variants") else with_sweeps(entries)

    @model_validator(mode="after")
    def _names(self) -> Self:
        def require(key: str, name: str, known: list[str]) -> None:
            if name not in known:
                raise ValueError(f"{key} names '{name}', which is not there; {suggestion(name, known)}")

        names = [*self.aligners, *self.models, *self.representations, *self._ablated_names(), "random"]
        for group in (names, [*self.pairs, *self.variants, "pretrained"]):
            for name in group:
                if group.count(name) > 1 or re.search(r"-seed\d|-untrained$", name):
                    raise ValueError(f"the name '{name}' is used twice, or kept for the workflow; rename it")
        for key, model in self.models.items():
            for name in model.variants:
                require(f"models.{key}.variants", name, [*self.pairs, *self.variants])
                for pair in self.variant(name).pairs:
                    require(f"variants.{name}.pairs", pair, list(self.pairs))
        for key, each in self.representations.items():
            if not isinstance(each, PretrainedSettings):
                require(f"representations.{key}.pair", each.pair, list(self.pairs))
        if self.ablation:
            require("ablation.model", self.ablation.model, list(map(unswept, self.models)))
            require("ablation.pair", self.ablation.pair, self.gold_pairs)
        try:
            _ = self.methods
        except LatentextError as error:
            raise ValueError(str(error)) from None
        return self

    def _first_of(self, model: str) -> str:
        return next(name for name in self.models if unswept(name) == model)

    def _ablated_names(self) -> list[str]:
        return [f"{self.ablation.model}-{name}" for name in self.ablation.changes] if self.ablation else []

    @cached_property
    def methods(self) -> dict[str, EmbedAlignSettings]:
        """Every EmbedAlign that can be trained, the ablation's included."""
        found = {name: entry.method() for name, entry in self.models.items()}
        if self.ablation:
            whole = found[self._first_of(self.ablation.model)].model_dump()
            for name, (key, change) in zip(self._ablated_names(), self.ablation.changes.items(), strict=True):
                found[name] = EmbedAlignSettings.parse(merged(whole, change), f"ablation.changes.{key}")
        return found

    @property
    def gold_pairs(self) -> list[str]:
        return [name for name, pair in self.pairs.items() if pair.gold]

    def variant(self, name: str) -> Variant:
        return self.variants.get(name) or Variant(pairs=[name])

    def aligned_pairs(self, variant: str) -> list[str]:
        """Those on which a variant's models are scored."""
        about = self.variant(variant)
        return [
            pair
            for pair in about.pairs
            if pair in self.gold_pairs and about.translate and not about.concatenate
        ]

    def _seeded(self, variant: str, model: str, seed: int) -> list[WordRun]:
        return [
            WordRun(variant, f"{model}-seed{each}", model, each) for each in range(seed, seed + self.seeds)
        ]

    def model_runs(self, seed: int) -> list[WordRun]:
        entries = self.models.items()
        return [
            run for key, model in entries for name in model.variants for run in self._seeded(name, key, seed)
        ]

    def encoder_runs(self, seed: int) -> list[WordRun]:
        """Each model's pretrained encoder alone, which is read from that model's first folder."""
        return [
            WordRun(variant, f"{key}-untrained", f"{key}-untrained", seed, True)
            for key, model in self.models.items()
            for variant in [name for name in model.variants if not self.variant(name).concatenate][:1]
            if model.inference == "pretrained"
        ]

    def _ablation_runs(self, seed: int) -> list[WordRun]:
        if not self.ablation:
            return []
        names = [self._first_of(self.ablation.model), *self._ablated_names()]
        return [run for name in names for run in self._seeded(self.ablation.pair, name, seed)]

    def representation_runs(self, seed: int) -> list[WordRun]:
        runs = []
        for name, each in self.representations.items():
            if isinstance(each, PretrainedSettings):
                runs.append(WordRun("pretrained", name, name))
            else:
                runs += [
                    WordRun(each.pair, name, name, seed),
                    WordRun(each.pair, f"{name}-untrained", f"{name}-untrained", seed, True),
                ]
        return runs

    def runs(self, table: str, seed: int) -> list[WordRun]:
        """What a table scores, in its order."""
        if table == "ablation":
            return self._ablation_runs(seed)
        models = self.model_runs(seed)
        if table == "aer":
            counts = [WordRun(pair, name, name) for name in self.aligners for pair in self.gold_pairs]
            return counts + [run for run in models if self.aligned_pairs(run.variant)]
        if table == "lexsub":
            models = [run for run in models if not self.variant(run.variant).concatenate]
        return models + self.encoder_runs(seed) + self.representation_runs(seed)

    def every_run(self, seed: int) -> dict[tuple[str, str], WordRun]:
        counts = [WordRun(pair, name, name) for name in self.aligners for pair in self.pairs]
        models = [
            run
            for v in [*self.pairs, *self.variants]
            for key in self.methods
            for run in self._seeded(v, key, seed)
        ]
        runs = [*counts, *models, *self.encoder_runs(seed), *self.representation_runs(seed)]
        return {(run.variant, run.name): run for run in runs}
