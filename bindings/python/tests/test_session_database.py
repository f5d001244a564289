"""A cache follows the session database of SpexCode 0.7 while two processes write it with their own SQLite."""

import json
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import boardcache

PATIENCE = 60
SCHEMA = """
CREATE TABLE session_application_state (
    session_id TEXT NOT NULL PRIMARY KEY, status TEXT NOT NULL, parent_session_id TEXT,
    updated_at_ms INTEGER NOT NULL, proposal TEXT, note TEXT
);
INSERT INTO session_application_state VALUES ('s1', 'active', NULL, 0, NULL, 'start');
"""
# It never waits for a lock, so any lock of the cache's would make a statement fail.
OTHER_PROCESS = """
import sqlite3, sys
connection = sqlite3.connect(sys.argv[1], timeout=0, isolation_level=None)
for line in sys.stdin:
    try:
        connection.execute(line).fetchall()
        print("ok", flush=True)
    except sqlite3.OperationalError as error:
        print(error, flush=True)
"""


@pytest.fixture(params=["WAL", "DELETE"])
def database(root, request, monkeypatch):
    for name in ("SPEX_SESSION_DATABASE_PATH", "SPEX_SESSION_CONFIG"):
        monkeypatch.delenv(name, raising=False)
    home = Path(os.environ["SPEXCODE_HOME"])
    folder = home / "projects" / re.sub(r"[/.:\\]", "-", str(root.resolve())) / "sessions/s1"
    folder.mkdir(parents=True)
    (folder / "runtime.json").write_text(json.dumps({"session_id": "s1", "governed": True, "worktree_path": "/gone"}))
    (root / ".spec/spexcode.json").write_text("{}")
    (home / "sessions.sqlite.json-migration.json").write_text("{}")
    with closing(sqlite3.connect(home / "sessions.sqlite")) as connection:
        connection.executescript(f"PRAGMA journal_mode = {request.param}; {SCHEMA}")
    return home / "sessions.sqlite"


@pytest.fixture
def here(database):
    with closing(sqlite3.connect(database, timeout=0, isolation_level=None)) as connection:

        def execute(statement):
            try:
                connection.execute(statement).fetchall()
            except sqlite3.OperationalError as error:
                return str(error)
            return "ok"

        yield execute


@pytest.fixture
def elsewhere(database):
    command = [sys.executable, "-c", OTHER_PROCESS, database]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def execute(statement):
            print(statement, file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        yield execute


def note_of(board):
    return board.data["sessions"][0]["note"]


def own_locks():
    """The POSIX locks that the kernel has this process down for."""
    rows = (line.split() for line in Path("/proc/locks").read_text().splitlines())
    return sorted(row[3:] for row in rows if row[1] == "POSIX" and row[4] == str(os.getpid()))


def test_no_commit_is_missed_and_no_lock_is_lost(root, database, here, elsewhere):
    assert [execute("PRAGMA synchronous = FULL") for execute in (here, elsewhere)] == ["ok", "ok"]
    with boardcache.Cache(root, index=False, patrol=0) as cache, cache.subscribe_deltas() as deltas:
        committed = deltas.next(PATIENCE).data["graph"]["sessions"][0]["note"]
        for number in range(60):
            writer, rival = (here, elsewhere) if number % 2 else (elsewhere, here)
            assert writer("BEGIN EXCLUSIVE") == "ok"
            assert writer(f"UPDATE session_application_state SET note = 'note {number}'") == "ok"
            locks = own_locks()
            assert locks or writer is elsewhere

            # Each way of reading returns while the transaction is open. The second cache comes and goes under it.
            assert note_of(cache.get_board("verified")) == committed
            with boardcache.Cache(root, index=False, provider=lambda _: {}) as other:
                assert note_of(other.get_board()) == committed
            assert own_locks() == locks
            assert rival("BEGIN IMMEDIATE") == "database is locked"

            # Nothing but the commit brings the frame: there is no patrol, and no read.
            assert writer("COMMIT") == "ok"
            committed = deltas.next(PATIENCE).data["set"]["sess:s1"]["note"]
            assert committed == f"note {number}"
            if number % 7 == 0:
                assert writer("PRAGMA wal_checkpoint(TRUNCATE)") == "ok"
        assert here("BEGIN EXCLUSIVE") == "ok"
        assert cache.stats()["failures"] == 0
    assert elsewhere("BEGIN IMMEDIATE") == "database is locked"
    assert here("COMMIT") == "ok"
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_the_check_would_notice_a_lost_lock(database, here, elsewhere):
    assert here("BEGIN EXCLUSIVE") == "ok"
    assert own_locks()
    for path in database.parent.glob("sessions.sqlite*"):
        path.open("rb").close()
    assert not own_locks()
    assert elsewhere("BEGIN IMMEDIATE") == "ok"


def test_the_version_can_be_chosen_and_a_subscriber_can_resume(root, retitle):
    with boardcache.Cache(root, spexcode="0.7") as cache:
        held = cache.get_board()
        assert (held.spexcode, held.review()["evalNodes"]) == ("0.7", [])
        retitle("While away")
        with cache.subscribe_deltas(from_tag=held.tag) as deltas:
            frame = deltas.next(PATIENCE)
        assert (frame.from_tag, list(frame.data["set"])) == (held.tag, ["node:search"])
        for note in ("first", "second"):
            cache.set_host_inputs({"rows": [{"id": "s", "path": ""}, {"id": "s", "path": "", "note": note}]})
            board = cache.get_board()
            assert (board.etag, board.data["sessions"][1]["note"], note.encode() in board.json) == ("", note, True)
    with pytest.raises(boardcache.Error, match=r"neither 0\.6 nor 0\.7"):
        boardcache.Cache(root, spexcode="0.8")
