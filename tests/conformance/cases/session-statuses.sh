# Each lifecycle and proposal with nothing running, an unknown lifecycle, and a retired record.

# idle ID [JSON MEMBERS]: a record whose worktree is an empty folder.
idle() { mkdir -p "$SANDBOX/$1"; record "$@"; }

node app
commit 'add app'
for status in active idle parked error asking queued sleeping; do idle $status "\"status\": \"$status\""; done
for proposal in merge nothing close other; do idle awaiting-$proposal "\"status\": \"awaiting\", \"proposal\": \"$proposal\""; done
idle owned-queue '"status": "launch-queued", "launch_owner": "backend-1"'
record retired '"status": "awaiting", "proposal": "merge"'
