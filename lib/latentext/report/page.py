"""report.html, with the table of claims and provenance.json beside it."""

import base64
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import jinja2
import pandas as pd

from latentext.report.claims.claims import judge_claims, outcome
from latentext.report.fidelity import differences_of
from latentext.report.lineage import Lineage
from latentext.report.published import published
from latentext.report.tables.grid import grid_of
from latentext.report.tables.layouts import FIGURES, LAYOUTS, Row
from latentext.report.tables.models import config_key, run_title
from latentext.report.tables.printed import MARKS, printed_rows
from latentext.report.tables.reading import Tables, add_seed, read_tables
from latentext.report.tables.writing import write_table
from latentext.runtime.installation import code_version
from latentext.storage.files import read_record, write_record, write_text

VERDICTS = ("supported", "contradicted", "no difference", "inconclusive")
EXAMPLES = 5


def write_report(results: Path, config: Mapping[str, Any], config_files: Sequence[str] = ()) -> None:
    """`config_files` are the overlays, for the commands of the tables that are missing."""
    tables = read_tables(results)
    for folder in dict.fromkeys(config["report"]["other_seeds"]):
        add_seed(tables, read_tables(Path(folder).expanduser()), folder)
    judged, sources = judge_claims(tables), _Sources(Lineage(results))
    overlays = ["--configfile", *config_files] if config_files else []
    sections = [
        {"name": name, "title": layout.title}
        | {"command": shlex.join(["snakemake", "--cores", "8", str(results / f"{name}.csv"), *overlays])}
        | (_section(name, tables[name], sources) if name in tables else {})
        for name, layout in LAYOUTS.items()
    ]
    version, counts = code_version(), Counter(row["verdict"] for row, found in judged if found)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"signed": _signed, "duration": _duration, "job_title": _job_title}
    page = environment.get_template("page.html").render(
        scale=config["scale"],
        version=version,
        counts=[(each, counts[each]) for each in VERDICTS if counts[each]],
        claims=[(row, found, _plotted(row)) for row, found in judged if found],
        unjudged=[row for row, found in judged if not found],
        shared_differences=differences_of((row for row, _ in judged), "substitutes"),
        marks=MARKS,
        outcome=outcome,
        built=[section for section in sections if "caption" in section],
        missing=[section for section in sections if "caption" not in section],
        figures=[
            (title, file.stem, base64.b64encode(file.read_bytes()).decode())
            for pattern, title in FIGURES.items()
            for file in sorted(results.glob(pattern))
        ],
        examples=_examples(tables, sources.lineage),
        sources=sources,
    )
    _write_claims(results / "claims.csv", [row for row, _ in judged], config["scale"])
    write_record(
        results / "provenance.json", {"version": version, "config": config, "jobs": sources.lineage.jobs}
    )
    write_text(results / "report.html", page)


def _plotted(row: Row) -> dict[str, float | None]:
    """Where the effects lie on a line from 0 to 100, with no effect at 50. Each claim has its own scale."""
    values = {name: row[name] for name in ("effect", "effect_low", "effect_high", "published_effect")}
    known = {name: value for name, value in values.items() if value is not None and value == value}
    reach = max(map(abs, known.values())) or 1.0
    return {name: round(50 + 45 * known[name] / reach, 1) if name in known else None for name in values}


def _write_claims(path: Path, rows: Sequence[Row], scale: str) -> None:
    shaped = [
        {
            "Claim": row["text"],
            "Score": _score_title(row),
            "Published effect": _signed(row["published_effect"]),
            "Our effect": _signed(row["effect"]),
            "95% interval": f"{_signed(row['effect_low'])} to {_signed(row['effect_high'])}",
            "Verdict": row["verdict"],
            "Fidelity": row["fidelity"],
            "Comparisons": "{holds} hold, {fails} fail, {open} open; {comparisons} in the source".format_map(
                row
            ),
        }
        for row in rows
        if row["covers"]
    ]
    notes = [
        "An effect is the mean gap over the comparisons that were run. It is positive if it goes as claimed.",
        "A verdict whose fidelity is not 'as published' is about this run's models.",
        "The CSV says how the runs differ from the sources, and lists the claims that were not judged.",
    ]
    frame = pd.DataFrame(shaped or None, columns=None if shaped else ["Claim", "Verdict", "Fidelity"])
    write_table(path, rows, frame, "The sources' claims.", notes, scale=scale)


def _score_title(row: Row) -> str:
    columns = row["score"].split(" or ")
    titles = (each.title for each in LAYOUTS[row["table"]].scores if each.column in columns)
    return " or ".join(dict.fromkeys(title.removesuffix(" ↓").partition(",")[0] for title in titles))


class _Sources:
    """The page's provenance entries. Cells from the same files share one."""

    def __init__(self, lineage: Lineage) -> None:
        self.lineage = lineage
        self.entries: dict[tuple[str, ...], dict[str, Any]] = {}

    def entry(self, table: str, row: Row) -> dict[str, Any]:
        """Of a row, or of the whole table if the row names no files."""
        own = [self.lineage.as_named(each, table) for each in row.get("cell_sources") or []]
        if (key := (table, *own)) not in self.entries:
            names = self.lineage.behind(own or [f"{table}.csv"])
            jobs = [self.lineage.jobs[name] for name in names]
            files = (str(Path(each).with_suffix("")) for each in own)
            self.entries[key] = {
                "title": " · ".join([LAYOUTS[table].title, *files]),
                "jobs": names,
                "seeds": sorted({job["seed"] for job in jobs} - {None}),
                "seconds": sum(job["seconds"] or 0 for job in jobs),
                "data": {name: each for job in jobs for name, each in job["data"].items()},
                "backbones": {name: each for job in jobs for name, each in job["backbones"].items()},
                "changed": sorted({file for job in jobs for file in job["changed_inputs"]}),
                "whole": self.entry(table, {})["number"] if own else None,
                "number": len(self.entries),
            }
        return self.entries[key]


def _section(name: str, table: dict[str, Any], sources: _Sources) -> dict[str, Any]:
    rows = table["rows"]
    layout = LAYOUTS[name].with_own_scores(rows)
    has_scores = bool(layout.scores and rows)
    return {
        **{key: table[key] for key in ("caption", "header", "body")},
        "details": table.get("details") or table["notes"],
        "source": sources.entry(name, {}),
        "grid": has_scores and grid_of(layout, printed_rows(layout, rows), layout.scores[: layout.printed]),
        "whole_grid": has_scores and grid_of(layout, rows, layout.scores),
        "published": published(layout.published) if layout.published else [],
        "differences": differences_of(rows),
    }


def _examples(tables: Tables, lineage: Lineage) -> list[dict[str, Any]]:
    """The first test sentences, not chosen ones, by each model at its lowest beta."""
    corpora: dict[str, dict[str, dict[str, str]]] = {}
    shown = set()
    for row in tables.get("table2", {}).get("rows", []):
        file = lineage.results / lineage.as_named(row["cell_sources"][0], "table2")
        model = row["corpus"], config_key(row)
        if model not in shown and file.is_file():
            shown.add(model)
            run, sentences = read_record(file), corpora.setdefault(row["corpus"], {})
            for kind, suffix in (("outputs", ""), ("outputs_meaning", ", meaning alone")):
                for sentence, output in zip(run["references"][:EXAMPLES], run.get(kind) or [], strict=False):
                    sentences.setdefault(sentence, {})[run_title(row) + suffix] = output
    return [{"corpus": corpus, "sentences": sentences} for corpus, sentences in corpora.items()]


def _signed(value: float | None) -> str:
    """With two significant digits or more, and at most four decimals."""
    if value is None or value != value:
        return ""
    decimals = 1 + sum(abs(value) < limit for limit in (1, 0.1, 0.01))
    return f"{value:+.{decimals}f}".replace("-", "−")


def _job_title(log: str) -> str:
    return unquote(log.rpartition("/logs/")[2].removesuffix(".log"))


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "unknown"
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:,.0f} min"
