"""A policy of your own in place of the DQN. The estimator and the safety filter still do their part."""

import asyncio
import math

from rc_async import ACTIONS, Situation, load_config, open_controller


class FaceTheTarget:
    def values(self, situation: Situation) -> list[float]:
        """One value for each of F, L and R: the less it leaves to turn, the better."""
        bearing = math.atan2(situation.target[1] - situation.y, situation.target[0] - situation.x)
        turns = {"F": 0.0, "L": -situation.turn_rad, "R": situation.turn_rad}
        return [math.cos(situation.heading_rad + turns[action] - bearing) for action in ACTIONS]


async def main() -> None:
    async with open_controller(load_config(), policy=FaceTheTarget()) as vehicle:
        print(await vehicle.go_to(400, 200))


asyncio.run(main())
