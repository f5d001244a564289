# One clean worktree has committed an addition, an edit, a move and a deletion. Other files give no op.

# session ID [JSON MEMBERS]: a record and its linked worktree, on a new branch node/ID.
session() { git -C "$ROOT" worktree add -q -b "node/$1" "$SANDBOX/$1"; record "$@"; }
# long DIR: a node with twenty lines of its own, so that similarity is far from any threshold.
long() { node "$1"; for i in $(seq 20); do echo "Rule $i of ${1##*/} holds at all times."; done >> ".spec/$1/spec.md"; }

node app
for n in edited moved deleted target; do long app/$n; done
commit 'add specs'
session s1 '"node": "edited"'
cd "$SANDBOX/s1"
long app/added
echo 'More.' >> .spec/app/edited/spec.md
git mv .spec/app/moved .spec/app/target/moved
git rm -rq .spec/app/deleted
echo 'Notes.' > .spec/app/target/notes.md
echo 'Not a node.' | put docs/guide/spec.md
commit 'rework'
