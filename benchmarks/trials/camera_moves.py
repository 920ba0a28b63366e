"""Whether a moved camera is noticed in real pictures, under changed light and with things in the way."""

import statistics
import time
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from benchmarks.trials.camera_pictures import SIZE, disturbed, error_px, noisy, photograph, turned
from hal.video.footage import open_footage, read_image
from rc_async.camera_calibration.registration import ReferenceView, Verdict


def camera_moves(data: Path, *, runs: int = 20) -> None:
    """Turn the camera over the real data's floors, overhead clips and laboratory photos."""
    cv2.setNumThreads(1)
    scenes = [[read_image(path)[:768]] for path in sorted(data.glob("floors/*.jpg"))]
    scenes += [list(open_footage(path).frames) for path in sorted(data.glob("lego_overhead/*.avi"))]
    scenes += [list(map(read_image, sorted(data.glob(f"real_tags/cam_{camera}*")))) for camera in (0, 1)]
    for least_px, most_px in (0, 0), (4, 20), (50, 150):
        verdicts, errors_px, costs_s = Counter[str](), [], []
        for number, pictures in enumerate(scenes * runs):
            rng = np.random.default_rng([number, most_px])
            before, after = (pictures[index] for index in rng.integers(len(pictures), size=2))
            true = turned(rng, rng.uniform(least_px, most_px))
            view = ReferenceView(noisy(photograph(before), rng), SIZE, None)
            later = disturbed(photograph(after, true), rng)
            view.register(noisy(later, rng), np.eye(3))
            later, began_at = noisy(later, rng), time.process_time()
            verdict, found = view.register(later, np.eye(3))
            costs_s.append(time.process_time() - began_at)
            verdicts[verdict.name] += 1
            errors_px += [error_px(found, true)] * (verdict is Verdict.SHIFTED)
        print(f"{least_px} to {most_px} px: {dict(verdicts)}, in {1000 * statistics.median(costs_s):.0f} ms")
        if errors_px:
            print(
                "  Error: median {:.1f}, 95 % {:.1f}, most {:.1f} px".format(
                    *np.quantile(errors_px, (0.5, 0.95, 1))
                )
            )
