"""Where this copy of latentext lies, and which version it is."""

import hashlib
import subprocess
from functools import cache
from importlib import metadata
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
_CHECKOUT = PACKAGE.parents[1]
HOME = _CHECKOUT if (_CHECKOUT / "Snakefile").exists() else PACKAGE.parent / "latentext_workflow"
"""The workflow's files: a checkout, or the copy that a wheel installs."""


@cache
def code_version() -> str:
    """The release, and in a clone its commit."""
    version = metadata.version("latentext")
    if not (HOME / ".git").exists():
        return version
    try:
        command = ["git", "-C", str(HOME), "describe", "--always", "--dirty"]
        commit = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
        return f"{version} at {commit}"
    except (OSError, subprocess.CalledProcessError):
        return version


@cache
def source_digest(*left_out: str) -> str:
    """Of the workflow's scripts and the package, less these parts of it."""
    parts = [part for part in PACKAGE.iterdir() if part.name not in left_out]
    files = [file for part in parts for file in [part, *part.rglob("*.*")]]
    files = [*sorted(files), *sorted(HOME.glob("workflow_scripts/*.py"))]
    texts = (file.read_bytes() for file in files if file.suffix in (".py", ".yaml", ".html"))
    return hashlib.sha256(b"".join(texts)).hexdigest()[:16]
