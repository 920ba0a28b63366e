import math
import random

import pytest

from rc_async.estimation.link_timing import LinkTiming


def connected(round_trip_s=0.06):
    link = LinkTiming(round_trip_s)
    link.note_connection(0.0, is_up=True)
    return link


@pytest.mark.parametrize("seed", range(5))
def test_a_command_is_seldom_later_than_it_allows_for(seed):
    rng, link, late = random.Random(seed), connected(), 0
    fastest_s, slowest_s = 0.01, rng.uniform(0.02, 0.3)
    for index in range(300):
        there_s, back_s = rng.uniform(fastest_s, slowest_s), rng.uniform(fastest_s, slowest_s)
        late += index > 10 and there_s > link.one_way_s + link.lateness_s
        link.add(there_s + back_s)
    assert late <= 3
    assert link.one_way_s == pytest.approx((fastest_s + slowest_s) / 2, rel=0.25)


def test_one_slow_answer_is_allowed_for_until_many_quick_ones_have_followed():
    link = connected()
    for round_trip_s in [0.06] * 30 + [0.5]:
        link.add(round_trip_s)
    assert link.one_way_s == pytest.approx(0.03) and link.lateness_s > 0.4
    for _ in range(30):
        link.add(0.06)
    assert link.lateness_s < 0.05


def test_a_link_that_never_dropped_is_depended_on():
    assert connected().dependable_for_s(0.0) == connected().dependable_for_s(1000.0) == math.inf


def test_a_link_that_dropped_is_expected_to_drop_again_until_it_has_long_outlived_that():
    link = connected()
    link.note_connection(4.0, is_up=False)
    link.note_connection(4.5, is_up=False)
    link.note_connection(5.0, is_up=True)
    assert 2 < link.dependable_for_s(5.0) < 4
    assert link.dependable_for_s(6.0) == pytest.approx(link.dependable_for_s(5.0) - 1)
    assert link.dependable_for_s(9.0) == 0
    assert link.dependable_for_s(30.0) == math.inf
