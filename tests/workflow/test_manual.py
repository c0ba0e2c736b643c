import re
import tomllib

import pytest
import yaml

from latentext import manual
from latentext.experiment.config import Config
from workflow_support import ROOT

PAGES = manual.pages()


def test_every_key_has_a_description_and_a_row():
    classes = {settings for settings, _ in manual.places()}
    assert len(classes) == 1 + len(Config.model_json_schema()["$defs"])
    for settings in classes:
        for key, field in settings.model_fields.items():
            assert field.description, f"give {settings.__name__}.{key} a docstring"
            meaning = " ".join(field.description.replace("|", r"\|").split())
            assert re.search(rf"^\| `{key}` \|.*\| {re.escape(meaning)} \|$", PAGES["keys.md"], re.M), key


@pytest.mark.parametrize("name", PAGES)
def test_the_generated_pages_are_current(name):
    written = (ROOT / "docs" / name).read_text(encoding="utf-8")
    assert written == PAGES[name], f"docs/{name} is out of date; run `./run {manual.COMMAND}`"


def test_links_to_keys_lead_to_one_section():
    anchors = [manual.anchor(heading) for heading in re.findall(r"^## (.*)", PAGES["keys.md"], re.M)]
    assert len(set(anchors)) == len(anchors)
    assert set(re.findall(r"\]\(#(.*?)\)", PAGES["keys.md"])) <= set(anchors)
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        assert set(re.findall(r"keys\.md#(.*?)\)", page.read_text(encoding="utf-8"))) <= set(anchors), page


def test_the_citation_has_the_packages_version_and_licence():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text(encoding="utf-8"))
    assert (citation["version"], citation["license"]) == (project["version"], project["license"])
