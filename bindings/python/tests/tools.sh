# Sourced by the scripts beside it. It goes to the repository's root, and sets $tools to the pinned tools' folder.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../../.."
mkdir -p "${CARGO_TARGET_DIR:=$PWD/target}"
CARGO_TARGET_DIR=$(cd "$CARGO_TARGET_DIR" && pwd)
export CARGO_TARGET_DIR PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONDONTWRITEBYTECODE=1
tools=$CARGO_TARGET_DIR/python-tools/bin
if ! cmp -s bindings/python/tests/requirements.txt "$tools/../requirements.txt" || ! "$tools/pip" --version &>/dev/null; then
    python3 -m venv --clear "${tools%/bin}"
    "$tools/pip" install --quiet -r bindings/python/tests/requirements.txt
    cp bindings/python/tests/requirements.txt "${tools%/bin}"
fi
