"""Reads config.yaml and the files laid over it, and checks the command line that names them."""

import shlex
from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import takewhile
from pathlib import Path
from typing import Any

import yaml

from latentext.data.readers.lines import read_text
from latentext.errors import LatentextError, first_line, plain_errors
from latentext.storage.schema import merged

MOST_VALUES = 100_000
"""In one file, with its aliases written out."""
OUTPUT_SUFFIXES = (".csv", ".md", ".tex", ".json", ".html", ".png", ".safetensors", ".txt", ".bin")
_UNSET = ("null", "Null", "NULL", "~")


def read_layers(files: Sequence[Path], typed: Mapping[str, Any] = {}) -> dict[str, Any]:
    """`files` start with config.yaml. `typed` is from `--config`, which leaves every inner value as text."""
    base, *overlays = map(read_yaml, files)
    changes: Any = reduce(_laid_over, [*overlays, _with_nulls(dict(typed))], {})
    return _in_order_of(changes, _laid_over(_with_heirs_kept(base, changes), changes))


def _with_heirs_kept(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A model of config.yaml goes when the one that it is `like` does, unless an overlay names it."""
    models, changed = base.get("models"), changes.get("models")
    if not (isinstance(models, dict) and isinstance(changed, dict)):
        return base
    kept = dict(models)
    for name, entry in models.items():
        if isinstance(entry, dict) and changed.get(other := str(entry.get("like")), True) is None:
            own = {key: each for key, each in entry.items() if key != "like"}
            kept[name] = merged(models.get(other), own) if name in changed else None
    return base | {"models": kept}


def _laid_over(base: Any, overlay: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(overlay, dict)) or _starts_afresh(overlay):
        return overlay
    return base | {key: _laid_over(base.get(key), value) for key, value in overlay.items()}


def _starts_afresh(mapping: dict[str, Any]) -> bool:
    return mapping.get("inherit") in (False, "false", "False")


def _in_order_of(changes: Any, values: Any) -> Any:
    """As in Snakemake's own merging, what an overlay names comes first. That is the order of tables' rows."""
    if not isinstance(values, dict):
        return values
    named = changes if isinstance(changes, dict) else {}
    keys = (key for key in named | values if not (key == "inherit" and _starts_afresh(values)))
    return {key: _in_order_of(named.get(key), values[key]) for key in keys}


def _with_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_nulls(each) for key, each in value.items()}
    return list(map(_with_nulls, value)) if isinstance(value, list) else None if value in _UNSET else value


def read_yaml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    if path.suffix == ".json":
        text = text.expandtabs()  # JSON may be indented with them
    try:
        loader = yaml.SafeLoader(text)
        if (top := loader.get_single_node()) is None:
            return {}
        _size(top, path, {})
        values = loader.construct_document(top)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise LatentextError(_complaint(path, text, error)) from None
    if not isinstance(values, dict):
        raise LatentextError(_complaint(path, text, ValueError("it holds no keys with values")))
    return values


def _size(node: yaml.Node, path: Path, sizes: dict[yaml.Node, int | None]) -> int:
    """How many values a node stands for. On the way, refuse what YAML would let through."""
    place = f"{path}, line {node.start_mark.line + 1}"
    if node in sizes:
        if (size := sizes[node]) is None:
            raise LatentextError(f"{place}: this anchor's alias stands inside it; remove the alias")
        return size
    sizes[node], children = None, node.value if isinstance(node, yaml.SequenceNode) else []
    if isinstance(node, yaml.MappingNode):
        _refuse_repeated_keys([key for key, _ in node.value], path)
        children = [each for pair in node.value for each in pair]
    sizes[node] = size = 1 + sum(_size(child, path, sizes) for child in children)
    if size > MOST_VALUES:
        raise LatentextError(f"{place}: its aliases stand for over {MOST_VALUES:,} values; use fewer")
    return size


def _refuse_repeated_keys(keys: list[yaml.Node], path: Path) -> None:
    lines: dict[str, int] = {}
    for key in (key for key in keys if isinstance(key, yaml.ScalarNode) and key.value != "<<"):
        line = key.start_mark.line + 1
        if "\xa0" in key.value:
            raise LatentextError(f"{path}, line {line}: a no-break space; type an ordinary one")
        if key.value in lines:
            raise LatentextError(
                f"{path}, lines {lines[key.value]} and {line}: '{key.value}' is there twice; join the two"
            )
        lines[key.value] = line


def _complaint(path: Path, text: str, error: Exception) -> str:
    marks = (getattr(error, name, None) for name in ("problem_mark", "context_mark"))
    line = next((mark.line + 1 for mark in marks if mark), None)
    # YAML meets these some lines after they have done their harm.
    for number, content in enumerate(text.split("\n")[:line], start=1):
        if "\t" in content[: len(content) - len(content.lstrip())] and content.strip():
            return f"{path}, line {number}: indented with a tab; use spaces"
        if ":\xa0" in content or content.lstrip(" -").startswith("\xa0"):
            return f"{path}, line {number}: a no-break space; type an ordinary one"
    problem = getattr(error, "problem", None) or first_line(error)
    return f"{path}{f', line {line}' if line else ''}: not a config in YAML ({problem}); correct it"


@plain_errors()
def check_command(arguments: Sequence[str]) -> None:
    """Snakemake opens the files of `--configfile` before any Snakefile, so the profiles call this first."""
    for flags in (("--configfile", "--configfiles"), ("--config", "-C")):
        if sum(argument.partition("=")[0] in flags for argument in arguments) > 1:
            raise LatentextError(
                f"Snakemake keeps only the last {flags[0]}; give it once, with all its values"
            )
    for index, argument in enumerate(arguments):
        flag, _, attached = argument.partition("=")
        if flag in ("--configfile", "--configfiles"):
            files = (
                [attached] if attached else list(takewhile(lambda a: a[:1] != "-", arguments[index + 1 :]))
            )
            if targets := [file for file in files[1:] if _is_target(Path(file))]:
                rest = [each for each in arguments if each not in targets]
                raise LatentextError(
                    f"--configfile takes '{targets[0]}' for a config, since targets go before it; "
                    f"type: snakemake {shlex.join([*targets, *rest])}"
                )
            for path in map(Path, files):
                _check_overlay(path)


def _is_target(path: Path) -> bool:
    if path.suffix == ".json" and path.is_file():
        return b'"format_version"' in path.read_bytes()[:40]
    return path.suffix in OUTPUT_SUFFIXES or not (path.is_file() or path.suffix in (".yaml", ".yml"))


def _check_overlay(path: Path) -> None:
    if not path.is_file():
        raise LatentextError(f"--configfile: {path} is not a file; name one such as presets/smoke.yaml")
    if not read_yaml(path):
        raise LatentextError(f"{path} sets no key; add one, or leave the file out")


def preset_of(folder: Path, target: str) -> Path | None:
    """The preset whose results folder holds the target."""
    for preset in sorted(folder.glob("presets/*.yaml")):
        try:
            results = read_yaml(preset).get("results_dir")
        except LatentextError:  # it is not this run's concern
            continue
        if results and target.startswith(f"{str(results).rstrip('/')}/"):
            return preset
    return None
