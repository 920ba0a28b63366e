"""A camera in three dimensions, by OpenCV's projection, which shares no code with the product's."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from rc_async.config.floor import LensConfig
from rc_async.config.run import Config
from rc_async.geometry.mapping import with_floor_points

SIZE = (640, 480)
FISHEYE = {"model": "fisheye", "focal_px": 190, "distortion": (-0.03, 0.004, 0, 0)}
BARREL = (-0.3, 0.1, 0.002, -0.001, 0.0)


@dataclass
class Pinhole:
    """It looks at the floor's origin from `distance_m` away."""

    tilt_deg: float = 45
    turn_deg: float = 0
    distance_m: float = 2.0
    focal_px: float = 600
    distortion: tuple = (0, 0, 0, 0, 0)
    model: str = "pinhole"

    @property
    def height_m(self):
        return self.distance_m * math.cos(math.radians(self.tilt_deg))

    @property
    def lens(self):
        focal_px = (self.focal_px,) * 2
        return LensConfig(
            model=self.model,
            frame_size=SIZE,
            focal_px=focal_px,
            centre_px=(319.5, 239.5),
            distortion=self.distortion,
        )

    def pixels(self, points_m, height_m=0.0):
        tilt = cv2.Rodrigues(np.radians([-self.tilt_deg, 0, 0]))[0]
        turn = cv2.Rodrigues(np.radians([0, 0, self.turn_deg]))[0]
        points = np.array([(x, y, -height_m) for x, y in points_m], float)
        matrix = np.array([[self.focal_px, 0, 319.5], [0, self.focal_px, 239.5], [0, 0, 1]])
        pose = cv2.Rodrigues(tilt @ turn)[0], np.array([0, 0, self.distance_m], float)
        project = cv2.fisheye.projectPoints if self.model == "fisheye" else cv2.projectPoints
        shown = project(points[None], *pose, matrix, np.array(self.distortion, float))[0]
        return [tuple(point) for point in shown.reshape(-1, 2).tolist()]

    def config(self, **heights):
        corners = [(-0.3, -0.3), (0.3, -0.3), (0.3, 0.3), (-0.3, 0.3)]
        config = Config(lens=self.lens if any(self.distortion) or self.model == "fisheye" else None)
        return with_floor_points(config, SIZE, self.pixels(corners), corners, **heights)
