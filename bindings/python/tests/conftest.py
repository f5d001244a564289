import subprocess
from pathlib import Path

import pytest

import boardcache

MAKE_PROJECT = Path(__file__).parents[3] / "ffi/tests/make-project"


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("SPEXCODE_HOME", str(tmp_path / "home"))
    subprocess.run([MAKE_PROJECT, tmp_path / "project"], check=True)
    return tmp_path / "project"


@pytest.fixture
def cache(root):
    with boardcache.Cache(root) as cache:
        yield cache


@pytest.fixture
def retitle(root):
    def retitle(title, node="search"):
        folder = root / ".spec/shop" / node
        folder.mkdir(exist_ok=True)
        (root / "next").write_text(f"---\ntitle: {title}\n---\n")
        (root / "next").rename(folder / "spec.md")

    return retitle


@pytest.fixture
def rows():
    return {"rows": [{"id": "s1", "path": "/nowhere", "label": "from the host"}]}
