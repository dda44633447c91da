"""Builds the desktop bundle for this system, in dist/actspot.

python3 run.py install bundle && .venv/bin/python packaging/build.py
"""

import argparse
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
FOR_LINUX = ("install.sh", "actspot.desktop", "actspot.png", "actspot-kiosk.service")


def stage(folder: Path) -> None:
    """Lay the package out as a wheel would, which PyInstaller cannot work out from an editable install."""
    from actspot.tracking.pose import mediapipe_weights
    from actspot.tracking.pose.backend import pose_backend

    shutil.rmtree(folder, ignore_errors=True)
    for source, target in (("app/actspot", "actspot"), ("models", "actspot/models")):
        shutil.copytree(ROOT / source, folder / target, ignore=shutil.ignore_patterns("__pycache__"))
    if pose_backend().installed:
        beside_its_module = folder.joinpath(*mediapipe_weights.__package__.split("."))
        shutil.copy(mediapipe_weights.ensure_pose_model(), beside_its_module)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dist", type=Path, default=ROOT / "dist", help="where the bundle's folder goes")
    parser.add_argument("--work", type=Path, default=ROOT / "build", help="where intermediate files go")
    args = parser.parse_args()
    if not (find_spec("PyInstaller") and find_spec("actspot")):
        raise SystemExit("Run `python3 run.py install bundle`, and then run this with the Python in .venv.")
    staged, bundle = args.work.resolve() / "bundle-stage", args.dist.resolve() / "actspot"
    stage(staged)
    options = ["--noconfirm", "--log-level=WARN", f"--distpath={bundle.parent}", f"--workpath={args.work / 'bundle'}"]
    command = [sys.executable, "-m", "PyInstaller", *options, str(HERE / "actspot.spec"), "--", str(staged)]
    if status := subprocess.run(command, env=os.environ | {"PYTHONPATH": str(staged)}).returncode:
        raise SystemExit(status)
    shutil.copytree(staged / "licences", bundle / "licences")
    shutil.copy(staged / "actspot/kiosk/engine/example.toml", bundle / "kiosk.toml")
    for path in (ROOT / "LICENSE", *(HERE / name for name in FOR_LINUX if sys.platform == "linux")):
        shutil.copy(path, bundle)
    megabytes = sum(path.lstat().st_size for path in bundle.rglob("*")) / 1e6
    cameras = [name for name in ("openni", "pyrealsense2") if find_spec(name)]
    print(f"{bundle}: {megabytes:.0f} MB. Optional camera packages: {', '.join(cameras) or 'none'}.")


if __name__ == "__main__":
    main()
