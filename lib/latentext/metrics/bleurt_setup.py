"""Build the bleurt-pytorch engine's environment: `python -m latentext.metrics.bleurt_setup FOLDER`.

It installs only the packages that must differ from ours and borrows the rest, torch and pip among them.
"""

import argparse
import site
import subprocess
import sysconfig
import venv
from pathlib import Path

from latentext.errors import LatentextError, plain_errors
from latentext.storage.files import write_text

REQUIREMENTS = Path(__file__).with_name("bleurt_requirements.txt")


def _build(folder: Path) -> Path:
    packages = Path(sysconfig.get_path("purelib", "venv", vars={"base": str(folder)}))
    borrowed = packages / "latentext-borrowed.pth"
    if folder.exists() and any(folder.iterdir()) and not borrowed.exists():
        raise LatentextError(f"{folder} holds other files; name a new folder")
    # Later on the path than the environment's own packages, so transformers 4 wins.
    write_text(borrowed, "".join(f"{path}\n" for path in site.getsitepackages()))
    python = folder / "bin" / "python"
    try:
        venv.create(folder, symlinks=True)
        subprocess.run(
            [python, "-m", "pip", "install", "--quiet", "--no-deps", "-r", REQUIREMENTS], check=True
        )
    except subprocess.CalledProcessError:
        raise LatentextError(
            f"could not install {REQUIREMENTS}; fix what pip reports and run again"
        ) from None
    return python


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m latentext.metrics.bleurt_setup", description=__doc__)
    parser.add_argument("folder", type=Path)
    with plain_errors():
        print(_build(parser.parse_args().folder.absolute()))
