"""Our aligners beside fast_align or eflomal, as whole commands on one thread.

python -m benchmarks.alignment PEER CORPUS [--gold LINKS] [--model NAME]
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


def error_rate(links: Path, gold: Path) -> float:
    right = read_links(gold).annotations()
    # Only the last lines, or the next command would start as a copy of a large process.
    last = subprocess.run(["tail", "-n", str(len(right)), links], capture_output=True, check=True)
    links.write_bytes(last.stdout)
    found = [each.possible for each in read_links(links, base=0).annotations()]
    return alignment_scores(link_counts(found, right))["aer"] or 0.0


def main(
    peer: Annotated[Path, typer.Argument(help="The program fast_align, or eflomal-align.")],
    corpus: Annotated[Path, typer.Argument(help="Lower-cased `source ||| target` lines.")],
    gold: Annotated[Path | None, typer.Option(help="Links of the corpus's last pairs.")] = None,
    rounds: int = 1,
    model: Annotated[str | None, typer.Option(help="By default the one that is most like the peer.")] = None,
) -> None:
    """Beside eflomal, which has one sampler here, both sides align in both directions."""
    with tempfile.TemporaryDirectory() as folder:
        output, tenth, forward = Path(folder, "links"), Path(folder, "tenth"), Path(folder, "forward")
        theirs = [str(peer.absolute()), "-i", str(corpus)]
        if "eflomal" in peer.name:
            ours = [*OURS, "--model", model or "joint-hmm", "--symmetrize", "grow-diag-final-and"]
            theirs += ["--n-samplers", "1", "--overwrite", "-f", str(forward), "-r", f"{folder}/reverse"]
        else:
            ours, forward = [*OURS, "--model", model or "diagonal"], output
            theirs += ["-d", "-o", "-v"]
        with corpus.open("rb") as lines, tenth.open("wb") as sample:
            sample.writelines(line for number, line in enumerate(lines) if number % 10 == 0)
        commands = {
            peer.name: (theirs, forward),
            "latentext": ([*ours, str(corpus)], output),
            "latentext, every tenth pair": ([*ours, str(tenth)], None),
        }
        first = {"latentext, every tenth pair, compiling if it has to": ([*ours, str(tenth)], None)}
        for name, (command, links) in [*first.items(), *[*commands.items()] * rounds]:
            seconds, megabytes = measure(command, output)
            rate = f", AER {error_rate(links, gold):.1f}" if gold and links else ""
            print(f"{name}: {seconds:.1f} CPU s, {megabytes:.0f} MB{rate}", flush=True)


if __name__ == "__main__":
    with plain_errors():
        typer.run(main)
