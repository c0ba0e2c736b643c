"""A publisher's `pytorch_model.bin`, converted once to safetensors. No code in it is ever run."""

import hashlib
import json
import pickle
import re
import shutil
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from filelock import FileLock

from latentext.errors import LatentextError


def needed_pickles(names: Sequence[str]) -> list[str]:
    """Those of a model, or of a numbered sentence-transformers module, with no safetensors beside them."""
    paths = [PurePosixPath(name) for name in names]
    converted = {path.parent for path in paths if path.suffix == ".safetensors"}
    return [
        str(path)
        for path in paths
        if path.match("pytorch_model*.bin")
        and path.parent not in converted
        and (len(path.parts) == 1 or (len(path.parts) == 2 and path.parent.match("[0-9]*_*")))
    ]


def file_names(folder: Path) -> list[str]:
    """Of a model and its modules, which lie one folder down."""
    paths = (*folder.glob("[!.]*"), *folder.glob("[!.]*/[!.]*"))
    return sorted(path.relative_to(folder).as_posix() for path in paths if path.is_file())


def without_pickles(folder: Path) -> Path:
    """`folder` itself, or if it holds pickles a converted copy in the Hugging Face cache, made once."""
    names = file_names(folder)
    if not (pickles := needed_pickles(names)):
        return folder
    from huggingface_hub import cached_assets_path

    folder = folder.resolve()
    states = [(status.st_size, status.st_mtime_ns) for status in ((folder / name).stat() for name in pickles)]
    key = hashlib.sha256(json.dumps([str(folder), names, states]).encode()).hexdigest()[:24]
    converted = cached_assets_path("latentext", "converted") / key
    if not converted.is_dir():
        with FileLock(converted.with_suffix(".lock")):
            if not converted.is_dir():
                _build_copy(folder, names, pickles, converted)
    return converted


def _build_copy(folder: Path, names: list[str], pickles: list[str], converted: Path) -> None:
    staged = converted.with_suffix(".partial")
    shutil.rmtree(staged, ignore_errors=True)
    try:
        for name in names:
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
            if name in pickles:
                _convert(folder / name, staged / _converted_name(name))
            elif name == "pytorch_model.bin.index.json" and any("/" not in each for each in pickles):
                index = _converted_name((folder / name).read_text(encoding="utf-8"))
                (staged / _converted_name(name)).write_text(index, encoding="utf-8")
            elif not name.endswith(".bin"):
                (staged / name).symlink_to(folder / name)
        staged.rename(converted)
    finally:
        shutil.rmtree(staged, ignore_errors=True)


def _converted_name(text: str) -> str:
    return re.sub(r"pytorch_model([-\w]*)\.bin", r"model\1.safetensors", text)


def _convert(source: Path, target: Path) -> None:
    import torch
    from safetensors.torch import save_file

    try:
        weights = torch.load(source, map_location="cpu", weights_only=True)
        # Tied weights share their memory, which safetensors refuses.
        weights = {name: weights.pop(name).contiguous().clone() for name in list(weights)}
    except (pickle.UnpicklingError, RuntimeError, EOFError, OSError, AttributeError, TypeError):
        raise LatentextError(
            f"{source} is damaged or holds more than tensors, and a pickle's code is never run; "
            "download it again, or name a revision with safetensors (NAME@REVISION)"
        ) from None
    save_file(weights, target, {"format": "pt"})
