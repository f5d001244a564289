import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

EXAMPLE = Path(__file__).parents[3] / "examples/asgi/server.py"
STREAM = "/api/graph/stream?mode=delta"


@pytest.fixture
def server(root):
    command = [sys.executable, EXAMPLE, root, "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        yield process
        process.kill()


@pytest.fixture
def get(server):
    port = urlsplit(server.stdout.readline()).port
    assert port, server.stderr.read()
    with ExitStack() as opened:

        def get(path="/api/graph", headers=None):
            connection = opened.enter_context(closing(HTTPConnection("127.0.0.1", port, timeout=60)))
            connection.request("GET", path, headers={"connection": "close", **(headers or {})})
            return opened.enter_context(connection.getresponse())

        yield get


def next_event(stream):
    event = dict(line.decode().rstrip("\n").split(": ", 1) for line in iter(stream.readline, b"\n"))
    return next_event(stream) if event["event"] == "ready" else event


def test_the_board_is_sent_only_if_the_client_does_not_have_it(get, retitle):
    first = get()
    etag = first.headers["etag"]
    assert "Search" in [node["title"] for node in json.load(first)["nodes"]]
    for held in etag, f'"other", W/{etag}':
        again = get(headers={"if-none-match": held})
        assert (again.status, again.headers["etag"], again.read()) == (304, etag, b"")
    retitle("Find")
    while (changed := get(headers={"if-none-match": etag})).headers["x-spexcode-graph"] != "fresh":
        pass
    assert changed.status == 200 and changed.headers["etag"] != etag and b'"Find"' in changed.read()


def test_after_a_failure_the_last_board_is_marked_as_stale(get, root):
    etag = get().headers["etag"]
    (root / "spexcode.json").write_text("{")
    while (stale := get()).headers["x-spexcode-graph"] == "stale, refreshing":
        pass
    assert (stale.status, stale.headers["etag"], stale.headers["x-spexcode-graph"]) == (200, etag, "stale")


def test_a_request_for_another_name_is_refused(get):
    assert get(headers={"host": "example.test"}).status == 400


def test_the_stream_gives_the_board_then_patches_and_resumes(get, retitle):
    stream = get(STREAM)
    full = next_event(stream)
    assert full["event"] == "graph-full"
    retitle("Find")
    patch = next_event(stream)
    assert patch["event"] == "graph-delta" and json.loads(patch["data"])["set"]["node:search"]["title"] == "Find"
    assert next_event(get(STREAM, {"last-event-id": full["id"]})) == patch
    newer = next_event(get(f"{STREAM}&from={full['id']}", {"last-event-id": patch["id"]}))
    assert json.loads(newer["data"])["from"] == patch["id"]
    assert next_event(get(STREAM, {"last-event-id": "no tag"}))["event"] == "graph-full"


@pytest.mark.skipif(sys.platform != "linux", reason="it counts descriptors in /proc")
def test_clients_that_leave_are_unsubscribed(server, get):
    next_event(get(STREAM))
    descriptors = f"/proc/{server.pid}/fd"
    before = len(os.listdir(descriptors))
    clients = 20
    for _ in range(clients):
        with get(STREAM) as stream:
            next_event(stream)
    give_up = time.monotonic() + 60
    # The first stream may have opened a few since they were counted. A leak would keep one for each client.
    while len(os.listdir(descriptors)) > before + clients // 2:
        assert time.monotonic() < give_up
        time.sleep(0.01)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 0), (signal.SIGTERM, -signal.SIGTERM)])
def test_stopping_ends_the_open_streams_cleanly(server, get, number, status):
    streams = [get(STREAM) for _ in range(3)]
    for stream in streams:
        next_event(stream)
    server.send_signal(number)
    # Had uvicorn waited for its time limit, it would have cut these off and logged that.
    assert [stream.read() for stream in streams] == [b""] * 3
    assert (server.communicate(timeout=60)[1], server.returncode) == ("", status)
