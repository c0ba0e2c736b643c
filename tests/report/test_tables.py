import csv
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from latentext.report.tables.printed import write_scores
from latentext.report.tables.writing import write_csv, write_table
from report_support import table2_rows

PAPERS = ["BLEU-1", "BLEURT", "Cosine", "Loss ↓"]

AWKWARD = [
    "50% & a_b <i>|",
    r"\input{x} ~^#$",
    "[1] x",
    "* y",
    "(z)",
    "β ↓ ± × ≥ é – … −1",
    '--cores `a` "b"',
]
markup = st.lists(
    st.sampled_from([*'\\`*_|~$[]()<>&#!-+=:." \n1aβ', "&amp;", "<b>", "](x)", "[a]: b", "---", "1. "]),
    max_size=8,
).map("".join)


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def grouped(cells):
    columns = pd.MultiIndex.from_tuples([("", "Model"), ("WordNet", "BLEU"), ("WordNet", "Loss")])
    return pd.DataFrame(cells, columns=columns)


def test_numbers_are_stable_and_gaps_are_empty(tmp_path):
    rows = [
        {"beta": 0.0, "score": 0.1 + 0.2, "count": 1500323, "small": np.float32(0.1), "flag": True},
        {"beta": None, "score": np.nan, "count": pd.NA, "small": -0.0, "large": 1234567.2},
    ]
    write_csv(tmp_path / "t.csv", rows)
    expected = b"beta,score,count,small,flag,large\n0.0,0.3,1500323,0.1,True,\n,,,0.0,,1234567.0\n"
    assert (tmp_path / "t.csv").read_bytes() == expected


def test_a_frame_gives_the_same_bytes_as_its_rows(tmp_path):
    rows = [{"model": "aae", "beta": None, "n": 3}, {"model": None, "beta": 1 / 3, "n": 4}]
    write_csv(tmp_path / "rows.csv", rows)
    write_csv(tmp_path / "frame.csv", pd.DataFrame(rows))
    assert (tmp_path / "rows.csv").read_bytes() == (tmp_path / "frame.csv").read_bytes()


def test_formulas_become_text_and_numbers_stay_numbers(tmp_path):
    formulas, plain = ["=1+1", "+a", "-1+2", "@x", "\t=1"], [-1.5, "-1.5", "-1e-05", "a=b", "007", "NA"]
    write_csv(tmp_path / "t.csv", [{"=name": cell} for cell in formulas + plain])
    expected = ["'=name", *("'" + cell for cell in formulas), *map(str, plain)]
    assert [row[0] for row in read_csv(tmp_path / "t.csv")] == expected


@given(text=st.text("a,\"'\r\n;é "))
def test_text_survives_the_csv(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "survives.csv"
    write_csv(path, [{"text": text}])
    assert read_csv(path) == [["text"], [text]]


@given(text=markup)
@example(text="![a](b) [c]: d")
@example(text="a\\|b __c__ d_e_f")
def test_markdown_shows_text_as_written(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "shown.csv"
    write_table(path, [], pd.DataFrame([[text]], columns=[text]), text + "x", [text + "y"])
    parser = MarkdownIt().enable(["table", "strikethrough"])
    tokens = parser.parse(path.with_suffix(".md").read_text(encoding="utf-8"))
    inlines = [token.children for token in tokens if token.type == "inline"]
    assert {token.tag for token in tokens} == {"", "p", "table", "thead", "tbody", "tr", "th", "td"}
    assert {child.type for children in inlines for child in children} == {"text"}
    shown = ["".join(child.content for child in children) for children in inlines]
    assert shown == [" ".join(part.split()) for part in [text + "x", text, text, text + "y"]]


def test_the_printed_tables_have_the_papers_shape(tmp_path):
    write_table(tmp_path / "t.csv", [{"a": 1}], grouped([["[a]_1", "5%", None]]), "R&D", ["<none>"])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["t.csv", "t.json", "t.md", "t.tex"]
    assert "| Model  | WordNet BLEU | WordNet Loss |" in (tmp_path / "t.md").read_text()
    latex = (tmp_path / "t.tex").read_text()
    assert r" & \multicolumn{2}{c}{WordNet} \\\cmidrule(lr){2-3}" in latex
    assert r"{[}a{]}\_1 & 5\% &  \\" in latex
    assert r"\caption{R\&D}" in latex
    assert r"\textless{}none\textgreater{}" in latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex with booktabs")
def test_the_latex_compiles(tmp_path):
    write_table(tmp_path / "t.csv", [], grouped([[text] * 3 for text in AWKWARD]), " ".join(AWKWARD), AWKWARD)
    document = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}\input{t}\end{document}"
    (tmp_path / "paper.tex").write_text(document)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert process.returncode == 0, process.stdout


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex with booktabs")
def test_many_long_sentences_stay_legible_and_on_their_pages(tmp_path):
    sentence = "an example of managing the use of a resource is replacing that resource, number {}"
    body = [["worldtree", *[sentence.format(row)] * 3] for row in range(90)]
    shaped = pd.DataFrame(body, columns=["Corpus", "Optimus", "LlaMaVAE", "llamavae-plus"])
    write_table(tmp_path / "t.csv", [], shaped, "Paths.", ["A note."])
    # Reports each table's width before it is scaled, and the number that the next table would follow.
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}\textwidth 450pt"
        r"\renewcommand\resizebox[3]{\sbox0{#3}\typeout{width \the\wd0}\box0}"
        r"\begin{document}\input{t}\typeout{last table \thetable.}\end{document}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert 450 / max(map(float, re.findall(r"width ([\d.]+)pt", log))) > 0.8
    assert "too large" not in log and "last table 1." in log
    latex = (tmp_path / "t.tex").read_text()
    assert re.findall(r"number (\d+)", latex)[::3] == list(map(str, range(90)))
    assert latex.count(r"\label") == latex.count("A note.") == 1


def test_importing_needs_no_torch():
    modules = "latentext.report.tables.writing, latentext.report.published"
    check = f"import sys, {modules}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex with booktabs")
def test_any_script_compiles_and_only_what_pdflatex_lacks_becomes_a_code(tmp_path):
    codes = [*range(0xA0, 0x500), *range(0x1E00, 0x1F00), *range(0x2000, 0x2300), ord("中"), ord("🙂")]
    lines = ["".join(map(chr, codes[start : start + 60])) for start in range(0, len(codes), 60)]
    write_table(tmp_path / "t.csv", [], pd.DataFrame({"text": lines}), "café ƙ «")
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text(start + r"\input{t}\showoutput\end{document}")
    command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout[-2000:]
    log = (tmp_path / "paper.log").read_text(errors="replace")
    printed = "".join(re.findall(r"\\OT1/cmr/m/n/10 (\S)$", log, re.MULTILINE))
    assert all(f"(U+{ord(each):04X})" in printed for each in "ƙ«ж中🙂") and "U+00E9" not in printed


def test_a_scored_printed_table_has_the_papers_columns_and_marks(tmp_path):
    rows = table2_rows(
        0.1, betas=[0.0], published_bleu=0.83, published_bleurt=-0.2, fidelity="another method"
    )
    rows = [
        row | {"bleu1": 0.6 - 0.1 * (index % 2), "cosine": 0.5, "loss": 1.0 + index, "kl": 9}
        for index, row in enumerate(rows)
    ]
    rows[1] |= {"bleu1_shuffled": 0.49, "sentences_seen": 5}
    write_scores(tmp_path / "table2.csv", "table2", rows, "Table 2: reconstruction.", ["a long story"])
    header, _, first, second = (
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in (tmp_path / "table2.md").read_text().splitlines()[2:6]
    )
    assert header[:6] == ["Model", "Sentences seen", *(f"worldtree {each}" for each in PAPERS)]
    assert len(header) == 2 + 16
    assert first[:6] == [
        "LlaMaVAE, β = 0.0 ‡",
        "100,000,000",
        "**0.60** (0.83)",
        "– (−0.20)",
        "**0.50**",
        "1.00",
    ]
    assert second[1:3] == ["5 to 100,000,000", "0.50†"]
    latex = (tmp_path / "table2.tex").read_text()
    assert r"\caption{Reconstruction.}" in latex and r"\label{tab:table2}" in latex and "story" not in latex
    assert latex.count(r"\begin{tabular}{ll" + "r@{}l" * 8 + "}") == 2 and r"\textbf{0.60} & " in latex


def test_table_8s_printed_table_ranks_within_a_kind_of_vectors_and_leaves_controls_to_the_csv(tmp_path):
    run = {"dictionary": "words", "name": "optimus-beta1.0", "beta": 1.0}
    rows = [
        run | {"model": model, "flow": flow, "vectors": vectors, "mse": mse}
        for model, flow, vectors, mse in [
            ("optimus", "paper", "sgns", 0.6),
            ("optimus", "paper", "char", 0.2),
            ("ridge", None, "sgns", 0.5),
            ("ridge", None, "char", 0.3),
            ("nearest-neighbour", None, "char", 0.0),
        ]
    ]
    rows[0] |= {"model": "llamavae", "name": "llamavae-beta1.0"}
    write_scores(tmp_path / "table8.csv", "table8", rows, "Table 8.", [])
    lines = [line for line in (tmp_path / "table8.md").read_text("utf-8").splitlines() if "|" in line]
    assert [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines[2:]] == [
        ["LlaMaVAE, β = 1.0, paper, sgns", "0.600"],
        ["Optimus, β = 1.0, paper, char", "**0.200**"],
        ["ridge on Optimus, β = 1.0, sgns", "**0.500**"],
        ["ridge on Optimus, β = 1.0, char", "0.300"],
    ]
    assert "nearest-neighbour" in (tmp_path / "table8.csv").read_text("utf-8")
