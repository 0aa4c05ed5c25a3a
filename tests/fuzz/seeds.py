"""Small files of every kind, from which the fuzzer and the seeded mutations both start."""

import io
from collections.abc import Iterator

import handmade
import numpy as np
import pillow_heif
import tifffile
from PIL import Image, PngImagePlugin

PIXELS = np.random.default_rng(0).integers(0, 256, (9, 17, 4), np.uint8)
MATRIX = "500 0 320 0 500 240 0 0 1"
PROJECTION = "500 0 320 {} 0 500 240 0 0 0 1 0"
RIG = {"M1": MATRIX, "M2": MATRIX, "D1": "-.1 .01 0 0 0", "D2": "0 0 0 0", "T": "-1 0 0"}
RIG |= {"R": "1 0 0 0 1 0 0 0 1", "image_size": "640 480"}


def saved(mode: str, format: str, **options: object) -> bytes:
    exif = Image.Exif()
    exif.update({0x010F: "Maker", 0x0112: 6, 0x8769: {0x829A: 0.5}, 0x8825: {1: "N"}})
    file = io.BytesIO()
    Image.fromarray(PIXELS).convert(mode).save(file, format, exif=exif.tobytes(), **options)
    return file.getvalue()


def tiffs() -> Iterator[bytes]:
    yield from (saved(mode, "tiff") for mode in ("1", "P", "CMYK", "YCbCr", "F", "I"))
    for options in (
        {"tile": (16, 16), "extrasamples": ["assocalpha"]},
        {"bigtiff": True, "byteorder": ">", "rowsperstrip": 2},
        {"planarconfig": "separate", "photometric": "miniswhite"},
        {"tile": (16, 16), "photometric": "cielab", "compression": "zlib"},
    ):
        file = io.BytesIO()
        tifffile.imwrite(file, PIXELS.astype("u2"), **options)
        yield file.getvalue()


def images() -> Iterator[bytes]:
    yield from tiffs()
    for codec in handmade.CODECS:
        pixels = handmade.picture_for(codec, 17, 21)
        yield from (handmade.tiff(codec, pixels, tiled).file() for tiled in (False, True))
    yield from (saved("RGB", "jpeg"), handmade.lossless_jpeg(PIXELS[..., 0]))
    yield from (saved("RGB", "webp", lossless=True), saved("LA", "png"), saved("1", "png"))
    yield saved("RGB", "webp", save_all=True, append_images=[Image.fromarray(PIXELS[::-1])])
    yield from (saved(mode, "ppm") for mode in ("1", "L", "RGB", "I", "F"))
    yield from (b"P1 3 1 101", b"P2 2 1 # note\n1023 0 1023", b"P3 1 1 15 0 5 15")
    yield from (saved("P", "png"), saved("RGB", "png", transparency=(1, 2, 3)))
    yield from (saved("RGBA", "webp"), saved("CMYK", "jpeg"), saved("L", "jpeg", progressive=True))
    yield from newer_kinds()


def newer_kinds() -> Iterator[bytes]:
    frames = {"save_all": True, "append_images": [Image.fromarray(PIXELS[::-1] // 2)] * 2}
    yield from (saved("RGBA", it, **frames, disposal=2, blend=1) for it in ("png", "gif", "tiff"))
    yield saved("RGB", "mpo", save_all=True, append_images=[Image.fromarray(PIXELS[..., 0])])
    yield from (saved("P", "gif", interlace=True), saved("RGBA", "avif"), saved("L", "avif"))
    yield from (saved(mode, "bmp") for mode in ("1", "P", "RGB"))
    runs, colours = (
        bytes([3, 1, 0, 3, 2, 3, 4, 0, 0, 2, 1, 1, 2, 9, 0, 1]),
        PIXELS[0, :16].tobytes(),
    )
    yield from (handmade.bmp(8, 3, 16 // 2**it, runs, it, colours) for it in (1, 2))
    yield handmade.bmp(
        2, -2, 32, colours, 3, b"", (0xFF, 0xFF00, 0xFF0000, 0xFF000000), 124, b"icc"
    )
    text = PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", '<a tiff:ImageWidth="17"/>', zip=True)
    text.add_text("Raw profile type exif", "\nexif\n8\n49492a0008000000\n")
    yield saved("L", "png", pnginfo=text, dpi=(300, 300), icc_profile=handmade.grey_profile(1.8))
    for name, content in (
        (b"gAMA", b"\0\1\0\0"),
        (b"cHRM", b"\0\0\x7a\x26" * 8),
        (b"cICP", b"\x09\x10\0\1"),
    ):
        yield handmade.with_png_chunks(saved("RGB", "png"), handmade.png_chunk(name, content))
    file = io.BytesIO()
    bands = {"photometric": "minisblack", "planarconfig": "contig"}
    tifffile.imwrite(
        file, np.dstack([PIXELS] * 2).astype("i2"), **bands, extratags=[(42113, "s", 0, "7")]
    )
    yield file.getvalue()


def heics() -> Iterator[bytes]:
    for mode in ("L", "RGBA"):
        file, exif = io.BytesIO(), Image.Exif()
        exif[0x0112] = 5
        pillow_heif.from_pillow(Image.fromarray(PIXELS).convert(mode)).save(
            file, exif=exif.tobytes()
        )
        yield file.getvalue()


def baseline_jpegs() -> Iterator[bytes]:
    yield saved("L", "jpeg", icc_profile=b"profile", comment=b"note")
    yield saved("RGB", "jpeg", subsampling=1, restart_marker_blocks=1)
    yield from (saved("RGB", "jpeg", optimize=True), saved("RGB", "jpeg", keep_rgb=True))


def calibrations() -> Iterator[str]:
    yield "%YAML:1.0\n" + "".join(
        f"{key}: !!opencv-matrix\n  data: [{text.replace(' ', ',')}]\n" for key, text in RIG.items()
    )
    yield "<s>" + "".join(f"<{key}><data>{it}</data></{key}>" for key, it in RIG.items()) + "</s>"
    yield f"cam0=[{MATRIX}]\ncam1=[{MATRIX}]\ndoffs=2\nbaseline=150\nwidth=640\nheight=480\n"
    yield f"P0: {PROJECTION.format(0)}\nP1: {PROJECTION.format(-50)}\n"
    yield f"K: {MATRIX}\nD: 0 .1 0 0\nP: {PROJECTION.format(0)}\ndistortion_model: equidistant\n"
    yield (
        "{// a\n"
        + ",/* b */".join(f'"{key}": [[{text.replace(" ", ",")}]]' for key, text in RIG.items())
        + "}"
    )
    yield f"K: {MATRIX}\nD: 0\nbinning_x: 2\nroi: {{x_offset: 4, width: 64}}\nfisheye_model: true"
    lens = "  intrinsics: &k [500, 500, 320, 240]\n  distortion_coeffs: [0, .1, 0, 0]\n"
    lens += "  resolution: [1280, 720]\n"
    for key in ("T_cn_cnm1", "T_cam_imu", "T_BS"):
        yield "".join(f"cam{n}:\n{lens}  {key}: [1 0 0 {n}, 0 1 0 0, 0 0 1 0]\n" for n in range(3))
    yield "".join(
        f"[image]\nwidth\n640\nheight\n480\n[a]\ncamera matrix\n{MATRIX}\n"
        f"distortion\n0 0 0 0 0\nprojection\n{PROJECTION.format(it)}\n"
        for it in (0, -50)
    )
    zed = "_CAM_HD]\nfx=700\nfy=700\ncx=640\ncy=360\nk1=-.17 ; a\nk2=.02\n"
    yield f"[LEFT{zed}[RIGHT{zed}[STEREO]\nBaseline=120\nTY=1\nCV_HD=.02\n"
    yield "# a\n1 OPENCV_FISHEYE 640 480 500 500 320 240 0 .1 0 0\n2 PINHOLE 8 6 5 5 4 3\n"
    yield f"P2 {PROJECTION.format(0)}\nP3 {PROJECTION.format(-50)}\nR_rect {MATRIX}\n"


def cubes() -> Iterator[str]:
    yield 'TITLE "a"\r\nLUT_3D_SIZE 2\nDOMAIN_MIN 0 0 0\nDOMAIN_MAX 2 2 2\n' + "0 .5 1\n" * 8
    yield "LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 2\nLUT_3D_SIZE 2 # note\n" + "0 1e-3 +1\n" * 10


def seeds_by_harness() -> dict[str, list[bytes]]:
    makers = {"calibration": calibrations, "cube": cubes, "image": images, "tiff_exif": tiffs}
    makers |= {"heif_boxes": heics, "jpeg_markers": baseline_jpegs}
    return {
        name: [file.encode() if isinstance(file, str) else file for file in files()]
        for name, files in makers.items()
    }
