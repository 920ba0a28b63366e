"""A camera's picture, made small enough to send or keep."""

from hal.contracts.vision import Image


def encode_jpeg(image: Image, quality: int, widest_px: int | None = None) -> bytes:
    import cv2

    height, width = image.shape[:2]
    if widest_px and width > widest_px:
        image = cv2.resize(image, (widest_px, round(height * widest_px / width))).astype(
            image.dtype, copy=False
        )
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
