from rc_async.estimation.contract import Fix
from rc_async.estimation.decoy import Decoy

NOISE_PX = 0.6


def second_tag(at):
    return Fix(at, 0.0, 300.0, 200.0)


def decoy_seen_between_fixes():
    decoy = Decoy()
    for at in 0.0, 0.2:
        decoy.note_fused(Fix(at, 0.0, 200.0 + 50 * at, 200.0))
        decoy.note_rejected(second_tag(at + 0.1), NOISE_PX)
    return decoy


def test_a_place_that_shows_between_fixes_of_the_vehicle_is_a_decoy():
    decoy = decoy_seen_between_fixes()
    assert decoy.explains(second_tag(1.0), NOISE_PX)
    assert not decoy.explains(Fix(1.1, 0.0, 290.0, 200.0), NOISE_PX)


def test_a_vehicle_that_was_put_elsewhere_is_no_decoy():
    decoy = Decoy()
    decoy.note_fused(Fix(0.0, 0.0, 200.0, 200.0))
    for at in 0.1, 0.2, 0.3:
        decoy.note_rejected(second_tag(at), NOISE_PX)
    assert not decoy.explains(second_tag(0.4), NOISE_PX)


def test_a_decoy_is_forgotten_once_nothing_else_is_seen():
    decoy = decoy_seen_between_fixes()
    explained = [decoy.explains(second_tag(1 + frame / 15), NOISE_PX) for frame in range(20)]
    assert explained[0]
    assert not any(explained[15:])
