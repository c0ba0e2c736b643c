"""Verdicts on the claims of claims.yaml, computed from the tables."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml
from pydantic import Field

from latentext.report.tables.layouts import LAYOUTS
from latentext.report.tables.models import TITLES, config_key, is_ours
from latentext.report.tables.reading import Difference, Row, Tables, difference
from latentext.storage.schema import Settings

Selection = dict[str, Any]
"""For each column, a value or a list of them. `table` names another table than the claim's."""


class Claim(Settings):
    source: str
    text: str
    table: str | None = None
    """None for a claim that no score can decide; `note` then says why."""
    scores: list[str] = Field(default_factory=list)
    """A row's first that is not empty counts."""
    lower_is_better: bool = False
    published_otherwise: str | None = None
    """The column with the source's figure, for a row that has none for the score itself."""
    where: Selection = Field(default_factory=dict)
    better: Selection = Field(default_factory=dict)
    worse: Selection = Field(default_factory=dict)
    same: list[str] = Field(default_factory=list)
    """Two rows are compared if they agree in these."""
    comparisons: int = 1
    """How many the source makes."""
    exceptions: int = 0
    """How many of them the claim can lose."""
    substitute: str | None = None
    note: str | None = None


class Standard(Settings):
    """What a row needs, to be the source's own experiment. A row without the column is not held to it."""

    where: Selection = Field(default_factory=dict)
    column: str
    matches: str | None = None
    never: str | None = None
    at_least: float | None = None
    otherwise: str

    def broken_by(self, row: Row) -> bool:
        if (value := row.get(self.column)) is None or not _selected(row, self.where):
            return False
        if self.at_least is not None:
            return value < self.at_least
        return bool(re.search(self.never, value)) if self.never else not re.search(str(self.matches), value)


class Comparison(NamedTuple):
    label: str
    difference: Difference
    """Positive if it goes as claimed."""
    beat_controls: tuple[bool, bool]
    """For the row that is claimed to be better, and the other."""
    published: float | None
    substitutes: list[str]


@cache
def declared() -> tuple[dict[str, Claim], list[Standard]]:
    found = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    claims = {name: Claim.parse(each, f"claim {name}") for name, each in found["claims"].items()}
    return claims, [Standard.parse(each, "standards") for each in found["standards"]]


def substitutes(row: Row) -> list[str]:
    """How a row's models, data and budget differ from its source's."""
    return [each.otherwise.format(row[each.column]) for each in declared()[1] if each.broken_by(row)]


def judge_claims(tables: Tables) -> list[tuple[Row, list[Comparison]]]:
    """A row of claims.csv for each claim, with the comparisons behind it."""
    judged = []
    for name, claim in declared()[0].items():
        found = list(_comparisons(claim, tables))
        row = {"claim": name, "source": claim.source, "text": claim.text} | _verdict(claim, found, tables)
        judged.append((row, found))
    return judged


def outcome(comparison: Comparison, among: int) -> str:
    """A loss has to stand out among all of a claim's comparisons, since any one could sink it."""
    if comparison.difference.sign() > 0 and comparison.beat_controls[0]:
        return "holds"
    return "fails" if comparison.difference.sign(among) < 0 and comparison.beat_controls[1] else "open"


def _verdict(claim: Claim, found: Sequence[Comparison], tables: Tables) -> Row:
    outcomes, total = [outcome(each, len(found)) for each in found], max(claim.comparisons, len(found))
    holds, fails = outcomes.count("holds"), outcomes.count("fails")
    faithful_fails = sum(
        how == "fails" and not each.substitutes for how, each in zip(outcomes, found, strict=True)
    )
    notes = [claim.note]
    if claim.table is None:
        observed = "inconclusive"
    elif not found:
        observed = "not run"
        missing = [name for name in _tables_of(claim) if name not in tables]
        notes.append(
            f"needs {' and '.join(missing)}" if missing else f"{claim.table} lacks the rows to compare"
        )
    elif fails > claim.exceptions:
        observed = "contradicted"
    else:
        observed = "supported" if holds >= total - claim.exceptions else "inconclusive"
    verdict = observed
    if observed == "contradicted" and faithful_fails <= claim.exceptions:
        verdict = "inconclusive"
        notes.append("it fails with substitutes, which does not count against the source")
    if 0 < len(found) < total:
        notes.append(f"{total - len(found)} of its {total} comparisons were not run")
    counts = {"comparisons": total, "needed": total - claim.exceptions, "holds": holds, "fails": fails}
    return {
        "verdict": verdict,
        "observed": observed,
        "table": claim.table,
        "score": " or ".join(claim.scores),
        **_effect(found),
        **(counts | {"open": outcomes.count("open")} if claim.table else {}),
        "substitutes": "; ".join(dict.fromkeys(text for each in found for text in each.substitutes)),
        "notes": "; ".join(filter(None, notes)),
    }


def _effect(found: Sequence[Comparison]) -> Row:
    """The mean of the differences."""
    names = ("effect", "effect_low", "effect_high", "seeds", "effect_seed_std", "published_effect")
    if not found:
        return dict.fromkeys(names)
    differences, published = [each.difference for each in found], [each.published for each in found]
    seeds = max(len(each.seeds) for each in differences)
    by_seed = np.mean(
        [each.seeds if len(each.seeds) == seeds else np.full(seeds, each.size) for each in differences],
        axis=0,
    )
    mean = Difference(
        float(np.mean([each.size for each in differences])),
        np.mean([each.draws for each in differences], axis=0),
        by_seed,
    )
    spread = by_seed.std(ddof=1) if seeds > 1 else None
    in_source = None if None in published else np.mean(np.array(published))
    return dict(zip(names, [mean.size, *mean.bounds(), seeds, spread, in_source], strict=True))


def _tables_of(claim: Claim) -> list[str]:
    return list(dict.fromkeys(str(side.get("table", claim.table)) for side in (claim.better, claim.worse)))


def _comparisons(claim: Claim, tables: Tables) -> Iterator[Comparison]:
    if claim.table is None:
        return
    layout = LAYOUTS[claim.table]
    published = {score.column: score.published for score in layout.scores}
    controls = {score.column: score.control for score in layout.scores}
    sides = [list(_cells(claim, side, tables)) for side in (claim.better, claim.worse)]
    for (better, first), (worse, second) in product(*sides):
        if any(better.get(name) != worse.get(name) for name in claim.same):
            continue
        cells = [(better, first), (worse, second)][:: -1 if claim.lower_is_better else 1]
        printed = [
            _first(row, published.get(column) or published[claim.scores[-1]], claim.published_otherwise)
            for row, column in cells
        ]
        names = [" ".join(dict.fromkeys(filter(None, layout.key(row)))) for row in (better, worse)]
        yield Comparison(
            " against ".join(dict.fromkeys(names)),
            difference(*cells[0], *cells[1]),
            (_beats(claim, better, first, controls[first]), _beats(claim, worse, second, controls[second])),
            None if printed[0] is None or printed[1] is None else printed[0] - printed[1],
            [*filter(None, [claim.substitute]), *substitutes(better), *substitutes(worse)],
        )


def _first(row: Row, *columns: str | None) -> float | None:
    return next((row[name] for name in columns if name and row.get(name) is not None), None)


def _beats(claim: Claim, row: Row, column: str, control: str | None) -> bool:
    """Whether the score's whole interval is better than its control, if it has one."""
    if (chance := _first(row, control)) is None:
        return True
    worst = _first(row, f"{column}_{'high' if claim.lower_is_better else 'low'}", column)
    return worst is not None and (worst < chance if claim.lower_is_better else worst > chance)


def _cells(claim: Claim, side: Selection, tables: Tables) -> Iterator[tuple[Row, str]]:
    """One entry of the config stands for each kind of autoencoder: the one named after it, or the first."""
    wanted = claim.where | side
    rows = tables.get(wanted.pop("table", claim.table), {}).get("rows", [])
    rows, entries = [row for row in rows if not is_ours(row)], dict[str, str]()
    for row in rows:
        if (entry := _entry(row)) and (entry == row["model"] or row["model"] not in entries):
            entries[row["model"]] = entry
    for row in rows:
        column = next((name for name in claim.scores if row.get(name) is not None), None)
        if column and _selected(row, wanted) and _entry(row) == entries.get(row["model"]):
            yield row, column


def _selected(row: Row, wanted: Selection) -> bool:
    return all(row.get(name) in (each if isinstance(each, list) else [each]) for name, each in wanted.items())


def _entry(row: Row) -> str | None:
    """An autoencoder's key in the config."""
    return config_key(row) if row["model"] in TITLES and row.get("name") else None
