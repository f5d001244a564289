"""Exit, Ctrl-C and fork, each in an interpreter of its own."""

import subprocess
import sys
import textwrap

import pytest

from boardcache import Cache

PRELUDE = "import asyncio, gc, os, signal, sys, threading, time\nimport boardcache\nfrom boardcache import Cache\n"


def output_of(root, script):
    command = [sys.executable, "-X", "dev", "-W", "ignore:This process", "-c", PRELUDE + textwrap.dedent(script)]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=90)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


@pytest.mark.parametrize(
    "script",
    [
        "deltas = Cache('.', log=lambda _: 0, debug=True).subscribe_deltas(); next(deltas)",
        "deltas = Cache('.').subscribe_deltas()",
        "threading.Thread(target=list, args=[Cache('.').subscribe_deltas()], daemon=True).start(); time.sleep(0.1)",
        "asked = threading.Event()\n"
        "deltas = Cache('.', provider=lambda _: (asked.set(), time.sleep(1000))).subscribe_deltas(); asked.wait()",
    ],
)
def test_python_exits_cleanly_with_a_subscription_open(root, script):
    assert output_of(root, script + "\nprint('end')") == ["end"]


@pytest.mark.parametrize("script", ["cache = Cache('.'); cache.get_board()", "Cache('.').get_board()"])
def test_the_index_is_flushed_without_close(root, script):
    output_of(root, script)
    with Cache(root, read_only=True) as cache:
        assert cache.index()["state"] == "ready"


def test_a_collected_cache_leaves_no_thread(root):
    script = """
        for _ in range(20):
            Cache('.', provider=lambda _: None).get_board()
        while len(os.listdir('/proc/self/task')) > 1:
            time.sleep(0.01)
        print('alone')
    """
    assert output_of(root, script) == ["alone"]


@pytest.mark.parametrize(
    "wait",
    ["cache.get_board(forge_revision=1)", "next(deltas)", "asyncio.run(cache.get_board_async(forge_revision=1))"],
)
def test_ctrl_c_ends_a_wait_and_the_cache_goes_on(root, wait):
    script = f"""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        cache = Cache('.', timeout=float('inf'))
        deltas = cache.subscribe_deltas()
        next(deltas)
        try:
            threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
            {wait}
        except KeyboardInterrupt:
            print('interrupted', len(cache.get_board().data['nodes']))
    """
    assert output_of(root, script) == ["interrupted", "4"]


def test_ctrl_c_cancels_the_work_on_review_rows(root):
    nodes = 300
    for number in range(nodes):
        folder = root / f".spec/shop/n{number}"
        folder.mkdir()
        (folder / "spec.md").write_text("")
        (folder / "eval.md").write_text("---\nscenarios:\n  - name: s\n---\n")
        (folder / "evals.ndjson").write_text('{"scenario":"s","codeSha":"gone","ts":"1","by":"me"}\n' * 1500)
    script = """
        signal.signal(signal.SIGINT, signal.default_int_handler)
        cache = Cache('.', threads=1, index=False, timeout=float('inf'))
        board = cache.get_board()

        def interrupt():
            while not cache.stats()['review_nodes']:
                time.sleep(0.001)
            os.kill(os.getpid(), signal.SIGINT)

        try:
            threading.Thread(target=interrupt).start()
            board.review_json()
        except KeyboardInterrupt:
            board.node_review('none')  # It waits until the interrupted work has ended.
            print(cache.stats()['review_nodes'])
        board.review_json()
        print(cache.stats()['review_nodes'])
    """
    when_interrupted, in_the_end = map(int, output_of(root, script))
    assert 0 < when_interrupted < in_the_end == nodes + 2


@pytest.mark.parametrize("close", ["cache.close()", "asyncio.run(cache.aclose())"])
def test_closed_objects_that_are_kept_hold_no_descriptor_and_no_board(root, close):
    title_bytes, caches = 500_000, 10
    (root / ".spec/shop/search/spec.md").write_text(f"---\ntitle: {'x' * title_bytes}\n---\n")
    script = f"""
        import ctypes

        class Heap(ctypes.Structure):
            _fields_ = [(name, ctypes.c_size_t) for name in 'a b c d mapped e f used g h'.split()]

        mallinfo2 = ctypes.CDLL(None).mallinfo2
        mallinfo2.restype = Heap

        def holdings():
            while len(os.listdir('/proc/self/task')) > 1:
                time.sleep(0.01)
            gc.collect()
            heap = mallinfo2()
            return len(os.listdir('/proc/self/fd')), heap.used + heap.mapped

        def closed():
            cache = Cache('.')
            cache.get_board().data
            with cache.subscribe_deltas() as deltas:
                deltas.fileno()
            {close}
            assert cache.stats()['builds'] > 0
            return cache, deltas

        closed()
        before = holdings()
        kept = [closed() for _ in range({caches})]
        print(*(now - then for now, then in zip(holdings(), before)))
    """
    descriptors, heap_bytes = map(int, output_of(root, script))
    assert (descriptors, max(heap_bytes, 0) // title_bytes) == (0, 0)


def test_the_child_of_a_fork_is_refused_and_harms_nothing(root):
    script = """
        cache = Cache('.', provider=lambda _: None)
        board, deltas = cache.get_board(), cache.subscribe_deltas()
        next(deltas)
        if os.fork() == 0:
            for call in cache.get_board, cache.invalidate, cache.index, deltas.next, deltas.fileno, board.review:
                try:
                    call()
                except boardcache.ForkedError as error:
                    print(error.code)
            deltas.close()
            cache.close()
            del cache, deltas, board
            sys.exit()
        print(os.wait()[1])
        os.remove('.spec/shop/search/spec.md')
        print(next(deltas).event)
    """
    assert output_of(root, script) == ["FORKED"] * 6 + ["0", "graph-delta"]


# Whether inherited state gets in the child's way depends on addresses, which differ from one interpreter to the next.
@pytest.mark.parametrize("_interpreter", range(5))
def test_the_child_of_a_fork_can_open_its_own_cache_beside_an_idle_one(root, _interpreter):
    script = """
        cache = Cache('.', log=print, index=False, budget=1000)
        tag, deltas = cache.get_board().tag, cache.subscribe_deltas()
        threading.Thread(target=list, args=[deltas], daemon=True).start()
        time.sleep(0.2)
        for _ in range(30):
            if os.fork() == 0:
                signal.alarm(20)
                with Cache('.', index=False, provider=lambda _: None) as own:
                    own.get_board().review()
                    same = next(own.subscribe_deltas()).to_tag == tag
                os._exit(0 if same else 1)
            print(os.wait()[1], flush=True)
    """
    assert output_of(root, script) == ["0"] * 30
