import pytest

from latentext.data.build.own_tasks import own_task
from latentext.data.build.task_settings import OwnTaskSettings
from latentext.data.tasks import Example
from latentext.errors import LatentextError

PAIRS = {"column": "a", "second_column": "b", "score": "score"}
LABELS = {"column": "text", "label": "label"}
SPLIT = LABELS | {"split": "split"}


@pytest.fixture
def read(tmp_path):
    def read(text, columns, name="mine.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return own_task(
            "mine", OwnTaskSettings.parse({"path": name, "encoding": encoding, **columns}), tmp_path / name
        )

    return read


@pytest.mark.parametrize(
    ("text", "name", "encoding"),
    [
        ("a,b,score\ncafé,tea,-0.5\nw,x,3\nx,y,\n", "mine.csv", "utf-8"),
        ("Ratings\r\n\r\nScore;A;B\r\n-0,5;café;tea\r\n3;w;x\r\n;x;y\r\n;;\r\n", "mine.csv", "cp1252"),
        ("a\tb\tscore\ncafé\t tea \t−0.5\nw\tx\t3.0\nx\ty\n", "mine.tsv", "utf-16"),
        (
            '{"a":"café","b":"tea","score":-0.5}\n{"a":"w","b":"x","score":3}\n{"a":"x","b":"y","score":null}',
            "mine.jsonl",
            "utf-8",
        ),
    ],
)
def test_scored_pairs(read, text, name, encoding):
    task = read(text, PAIRS, name, encoding)
    assert task.kind == "similarity"
    assert task.splits == {"test": [Example(("café", "tea"), -0.5), Example(("w", "x"), 3.0)]}
    assert task.notes == ["rows left out for lack of a score: 1"]


def test_labels_with_splits_report_overlap(read):
    task = read("text,label,split\nx,NA,Train\ny,EU,dev\nx,NA,test\n", SPLIT)
    assert task.splits == {
        "train": [Example(("x",), "NA")],
        "validation": [Example(("y",), "EU")],
        "test": [Example(("x",), "NA")],
    }
    assert task.notes == ["test examples that are also in training: 1"]


def test_labelled_pairs_without_splits_keep_repeats_in_one_group(read):
    task = read("text,other,label\nx,y,1\nx,y,1\nx,z,0\n", LABELS | {"second_column": "other"})
    assert [each.texts for each in task.splits["train"]] == [("x", "y"), ("x", "y"), ("x", "z")]
    assert [each.subset for each in task.grouped().splits["train"]] == ["0", "0", "2"]


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("a,b,score\nx,y,1\nx,y,high\n", PAIRS, "line 3: the score is 'high'"),
        ("a,b,score\nx,y,nan\n", PAIRS, "line 2: the score is 'nan'"),
        ("a;b;score\nx;y;1,234\n", PAIRS, "line 2: the score is '1,234'"),
        ("a,b,score\nx,y,\n", PAIRS, "has no row with a score"),
        ("a,b,score\nx,,1\ny,,2\n", PAIRS, "the column 'b' holds no text"),
        ("a,b,score\nx,y,1\nx,z,2\nTotal,,3\n", PAIRS, "line 4: the column 'b' holds no text"),
        ("a,b,rating\nx,y,1\n", PAIRS, "'score'"),
        ("text,label\nx,yes\ny,Yes\n", LABELS, "line 3: the label 'Yes' was 'yes' before"),
        ("text,label\nx,1\ny,1.0\n", LABELS, r"line 3: the label '1\.0' was '1' before"),
        ("text,label,split\nx,1,holdout\n", SPLIT, "line 2: the split is 'holdout'"),
        ("text,label,split\nx,1,train\n", SPLIT, "has no test rows"),
        ("", LABELS | {"score": "score"}, "exactly one of the columns"),
        ("", {"column": "a", "score": "score"}, "second_column"),
        ("", PAIRS | {"table": "table4"}, "table3 takes scored pairs"),
        ("", PAIRS | {"second_column": "a"}, "named twice"),
    ],
)
def test_bad_input_gets_one_line(read, text, columns, message):
    with pytest.raises(LatentextError, match=message) as caught:
        read(text, columns)
    assert "\n" not in str(caught.value)
