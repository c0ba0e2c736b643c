"""The README's first command in another checkout and in this one: its time, and each score of Table 2.

python -m benchmarks.first_run EARLIER

Both run in this environment, one after the other, in empty results folders. Fetch the models beforehand.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
import typer

from latentext.errors import LatentextError, plain_errors

LOWER_IS_BETTER = ("loss", "perplexity")
ROUNDING = 1e-3
NO_SCORES = ("shuffled", "kl", "retrieval")


def build_table(checkout: Path, results: Path) -> tuple[float, pd.DataFrame]:
    command = [sys.executable, "-m", "snakemake", "--cores", "8", f"{results}/table2.csv"]
    start = time.monotonic()
    with (log := results.with_suffix(".log")).open("wb") as file:
        done = subprocess.run(
            [*command, "--config", f"results_dir={results}"],
            cwd=checkout,
            env=os.environ | {"PYTHONPATH": str(checkout / "lib")},
            stdout=file,
            stderr=subprocess.STDOUT,
        )
    if done.returncode:
        raise LatentextError(f"Snakemake failed in {checkout}; see {log}")
    return time.monotonic() - start, pd.read_csv(results / "table2.csv", index_col="name")


def worse_scores(then: pd.DataFrame, now: pd.DataFrame) -> list[str]:
    """Those that are missing, or lie outside the earlier score's interval on its bad side."""
    scores = [name.removesuffix("_low") for name in then if name.endswith("_low")]
    now, found = now.reindex(index=then.index, columns=scores), []
    for score in (name for name in scores if not any(part in name for part in NO_SCORES)):
        if any(part in score for part in LOWER_IS_BETTER):
            holds = now[score] <= then[f"{score}_high"] + ROUNDING
        else:
            holds = now[score] >= then[f"{score}_low"] - ROUNDING
        worse = then.index[then[f"{score}_low"].notna() & ~holds]
        found += [f"{run} {score}: {then[score][run]:.3f} to {now[score][run]:.3f}" for run in worse]
    return found


def main(earlier: Path) -> None:
    folder = Path(tempfile.mkdtemp())
    print(f"The results and logs stay in {folder}", flush=True)
    before, then = build_table(earlier.resolve(), folder / "earlier")
    after, now = build_table(Path.cwd(), folder / "now")
    print(f"{before:.0f} s then, {after:.0f} s now: {after / before:.2f} of the time")
    both = pd.concat({"then": then, "now": now}, axis=1).swaplevel(axis=1)
    print(both[["bleu1", "cosine", "loss"]].round(3))
    if worse := worse_scores(then, now):
        raise LatentextError(f"these are worse beyond their earlier interval: {'; '.join(worse)}")


if __name__ == "__main__":
    with plain_errors():
        typer.run(main)
