"""Find a file on the package indexes that pip is configured with. `pip download` would run its setup.py."""

import configparser
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote, urldefrag, urljoin, urlsplit
from urllib.request import url2pathname

import requests
from requests.adapters import HTTPAdapter, Retry

from latentext.errors import LatentextError, first_line

DEFAULT_INDEX = "https://pypi.org/simple"


@dataclass(frozen=True)
class PackageIndex:
    options: dict[str, str]
    """pip's options by their long names."""

    @classmethod
    def configured(cls) -> Self:
        parser = configparser.RawConfigParser()
        try:
            parser.read(_config_files(), encoding="utf-8")
        except (configparser.Error, UnicodeError) as error:
            raise LatentextError(f"pip's configuration is unreadable: {first_line(error)}; fix it") from None
        sections = [name for name in ("global", "install", "download") if parser.has_section(name)]
        pairs = [pair for name in sections for pair in parser.items(name)]
        pairs += [(key[4:], value) for key, value in os.environ.items() if key.startswith("PIP_")]
        return cls({key.lower().replace("_", "-"): value for key, value in pairs if value})

    def links(self, filename: str, problems: list[str]) -> Iterator[str]:
        """Addresses of the sdist `filename`. Each place that lacks it is added to `problems`."""
        project = filename.rpartition("-")[0].lower().replace("_", "-")
        pages = self.options.get("find-links", "").split()
        pages += [f"{index.rstrip('/')}/{project}/" for index in self._indexes()]
        for page in pages:
            try:
                listed = [url for url in self._listed(page) if unquote(_basename(url)) == filename]
            except OSError as error:  # Includes the errors of requests.
                problems.append(f"{public_url(page)}: {type(error).__name__}")
                continue
            if not listed:
                problems.append(f"{public_url(page)}: not listed")
            yield from listed

    def request_options(self, url: str) -> dict[str, Any]:
        options: dict[str, Any] = {"cert": self.options.get("client-cert")}
        if "cert" in self.options:
            options["verify"] = str(Path(self.options["cert"]).expanduser())
        if proxy := self.options.get("proxy"):
            options["proxies"] = {"http": proxy, "https": proxy}
        for index in self._indexes():
            # An index's password also opens its files, and goes to no other host.
            parts = urlsplit(index)
            if parts.username and urlsplit(public_url(index))[:2] == urlsplit(public_url(url))[:2]:
                options["auth"] = (unquote(parts.username), unquote(parts.password or ""))
        return options

    def _indexes(self) -> list[str]:
        if self.options.get("no-index", "").lower() in ("1", "true", "yes", "on"):
            return []
        return [
            self.options.get("index-url", DEFAULT_INDEX),
            *self.options.get("extra-index-url", "").split(),
        ]

    def _listed(self, page: str) -> list[str]:
        if page.startswith(("http:", "https:")):
            with requests.Session() as session:
                retry = Retry(2, backoff_factor=0.5, status_forcelist=(429, 500, 502, 503, 504))
                session.mount(page.partition(":")[0], HTTPAdapter(max_retries=retry))
                options = self.request_options(page)
                response = session.get(page, headers={"Accept": "text/html"}, timeout=60, **options)
            if response.status_code == 404:
                return []
            response.raise_for_status()
            return _anchors(response.text, response.url)
        path = Path(url2pathname(urlsplit(page).path) if page.startswith("file:") else page)
        path = path.expanduser().absolute()
        files = sorted(path.iterdir()) if path.is_dir() else [path] if path.exists() else []
        links = [file.as_uri() for file in files]
        for file in files:
            if file.suffix == ".html":
                links += _anchors(file.read_text(encoding="utf-8", errors="replace"), file.as_uri())
        return links


def public_url(url: str) -> str:
    """Without its password or signed query, for messages."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()


def _basename(url: str) -> str:
    return urlsplit(url).path.rpartition("/")[2]


def _anchors(html: str, base: str) -> list[str]:
    links = []

    class Anchors(HTMLParser):
        def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
            if tag == "a" and (href := dict(attrs).get("href")):
                links.append(urldefrag(urljoin(base, href)).url)

    Anchors().feed(html)
    # A remote page may not point at this machine's files.
    return [link for link in links if base.startswith("file:") or not link.startswith("file:")]


def _config_files() -> list[Path]:
    """In pip's order, in which later files win."""
    named = os.environ.get("PIP_CONFIG_FILE")
    if named == os.devnull:
        return []
    shared = [
        *os.environ.get("XDG_CONFIG_DIRS", "/etc/xdg").split(os.pathsep),
        "/Library/Application Support",
    ]
    files = [*(Path(folder, "pip/pip.conf") for folder in shared), Path("/etc/pip.conf")]
    if not (named and Path(named).exists()):
        home = Path.home()
        files += [home / ".pip/pip.conf", home / "Library/Application Support/pip/pip.conf"]
        files.append(Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "pip/pip.conf"))
    return [*files, Path(sys.prefix, "pip.conf"), *([Path(named)] if named else [])]
