import base64
import hashlib
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from data.mirror_support import tarred, zipped
from latentext.data.catalog import registry
from latentext.data.catalog.corpora import CORPORA
from latentext.data.catalog.registry import datasets
from latentext.data.declaration import Dataset, Download
from latentext.data.download.fetch import fetch
from latentext.data.settings import DataSettings
from latentext.data.store import DatasetFiles, content_digest
from latentext.errors import LatentextError

CONTENT = b"one\ntwo\n"


ARCHIVE = tarred({"top/a.txt": CONTENT, "top/setup.py": b"raise SystemExit"})
CHECKSUM = hashlib.sha256(ARCHIVE).hexdigest()


def toy(*downloads, files=("a.txt",), **fields):
    return Dataset(
        "toy", "Toy", "toy", files, "CC0", "made up", tuple((each,) for each in downloads), **fields
    )


@pytest.fixture(autouse=True)
def isolated(monkeypatch):
    for name in list(os.environ):
        if name.startswith("PIP_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setattr("time.sleep", lambda seconds: None)


@pytest.fixture
def settings(tmp_path):
    return DataSettings(local=str(tmp_path / "local"), dir=str(tmp_path / "data"))


@pytest.fixture
def server():
    """`replies` maps a path to its answers in turn: a body, a status, or "cut" for half of ARCHIVE."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append((self.path, self.headers["Authorization"]))
            replies = server.replies.get(self.path, [404])
            reply = replies.pop(0) if len(replies) > 1 else replies[0]
            body = reply if isinstance(reply, bytes) else ARCHIVE
            self.send_response(reply if isinstance(reply, int) else 200)
            self.send_header("Content-Type", "text/html" if self.path.endswith("/") else "text/plain")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:40] if reply == "cut" else body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.replies, server.asked, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_is_retried_unpacked_and_kept(server, settings):
    server.replies["/a"] = [503, "cut", ARCHIVE]
    dataset = toy(Download(f"{server.url}/a", CHECKSUM, inside="*"))
    found = fetch(dataset, settings)
    assert [path.read_bytes() for path in found.path("a.txt").parent.iterdir()] == [CONTENT]
    assert fetch(dataset, settings) == found
    assert len(server.asked) == 3
    found.path("a.txt").write_text("damaged")
    assert fetch(dataset, settings).path("a.txt").read_bytes() == CONTENT


def test_the_next_source_follows_a_failure_and_may_have_several_parts(server, settings):
    server.replies = {"/a.txt": [CONTENT], "/b": [zipped({"b.txt": b"b"})]}
    parts = (Download(f"{server.url}/a.txt"), Download(f"{server.url}/b", inside="", into="sub"))
    sources = ((Download(f"{server.url}/gone"),), parts)
    found = fetch(Dataset("toy", "Toy", "toy", ("a.txt", "sub/*"), "CC0", "made up", sources), settings)
    assert list(found.hashes) == ["a.txt", "sub/b.txt"]


@pytest.mark.parametrize(
    ("reply", "checksum", "message"),
    [
        (404, None, "HTTP 404"),
        ("cut", None, "broke off"),
        (ARCHIVE + b"x", CHECKSUM, "wrong checksum"),
        (b"\n<!DOCTYPE html><p>Sign in", CHECKSUM, "HTML page"),
        (ARCHIVE[:600], None, "truncated"),
        (tarred({"top/b.txt": CONTENT}), None, "no a.txt"),
        (tarred({"top/a.txt": b"o"}), None, "at least 8"),
        (tarred({"top/a.txt": CONTENT, "top/../../x": b""}), None, "outside its folder"),
        (tarred({"top/a.txt": "../../x"}), None, "outside its folder"),
        (zipped({"top/a.txt": CONTENT, "..\\x": b""}), None, "outside its folder"),
    ],
    # An archive holds its time of writing, so its checksum can differ between pytest's workers.
    ids=lambda value: value if isinstance(value, str) and value != CHECKSUM else "",
)
def test_a_bad_download_is_refused_and_leaves_nothing(server, settings, tmp_path, reply, checksum, message):
    server.replies["/a"] = [reply]
    with pytest.raises(LatentextError, match=f"'toy'.*local/toy.*{server.url}/a .*{message}.*LATENTEXT_DATA"):
        fetch(toy(Download(f"{server.url}/a", checksum, inside="top"), expected_bytes=8), settings)
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and path.suffix != ".lock"]


def test_a_change_in_an_unpinned_download_is_noticed(server, settings):
    server.replies["/a.txt"] = [CONTENT, b"other"]
    dataset = toy(Download(f"{server.url}/a.txt"))
    shutil.rmtree(fetch(dataset, settings).root)
    with pytest.raises(LatentextError, match="changed since its first download"):
        fetch(dataset, settings)


def test_a_partial_local_copy_comes_first_and_is_reported(server, settings, tmp_path):
    (tmp_path / "local/toy").mkdir(parents=True)
    (tmp_path / "local/toy/a.txt").write_bytes(CONTENT)
    assert not fetch(toy(), settings).partial
    assert fetch(toy(expected_bytes=9), settings).partial
    found = fetch(toy(Download(f"{server.url}/a"), files=("a.txt", "b.txt")), settings)
    assert (found.source, server.asked) == ("Toy, partial copy", [])
    found.write(tmp_path / "toy.json")
    assert DatasetFiles.read(tmp_path / "toy.json") == found
    found.path("a.txt").write_text("edited")
    with pytest.raises(LatentextError, match="has changed"):
        DatasetFiles.read(tmp_path / "toy.json")


SDIST = toy(Download("pypi:toy-1.0.tar.gz", CHECKSUM, inside="*"))


def test_an_sdist_comes_from_the_index_in_pips_config(server, settings, tmp_path, monkeypatch, capsys):
    server.replies["/simple/toy/"] = [f'<a href="{server.url}/f/toy-1.0.tar.gz#sha256=0">x</a>'.encode()]
    server.replies["/f/toy-1.0.tar.gz"] = [ARCHIVE]
    index = server.url.replace("//", "//me:secret@")
    (tmp_path / "pip.conf").write_text(
        f"[global]\nindex-url = {index}/empty\nextra_index_url = {index}/simple"
    )
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "absent"))
    assert fetch(SDIST, settings).path("a.txt").read_bytes() == CONTENT
    assert {login for _, login in server.asked} == {f"Basic {base64.b64encode(b'me:secret').decode()}"}

    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", f"{index}/other")
    with pytest.raises(LatentextError, match="not on any index") as error:
        fetch(SDIST, DataSettings(dir=str(tmp_path / "again")))
    assert "secret" not in str(error.value) + capsys.readouterr().err


def test_an_sdist_comes_from_a_folder_of_links(settings, tmp_path, monkeypatch):
    (tmp_path / "toy-1.0.tar.gz").write_bytes(ARCHIVE)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", f"{tmp_path}/absent {tmp_path}")
    assert fetch(SDIST, settings).path("a.txt").read_bytes() == CONTENT


def test_every_declaration_has_its_terms():
    assert "wordnet" in datasets()
    assert all(each.licence and each.credit and each.files for each in datasets().values())


def test_a_users_module_named_in_the_registry_adds_its_datasets(server, settings, monkeypatch):
    server.replies["/a.txt"] = [CONTENT]
    mine = SimpleNamespace(DATASETS=[toy(Download(f"{server.url}/a.txt"))])
    monkeypatch.setattr(registry, "MODULES", [*registry.MODULES, mine])
    assert fetch(registry.dataset("toy"), settings).path("a.txt").read_bytes() == CONTENT


def test_an_archives_files_can_be_pinned_in_place_of_its_bytes(server, settings):
    server.replies["/a"] = [tarred({"top/a.txt": b"other"}), ARCHIVE]
    pinned = content_digest({"a.txt": hashlib.sha256(CONTENT).hexdigest()})
    dataset = toy(Download(f"{server.url}/a", inside="*", content_sha256=pinned))
    with pytest.raises(LatentextError, match="wrong checksum"):
        fetch(dataset, settings)
    assert fetch(dataset, settings).path("a.txt").read_bytes() == CONTENT


@pytest.mark.parametrize("member", ["a.txt", "top/a.txt", "top/below/a.txt"])
def test_files_can_be_taken_by_name_alone(server, settings, member):
    server.replies["/a"] = [zipped({member: CONTENT, "__MACOSX/._a.txt": b""})]
    assert (
        fetch(toy(Download(f"{server.url}/a", inside="**")), settings).path("a.txt").read_bytes() == CONTENT
    )


def test_a_download_from_a_withdrawn_source_is_replaced_once(server, settings):
    server.replies = {"/old/a.txt": [b"untokenised"], "/new/a.txt": [CONTENT]}
    fetch(toy(Download(f"{server.url}/old/a.txt")), settings)
    for _ in range(2):
        assert fetch(toy(Download(f"{server.url}/new/a.txt")), settings).path("a.txt").read_bytes() == CONTENT
    assert len(server.asked) == 2


def test_one_label_never_names_two_downloaded_texts(server, tmp_path):
    pinned = Download(f"{server.url}/first/a.txt", hashlib.sha256(CONTENT).hexdigest())
    dataset, labels = toy(pinned, Download(f"{server.url}/second/a.txt")), []
    for place, text in [("first", CONTENT), ("second", b"another\n"), ("second", b"a third\n")]:
        server.replies = {f"/{place}/a.txt": [text]}
        settings = DataSettings(local=str(tmp_path / "none"), dir=str(tmp_path / str(len(labels))))
        labels.append(fetch(dataset, settings).source)
        assert fetch(dataset, settings).source == labels[-1]
    assert labels[0] == "Toy" and len(set(labels)) == 3


def test_every_corpus_has_a_checksum_for_its_first_source():
    for corpus in CORPORA.values():
        assert all(each.sha256 or each.content_sha256 for each in corpus.dataset.sources[0])
