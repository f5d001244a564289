# Functions that these cases share.
# declare_in DIR: make .spec/DIR the current node; standard input is the scenario list of its eval.md.
shopt -s lastpipe; declare_in() { AT=.spec/$1; { printf -- '---\nscenarios:\n'; cat; echo ---; } > "$SANDBOX/eval"; put "$AT/eval.md" < "$SANDBOX/eval"; }
# item NAME [FIELD LINE]...: print one scenario.
item() { printf '  - name: %s\n    description: Try it.\n    expected: It works.\n' "$1"; shift; for line; do echo "    $line"; done; }
# row SCENARIO SHA STATUS [MORE JSON]: append a reading to the current node; the n-th reading is taken at second n.
N=0; row() { N=$((N + 1)); printf '{"scenario":"%s","codeSha":"%s","verdict":{"status":"%s"},"ts":"2026-02-01T00:%02d:%02d.000Z"%s}\n' "$1" "$2" "$3" $((N / 60)) $((N % 60)) "${4:+,$4}" >> "$AT/evals.ndjson"; }
# measure SCENARIO [REV] [STATUS] [MORE JSON]: a reading that carries the hash of "Try it." / "It works.".
HASH=de67604edb8a89c500819af32a1e58f10cf0038872459611177d34ff11e42cc4
measure() { row "$1" "$(git rev-parse "${2:-HEAD}")" "${3:-pass}" "\"scenarioHash\":\"$HASH\"${4:+,$4}"; }
# remark ID NODE SCENARIO: a thread with one open remark.
remark() { printf -- '---\nconcern: eval: %s · %s\nby: human\nstatus: open\ncreated: 2026-01-01T00:00:00.000Z\n---\n\nRemarks.\n\n<!-- reply: human @ 2026-01-20T00:00:00.000Z :: rid=r1 sha=abc -->\nLook again.\n' "$2" "$3" | put ".spec/.issues/$1.md"; }

# session ID [JSON MEMBERS]: a record and its linked worktree, on a new branch node/ID at $FROM or the main checkout's HEAD. Goes there.
session() { git -C "$ROOT" worktree add -q -b "node/$1" "$SANDBOX/$1" "${FROM:-HEAD}"; record "$@"; cd "$SANDBOX/$1"; }

# grow PATH...: add a line to each file, creating it if need be.
grow() { local path; for path; do mkdir -p "$(dirname "$path")"; echo "/* A line of $path. */" >> "$path"; done; }
# functions NAME...: print JavaScript with a five-line function for each name.
functions() { local name; for name; do printf 'function %s() {\n  start("%s")\n  check("%s")\n  return "%s 1"\n}\n\n' "$name" "$name" "$name" "$name"; done; }
# rewrite PATH SCRIPT: edit a file with sed.
rewrite() { sed "$2" "$1" > "$SANDBOX/rewritten"; cat "$SANDBOX/rewritten" > "$1"; }
# bump PATH NAME [FROM TO]: change the value that one of those functions returns.
bump() { rewrite "$1" "s/\"$2 ${3:-1}\"/\"$2 ${4:-2}\"/"; }
