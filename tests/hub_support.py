"""A local stand-in for the Hugging Face Hub, with an empty cache."""

import base64
import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import huggingface_hub
from huggingface_hub import constants

COMMIT = "c0ffee" + "0" * 34


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def do_POST(self):
        """Makes a repository, and takes a commit of files."""
        body, path = self.rfile.read(int(self.headers["Content-Length"])), urlsplit(self.path).path
        answer = {}
        if path == "/api/repos/create":
            name = "{organization}/{name}".format(**json.loads(body))
            if name.startswith("refused/"):
                return self.reply(401, b"")
            if name not in self.server.repositories and "private" in (
                json.loads(body).get("visibility"),
                json.loads(body).get("private") and "private",
            ):
                self.server.private.add(name)
            self.server.repositories[name] = self.server.uploads / name
            self.server.repositories[name].mkdir(parents=True, exist_ok=True)
            answer = {"url": f"{constants.ENDPOINT}/{name}"}
        elif "/preupload/" in path:
            plain = {"uploadMode": "regular", "shouldIgnore": False}
            answer = {"files": [each | plain for each in json.loads(body)["files"]]}
        elif "/commit/" in path:
            name = "/".join(path.split("/")[3:5])
            for file in (
                line["value"] for line in map(json.loads, body.splitlines()) if line["key"] == "file"
            ):
                (self.server.repositories[name] / file["path"]).write_bytes(base64.b64decode(file["content"]))
            answer = {"commitOid": COMMIT, "commitUrl": f"{constants.ENDPOINT}/{name}/commit/{COMMIT}"}
        return self.wfile.write(self.reply(200, json.dumps(answer).encode()))

    def do_HEAD(self):
        path = unquote(urlsplit(self.path).path)
        self.server.asked.append(path)
        name, kind, revision, file = re.fullmatch(
            r"(?:/api/models)?/([^/]+/[^/]+)(?:/(tree|resolve|revision)/([^/]+)/?(.*))?", path
        ).groups()
        folder = self.server.repositories.get(name)
        if folder is None:
            return self.reply(404, b"", **{"X-Error-Code": "RepoNotFound"})
        if revision not in (None, *self.server.revisions):
            return self.reply(404, b"", **{"X-Error-Code": "RevisionNotFound"})
        if kind == "tree" and not self.server.lists:
            return self.reply(404, b"")
        if kind == "resolve":
            if name in self.server.gated:
                return self.reply(403, b"", **{"X-Error-Code": "GatedRepo"})
            if not (folder / file).is_file():
                return self.reply(404, b"", **{"X-Error-Code": "EntryNotFound"})
            return self.reply(200, (folder / file).read_bytes())
        files = [
            {"type": "file", "path": str(each.relative_to(folder)), "size": each.stat().st_size, "oid": "0"}
            for each in folder.rglob("*")
            if each.is_file()
        ]
        about = {
            "id": name,
            "sha": COMMIT,
            "private": name in self.server.private,
            "siblings": [each | {"rfilename": each["path"]} for each in files],
        }
        return self.reply(200, json.dumps(files if kind == "tree" else about).encode())

    def reply(self, status, body, **headers):
        self.send_response(status)
        headers |= {
            "Content-Length": len(body),
            "ETag": hashlib.sha1(body).hexdigest(),
            "X-Repo-Commit": COMMIT,
        }
        for key, value in headers.items():
            self.send_header(key, str(value))
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


@contextmanager
def local_hub(monkeypatch, cache):
    """`repositories` maps a model's name to a folder. `go_offline()` acts as HF_HUB_OFFLINE does."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as hub:
        hub.repositories, hub.gated, hub.asked, hub.uploads = {}, set(), [], cache / "uploads"
        hub.revisions, hub.lists, hub.private = {"main", COMMIT}, True, set()
        hub.go_offline = lambda: monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
        address = f"http://127.0.0.1:{hub.server_port}"
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache / "hub"))
        monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", cache / "assets")
        huggingface_hub.close_session()
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        yield hub
        hub.shutdown()
