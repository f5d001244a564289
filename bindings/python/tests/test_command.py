"""What is special about the script. cli/tests/as-a-process has what it shares with the executable."""

import os
import signal
import subprocess
import sys
from pathlib import Path

COMMAND = Path(sys.executable).with_name("boardcache")


def test_the_package_is_not_imported():
    imports = subprocess.run([sys.executable, "-X", "importtime", COMMAND, "--version"], capture_output=True, text=True)
    names = {line.split("|")[-1].strip() for line in imports.stderr.splitlines()}
    assert "_boardcache_command" in names and not names & {"boardcache", "json", "typing"}


def test_an_argument_need_not_be_unicode(root):
    index = os.fsencode(root.parent) + b"/caf\xe9.sqlite"
    subprocess.run([COMMAND, "index", "--root", root, "--index", index], check=True, stdout=subprocess.DEVNULL)
    assert os.path.exists(index)


def test_a_background_job_goes_on_ignoring_ctrl_c(root, retitle):
    command = ["sh", "-c", 'trap "" INT; exec "$@"', "sh", COMMAND, "watch", "--root", root]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline()
            process.send_signal(signal.SIGINT)
            retitle("Find")
            assert b"Find" in process.stdout.readline()
        finally:
            process.kill()
