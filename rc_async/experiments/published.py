"""Tables 6, 7 and 9 to 11 of Charkoftakis's thesis (University of West Attica, 2020), as printed."""

from typing import NamedTuple

from rc_async.experiments.grid import FROM_SP1, Condition


class Published(NamedTuple):
    centroid_x: float
    centroid_y: float
    d_min_px: float
    """The centroid's distance from the target, not the mean of the runs' distances."""
    d_min_sd_px: float
    t_squared: float
    f: float
    f_critical: float
    s_dmin_px: float
    s_dmin_sd_px: float
    t_dmin_ms: float
    t_dmin_sd_ms: float


class Typo(NamedTuple):
    column: str
    note: str


PUBLISHED = {
    ("overhead", "wait", 250, "P1"): Published(467, 110, 16, 8.8, 61.6, 27.4, 4.5, 650, 24, 17475, 748),
    ("overhead", "wait", 250, "P2"): Published(100, 100, 20, 10.3, 47.9, 21.0, 4.7, 471, 31, 10905, 850),
    ("overhead", "wait", 250, "P3"): Published(585, 246, 16, 5.4, 148.4, 66.0, 4.5, 706, 24, 17046, 648),
    ("overhead", "naive", 250, "P1"): Published(475, 111, 12, 17.0, 1.9, 0.8, 4.5, 735, 54, 14292, 1507),
    ("overhead", "naive", 500, "P1"): Published(453, 135, 43, 21.7, 86.3, 38.4, 4.5, 745, 43, 15248, 1027),
    ("overhead", "naive", 750, "P1"): Published(448, 153, 62, 22.7, 49.3, 20.6, 5.8, 786, 64, 16963, 1305),
    ("overhead", "naive", 1000, "P1"): Published(457, 110, 73, 21.5, 94.7, 41.4, 4.7, 816, 68, 17829, 1907),
    ("overhead", "naive", 250, "P2"): Published(63, 109, 19, 7.7, 64.1, 28.5, 4.5, 478, 13, 9718, 386),
    ("overhead", "naive", 500, "P2"): Published(46, 122, 40, 18.5, 128.6, 57.1, 4.5, 496, 18, 10515, 686),
    ("overhead", "naive", 750, "P2"): Published(56, 134, 41, 26.1, 36.5, 16.2, 4.5, 473, 30, 10354, 608),
    ("overhead", "naive", 1000, "P2"): Published(78, 155, 55, 26.7, 60.2, 26.8, 4.5, 455, 27, 9764, 745),
    ("overhead", "naive", 250, "P3"): Published(574, 245, 8, 11.4, 2.6, 1.14, 4.5, 758, 46, 14607, 960),
    ("overhead", "naive", 500, "P3"): Published(584, 234, 7, 14.6, 1.7, 0.7, 4.5, 830, 54, 1726, 1037),
    ("overhead", "naive", 750, "P3"): Published(587, 220, 20, 17.8, 7.5, 3.4, 4.5, 830, 37, 17467, 1081),
    ("overhead", "naive", 1000, "P3"): Published(586, 222, 19, 21.7, 7.2, 3.2, 4.5, 868, 41, 18281, 836),
    ("overhead", "kalman", 250, "P1"): Published(461, 108, 20, 16.4, 15.3, 6.9, 4.3, 656, 33, 12357, 663),
    ("overhead", "kalman", 500, "P1"): Published(455, 108, 26, 13.9, 21.9, 9.8, 4.5, 666, 32, 12384, 520),
    ("overhead", "kalman", 750, "P1"): Published(467, 109, 16, 11.2, 27.2, 12.6, 3.9, 698, 35, 12888, 745),
    ("overhead", "kalman", 1000, "P1"): Published(454, 114, 30, 16.3, 62.3, 28.1, 4.3, 639, 33, 12779, 562),
    ("overhead", "kalman", 250, "P2"): Published(108, 91, 29, 10.9, 91.9, 41.4, 4.3, 482, 11, 9449, 229),
    ("overhead", "kalman", 500, "P2"): Published(94, 119, 24, 5.0, 141.9, 62.1, 4.7, 490, 11, 9725, 273),
    ("overhead", "kalman", 750, "P2"): Published(90, 120, 22, 12.0, 47.1, 21.2, 4.3, 504, 28, 9860, 766),
    ("overhead", "kalman", 1000, "P2"): Published(96, 110, 19, 16.0, 14.8, 6.6, 4.5, 479, 40, 10038, 840),
    ("overhead", "kalman", 250, "P3"): Published(565, 520, 18, 9.3, 45.6, 20.5, 4.3, 669, 20, 13290, 981),
    ("overhead", "kalman", 500, "P3"): Published(572, 245, 9, 11.8, 1.9, 0.9, 4.1, 717, 60, 13433, 1023),
    ("overhead", "kalman", 750, "P3"): Published(589, 239, 9, 5.9, 12.8, 5.8, 4.5, 813, 23, 14761, 580),
    ("overhead", "kalman", 1000, "P3"): Published(567, 240, 11, 16.3, 3.1, 1.4, 4.5, 711, 49, 13968, 931),
    ("tilted", "kalman", 250, "P1"): Published(472, 102, 8.0, 7.0, 9.9, 4.4, 4.5, 589, 11, 13299, 550),
    ("tilted", "kalman", 250, "P2"): Published(93, 105, 13, 16.8, 3.0, 1.3, 4.3, 562, 64, 13552, 1588),
    ("tilted", "kalman", 250, "P3"): Published(602, 232, 23, 7.8, 141.8, 63.0, 33.9, 703, 25, 15391, 801),
    ("half-lost", "kalman", 500, "P1"): Published(469, 108, 13, 13.7, 7.6, 3.5, 4.1, 780, 162, 13205, 1101),
    ("half-lost", "kalman", 500, "P2"): Published(109, 91, 30, 18.6, 20.5, 9.2, 4.3, 575, 165, 9947, 938),
    ("half-lost", "kalman", 500, "P3"): Published(572, 249, 12, 10.0, 3.2, 1.4, 4.7, 805, 183, 13997, 1357),
}

TYPOS = {
    ("overhead", "wait", 250, "P3"): Typo(
        "centroid_x", "Table 6: (585, 246) lies 8 px from P3, not the 16 px given."
    ),
    ("overhead", "naive", 1000, "P1"): Typo(
        "centroid_x", "Table 7: (457, 110) lies 25 px from P1, not the 73 px given. (457, 170) would fit."
    ),
    ("overhead", "naive", 500, "P3"): Typo(
        "t_dmin_ms", "Table 7: 1726 ms lacks a digit, for 830 px take some 17 s. The plot leaves it out."
    ),
    ("overhead", "kalman", 250, "P3"): Typo(
        "centroid_x", "Table 9: (565, 520) is outside the picture. (565, 250) fits the 18 px given."
    ),
    ("overhead", "kalman", 1000, "P3"): Typo(
        "centroid_x", "Table 9: (567, 240) lies 13 px from P3, not the 11 px given."
    ),
    ("tilted", "kalman", 250, "P3"): Typo(
        "t_squared",
        "Table 10: F-crit is given as 33.9. The ratio of F to T² means 10 runs, for which it is 4.5.",
    ),
}


def published(condition: Condition, target_name: str) -> tuple[Published | None, Typo | None]:
    """Recordings that start at SP1 are set beside the overhead camera's figures."""
    setup, agent, delay_ms = condition
    cell = ("overhead" if setup == FROM_SP1 else setup, agent, delay_ms, target_name)
    return PUBLISHED.get(cell), TYPOS.get(cell)
