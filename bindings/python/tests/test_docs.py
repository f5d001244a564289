import re
import subprocess
import sys
from pathlib import Path

PAGES = [Path(__file__).parents[3] / name for name in ("docs/python.md", "bindings/python/README.md")]


def test_every_snippet_of_the_manual_runs(root):
    snippets = re.findall(r"```python\n(.*?)```", "".join(page.read_text() for page in PAGES), re.DOTALL)
    assert snippets
    for snippet in snippets:
        subprocess.run([sys.executable, "-W", "error", "-c", snippet], cwd=root, check=True, timeout=60)
