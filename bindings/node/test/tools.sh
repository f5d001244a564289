# Sourced by the scripts beside it. Moves to the package's folder, installs its pinned tools, and makes a scratch folder.
[ -z "${CARGO_TARGET_DIR:-}" ] || [[ $CARGO_TARGET_DIR = /* ]] || export CARGO_TARGET_DIR="$PWD/$CARGO_TARGET_DIR"
cd "$(dirname "${BASH_SOURCE[0]}")/.."
repository=$(cd ../.. && pwd)
[ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --include=dev --no-audit --no-fund

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export XDG_CACHE_HOME="$scratch/cache" SPEXCODE_HOME="$scratch/home"
