#!/bin/sh
# Installs the real SDKs that the tests compare with, on Debian or Ubuntu. Safe to run again.
#
#   native/install-test-sdks.sh FOLDER
#   export ACTSPOT_K4A_PYTHON=FOLDER/bin/python
#
# OpenNI 2 goes beside actspot. libk4a comes in the pyk4a-bundle wheel, which needs NumPy 1 and Python 3.11 or 3.12,
# and so gets an environment of its own in FOLDER.
. "$(dirname "$0")/common.sh"
side=${1:?give a folder for the environment that holds libk4a}

find_python
apt_install g++ libopenni2-0 libopenni2-dev libgl1 mkvtoolnix
"$PYTHON" -c "import openni" 2>/dev/null || pip_install -q openni

if ! "$side/bin/python" -c "import av, pyk4a" 2>/dev/null; then
    "$PYTHON" -m venv "$side"
    "$side/bin/python" -m pip install -q --no-compile --only-binary=:all: "numpy<2" "pyk4a-bundle==1.5.0" "av>=19,<20"
    "$side/bin/python" -c "import av, pyk4a"
fi
echo "export ACTSPOT_K4A_PYTHON=$(cd "$side" && pwd)/bin/python"
