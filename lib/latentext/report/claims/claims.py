"""Verdicts on the claims of claims.yaml, computed from the tables."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml
from pydantic import Field

from latentext.metrics.bootstrap import RESAMPLES, Interval
from latentext.report.fidelity import ANOTHER_METHOD, AS_PUBLISHED, with_departures
from latentext.report.published import published
from latentext.report.tables.grid import BUDGETS
from latentext.report.tables.layouts import LAYOUTS, Row, Score
from latentext.report.tables.models import TITLES, config_key, is_ours
from latentext.report.tables.reading import Difference, Tables, beats_control, difference
from latentext.storage.schema import Settings

BUDGET_SLACK = 1.02
"""Two models may leave out a few different sentences as too long."""
NEGLIGIBLE = 0.02
"""The largest gap that can count as none, as a share of the score's scale."""
PERCENTAGES = {"accuracy", "aer", "gap", "pearson", "spearman"}
UNRECORDED = "the table does not record how it differs, so build it again"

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
    beats_published: bool = False
    """The other side is the source's baseline, as printed."""
    equal_budgets: bool = True
    """False if the source does not give the two sides one budget either."""
    substitute: str | None = None
    """What stands for a row of the source that cannot be identified."""
    note: str | None = None


class Comparison(NamedTuple):
    label: str
    difference: Difference
    """Positive if it goes as claimed."""
    doubts: tuple[str | None, str | None]
    """Why a win would not count: of the row that is claimed to be better, and of the other."""
    published: float | None
    about: Row
    """The `fidelity` and `differences` of both rows, and their `place`."""


@cache
def declared() -> dict[str, Claim]:
    found = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    return {name: Claim.parse(each, f"claim {name}") for name, each in found["claims"].items()}


def judge_claims(tables: Tables) -> list[tuple[Row, list[Comparison]]]:
    """A row of claims.csv for each claim, with the comparisons behind it."""
    judged = []
    for name, claim in declared().items():
        found = list(_comparisons(claim, tables))
        row = {"claim": name, "source": claim.source, "text": claim.text} | _verdict(claim, found, tables)
        judged.append((row, found))
    return judged


def outcome(comparison: Comparison, among: int) -> tuple[str, str | None]:
    """With the reason, if any, why it could not be decided. A loss has to stand out among all of a claim's
    comparisons, since any one could sink it."""
    if comparison.difference.sign() > 0:
        found, doubt = "holds", comparison.doubts[0]
    elif comparison.difference.sign(among) < 0:
        found, doubt = "fails", comparison.doubts[1]
    else:
        found, doubt = "open", comparison.doubts[0] if len(set(comparison.doubts)) == 1 else None
    return "open" if doubt else found, doubt


def _verdict(claim: Claim, found: Sequence[Comparison], tables: Tables) -> Row:
    judged, total = [outcome(each, len(found)) for each in found], max(claim.comparisons, len(found))
    holds, fails, undecided = (sum(how == each for how, _ in judged) for each in ("holds", "fails", "open"))
    admitted = (
        claim.exceptions * len(found) / total
    )  # the source's share of losses, among those that were run
    needed, notes = len(found) - math.floor(admitted), [claim.note, *dict.fromkeys(why for _, why in judged)]
    if claim.table is None:
        verdict = "inconclusive"
    elif not found:
        verdict = "not run"
        missing = [name for name in _tables_of(claim) if name not in tables]
        notes.append(
            f"needs {' and '.join(missing)}" if missing else f"{claim.table} lacks the rows to compare"
        )
    elif fails > math.ceil(admitted):
        verdict = "contradicted"
    elif holds >= needed:
        verdict = "supported"
    elif not any(why for _, why in judged) and (bound := _bound_around_zero(claim, found)) is not None:
        verdict = "no difference"
        notes.append(f"the mean gap is within ±{bound:.2g}")
    else:
        verdict = "inconclusive"
    places = ", ".join(dict.fromkeys(filter(None, (each.about["place"] for each in found))))
    covers = f"{len(found)} of the source's {total} comparisons" + f" ({places})" * bool(places)
    about = _together(each.about for each in found)
    counts = {"comparisons": total, "needed": needed, "holds": holds, "fails": fails, "open": undecided}
    return {
        "verdict": verdict,
        "fidelity": about["fidelity"] if found else None,
        "covers": covers if found else None,
        "observed": verdict,
        "table": claim.table,
        "score": " or ".join(claim.scores),
        **_effect(found),
        **(counts if claim.table else {}),
        "substitutes": about["differences"],
        "notes": "; ".join(filter(None, notes)),
    }


def _bound_around_zero(claim: Claim, found: Sequence[Comparison]) -> float | None:
    """Of the mean gap, if that leaves room neither for a gap that matters nor for the published one."""
    effect, margin = _effect(found), NEGLIGIBLE * (100 if claim.scores[0] in PERCENTAGES else 1)
    low, high, in_source = effect["effect_low"], effect["effect_high"], effect["published_effect"]
    if not -margin <= low <= 0 <= high <= margin or (in_source is not None and low <= in_source <= high):
        return None
    # Large gaps of opposite signs, between comparisons or between seeds, would also have a small mean.
    gaps = (gap for each in found for gap in (each.difference.size, *each.difference.seeds))
    return max(-low, high) if all(abs(gap) <= margin for gap in gaps) else None


def _together(rows: Iterable[Row]) -> Row:
    """A row from before the column `fidelity` is taken for the furthest."""
    departures = [
        (row.get("fidelity") or ANOTHER_METHOD, text)
        for row in rows
        for text in ((row["differences"] or "").split("; ") if row.get("fidelity") else [UNRECORDED])
    ]
    return with_departures({}, departures)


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
    scores = {score.column: score for score in layout.scores}
    sides = [list(_cells(claim, side, tables)) for side in (claim.better, claim.worse)]
    if claim.beats_published:
        sides[1] = _published_baselines(claim, [row for row, _ in sides[0]])
    for (better, first), (worse, second) in product(*sides):
        if any(better.get(name) != worse.get(name) for name in claim.same):
            continue
        cells = [(better, first), (worse, second)][:: -1 if claim.lower_is_better else 1]
        printed = [
            _first(
                row, scores[column].published or scores[claim.scores[-1]].published, claim.published_otherwise
            )
            for row, column in cells
        ]
        names = [" ".join(dict.fromkeys(filter(None, layout.key(row)))) for row in (better, worse)]
        about = with_departures(
            _together([better, worse]), [(ANOTHER_METHOD, claim.substitute)] if claim.substitute else []
        )
        place = {row.get(layout.group or "dictionary") for row in (better, worse)}
        yield Comparison(
            " against ".join(dict.fromkeys(names)),
            difference(*cells[0], *cells[1]),
            (
                _doubt(claim, better, worse, scores[first], about),
                None if claim.beats_published else _doubt(claim, worse, better, scores[second], about),
            ),
            None if printed[0] is None or printed[1] is None else printed[0] - printed[1],
            about | {"place": place.pop() if len(place) == 1 else None},
        )


def _published_baselines(claim: Claim, rows: list[Row]) -> list[tuple[Row, str]]:
    """The source's own figures. They compare only with rows on its data, which have published values."""
    (column,) = claim.scores
    places = {(row["dictionary"], row["vectors"]) for row in rows if row.get("published_rank") is not None}
    found = []
    for each in published(str(claim.table)):
        for dictionary, vectors in sorted(places):
            if (each["model"], each["embedding"]) == ("baseline", vectors):
                row = {"model": "published baseline", "dictionary": dictionary, "vectors": vectors}
                row |= {column: each[column], f"published_{column}": each[column]}
                draws = Interval(np.full(RESAMPLES, each[column])).columns(column)
                found.append((with_departures(row | draws), column))
    return found


def _doubt(claim: Claim, winner: Row, loser: Row, score: Score, about: Row) -> str | None:
    """The source's own budgets count as they are."""
    if winner.get("link_threshold", 0) != loser.get("link_threshold", 0):
        return "the rows are decoded differently"
    for column in BUDGETS if claim.equal_budgets and about["fidelity"] != AS_PUBLISHED else ():
        seen = [row[column] for row in (winner, loser) if row.get(column)]
        if seen and max(seen) > BUDGET_SLACK * min(seen):
            return "the rows have different budgets"
    return {True: None, False: "the winner does not beat its control", None: "the winner has no control"}[
        beats_control(winner, score)
    ]


def _first(row: Row, *columns: str | None) -> float | None:
    return next((row[name] for name in columns if name and row.get(name) is not None), None)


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
