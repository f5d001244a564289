import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import urlopen

EXAMPLES = Path(__file__).parents[3] / "examples/python"


def test_the_workers_of_gunicorn_each_serve_a_fresh_board(root, retitle):
    def titles(_):
        with urlopen(f"http://127.0.0.1:{listener.getsockname()[1]}", timeout=60) as response:
            return [node["title"] for node in json.load(response)["nodes"]]

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(4) as pool:
        options = ["--preload", "--workers=2", "--threads=2", f"--bind=fd://{listener.fileno()}"]
        command = [sys.executable, "-m", "gunicorn", *options, "--pythonpath", EXAMPLES, "wsgi:app"]
        with subprocess.Popen(command, cwd=root, pass_fds=[listener.fileno()]) as server:
            try:
                for title in "Find", "Seek":
                    retitle(title)
                    assert all(title in found for found in pool.map(titles, range(12)))
            finally:
                server.terminate()
    assert server.returncode == 0
