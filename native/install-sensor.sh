#!/bin/sh
# Sets up a depth camera on Debian or Ubuntu: its SDK and the udev rules. Safe to run again.
#
#   native/install-sensor.sh openni
#   native/install-sensor.sh realsense
#   native/install-sensor.sh kinect libk4a1.4_*.deb    Microsoft's package
#   native/install-sensor.sh femto FOLDER              Orbbec's K4A wrapper, unpacked to stay
#
# What Python needs goes into the checkout's .venv. For another environment, set PYTHON to its interpreter.
. "$(dirname "$0")/common.sh"

usage() {
    sed -n '4,7s/^# *//p' "$0" >&2
    exit 2
}

case "${1:-} $#" in
"openni 1")
    find_python
    apt_install libopenni2-0
    pip_install openni
    ;;
"realsense 1")
    find_python
    pip_install pyrealsense2
    ;;
"kinect 2" | "kinect 3")
    as_root apt-get install "$(realpath "$2")" # asks you to accept Microsoft's licence
    ;;
"femto 2")
    [ -f "$2/lib/libk4a.so.1.4" ] || { echo "$2 has no lib/libk4a.so.1.4: give the wrapper's own folder." >&2; exit 1; }
    find_python
    ln -sfn "$(realpath "$2")/lib" "$("$PYTHON" -c "import sys; print(sys.prefix)")/k4a" # where actspot looks
    ;;
*) usage ;;
esac

as_root install -D -m 644 "$root/native/70-actspot.rules" /etc/udev/rules.d/70-actspot.rules
as_root udevadm control --reload
echo "Plug the camera in again, then run: actspot doctor"
