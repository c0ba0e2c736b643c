"""Where a config's results lie, and the files of the user's that it names."""

import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from latentext.data.build.corpus import configured_file
from latentext.experiment.config import Config
from latentext.experiment.job import LINKS


@dataclass(frozen=True, eq=False)
class Paths:
    config: Config
    folder: Path = Path()
    """Of config.yaml. The files that the config names are looked for there too."""

    def result(self, name: str) -> str:
        return f"{self.config.results_dir}/{name}"

    def table(self, name: str) -> list[str]:
        """Its CSV, Markdown, LaTeX and JSON files."""
        return [self.result(f"{name}.{suffix}") for suffix in ("csv", "md", "tex", "json")]

    def dataset(self, name: str) -> str:
        """A record of the dataset's files and their hashes, which `DatasetFiles.read` opens."""
        return self.result(f"datasets/{name}.json")

    def backbone(self, name: str, optional: bool = False) -> str:
        """The record of a pretrained model, which `Backbone.read` opens."""
        return self.result(f"backbones/{'optional/' * optional}{quote(name, safe='')}.json")

    def split(self, corpus: str, split: str) -> str:
        return self.result(f"corpora/{corpus}/{split}.txt")

    def model(self, corpus: str, run: str) -> str:
        """model.json holds the weights' hash, so it stands for the whole folder."""
        return self.result(f"models/{corpus}/{run}/model.json")

    def corpus_source(self, corpus: str) -> str:
        settings = self.config.corpora[corpus]
        if settings.path:
            return self.own(f"corpora.{corpus}.path", settings.path)
        return self.dataset(str(settings.dataset))

    def own(self, key: str, written: str) -> str:
        """Where the file under a config key is."""
        file = configured_file(key, written, self.folder)
        if "{" not in str(file) and file.stat().st_mtime <= time.time():
            return str(file)
        # Snakemake would take braces for a wildcard, and fail a job whose input is dated later than now.
        link = LINKS / quote(str(file.absolute()), safe="")[-200:]
        link.parent.mkdir(parents=True, exist_ok=True)
        if not link.is_symlink():
            link.symlink_to(file.absolute())
        return str(link)

    def own_files(self, section: str, written: dict[str, str | None]) -> list[str]:
        """Those of a section's keys that are set."""
        return [self.own(f"{section}.{key}", path) for key, path in written.items() if path]
