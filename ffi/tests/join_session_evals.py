"""Prints every session's evals for the conformance cases, from two C programs: join_session_evals.py DUMP EVALS ROOT"""

import json
import subprocess
import sys

dump, session_evals, root = sys.argv[1:]
printed = {}
for row in json.loads(subprocess.check_output([dump, root]))["board"]["sessions"]:
    evals = json.loads(subprocess.check_output([session_evals, root, row["id"]]))
    printed[row["id"]] = {key: evals[key] for key in ("summary", "model", "error") if key in evals}
json.dump(printed, sys.stdout)
