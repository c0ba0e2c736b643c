from collections import Counter
from itertools import combinations

import pytest

from latentext.data.build.task_sets import gather_tasks
from latentext.data.build.task_settings import TaskSet
from latentext.data.catalog.sentence_tasks import PROBES
from latentext.data.catalog.tasks import TRANSFER_TASKS, probing_task, similarity_task, transfer_task
from latentext.data.tasks import Example, Task, read_tasks, write_tasks
from latentext.errors import LatentextError
from latentext.storage.files import write_text
from spaces.support import local_files

SIZES = {"train": 2000, "validation": 300, "test": 1000}


def xprobe(folder, validation, test):
    for part, lines in (("va", validation), ("te", test)):
        write_text(folder / f"probing/xprobe/en/tree_depth/{part}.txt", "\n".join(lines))
    return probing_task("TreeDepth", local_files("xprobe", folder), 0)


def assert_no_leaks(task):
    bags = [
        {tuple(sorted(each.texts[0].lower().split())) for each in split} for split in task.splits.values()
    ]
    assert [len(each) for each in bags] == [len(split) for split in task.splits.values()]
    assert not any(one & other for one, other in combinations(bags, 2))


def test_identical_xprobe_files_are_split_afresh(tmp_path):
    lines = [f"tree number {row}\t{row // 100}" for row in range(200)]
    task = xprobe(tmp_path, [*lines, "Number 7 tree\t0"], lines)
    assert_no_leaks(task)
    counts = {split: Counter(each.label for each in examples) for split, examples in task.splits.items()}
    assert counts == {
        split: {"0": n, "1": n} for split, n in (("train", 70), ("validation", 10), ("test", 20))
    }
    assert "split afresh" in task.notes[0]


def test_a_probe_with_contradicting_labels_is_not_scored(tmp_path):
    seen, unseen = ([f"{word} {row}\t{row % 2}" for row in range(50)] for word in ("seen", "unseen"))
    flipped = [f"unseen {row}\t{1 - row % 2}" for row in range(11)]
    assert xprobe(tmp_path, seen, unseen + flipped[:10]).splits
    task = xprobe(tmp_path, seen, unseen + flipped)
    assert not task.splits
    assert task.notes[0] == "not measured: 11 of 100 distinct examples have more than one label"


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ([(row, row % 2) for row in range(40)], None),
        ([(row // 2, row % 2) for row in range(40)], "20 of 20 distinct examples have more than one label"),
        ([(row, 0) for row in range(40)], "two classes"),
        ([(row, row) for row in range(40)], "a class that training lacks"),
    ],
)
def test_the_rule_holds_for_ones_own_tasks_and_before_sampling(tmp_path, rows, reason):
    write_text(file := tmp_path / "mine.csv", "text,label\n" + "".join(f"s{a},c{b}\n" for a, b in rows))
    own = {"mine": {"path": file.name, "column": "text", "label": "label"}}
    wanted = TaskSet(table="transfer", builtin=[], own=own, probes="", sizes={"train": 6}, seed=0)
    (task,) = gather_tasks(wanted, [file])
    assert (not task.splits and reason in task.notes[-1]) if reason else len(task.splits["train"]) == 6


def test_a_probe_is_not_trained_on_near_duplicates_of_its_test_sentences(tmp_path):
    near = [f"a{row} b{row} c{row} d{row} e{row} {{}}\t{row % 2}" for row in range(10)]
    seen = [f"seen {row}\t{row % 2}" for row in range(40)]
    task = xprobe(tmp_path, seen + [each.format("x") for each in near], [each.format("y") for each in near])
    assert len(task.splits["test"]) == 10
    assert len(task.splits["train"]) + len(task.splits["validation"]) == len(seen)


def test_a_test_file_of_its_own_is_never_trained_on(tmp_path):
    test = [f"unseen {row}\t{row % 2}" for row in range(50)]
    task = xprobe(tmp_path, [*(f"seen {row}\t{row % 2}" for row in range(80)), "3 Unseen\t0"], test)
    assert_no_leaks(task)
    assert [f"{each.texts[0]}\t{each.label}" for each in task.splits["test"]] == test
    assert (len(task.splits["train"]), len(task.splits["validation"])) == (70, 10)


@pytest.mark.parametrize("name", [name for name in PROBES if name not in ("TopConst", "SOMO")])
def test_real_probes_fill_their_sizes_without_leaks(real_data, name):
    task = probing_task(name, local_files("xprobe", real_data), 0)
    assert_no_leaks(task)
    task = (task.with_fewer_classes(SIZES, 0) if name == "WordContent" else task).sampled(SIZES, 0)
    assert {split: len(examples) for split, examples in task.splits.items()} == SIZES
    trained = Counter(each.label for each in task.splits["train"])
    assert min(trained[each.label] for each in task.splits["test"]) >= 5


def test_real_sizes_that_no_golden_value_covers(real_data):
    for name, size in {"MR": 10_662, "SUBJ": 10_000, "MPQA": 10_606}.items():
        assert len(transfer_task(name, local_files(TRANSFER_TASKS[name], real_data)).splits["train"]) == size
    assert len(similarity_task("STS16", local_files("sts16", real_data)).splits["test"]) == 1186


def test_sentevals_probe_format_and_a_missing_probe(tmp_path):
    path = tmp_path / "probing/senteval/past_present.txt"
    write_text(path, 'tr\tPAST\tran\tHe " ran\nva\tPRES\tShe runs\nte\tPAST\tIt fell')
    files = local_files("senteval-probes", tmp_path)
    assert probing_task("Tense", files, 0).splits == {
        "train": [Example(('He " ran',), "PAST")],
        "validation": [Example(("She runs",), "PRES")],
        "test": [Example(("It fell",), "PAST")],
    }
    missing = probing_task("TopConst", files, 0)
    assert not missing.splits
    assert missing.notes[0].startswith("not run")
    write_text(path, "tr\tPAST\tHe ran\nShe runs\tPRES\n")
    with pytest.raises(LatentextError, match=r"past_present\.txt, line 2"):
        probing_task("Tense", files, 0)


def test_unscored_sts_pairs_are_dropped_after_aligning(tmp_path):
    write_text(tmp_path / "sts/test-gs/STS.input.FNWN.txt", 'a\tb\n"c\td\ne\tf\n')
    write_text(tmp_path / "sts/test-gs/STS.gs.FNWN.txt", "\n2.5\n\n")
    task = similarity_task("STS13", local_files("sts13", tmp_path))
    assert task.splits == {"test": [Example(('"c', "d"), 2.5, "FNWN")]}
    assert "partial" in task.source
    write_text(tmp_path / "sts/test-gs/STS.gs.FNWN.txt", "2.5\n")
    with pytest.raises(LatentextError, match=r"has 3 lines and STS\.gs\.FNWN\.txt has 1"):
        similarity_task("STS13", local_files("sts13", tmp_path))


def test_a_sample_is_stratified_seeded_stated_and_stored(tmp_path):
    examples = [Example((f"é {row}",), "rare" if row < 100 else "usual") for row in range(1000)]
    task = Task("mine", "classification", {"train": examples, "test": examples[:5]})
    sample = task.sampled({"train": 50, "test": 9}, 0)
    assert Counter(each.label for each in sample.splits["train"]) == {"rare": 5, "usual": 45}
    assert sample.splits["test"] == examples[:5]
    assert sample.notes == ["subsampled to 50 of 1,000 train examples"]
    assert task.sampled({"train": 50}, 0) == sample != task.sampled({"train": 50}, 1)
    write_tasks(tmp_path / "tasks.json", [sample])
    assert read_tasks(tmp_path / "tasks.json") == [sample]


def test_word_content_keeps_as_few_classes_as_fill_every_split():
    examples = [Example((str(row),), str(row % 20)) for row in range(200)]
    task = Task("WordContent", "classification", {"train": examples[:160], "test": examples[160:]})
    assert task.with_fewer_classes({"train": 40, "test": 4}, 0).notes == ["5 of 20 classes kept"]
    assert task.with_fewer_classes({"train": 40, "test": 14}, 0).notes == ["7 of 20 classes kept"]
    assert task.with_fewer_classes({"train": None}, 0) == task


def test_the_real_somo_is_not_scored(real_data, tmp_path):
    local_files("xprobe", real_data).write(record := tmp_path / "xprobe.json")
    wanted = TaskSet(
        table="table4", builtin=["SOMO", "WordContent"], own={}, probes="xprobe", sizes=SIZES, seed=0
    )
    somo, other = gather_tasks(wanted, [record])
    assert not somo.splits and "more than one label" in somo.notes[0] and other.splits
