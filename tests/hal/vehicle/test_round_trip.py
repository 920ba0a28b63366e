import pytest

from hal.vehicle.round_trip import RoundTrip


def after(*samples_s):
    round_trip = RoundTrip()
    for sample_s in samples_s:
        round_trip.add(sample_s)
    return round_trip


def test_the_first_answer_replaces_the_assumption():
    assert vars(after(0.2)) == vars(RoundTrip(0.2))
    assert after(0.2).typical_s == 0.2


def test_one_late_answer_delays_no_repeat_or_timeout_but_widens_the_margin():
    steady, disturbed = after(*[0.04] * 24), after(*[0.04] * 23, 2.0)
    assert disturbed.repeat_after_s(1) == steady.repeat_after_s(1)
    assert disturbed.timeout_s == steady.timeout_s
    assert disturbed.lateness_s == pytest.approx(1.975)


def test_the_timeout_soon_covers_a_link_that_became_slow():
    assert after(*[0.04] * 24, *[0.8] * 4).timeout_s > 0.8
