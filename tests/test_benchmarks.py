import importlib
import pkgutil

import benchmarks
from benchmarks import __main__ as runner


def test_every_area_is_listed_and_loads():
    names = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    areas = {name for name in names if hasattr(importlib.import_module(f"benchmarks.{name}"), "measure")}
    assert areas == set(runner.AREAS)


def test_an_area_that_crashes_costs_no_others_rows(monkeypatch, capfd):
    crashing = "import os; print('| {0} | a row', flush=True); os._exit(3 * ('{0}' == 'tag'))"
    monkeypatch.setattr(runner, "_MEASURE", crashing)
    assert runner.main(["tag", "dqn"]) == 1
    _, _, *rows = capfd.readouterr().out.splitlines()
    assert rows[:3] == ["| tag | a row", "| tag | **Failed: exit status 3** | | | | |", "| dqn | a row"]
