# Uncommitted work: staged, unstaged, untracked and ignored specs, and one that is both committed and dirty.
# Untracked additions come after every other op.

# session ID [JSON MEMBERS]: a record and its linked worktree, on a new branch node/ID.
session() { git -C "$ROOT" worktree add -q -b "node/$1" "$SANDBOX/$1"; record "$@"; }
# long DIR: a node with twenty lines of its own, so that similarity is far from any threshold.
long() { node "$1"; for i in $(seq 20); do echo "Rule $i of ${1##*/} holds at all times."; done >> ".spec/$1/spec.md"; }

node app
for n in edited moved deleted target; do long app/$n; done
long app/both
echo 'scratch/' > .gitignore
commit 'add specs'
session s1
cd "$SANDBOX/s1"
echo 'Committed.' >> .spec/app/both/spec.md
commit 'edit both'
echo 'Not committed.' >> .spec/app/both/spec.md
echo 'More.' >> .spec/app/edited/spec.md
git mv .spec/app/moved .spec/app/target/moved
rm -r .spec/app/deleted
long app/staged
git add .spec/app/staged
node app/a-untracked
node app/scratch
