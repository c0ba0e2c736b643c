"""Opens a Python file that the config names. No stored folder ever names one, since it must run no code."""

import runpy
import symtable
from pathlib import Path
from typing import Any

from latentext.errors import LatentextError, first_line


def require_definition(file: Path, name: str) -> None:
    """Without running the file, so that a slip shows before hours of training."""
    try:
        defined = symtable.symtable(file.read_bytes(), str(file), "exec").get_identifiers()  # type: ignore[arg-type]
    except (SyntaxError, ValueError) as error:
        raise LatentextError(f"{file} cannot be loaded ({first_line(error)}); correct it") from None
    if name not in defined:
        raise LatentextError(f"{file} must define `{name}`; see docs/extending.md")


def own_definition(file: Path, name: str) -> Any:
    require_definition(file, name)
    try:
        return runpy.run_path(str(file))[name]
    except ImportError as error:
        raise LatentextError(f"{file} cannot be loaded ({first_line(error)}); correct it") from None
