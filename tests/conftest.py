import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ["QT_QPA_PLATFORM"] = "offscreen"  # no window opens on the developer's screen
if os.name == "nt":  # off screen, Qt does not ask Windows for fonts
    os.environ.setdefault("QT_QPA_FONTDIR", os.path.expandvars(r"%WINDIR%\Fonts"))
os.environ["ACTSPOT_POSE_CACHE"] = "off"  # no test reads or fills the developer's own
os.environ["OMP_WAIT_POLICY"] = "PASSIVE"  # or torch's idle threads spin on the cores that other tests are using

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_folder():
    """The public data sets and recordings, which are not part of the repository."""
    folder = os.environ.get("ACTSPOT_DATA")
    if not folder:
        pytest.skip("needs real data: set ACTSPOT_DATA to its folder")
    assert Path(folder).is_dir(), f"ACTSPOT_DATA is {folder}, which is not a folder"
    return Path(folder)
