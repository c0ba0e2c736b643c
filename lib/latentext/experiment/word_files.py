"""Which files each of EmbedAlign's jobs reads. The tables go round data that only a person can fetch."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from latentext.baselines.words.settings import OwnSettings, PretrainedSettings
from latentext.data.build.pair_settings import GoldSettings, PairSettings
from latentext.data.catalog.registry import dataset
from latentext.data.store import find_files
from latentext.errors import LatentextError
from latentext.experiment.paths import Paths
from latentext.experiment.word_settings import WordRun


class WordFiles:
    def __init__(self, paths: Paths) -> None:
        self.paths, self.words, self.seed = paths, paths.config.embedalign, paths.config.seed

    @cached_property
    def runs(self) -> dict[tuple[str, str], WordRun]:
        return self.words.every_run(self.seed)

    def run(self, variant: str, name: str) -> WordRun:
        if run := self.runs.get((variant, name)):
            return run
        raise LatentextError(
            f"the config has no model {variant}/{name}; check embedalign.seeds and the names"
        )

    def names(self, entries: Iterable[str], untrained: bool = True) -> set[str]:
        """Of the folders of these entries of the config."""
        wanted = set(entries)
        return {run.name for run in self.runs.values() if (run.entry if untrained else run.model) in wanted}

    def representations(self, pretrained: bool) -> set[str]:
        entries = self.words.representations.items()
        return self.names(
            name for name, each in entries if isinstance(each, PretrainedSettings) == pretrained
        )

    def sources(self, key: str, settings: PairSettings | GoldSettings) -> list[str]:
        """A dataset's record, or the user's own files."""
        if settings.dataset:
            return [self.paths.dataset(settings.dataset)]
        named = {role: dict(settings).get(role) for role in ("path", "target_path", "links")}
        return self.paths.own_files(f"embedalign.pairs.{key}", named)

    def text(self, *pairs: str) -> list[str]:
        return [
            self.paths.result(f"pairs/{pair}/{part}.txt")
            for pair in pairs
            for part in ("train", "validation")
        ]

    def golds(self, variant: str) -> list[str]:
        """Those that can be had. With none, all: fetching them then says how to supply them."""
        pairs = self.words.aligned_pairs(variant)
        at_hand = [pair for pair in pairs if not self.lacking_dataset(variant, pair)]
        return [self.paths.result(f"pairs/{pair}/gold.json") for pair in at_hand or pairs]

    def validation_golds(self, variant: str) -> list[str]:
        """A set fetched by hand has no pairs for choosing checkpoints, so supplying it retrains nothing."""
        golds = {pair: self.words.pairs[pair].gold for pair in self.words.aligned_pairs(variant)}
        return [
            self.paths.result(f"pairs/{pair}/gold.json")
            for pair, gold in golds.items()
            if gold and (not gold.dataset or dataset(gold.dataset).sources)
        ]

    def models(self, run: WordRun) -> list[str]:
        """One description, or one for each model that is concatenated."""
        if run.entry in self.words.representations:
            return [self.paths.result(f"models/{run.variant}/{run.name}/representation.json")]
        if run.entry in self.words.aligners and self.words.aligners[run.entry].kind == "eflomal":
            # It stores no model.
            return [self.paths.result(f"pairs/{run.variant}/pair.json"), *self.text(run.variant)]
        variant = self.words.variant(run.variant)
        names = variant.pairs if variant.concatenate else [run.variant]
        folder = f"{run.entry}-seed{run.seed}" if run.untrained else run.name
        return [self.paths.result(f"models/{name}/{folder}/aligner.json") for name in names]

    def own_network(self, run: WordRun) -> list[str]:
        """The user's file, if one defines the representation."""
        entry = self.words.representations.get(run.entry)
        file = entry.file if isinstance(entry, OwnSettings) else None
        return self.paths.own_files(f"embedalign.representations.{run.entry}", {"file": file})

    def substitution_data(self) -> list[str]:
        own = self.paths.own_files("embedalign.substitution", dict(self.words.substitution.files))
        return own or [self.paths.dataset("lexsub")]

    def scores(self, table: str, runs: list[WordRun] | None = None) -> list[str]:
        """Without the runs that await a person, unless all do: fetching their data then says what to do."""
        runs = self.words.runs(table, self.seed) if runs is None else runs
        possible = [run for run in runs if None in self._lacking(table, run).values()] or runs
        return [
            self.paths.result(f"embedalign/scores/{table}/{run.variant}/{run.name}.json") for run in possible
        ]

    def table_scores(self, table: str) -> list[str]:
        runs = self.words.runs(table, self.seed)
        parts = ["aer", "lexsub"] if table == "ablation" else [table]
        files = [file for part in parts for file in self.scores(part, runs)]
        if not files:
            raise LatentextError(
                f"config: embedalign: no model is left for {table}.csv; see docs/embedalign.md"
            )
        return [self.paths.result("embedalign/scores/lexsub/random.json")] * (table == "lexsub") + files

    def not_run(self, table: str) -> list[dict[str, str | None]]:
        rows = dict.fromkeys(
            (run.model, run.variant, pair, name)
            for run in (self.words.runs(table, self.seed) if table != "ablation" else [])
            for pair, name in self._lacking(table, run).items()
            if name
        )
        return [dict(zip(("model", "variant", "pair", "needs"), row, strict=True)) for row in rows]

    def lacking_dataset(self, variant: str, gold_pair: str | None = None) -> str | None:
        """A set that awaits a person, among a variant's training text and a pair's gold links."""
        texts = [self.words.pairs.get(name) for name in self.words.variant(variant).pairs]
        gold = self.words.pairs[gold_pair].gold if gold_pair else None
        needed = (each.dataset for each in [*texts, gold] if each)
        return next((name for name in needed if name and self._awaits_a_person(name)), None)

    def _lacking(self, table: str, run: WordRun) -> dict[str | None, str | None]:
        """For each gold pair that the run is scored on, or else for None, the set that awaits a person."""
        pairs: Sequence[str | None] = self.words.aligned_pairs(run.variant) if table == "aer" else [None]
        return {pair: self.lacking_dataset(run.variant, pair) for pair in pairs}

    def _awaits_a_person(self, name: str) -> bool:
        if (wanted := dataset(name)).sources or Path(self.paths.dataset(name)).exists():
            return False
        local = self.paths.config.data.local_folder()
        return not (local and find_files(wanted, local / wanted.folder))
