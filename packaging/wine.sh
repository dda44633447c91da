#!/usr/bin/env bash
# Runs this checkout on Python for Windows, under Wine, on Debian or Ubuntu. Needs micromamba. The first run sets up.
#
#   packaging/wine.sh                            the tests
#   packaging/wine.sh -m pytest tests/events     any other arguments for python.exe
#   packaging/wine.sh -m actspot detect clip.mp4
. "$(dirname "$0")/../native/common.sh"
set -o pipefail
home=${XDG_CACHE_HOME:-$HOME/.cache}/actspot-wine
startup=$home/python/Lib/site-packages/wine.pth
version=3.12

export WINEPREFIX="$home/prefix" WINEDEBUG=-all
export WINEDLLOVERRIDES="ucrtbase=n,b;mscoree=;mshtml=;winedbg.exe=" # Python's own C library; no .NET, browser or debugger
export WINEPATH="Z:$home/python;Z:$home/python/Library/bin"
unset PYTHONPATH ACTSPOT_K4A_PYTHON ACTSPOT_TEST_INSTALL # they are for Linux

windows_python() {
    wine "$home/python/python.exe" "$@" 2> >(cat >&2) | cat # under Wine it cannot start with a file as its output
}

make_windows() {
    apt_install wine wine64 fonts-dejavu-core
    rm -rf "$home"
    micromamba create --quiet --yes --prefix "$home/python" --platform win-64 --channel conda-forge "python=$version"
    # Wine 8 has neither WMI nor CopyFile2, and Python does without what it does not find.
    rm "$home/python/DLLs/_wmi.pyd"
    echo "import _winapi; vars(_winapi).pop('CopyFile2', None)" >"$startup"
    # Wine's desktop keeps open the pipes of whichever process first needs it, and whoever reads those waits for ever.
    echo "import ctypes; ctypes.windll.user32.GetDesktopWindow()" >>"$startup"
    python3 -m venv "$home/tools"
    "$home/tools/bin/pip" install --quiet --constraint "$root/constraints.txt" uv
    wine winecfg -v win10
    cp /usr/share/fonts/truetype/dejavu/DejaVuSans{,-Bold}.ttf "$WINEPREFIX/drive_c/windows/Fonts"
    touch "$home/made"
}

install_packages() {
    echo "PySide6-Essentials==6.8.*" >"$home/overrides.txt" # later ones do not load under Wine 8
    grep -v -e ^pyside6 -e ^shiboken6 "$root/constraints.txt" >"$home/constraints.txt"
    "$home/tools/bin/uv" pip install --quiet --system-certs --python "$home/tools/bin/python" \
        --target "$home/python/Lib/site-packages" --python-platform x86_64-pc-windows-msvc --python-version $version \
        --constraints "$home/constraints.txt" --overrides "$home/overrides.txt" \
        --requirements "$root/pyproject.toml" --extra test setuptools
    windows_python -m pip install --quiet --no-index --no-deps --no-build-isolation --no-warn-script-location \
        --editable "Z:$root"
}

[ -e "$home/made" ] || make_windows >&2
wanted=$(echo "$root" | cat - "$root/pyproject.toml" "$root/constraints.txt" | cksum)
if [ "$(cat "$home/made")" != "$wanted" ]; then
    install_packages >&2
    echo "$wanted" >"$home/made"
fi

# Each test runs in a worker, so that one which hangs or crashes does not end the rest.
# Those that give Qt a damaged PNG are left out: Wine 8 itself crashes as libpng jumps out of the failed read.
without_damaged_png="not cut.png and not backdrop_are_shown"
[ $# -gt 0 ] || { cd "$root" && set -- -m pytest -n 1 --max-worker-restart 100 --timeout 300 -k "$without_damaged_png"; }
windows_python "$@"
