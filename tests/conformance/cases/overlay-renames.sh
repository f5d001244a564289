# A move with a small edit stays a move; a move with a rewrite is a deletion and an addition. Renaming the folder gives a
# move under the new id, which only the session row shows. A move to the top has no toParent.

# session ID [JSON MEMBERS]: a record and its linked worktree, on a new branch node/ID.
session() { git -C "$ROOT" worktree add -q -b "node/$1" "$SANDBOX/$1"; record "$@"; }
# long DIR: a node with twenty lines of its own, so that similarity is far from any threshold.
long() { node "$1"; for i in $(seq 20); do echo "Rule $i of ${1##*/} holds at all times."; done >> ".spec/$1/spec.md"; }

node app
for n in tweaked rewritten old-name promoted target; do long app/$n; done
commit 'add specs'
session s1
cd "$SANDBOX/s1"
git mv .spec/app/tweaked .spec/app/rewritten .spec/app/target/
echo 'One more rule.' >> .spec/app/target/tweaked/spec.md
node app/target/rewritten
git mv .spec/app/old-name .spec/app/new-name
git mv .spec/app/promoted .spec/promoted
commit 'rearrange'
