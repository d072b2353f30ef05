"""Image files as arrays, and as small square pictures."""

import io
import warnings

import numpy as np
from PIL import Image, ImageOps

from core.errors import InputError
from core.files import PathLike, read_bytes

MOST_PIXELS = 64_000_000
_WORKING_SIDE = 768
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "PPM", "WEBP")


def read_image(path: PathLike) -> Image.Image:
    """The image as RGBA, upright, and no larger than is worth working on."""
    content = io.BytesIO(read_bytes(path))
    too_large = InputError(f"the image is larger than the limit of {MOST_PIXELS // 10**6} million pixels")
    try:
        with warnings.catch_warnings(action="ignore"):
            opened = Image.open(content, formats=_FORMATS)
            if opened.width * opened.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            opened.draft(None, (_WORKING_SIDE, _WORKING_SIDE))
            image = _eight_bits(ImageOps.exif_transpose(opened)).convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except Image.UnidentifiedImageError:
        raise InputError("this is not a PNG, JPEG, GIF, BMP, TIFF, PNM or WebP image") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise InputError(f"the image is damaged ({error})") from None
    image.thumbnail((_WORKING_SIDE, _WORKING_SIDE), Image.Resampling.BOX)
    return image


def _eight_bits(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips deeper images to white."""
    if not image.mode.startswith(("I", "F")):
        return image
    values = np.nan_to_num(np.asarray(image, float), posinf=0, neginf=0)
    return Image.fromarray((255 * (values - values.min()) / (np.ptp(values) or 1)).round().astype(np.uint8))


def rim(values: np.ndarray) -> np.ndarray:
    """The pixels along the four sides."""
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])


def flattened(image: Image.Image) -> Image.Image:
    """The image on white, or on black if what it shows is itself nearly white."""
    pixels = np.asarray(image)
    shown = pixels[pixels[..., 3] > 127][:, :3]
    paper = "black" if shown.size and shown.mean() > 220 else "white"
    return Image.alpha_composite(Image.new("RGBA", image.size, paper), image).convert("RGB")


def image_picture(path: PathLike, side: int) -> bytes:
    image = flattened(read_image(path))
    paper = tuple(int(value) for value in np.median(rim(np.asarray(image)), axis=0))
    return png_bytes(ImageOps.pad(image, (side, side), color=paper))


def png_bytes(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue()


def places_on_picture(points: np.ndarray, shape: tuple[int, ...]) -> list[list[float]]:
    """Turn (row, column) in an array of this shape into fractions (x, y) of its square picture."""
    fractions = 0.5 + (points + 0.5 - np.array(shape) / 2) / max(shape)
    return fractions[:, ::-1].round(4).tolist()
