import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[3] / "docs/python.md"


def test_every_snippet_of_the_manual_runs(root):
    snippets = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
    assert snippets
    for snippet in snippets:
        subprocess.run([sys.executable, "-W", "error", "-c", snippet], cwd=root, check=True, timeout=60)
