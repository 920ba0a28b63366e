"""Device contracts, and the real devices behind them."""

import os

# With them, Windows can take minutes to open a webcam. It is set here so that it comes before OpenCV loads.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")
