# Shared by the scripts in this folder. PYTHON is the interpreter that runs actspot: by default, the checkout's .venv.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)

find_python() {
    if [ -z "${PYTHON:-}" ]; then
        python3 "$root/run.py" install
        PYTHON=$root/.venv/bin/python
    fi
    echo "Installing for $PYTHON" >&2
}

pip_install() {
    "$PYTHON" -m pip install --constraint "$root/constraints.txt" "$@"
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

apt_install() {
    for package in "$@"; do
        if ! dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q "ok installed"; then
            as_root apt-get update -q
            as_root env DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends "$@"
            return
        fi
    done
}
