"""The rules as a Snakemake user meets them."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

from latentext.errors import LatentextError
from latentext.runtime.cores import usable_cores
from latentext.storage.schema import merged
from latentext.workflow import initialise
from workflow_support import AER, ALIGNERS, ROOT, Workflow, call, config, program_environment, started


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("preset", [None, "paper", pytest.param("gpu", marks=pytest.mark.slow)])
def test_each_job_of_everything_has_files_of_its_own(preset):
    jobs = Workflow(preset).jobs("everything").values()
    assert f"{config(preset).results_dir}/table2.csv" in {job.output for job in jobs}
    assert (
        len({Path(job.output).with_suffix("") for job in jobs}) == len({job.log for job in jobs}) == len(jobs)
    )


def test_bare_snakemake_builds_the_report_and_the_configs_targets():
    tables = {name for name in Workflow("smoke").pending() if "/" not in name}
    assert tables == {"table1.csv", "table2.csv", "metrics.json", "report.html"}


def test_lint_passes_and_the_manual_shows_todays_rule_graph():
    assert "good condition" in Workflow().run("--lint")
    graph = Workflow().run("--rulegraph", "mermaid-js")
    names = dict(re.findall(r"(id\d+)\[(\w+)\]", graph))
    edges = {
        (names[a], names[b]) for a, b in re.findall(r"(id\d+) --> (id\d+)", graph) if names[b] != "default"
    }
    assert edges == set(re.findall(r"(\w+) --> (\w+)", (ROOT / "README.md").read_text("utf-8")))


def test_a_script_runs_by_hand_with_the_flags_that_its_rule_shows():
    log = Workflow("smoke").run("results/smoke/table1.csv", "--dry-run", "--printshellcmds")
    for command in re.findall(r"(python -m workflow_scripts .*) --job ", log):
        call(*shlex.split(command))
    assert "toy" in Path("results/smoke/table1.md").read_text() and not list(
        Path().rglob("results/**/*.stamp.json")
    )
    assert "--records" in call("python", "-m", "workflow_scripts", "table1", "--help")


@pytest.mark.slow
def test_a_users_rule_reruns_when_its_parameter_or_its_model_changes():
    initialise(Path())

    def run(power, iterations):
        Path("mine.smk").write_text(
            "rule weigh:\n    input: '<results>/models/toy/ibm1/aligner.safetensors'\n"
            f"    output: '<results>/mine.txt'\n    params: power={power}\n"
            "    shell: 'cksum {input} > {output}; echo {params.power} >> {output}'\n"
        )
        changed = merged(ALIGNERS, {"embedalign": {"aligners": {"ibm1": {"iterations": iterations}}}})
        return "mine.txt" in started(Workflow("smoke", changed).run("weigh")), Path(
            "results/mine.txt"
        ).read_text()

    Path("Snakefile").write_text(Path("Snakefile").read_text() + "include: 'mine.smk'\n")
    runs = [run(1, 2), run(1, 2), run(2, 2), run(2, 3), run(2, 2)]
    assert [ran for ran, _ in runs] == [True, False, True, True, True]
    assert runs[2] == runs[4] != runs[3]


@pytest.mark.slow
def test_until_summary_and_report_work_and_jobs_never_outnumber_the_cores():
    aligners = Workflow("smoke", ALIGNERS)
    assert sorted(aligners.build(AER, "--until", "build_pair", "build_gold")) == [
        "pairs/toy/gold.json",
        "pairs/toy/pair.json",
    ]
    summary = aligners.run(AER, "--summary")
    assert re.search(r"pair.json\t.*\tok\tno update", summary) and re.search(
        r"aer.csv\t.*update pending", summary
    )
    log = aligners.run(AER)
    assert re.search(rf"Provided resources: real_cores=\D*{usable_cores()}\b", log)
    assert Path("results/benchmarks/train/toy/ibm1.tsv").exists()
    aligners.run(AER, "--report", "snakemake.html")
    assert "aer.csv" in Path("snakemake.html").read_text("utf-8")


@pytest.mark.slow
def test_until_reaches_the_models_that_continue_from_a_start():
    built = Workflow("smoke").build("results/smoke/table2.csv", "--until", "train_autoencoder")
    assert "models/toy/llamavae-beta1.0/model.json" in built and "curves/toy.png" not in built


def test_a_model_that_cannot_be_had_stops_the_run_before_any_job():
    with pytest.raises(LatentextError, match="'no/such' is not a folder"):
        Workflow("smoke", {"reconstruction": {"cosine_model": "no/such"}}).run("results/smoke/table2.csv")
    assert not Path("results/smoke/logs").exists()


def test_every_job_that_takes_a_device_asks_slurm_for_a_gpu():
    log = Workflow("paper", {"large_gpu": "a100"}).run("everything", "--dry-run", "--printshellcmds")
    jobs = re.findall(r"resources: (.*)\n(?:Shell command: )?(python -m .*)", log)
    on_gpus = [resources for resources, command in jobs if re.search("--device (auto|cuda)", command)]
    assert len(on_gpus) > 500 and all(" gpu=1" in each and "nodes=1" in each for each in on_gpus)
    assert all("gpu_model=a100" in resources for resources, command in jobs if " steer " in command)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--configfile", ROOT / "tests/cases/config/many-aliases.yaml"], "aliases stand for over"),
        (["--config", "modles=1"], "did you mean 'models'"),
        (["--config", "seed=1", "--config", "threads=2"], "keeps only the last --config"),
        (["results/table3.csv", "--config", "sentence_spaces={table3: {tasks: []}}"], "tasks: there is none"),
        (["--config", "definitions={beta: 7}"], "no LlaMaVAE or Optimus has beta 7"),
    ],
)
def test_the_workflow_stops_before_any_job_with_one_line(arguments, message):
    output = Workflow().run("results/table8.csv", *arguments, fails=True)
    (error,) = [line for line in output.splitlines() if line.startswith("error: ")]
    assert message in error and "Traceback" not in output and not Path("results").exists()


@pytest.mark.slow
def test_a_failed_training_says_so_again_at_the_end():
    reckless = Workflow("smoke", {"models": {"betavae": {"posterior_learning_rate": 1e6}}})
    output = reckless.run("results/smoke/models/toy/betavae/model.json", fails=True)
    assert output.count("error: toy/betavae: the loss or its gradient is not finite") == 2


def test_sigterm_leaves_no_partial_file(tmp_path):
    program = (
        "import os, pathlib, time\n"
        "from latentext.runtime.signals import unwinding_on_signals\n"
        "from latentext.storage.files import atomic_path\n"
        "with unwinding_on_signals(), atomic_path(pathlib.Path('out.npy')) as temporary:\n"
        "    temporary.write_text('half'); os.kill(os.getpid(), 15); time.sleep(9)\n"
    )
    done = subprocess.run(["python", "-c", program], env=program_environment())
    assert done.returncode == 143 and not any(tmp_path.iterdir())
