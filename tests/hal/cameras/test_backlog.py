import math
import random

import pytest

from hal.cameras.backlog import LONGEST_WAIT_S, Backlog


def read_all(arrivals, work_s):
    """Each frame taken, with how long it had waited and how many newer ones had come."""
    backlog, added, now, taken = Backlog(), 0, 0.0, []
    while added < len(arrivals) or backlog:
        if not backlog:
            now = max(now, arrivals[added])
        while added < len(arrivals) and arrivals[added] <= now:
            backlog.add(added, arrivals[added])
            added += 1
        number, arrived_at = backlog.take(now, work_s)
        taken.append((number, now - arrived_at, added - 1 - number))
        now += work_s
    return taken


def in_bursts(every_s, count=300, fps=15):
    return [every_s * math.ceil((number + 0.5) / fps / every_s) for number in range(count)]


@pytest.mark.parametrize(("every_s", "work_s"), [(1 / 3, 0.005), (1 / 3, 0.05), (0.6, 0.02), (1.0, 0.01)])
def test_a_quick_reader_gets_every_frame_of_every_burst_but_the_first(every_s, work_s):
    numbers = [number for number, _, _ in read_all(in_bursts(every_s), work_s)]
    assert numbers[-270:] == list(range(30, 300))


@pytest.mark.parametrize("work_s", [0.08, 0.2, 0.5])
def test_a_reader_slower_than_the_camera_gets_only_the_newest(work_s):
    for arrivals in in_bursts(1 / 3), [number / 15 for number in range(300)]:
        assert all(newer == 0 for _, _, newer in read_all(arrivals, work_s))


@pytest.mark.parametrize("seed", range(30))
def test_no_reader_falls_behind_and_the_order_holds(seed):
    draw = random.Random(seed)
    arrivals = sorted(number / 30 + draw.expovariate(4) * (draw.random() < 0.5) for number in range(300))
    taken = read_all(arrivals, draw.uniform(0.001, 0.06))
    assert taken == sorted(taken) and taken[-1][0] == 299
    assert all(waited_s <= LONGEST_WAIT_S or newer == 0 for _, waited_s, newer in taken)
