"""Record in revisions.json that the trainers' code, as it is now, computes what it did before."""

import argparse
import json

from latentext.baselines.words.settings import MODULES
from latentext.experiment.jobs import revisions
from latentext.experiment.plan import STEPS, VOUCHED_FOR
from latentext.runtime.installation import PACKAGE
from latentext.storage.files import write_text

COMMAND = "python -m latentext.experiment.vouch"


def digests() -> dict[str, str]:
    networks = [(PACKAGE / f"baselines/words/{module}.py",) for module in dict.fromkeys(MODULES.values())]
    return {
        revisions.entry_name(step.script, modules): revisions.code_digest(step.script, modules, True)
        for step in STEPS.values()
        if step.kind in VOUCHED_FOR
        for modules in [(), *(networks if step.script == "train_representation" else [])]
    }


def main() -> None:
    parser, found = argparse.ArgumentParser(prog=COMMAND, description=__doc__), digests()
    parser.add_argument(
        "--except",
        dest="changed",
        nargs="+",
        default=[],
        choices=found,
        metavar="NAME",
        help=f"these compute something else now, so users' results are made again: {', '.join(found)}",
    )
    changed, entries = parser.parse_args().changed, {}
    for name, digest in found.items():
        revision = int(revisions.recorded().get(name, {}).get("revision", 1))
        entries[name] = {"revision": revision + (name in changed), "code": digest}
    write_text(revisions.FILE, json.dumps(entries, indent=1) + "\n")


if __name__ == "__main__":
    main()
