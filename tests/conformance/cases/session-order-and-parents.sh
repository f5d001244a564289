# Rows sort by sortkey, else creation time, then by id as a dictionary would. Children are not grouped under their
# parent, and a parent that does not exist is still reported.

# idle ID [JSON MEMBERS]: a record whose worktree is an empty folder.
idle() { mkdir -p "$SANDBOX/$1"; record "$@"; }

node app
commit 'add app'
idle parent '"createdAt": 3000'
idle child '"createdAt": 4000, "parent": "parent"'
idle grandchild '"createdAt": 5000, "parent": "child", "sortkey": 0'
idle orphan '"createdAt": 3500, "parent": "closed-long-ago"'
idle dragged '"createdAt": 9000, "sortkey": 3000.5'
idle text-key '"createdAt": 8000, "sortkey": "1"'
for id in tie-B tie-a tie_c tie-10 tie-9; do idle $id; done
