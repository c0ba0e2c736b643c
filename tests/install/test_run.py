"""What `./run` decides, with stand-ins for Python and pip."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TOOLS = "bash cat chmod cksum cp dirname env flock mkdir paste rm sed sort tail touch tr true"
# It answers `-c` as a Python of that version would, copies itself for `-m venv`, and notes pip's arguments.
PYTHON = """#!/usr/bin/env bash
case "$1 $2" in
"-m venv") mkdir -p "$3/bin"; touch "$3/pyvenv.cfg"; cp -n "$0" "$3/bin/python"; cp "$0" "$3/bin/pip" ;;
"-m pip") echo "{version} $*" >>"$HOME/pip"; echo "pip's chatter"; [ -z "${{PIP_FAILS:-}}" ] ;;
*) exec "{real}" -S -c "import sys; sys.version_info = ({version}, 0); sys.modules.update({modules})
$2" ;;
esac
"""


class Machine:
    def __init__(self, folder):
        self.folder = folder
        (folder / "bin").mkdir()
        for file in ("run", "pyproject.toml", "constraints.txt"):
            shutil.copy(ROOT / file, folder)
        for tool in filter(None, map(shutil.which, TOOLS.split())):
            (folder / "bin" / Path(tool).name).symlink_to(tool)
        self.program("uname", "#!/usr/bin/env bash\necho Linux")
        for name in ("snakemake", "pytest", "ruff", "mypy", "lint-imports", "dvc", "latentext"):
            self.program(name, "#!/usr/bin/env bash\necho ran")

    def program(self, name, text):
        (self.folder / "bin" / name).write_text(text)
        (self.folder / "bin" / name).chmod(0o755)

    def python(self, name, minor, lacks=()):
        modules = {
            each: None if each in lacks else 1 for each in ("bz2", "ctypes", "ensurepip", "lzma", "ssl")
        }
        self.program(name, PYTHON.format(version=f"3,{minor}", real=sys.executable, modules=modules))

    def run(self, command="snakemake", **variables):
        """What it printed, and pip's calls."""
        (self.folder / "pip").write_text("")
        variables |= {"PATH": str(self.folder / "bin"), "HOME": str(self.folder)}
        done = subprocess.run(
            [self.folder / "run", *command.split()], env=variables, capture_output=True, text=True
        )
        assert (done.returncode == 0) == (done.stdout == "ran\n")
        return done.stderr + done.stdout, (self.folder / "pip").read_text().splitlines()


@pytest.fixture
def machine(tmp_path):
    (tmp_path / "a clone").mkdir()
    machine = Machine(tmp_path / "a clone")
    machine.python("python3.12", 12)
    return machine


def test_a_python_that_works_is_chosen_and_pip_runs_once_and_quietly(machine):
    machine.python("python3.11", 11, lacks=["ensurepip"])
    machine.python("python3", 14)
    output, calls = machine.run()
    assert [call[:4] for call in calls] == ["3,12", "3,12"] and calls[1].endswith("a clone")
    assert output.endswith("ran\n") and "chatter" not in output
    assert machine.run() == ("ran\n", [])


@pytest.mark.parametrize("minor", [10, 14])
def test_without_such_a_python_nothing_is_downloaded(machine, minor):
    machine.python("python3", minor)
    output, calls = machine.run(PYTHON="python3")
    assert output.startswith("error: PYTHON names python3") and not calls
    (machine.folder / "bin/python3.12").unlink()
    output, calls = machine.run()
    assert output.startswith("error: found no Python 3.11, 3.12 or 3.13") and not calls


def test_an_environment_left_by_python_3_14_is_replaced(machine):
    machine.python("python3", 14)
    subprocess.run([machine.folder / "bin/python3", "-m", "venv", machine.folder / ".venv"], check=True)
    assert machine.run()[1][0].startswith("3,12")


@pytest.mark.parametrize(
    ("command", "extras"),
    [
        ("pytest -n0", "[dev,dvc,explorer]"),
        ("ruff check .", "[dev]"),
        ("mypy", "[dev]"),
        ("lint-imports", "[dev]"),
        ("dvc repro", "[dvc]"),
        ("latentext explore", "[explorer]"),
        ("latentext encode pytest", ""),
    ],
)
def test_a_command_brings_its_extras(machine, command, extras):
    assert machine.run(command)[1][1].endswith(f"a clone{extras}")


def test_extras_add_up_and_stay(machine):
    machine.run("dvc")
    assert machine.run("ruff", LATENTEXT_EXTRAS="eflomal")[1][1].endswith("[dev,dvc,eflomal]")
    assert machine.run("dvc")[1] == machine.run()[1] == []
    assert "choose among" in machine.run(LATENTEXT_EXTRAS="devel")[0]


@pytest.mark.parametrize(
    ("build", "asked"),
    [("cpu", "+cpu --extra-index-url"), ("cuda12", "+cu126 --extra"), ("cuda13", "torch===")],
)
def test_torchs_build_is_chosen_and_remembered(machine, build, asked):
    assert "index-url" not in machine.run()[1][0]
    assert asked in machine.run(LATENTEXT_TORCH=build)[1][0]
    assert asked in machine.run("dvc")[1][0]
    assert "choose cpu" in machine.run(LATENTEXT_TORCH="cuda")[0]


def test_a_driver_too_old_for_pypis_torch_is_named_first(machine):
    machine.program(
        "nvidia-smi", "#!/usr/bin/env bash\necho '| Driver Version: 550.54  CUDA Version: 12.4 |'"
    )
    assert "LATENTEXT_TORCH=cuda12" in machine.run()[0]


def test_a_failed_installation_shows_why_and_is_tried_again(machine):
    output, _ = machine.run(PIP_FAILS="1")
    assert "chatter" in output and "error: pip could not install" in output
    assert len(machine.run()[1]) == 2
