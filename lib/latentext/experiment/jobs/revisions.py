"""Which code computes the same. experiment/vouch.py keeps the record.

A training reruns when the code that it reaches changes, unless revisions.json vouches that today's code
computes what an earlier revision did. So an upgrade keeps users' models, and an unjudged edit is not missed.
"""

import json
from functools import cache
from pathlib import Path

from latentext.runtime.installation import HOME, PACKAGE
from latentext.storage.code_digest import reached_digest

FILE = Path(__file__).with_suffix(".json")
FIRST = "revision 1"
"""Of every step, at the release before stamps."""


@cache
def code_digest(script: str, modules: tuple[Path, ...], is_vouched_for: bool) -> str:
    # A trainer writes its history as a table, but how tables look is no part of what it computes.
    leave_out = ["report/"] if is_vouched_for else []
    return reached_digest([HOME / f"workflow_scripts/{script}.py", *modules], leave_out)


@cache
def recorded() -> dict[str, dict[str, int | str]]:
    return json.loads(FILE.read_text(encoding="utf-8"))


def entry_name(script: str, modules: tuple[Path, ...]) -> str:
    return "/".join([script, *(module.stem for module in modules)])


def todays_digests() -> dict[str, str]:
    """Of each recorded entry's code as it is now."""
    found = {}
    for name in recorded():
        script, *networks = name.split("/")
        found[name] = code_digest(
            script, tuple(PACKAGE / f"baselines/words/{each}.py" for each in networks), True
        )
    return found


def computation(script: str, modules: tuple[Path, ...]) -> str:
    digest, entry = code_digest(script, modules, True), recorded().get(entry_name(script, modules), {})
    return f"revision {entry['revision']}" if entry.get("code") == digest else digest
