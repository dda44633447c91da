# PyInstaller's recipe. build.py runs it, with the staged package's folder as its argument.
import re
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.utils.hooks import collect_dynamic_libs, copy_metadata

sys.path.insert(0, SPECPATH)
import licences

staged = Path(sys.argv[1])
files = [path.relative_to(staged) for path in (staged / "actspot").rglob("*") if path.is_file()]
# Commands are imported by name, so nothing leads PyInstaller to them.
modules = [".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in files if path.suffix == ".py"]
data = [(str(staged / path), str(path.parent)) for path in files if path.suffix not in (".py", ".pyc")]
has_mediapipe = find_spec("mediapipe") is not None

analysis = Analysis(
    [str(Path(SPECPATH, "entry.py"))],
    pathex=[str(staged)],
    hiddenimports=modules + ["mediapipe.tasks.c"] * has_mediapipe,
    binaries=collect_dynamic_libs("mediapipe") if has_mediapipe else [],
    datas=data + copy_metadata("actspot"),
    hooksconfig={"matplotlib": {"backends": ["Agg"]}},  # MediaPipe imports it, and nothing draws with it
    # Training, clusters and development tools, which the building environment may happen to hold.
    excludes="torch onnx onnxscript scipy sklearn sympy pandas distributed dask pytest hypothesis mypy IPython tkinter "
    "pip setuptools tornado jinja2 yaml pygments rich psutil".split()
    + ["pynput"] * (sys.platform == "linux"),
)
# These must match the machine's graphics driver or its camera SDK, whose depth engine may not be passed on.
from_the_machine = re.compile(r"libGLES|libk4a|k4a(record)?\.dll|(lib)?depthengine")
analysis.binaries = [entry for entry in analysis.binaries if not from_the_machine.match(Path(entry[0]).name)]
analysis.datas = [entry for entry in analysis.datas if Path(entry[0]).name not in ("direct_url.json", "RECORD")]
licences.gather((entry[1] for entry in analysis.pure + analysis.binaries + analysis.datas), staged / "licences")

archive = PYZ(analysis.pure)
icon = None if sys.platform == "linux" else str(Path(SPECPATH, "actspot.png"))
# Windows and macOS need a second program, which opens no terminal.
consoles = {"actspot": True} if sys.platform == "linux" else {"actspot": True, "actspot-app": False}
programs = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in consoles.items()
]
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="actspot")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="actspot.app",
        icon=icon,
        version=version("actspot"),
        info_plist={
            "CFBundleExecutable": "actspot-app",
            "NSCameraUsageDescription": "actspot recognises actions in the camera's picture.",
        },
    )
