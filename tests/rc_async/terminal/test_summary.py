from datetime import datetime
from types import SimpleNamespace

from hal.files import new_file
from rc_async import Arrived, TripStarted
from rc_async.cli.app import run
from rc_async.terminal.summary import RunSummary


def test_a_summary_that_leaves_trips_out_says_so():
    summary = RunSummary()
    for number in range(1000):
        summary(TripStarted(number, (1, 2)))
        if number:
            summary(Arrived(number, (1, 2), (1, 2)))
    assert "the last 100 of 1,000 trips. In all, 999 reached" in summary.text()


def test_runs_in_the_same_second_each_keep_their_picture(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(new_file, "datetime", SimpleNamespace(now=lambda: datetime(2027, 1, 1)))
    (tmp_path / "quick.toml").write_text("[sim]\nrender = false\n")
    for _ in range(2):
        assert run(["--config", "quick.toml", "--fast", "--target", "200,400"]) == 0
    assert len(list(tmp_path.glob("runs/path-*.png"))) == 2
