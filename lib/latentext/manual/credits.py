"""docs/credits.md, from the datasets' declarations."""

from collections.abc import Iterator

from latentext.data.catalog.registry import datasets
from latentext.manual.markdown import table

INTRODUCTION = """# Credits

The datasets keep their own terms. [Datasets](datasets.md) says how they are found. `CITATION.cff`, at the top
of the repository, cites this software and the work that it reproduces."""


def blocks() -> Iterator[str]:
    """Datasets with the same credit and terms share a row."""
    described: dict[tuple[str, str, str], list[str]] = {}
    for name, each in datasets().items():
        source = (each.credit, each.licence, each.homepage)
        described.setdefault(source, []).append(f"`{name}`: {each.description}")
    yield INTRODUCTION
    rows = (["; ".join(names), *source] for source, names in described.items())
    yield table(["Dataset", "Credit", "Terms", "Homepage"], rows)
