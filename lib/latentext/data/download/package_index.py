"""Find a file on the package indexes that pip is configured with. `pip download` would run its setup.py."""

import ast
import logging
import ssl
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from latentext.errors import LatentextError

DEFAULT_INDEX = "https://pypi.org/simple"


def find_sdist(filename: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each address of the file, with the options that `requests` needs to get it."""
    import httpx2
    import unearth
    from unearth.auth import MultiDomainBasicAuth
    from unearth.fetchers import PyPIClient

    logging.getLogger("unearth").setLevel(logging.ERROR)
    pip = _pip_options()
    indexes = [pip.get("index-url", DEFAULT_INDEX), *pip.get("extra-index-url", "").split()]
    places = [{"find_links": [place]} for place in pip.get("find-links", "").split()]
    if pip.get("no-index", "").lower() not in ("1", "true", "yes", "on"):
        places += [{"index_urls": [index]} for index in indexes]
    authority = str(Path(pip["cert"]).expanduser()) if "cert" in pip else None
    auth, proxy, cert = MultiDomainBasicAuth(False, indexes), pip.get("proxy"), pip.get("client-cert")
    options = {"auth": auth, "cert": cert, "verify": authority, "proxies": proxy and {"all": proxy}}
    trust = ssl.create_default_context(cafile=authority) if authority else True
    hosts = pip.get("trusted-host", "").split()
    with PyPIClient(
        trusted_hosts=hosts, verify=trust, cert=cert, proxy=proxy, auth=auth, follow_redirects=True
    ) as client:
        for place in places:  # one at a time, so that an index that is down hides no other
            finder = unearth.PackageFinder(client, ignore_compatibility=True, **place)  # type: ignore[arg-type]
            try:
                found = list(finder.find_all_packages(filename.rpartition("-")[0], allow_yanked=True))
            except (httpx2.HTTPError, OSError, ValueError):  # the last is a folder that does not exist
                continue
            yield from ((each.link.url, options) for each in found if each.link.filename == filename)


def _pip_options() -> dict[str, str]:
    """By their long names, from pip's files and variables."""
    listed = subprocess.run([sys.executable, "-m", "pip", "config", "list"], capture_output=True, text=True)
    if listed.returncode:
        raise LatentextError("`python -m pip config list` fails; run it, and fix what it reports")
    values = dict(line.split("=", 1) for line in listed.stdout.splitlines() if "='" in line)
    return {
        key.partition(".")[2]: ast.literal_eval(value)
        for section in ("global.", "install.", "download.", ":env:.")  # later ones win
        for key, value in values.items()
        if key.startswith(section) and value != "''"
    }
