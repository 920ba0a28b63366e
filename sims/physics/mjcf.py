"""A chassis as a MuJoCo model. It faces +x, with +y to its left."""

from sims.physics.chassis import PhysicalChassis

WHEEL_RADIUS_M = 0.0325
TRACK_M = 0.13
CAR_WHEELBASE_M = 0.14
_SKID_WHEELBASE_M = 0.095
_WHEEL_KG = 0.03
_CASTER_KG = 0.02
_CASTER_RADIUS_M = 0.0125
_CASTER_BEHIND_M = 0.09
_CASTER_TRAIL_M = 0.012
_DECK_HALF_SIZE_M = "0.08 0.05 0.01"
_SIDES = (("left", TRACK_M / 2), ("right", -TRACK_M / 2))


def chassis_xml(chassis: PhysicalChassis) -> str:
    """The motors come first among the actuators, left and right in turn. A car's two servos follow."""
    axles = [_SKID_WHEELBASE_M / 2, -_SKID_WHEELBASE_M / 2] if chassis.layout == "skid" else [0.0]
    driven = {f"{side}{axle}": (x, y) for axle, x in enumerate(axles) for side, y in _SIDES}
    parts = [_wheel(name, x, y, "driven") for name, (x, y) in driven.items()]
    actuators = [f'<general joint="{name}" biastype="affine"/>' for name in driven]
    tyres, deck_x, deck_kg = list(driven), 0.0, chassis.mass_kg - _WHEEL_KG * len(driven)
    if chassis.layout == "caster":
        parts.append(_CASTER)
        tyres, deck_x, deck_kg = [*tyres, "caster"], -0.025, deck_kg - _CASTER_KG
    elif chassis.layout == "car":
        parts += [_steered_wheel(side, y) for side, y in _SIDES]
        actuators += [f'<position joint="steer_{side}" kp="1"/>' for side, _ in _SIDES]
        tyres += [side for side, _ in _SIDES]
        deck_x, deck_kg = CAR_WHEELBASE_M * 0.4, deck_kg - 2 * _WHEEL_KG
    pairs = [f'<pair geom1="floor" geom2="{tyre}"/>' for tyre in tyres]
    # Wheels are spheres, which touch the floor at one point. Friction in the motors is made nearly rigid,
    # or a wheel would creep below the dead band.
    return f"""
<mujoco>
  <option integrator="implicitfast" cone="elliptic" impratio="10">
    <flag island="disable" sensor="disable" limit="disable" equality="disable"/>
  </option>
  <size memory="64K"/>
  <default>
    <geom contype="0" conaffinity="0"/>
    <pair friction="{chassis.grip} {chassis.grip} 0 0 0"/>
    <default class="driven">
      <joint armature="{chassis.rotor_kg_m2}" frictionloss="1" solimpfriction="0.9999 0.9999 0.001"/>
    </default>
    <default class="idle"><joint armature="1e-6"/></default>
  </default>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1"/>
    <body pos="0 0 {WHEEL_RADIUS_M}">
      <freejoint/>
      <geom type="box" size="{_DECK_HALF_SIZE_M}" pos="{deck_x} 0 0" mass="{deck_kg}"/>
      {"".join(parts)}
    </body>
  </worldbody>
  <contact>{"".join(pairs)}</contact>
  <actuator>{"".join(actuators)}</actuator>
</mujoco>"""


def _wheel(name: str, x: float, y: float, kind: str) -> str:
    return f"""
<body pos="{x} {y} 0">
  <joint name="{name}" class="{kind}" axis="0 1 0"/>
  <geom name="{name}" size="{WHEEL_RADIUS_M}" mass="{_WHEEL_KG}"/>
</body>"""


def _steered_wheel(side: str, y: float) -> str:
    """The damping makes a servo with a time constant of 50 ms."""
    return f"""
<body pos="{CAR_WHEELBASE_M} {y} 0">
  <joint name="steer_{side}" axis="0 0 1" damping="0.05" armature="1e-3"/>
  <joint class="idle" axis="0 1 0"/>
  <geom name="{side}" size="{WHEEL_RADIUS_M}" mass="{_WHEEL_KG}"/>
</body>"""


_CASTER = f"""
<body pos="{-_CASTER_BEHIND_M} 0 {_CASTER_RADIUS_M - WHEEL_RADIUS_M}">
  <joint axis="0 0 1" armature="2e-6" frictionloss="5e-4"/>
  <joint class="idle" axis="0 1 0" pos="{-_CASTER_TRAIL_M} 0 0"/>
  <geom name="caster" size="{_CASTER_RADIUS_M}" pos="{-_CASTER_TRAIL_M} 0 0" mass="{_CASTER_KG}"/>
</body>"""
