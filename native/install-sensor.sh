#!/bin/sh
# Sets up a depth camera on Debian or Ubuntu: its SDK, the Python binding and the udev rules. Safe to run again.
#
#   native/install-sensor.sh openni
#   native/install-sensor.sh kinect libk4a1.4_*.deb libk4a1.4-dev_*.deb    Microsoft's two packages
#   native/install-sensor.sh femto FOLDER                                  Orbbec's K4A wrapper, unpacked to stay
#
# The binding goes into the checkout's .venv. For another environment, set PYTHON to its interpreter.
. "$(dirname "$0")/common.sh"

usage() {
    sed -n '4,6s/^# *//p' "$0" >&2
    exit 2
}

build_pyk4a() {
    find_python
    apt_install g++ python3-dev
    # Never a cached build: it may be linked to the other maker's library.
    pip_install --force-reinstall --no-deps --no-cache-dir --no-binary pyk4a pyk4a
    "$PYTHON" -c "import pyk4a" || { echo "pyk4a was built but does not load, for the reason above." >&2; exit 1; }
}

case "${1:-} $#" in
"openni 1")
    find_python
    apt_install libopenni2-0
    pip_install openni
    ;;
"kinect 3")
    as_root apt-get install "$(realpath "$2")" "$(realpath "$3")" # asks you to accept Microsoft's licence
    build_pyk4a
    ;;
"femto 2")
    sdk=$(realpath "$2")
    [ -f "$sdk/include/k4a/k4a.h" ] || { echo "$2 has no include/k4a/k4a.h: give the wrapper's own folder." >&2; exit 1; }
    # LD_RUN_PATH would not do: the linker ignores it where Python names a path of its own, as pyenv's and conda's do.
    # The old kind of tag also serves the libraries that libk4a loads in its turn.
    export CPLUS_INCLUDE_PATH="$sdk/include" LDFLAGS="\"-L$sdk/lib\" \"-Wl,-rpath,$sdk/lib\" -Wl,--disable-new-dtags"
    build_pyk4a
    ;;
*) usage ;;
esac

as_root install -D -m 644 "$root/native/70-actspot.rules" /etc/udev/rules.d/70-actspot.rules
as_root udevadm control --reload
echo "Plug the camera in again, then run: actspot doctor"
