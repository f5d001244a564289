# Added nodes become ghosts: they nest under each other, skip folders without a spec, can be roots and can be the new
# parent of a move. Ghosts with whole-number ids come first. A ghost can carry issues.

# session ID [JSON MEMBERS]: a record and its linked worktree, on a new branch node/ID.
session() { git -C "$ROOT" worktree add -q -b "node/$1" "$SANDBOX/$1"; record "$@"; }
# long DIR: a node with twenty lines of its own, so that similarity is far from any threshold.
long() { node "$1"; for i in $(seq 20); do echo "Rule $i of ${1##*/} holds at all times."; done >> ".spec/$1/spec.md"; }
# issue ID [HEADER LINE]...: write .spec/.issues/ID.md; the text after the header comes from standard input.
issue() { local id=$1; shift; { printf '%s\n' --- "$@" --- ''; cat; } | put ".spec/.issues/$id.md"; }

node app
long app/login
commit 'add specs'
session s1
issue early 'concern: Plan the shop' 'nodes: shop' 'created: 2026-02-01T10:00:00.000Z' <<< 'Soon.'
cd "$SANDBOX/s1"
node app/shop 'desc: never read' 'hue: 10'
node app/shop/plain-folder/购物车
git mv .spec/app/login .spec/app/shop/login
commit 'add shop'
node tools
node app/500
node app/42
node app/007
