# Sourced by `release` and `check-release`. It reads their arguments, goes to the repository's root, and installs the
# pinned tools in $tools.
all_targets=(x86_64-unknown-linux-gnu aarch64-unknown-linux-gnu x86_64-unknown-linux-musl)

fail() {
    echo "${0##*/}: $1" >&2
    exit 1
}

# need PROGRAM SOURCE
need() { command -v "$1" >/dev/null || fail "$1 is missing. Install $2."; }

# Sets the names that the target has for each tool.
describe_target() {
    cpu=${1%%-*}
    case $1 in
        x86_64-unknown-linux-gnu) npm_platform=linux-x64-gnu ;;
        aarch64-unknown-linux-gnu) npm_platform=linux-arm64-gnu ;;
        x86_64-unknown-linux-musl) npm_platform=linux-x64-musl ;;
    esac
    case $1 in
        *-gnu) libc=glibc zig_target=$1.2.17 wheel_platform=manylinux_2_17_$cpu ;;
        *-musl) libc=musl zig_target=$1 wheel_platform=musllinux_1_2_$cpu ;;
    esac
    binutils=$cpu-linux-gnu-
    [ "$cpu" != "$(uname -m)" ] || binutils=
}

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CARGO_TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-$root/target}")
export CARGO_TARGET_DIR PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONDONTWRITEBYTECODE=1
out=$CARGO_TARGET_DIR/packages targets=()
while [ $# -gt 0 ]; do
    if [ "$1" = --packages ] && [ $# -gt 1 ]; then
        out=$(realpath -m "$2")
        shift
    elif [[ " ${all_targets[*]} " = *" $1 "* ]]; then
        targets+=("$1")
    else
        printf 'usage: %s [--packages DIR] [TARGET...]\nThe targets are: %s\n' "$0" "${all_targets[*]}" >&2
        exit 2
    fi
    shift
done
[ ${#targets[@]} -gt 0 ] || targets=("${all_targets[@]}")
cd "$root"

need cargo "Rust 1.95 or later"
need python3 "Python 3.11 or later"
version=$(cargo pkgid -p boardcache-cli | sed 's/.*[@#]//')
tools=$CARGO_TARGET_DIR/release-tools/bin
if ! cmp -s tools/release-requirements.txt "${tools%/bin}/release-requirements.txt"; then
    python3 -m venv --clear "${tools%/bin}"
    "$tools/pip" install --quiet -r tools/release-requirements.txt
    cp tools/release-requirements.txt "${tools%/bin}"
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
