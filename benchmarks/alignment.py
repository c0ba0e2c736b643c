"""Our aligners beside fast_align, as whole commands on one thread, and their growth with the corpus.

python -m benchmarks.alignment FAST_ALIGN CORPUS [--gold LINKS] [--model NAME]
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.processes import measure
from latentext.data.readers.links import read_links
from latentext.errors import plain_errors
from latentext.metrics.aer import alignment_scores, link_counts

OURS = [sys.executable, "-m", "latentext.cli", "align", "--threads", "1"]


def main(
    fast_align: Path,
    corpus: Annotated[Path, typer.Argument(help="Lower-cased `source ||| target` lines.")],
    gold: Annotated[Path | None, typer.Option(help="Links of the corpus's last pairs.")] = None,
    rounds: int = 1,
    model: str = "diagonal",
) -> None:
    ours = [*OURS, "--model", model]
    with tempfile.TemporaryDirectory() as folder:
        output, tenth = Path(folder, "links"), Path(folder, "tenth")
        with corpus.open("rb") as lines, tenth.open("wb") as sample:
            sample.writelines(line for number, line in enumerate(lines) if number % 10 == 0)
        measure([*ours, str(tenth)], output)  # the first call compiles the kernels
        commands = {
            "fast_align": [str(fast_align.absolute()), "-d", "-o", "-v", "-i", str(corpus)],
            "latentext": [*ours, str(corpus)],
            "latentext, every tenth pair": [*ours, str(tenth)],
        }
        for name, command in [*commands.items()] * rounds:
            seconds, megabytes = measure(command, output)
            line = f"{name}: {seconds:.1f} CPU s, {megabytes:.0f} MB"
            if gold and command[-1] == str(corpus):
                right = read_links(gold).annotations()
                # Only the last lines, or the next command would start as a copy of a large process.
                last = subprocess.run(
                    ["tail", "-n", str(len(right)), output], capture_output=True, check=True
                )
                output.write_bytes(last.stdout)
                found = [each.possible for each in read_links(output, base=0).annotations()]
                line += f", AER {alignment_scores(link_counts(found, right))['aer']:.1f}"
            print(line, flush=True)


if __name__ == "__main__":
    with plain_errors():
        typer.run(main)
