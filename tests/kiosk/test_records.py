import json
import logging
from datetime import date

import pytest

from actspot.kiosk.engine import supervisor
from actspot.kiosk.engine.counts import DailyCounts

FIRST_FORMAT = """{"format": 1, "date": "2027-01-02", "visitors": 3, "games_started": 2, "games_finished": 1,
"best_score": 500, "actions": {"wave": 4}}"""


def test_counts_go_on_after_a_restart_and_start_again_at_midnight(tmp_path):
    (tmp_path / "2027-01-02.json").write_text(FIRST_FORMAT)
    day = date(2027, 1, 2)
    counts = DailyCounts(tmp_path, lambda: day)
    counts.add("visitors")
    counts.add_action("wave")
    assert not counts.finish_game(500)
    day = date(2027, 1, 3)
    assert counts.best == 0
    assert counts.finish_game(100)
    changes = {"visitors": 4, "games_finished": 2, "actions": {"wave": 5}}
    assert json.loads((tmp_path / "2027-01-02.json").read_text()) == json.loads(FIRST_FORMAT) | changes
    assert DailyCounts(tmp_path, lambda: day).best == 100


@pytest.mark.parametrize("damage", ["", "[]", '{"visitors": "many"}', '{"actions": 1}'])
def test_damaged_counts_are_kept_aside(tmp_path, damage):
    (tmp_path / "2027-01-02.json").write_text(damage)
    DailyCounts(tmp_path, lambda: date(2027, 1, 2)).add("visitors")
    assert (tmp_path / "2027-01-02.damaged.json").read_text() == damage
    assert json.loads((tmp_path / "2027-01-02.json").read_text())["visitors"] == 1


def test_the_best_score_outlives_a_disk_that_cannot_be_written(tmp_path, caplog):
    (tmp_path / "file").touch()
    counts = DailyCounts(tmp_path / "file/counts")
    counts.finish_game(300)
    counts.add("visitors")
    assert counts.best == 300
    assert len(caplog.records) == 1


def test_the_log_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(supervisor, "LOG_BYTES", 1000)
    with supervisor.rotating_log(tmp_path):
        for line in range(500):
            logging.getLogger("actspot").warning("line %d", line)
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 3000
    assert "line 499" in (tmp_path / "kiosk.log").read_text()
