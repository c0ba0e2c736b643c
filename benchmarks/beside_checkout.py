"""The count-based aligners beside those of another checkout: whole commands on one thread, in alternation.

git worktree add /tmp/earlier COMMIT
python -m benchmarks.beside_checkout /tmp/earlier CORPUS
"""

import statistics
import tempfile
from pathlib import Path

import typer

from benchmarks.alignment import OURS
from benchmarks.processes import measure
from latentext.errors import plain_errors


def main(other: Path, corpus: Path, rounds: int = 3) -> None:
    """A first round, which may compile, is not counted."""
    checkouts = {"other": other, "this": Path(__file__).parents[1]}
    with tempfile.TemporaryDirectory() as folder:
        for model in ("diagonal", "joint-hmm"):
            seconds: dict[str, list[float]] = {name: [] for name in checkouts}
            for name in [*checkouts] * (rounds + 1):
                library = {"PYTHONPATH": str(checkouts[name] / "lib")}
                seconds[name].append(
                    measure([*OURS, str(corpus), "--model", model], Path(folder, name), library)[0]
                )
            same = Path(folder, "other").read_bytes() == Path(folder, "this").read_bytes()
            medians = [f"{name} {statistics.median(each[1:]):.1f} CPU s" for name, each in seconds.items()]
            print(
                f"{model}:", *medians, "the same links" if same else "different links", sep="  ", flush=True
            )


if __name__ == "__main__":
    with plain_errors():
        typer.run(main)
