import re
import tomllib
from pathlib import Path

import pytest
import yaml

from latentext.experiment.config import Config
from latentext.manual.__main__ import pages
from latentext.manual.keys import places
from workflow_support import ROOT, call

PAGES = pages()


def test_every_key_has_a_description_and_a_row():
    classes = {settings for settings, _ in places()}
    assert len(classes) == 1 + len(Config.model_json_schema()["$defs"])
    for settings in classes:
        for key, field in settings.model_fields.items():
            assert field.description, f"give {settings.__name__}.{key} a docstring"
            meaning = " ".join(field.description.replace("|", r"\|").split())
            assert re.search(rf"^\| `{key}` \|.*\| {re.escape(meaning)} \|$", PAGES["keys.md"], re.M), key


@pytest.mark.parametrize("name", PAGES)
def test_the_generated_pages_are_current(name):
    written = (ROOT / "docs" / name).read_text(encoding="utf-8")
    assert written == PAGES[name], f"docs/{name} is out of date; run `./run python -m latentext.manual`"


def test_the_site_builds_and_every_link_leads_somewhere(tmp_path):
    """The README's and the changelog's links too, which are not pages of the site."""
    call("mkdocs", "build", "--strict", "--config-file", ROOT / "mkdocs.yml", "--site-dir", tmp_path)
    assert "Carry labels" in (tmp_path / "search/search_index.json").read_text(encoding="utf-8")
    for name in ("README.md", "CHANGELOG.md"):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", (ROOT / name).read_text("utf-8")):
            assert (ROOT / file).exists(), file
            if anchor:
                assert f'id="{anchor}"' in (tmp_path / f"{Path(file).stem}.html").read_text("utf-8"), anchor


def test_the_citation_has_the_packages_version_and_licence():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text(encoding="utf-8"))
    assert (citation["version"], citation["license"]) == (project["version"], project["license"])
