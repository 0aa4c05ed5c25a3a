"""The calls that a new record holds, as Python text over the names of `inputs`.

Options are drawn at random, and the recorder passes over the mixtures that the release refuses.
A record keeps the text of its calls, so changing this file does not affect older ones.
"""

import itertools
import random

TYPES = ("u1", "u1", "u2", "f2", "f4")
FILTER_TYPES = (*TYPES, "i2")
MEMORIES = ("packed", "packed", "packed", "pitched", "sparse", "transposed", "reversed")
SIZES = ((37, 53), (64, 96), (71, 29), (45, 301), (130, 67), (3, 5), (1, 40), (33, 1))
FILTERS = ("nearest", "area", "box", "linear", "hamming", "cubic", "mitchell", "lanczos")
SAMPLERS = ("nearest", "linear", "cubic", "lanczos")
BORDERS = ("constant", "replicate", "reflect", "reflect101", "wrap")
MATCHES = ("pillow", "opencv", "torch")
PIXELS = {"gray": 1, "rgb": 3, "bgr": 3, "rgba": 4, "bgra": 4}
YUV = ("nv12", "i420", "yuyv")
FORMATS = (*PIXELS, *YUV, "bayer_rggb", "bayer_bggr", "bayer_grbg", "bayer_gbrg")
CODINGS = {"matrix": ("bt601", "bt709", "bt2020"), "range": ("limited", "full")}

PICKLES = {
    "pinhole": "camera(14, width=61, height=43)",
    "fisheye": "camera(4, model='fisheye', R=np.eye(3), P=[[50, 0, 30], [0, 50, 21], [0, 0, 1]])",
    "rig": "rig()",
    "lut": "lut(5, 3, ((0, 0.125, 0), (1, 1, 2)))",
    "curves": "lut(4, 0)",
    "zoomed": "stx.stereo.Rig(*[camera(5, width=61, height=43)] * 2, T=[-0.5, 0, 0], alpha=0.5)",
}

_random = random.Random(0)


class Code(str):
    """Text that goes into a call as it is, without quotes."""

    __repr__ = str.__str__


def pick(*choices):
    return _random.choice(choices)


def some(chance=0.4, **choices):
    """Each option with this chance, at one of its choices."""
    return {name: pick(*it) for name, it in choices.items() if _random.random() < chance}


def call(function, *arguments, **options):
    parts = [*map(repr, arguments), *(f"{name}={value!r}" for name, value in options.items())]
    return Code(f"{function}({', '.join(parts)})")


def image(dtype, shape, **options):
    memory = pick(*MEMORIES)
    return call("image", dtype, shape, *[memory] * (memory != "packed"), **options)


def any_image(types=TYPES, channels=(1, 2, 3, 3, 4, 4, 6), sizes=SIZES):
    """An image or a batch, the layout that it needs, and its channels."""
    count, size, batch = pick(*channels), pick(*sizes), pick((), (), (), (3,))
    if _random.random() < 0.15:
        return call("image", pick(*types), (*batch, count, *size)), {"layout": "chw"}, count
    shape = size if count == 1 and not batch else (*batch, *size, count)
    return image(pick(*types), shape), {"layout": "hwc"} if count > 4 else {}, count


def fills(channels):
    return 1, 0.5, 200, tuple(range(3, 3 + 40 * channels, 40))


def alphas(channels):
    return ("straight",) if channels in (2, 4) else ("none",)


def frame(format, size, dtype="u1", **seed):
    """One picture of any format. YUV comes in planes if its size is odd, and at times otherwise."""
    height, width = size
    if format not in YUV:
        return image(dtype, (*size, PIXELS[format]) if format in PIXELS else size, **seed)
    if height % 2 == 0 and width % 2 == 0 and pick(True, True, False):
        return image("u1", (*size, 2) if format == "yuyv" else (height * 3 // 2, width), **seed)
    half = (height if format == "yuyv" else (height + 1) // 2, (width + 1) // 2)
    if format == "nv12":
        return image("u1", size, **seed), image("u1", (*half, 2))
    return image("u1", size, **seed), image("u1", half), image("u1", half, seed=1)


def resize():
    for dtype, filter, size in itertools.product(TYPES[1:], FILTERS, ((17, 23), (150, 77))):
        source = image(dtype, (64, 96, pick(1, 3, 4)))
        yield call("stx.resize", source, width=size[0], height=size[1], filter=filter)
    for match, filter, scale in itertools.product(MATCHES, FILTERS, (0.37, 1.6)):
        options = {"filter": filter, "match": match, **some(antialias=[False])}
        yield call("stx.resize", image("u1", (37, 53, pick(1, 3, 4))), scale=scale, **options)
    for _ in range(150):
        source, layout, channels = any_image()
        box = {"width": pick(1, 16, 31, 140), "height": pick(2, 24, 45, 97)}
        fitted = {
            **box,
            "fit": pick("contain", "cover", "pad", "pad"),
            "fill": pick(*fills(channels)),
        }
        size = pick(box, fitted, fitted, {"width": 40}, {"scale": 0.5}, {"shorter_side": 19})
        options = some(0.8, filter=FILTERS) | some(alpha=alphas(channels))
        options |= some(0.15, antialias=[False], enlarge=[False], linear_light=[True])
        options |= some(0.15, crop=[(2, 1, 27, 30)], box=[(0.5, 1.25, 20, 22.5)], match=MATCHES)
        yield call("stx.resize", source, **size, **options, **layout)
    # Tall images go vertically first, and large ones take several bands and tiles.
    for shape, width, height in (
        ((1300, 9, 3), 5, 40),
        ((900, 7), 20, 31),
        ((540, 961, 3), 224, 127),
        ((300, 1100, 4), 9, 5),
        ((90, 120, 3), 701, 523),
    ):
        for dtype, filter in (("u1", "linear"), ("u1", "lanczos"), ("f4", "cubic")):
            yield call("stx.resize", image(dtype, shape), width=width, height=height, filter=filter)
    for dtype, memory in itertools.product(("u1", "f2"), MEMORIES[2:]):
        out = call("image", dtype, (2, 21, 34, 3), memory)
        yield call("stx.resize", image(dtype, (2, 50, 40, 3)), fit="pad", fill=(1, 2, 3), out=out)
    yield "stx.resize(it := image('u1', (40, 50, 3)), out=it[5:25, 5:35])"
    for fit in ("stretch", "contain", "cover", "pad"):
        yield call("stx.placement", source_width=97, source_height=40, width=32, height=31, fit=fit)


def _preprocess(dtype, flips=True):
    source, target = pick(*FORMATS, *["rgb"] * 9, *YUV), pick(*PIXELS, "rgb", "rgb", "rgb")
    stored, channels, count = pick(*TYPES, "u1"), PIXELS[target], pick(1, 2, 3)
    sizes = [*SIZES[:5], (48, 32)]
    if source in PIXELS and pick(True, False):
        images = image(stored, (count, *pick(*sizes), PIXELS[source]))
    else:
        sizes = pick(sizes, sizes, [(64, 96)], [(1300, 12), (1300, 12), (40, 30)])
        images = [frame(source, pick(*sizes), stored, seed=index) for index in range(count)]
    options = {"width": pick(24, 33, 80), "height": pick(17, 32, 70), "dtype": dtype}
    options |= {"source": source, "target": target} if (source, target) != ("rgb", "rgb") else {}
    centred = {"shorter_side": pick(20, 37, 85), **some(crop_rounding=["even", "floor"])}
    options |= pick({}, {}, centred, {"fit": "cover"}, {"fit": "pad"})
    if "shorter_side" in options or options.get("fit") == "pad":
        options |= some(0.7, fill=fills(channels))
    options |= some(0.6, filter=FILTERS) | some(0.15, antialias=[False], match=MATCHES)
    crops = [pick(None, (1, 3, 12, 28), (2, 0, 10, 20)) for _ in range(count)]
    options |= some(0.3, crops=[crops, [(1, 2, 11, 29)] * count])
    if flips:
        options |= some(flips=[[True, False, True][:count], [True] * count], out_layout=["hwc"])
    if source in YUV:
        options |= some(**CODINGS)
    if "float" in dtype:
        each = (0.485, 0.456, 0.406, 0.5)[:channels]
        options |= some(0.6, mean=[0.5, each], std=[0.25, each])
    return call("stx.preprocess", images, **options)


def preprocess():
    for _ in range(220):
        yield _preprocess(pick("float32", "float32", "float16", "uint8", "uint16"))
    for dtype, filter in itertools.product(("uint8", "float32"), ("linear", "cubic", "area")):
        small = {"width": 7, "height": 40, "filter": filter, "dtype": dtype}
        yield call("stx.preprocess", image("u1", (2, 1300, 9, 3)), flips=[True, False], **small)
        yield call("stx.preprocess", call("image", "u1", (2, 3, 50, 61)), layout="chw", **small)
        large = {**small, "width": 224, "height": 224, "shorter_side": 256}
        yield call("stx.preprocess", image("u1", (375, 500, 3)), **large)
    many = Code("[image('u1', (20 + n, 60 - n, 3)) for n in range(40)]")
    yield call(
        "stx.preprocess", many, width=16, height=16, fit="pad", flips=Code("[True, False] * 20")
    )
    for memory in MEMORIES[2:]:
        out = call("image", "f4", (2, 20, 30, 3), memory)
        options = {"width": 30, "height": 20, "fit": "pad", "out_layout": "hwc", "out": out}
        yield call("stx.preprocess", image("u1", (2, 50, 40, 3)), **options)


def bfloat16():
    for _ in range(20):
        yield _preprocess("bfloat16", flips=False)


def convert():
    for source, target in itertools.product(FORMATS, FORMATS):
        options = some(**CODINGS) if source in YUV or target in YUV else {}
        options |= some(chroma=["nearest", "linear"]) if source in YUV else {}
        options |= some(dtype=TYPES) if target not in YUV else {}
        options |= some(fill=[1]) if target in ("rgba", "bgra") else {}
        picture = frame(source, pick((37, 53), (64, 96), (6, 302)), pick(*TYPES))
        yield call("stx.convert", picture, source, target, **options)
    for old, new in itertools.product(TYPES[1:], TYPES[1:]):
        yield call("stx.convert", image(old, (2, 9, 131, 3)), "rgb", "bgra", dtype=new)


def _sampling(channels):
    options = some(0.7, filter=SAMPLERS, border=BORDERS) | some(fill=fills(channels))
    if options.get("filter", "linear") in SAMPLERS[:2]:
        options |= some(0.25, precision=["texture"])
    return options | some(0.1, fetch=["auto", "global"])


def _warping(channels):
    options = _sampling(channels)
    return (
        options
        if "precision" in options
        else options | some(0.25, antialias=[True], alpha=alphas(channels))
    )


def sample():
    for _ in range(40):
        source, layout, channels = any_image()
        extent, normalized = pick((60, {}), (400, {}), (1, {"normalized": True}))
        points = call("points", pick("f4", "f8"), pick((50, 2), (9, 35, 2)), extent)
        yield call("stx.sample", source, points, **normalized, **_sampling(channels), **layout)
    yield "stx.sample(image('u1', (9, 9)), holes('f4', (300, 2)), fill=7)"
    for _ in range(16):
        table = image(pick(*TYPES), pick((17, 1), (256, 3)))
        options = some(0.6, filter=SAMPLERS, domain=[(2, 15.5)]) | some(0.2, precision=["texture"])
        if "precision" in options:
            table = call("noise", pick(*TYPES), (17, 2))
        yield call("stx.lookup", table, call("points", pick("f4", "f8"), (7, 33), 20), **options)


def warp():
    """No antialiased call here shrinks by more than 8 times."""
    for _ in range(110):
        source, layout, channels = any_image(sizes=SIZES[:5])
        size = pick({}, {"width": 75, "height": 41}) | some(0.2, inverse=[True])
        matrix = Code(f"matrices(9, {pick(2, 3)})[{_random.randrange(9)}]")
        grid = call("grid", pick("f4", "f8"), 33, 70, pick(0.5, 1, 2.5))
        function, argument, options = pick(
            ("stx.warp", matrix, size),
            ("stx.warp", matrix, size),
            ("stx.rotate", pick(90, 180, 30, -7.5), pick(size, {"expand": True})),
            ("stx.remap", grid, {}),
        )
        yield call(function, source, argument, **options, **_warping(channels), **layout)
    for count, rows in itertools.product((2, 8, 9, 17, 70, 300), (2, 3)):
        for channels in (pick(1, 3), pick(2, 4, 6)):
            source = image(pick(*TYPES), (count, 21, 26, channels))
            each = call("matrices", count, rows)
            yield call("stx.warp", source, each, **_warping(channels), layout="hwc")
    for dtype in TYPES[1:]:
        shrink = [[0.25, 0.05, 0], [-0.05, 0.3, 2]]
        source = image(dtype, (130, 167, 3))
        yield call("stx.warp", source, shrink, width=40, height=40, antialias=True)
        grids = call("points", "f4", (3, 20, 31, 2), 40)
        yield call("stx.remap", image(dtype, (3, 37, 53, 3)), grids, border="wrap")
        yield call("stx.rotate", image(dtype, (300, 420, 4)), 20, filter=pick(*SAMPLERS))
    yield "stx.rotate(image('u1', (64, 96, 4)), 10, precision='texture', fetch='texture')"
    yield "stx.rotate(it := image('u1', (40, 50, 3)), 45, out=it)"


def filters():
    windows = (1, 3, 3, 5, 7, 9, (3, 7), (21, 1), 35)
    for _ in range(26):
        kernel = call("noise", "f4", pick((3, 3), (5, 5), (2, 7), (1, 1), (13, 11), (41, 37)))
        across, down = (call("noise", "f4", (pick(1, 3, 4, 9, 31, 150),)) for _ in "xy")
        result = some(dtype=FILTER_TYPES)
        for function, arguments, options in (
            ("gaussian_blur", [pick(0.6, 1, 2.5, (3, 0.8), 11, 20)], some(0.2, size=windows)),
            ("box_blur", [pick(*windows, (4, 6), 101)], {}),
            ("median", [pick(*windows[:-1])], {}),
            (pick("erode", "dilate"), [pick(*windows, (4, 6), 101)], {}),
            ("correlate", [kernel], result),
            ("correlate_separable", [across, down], result),
            ("sobel", [pick("x", "y", "magnitude")], result | some(0.7, size=[3, 5, 7])),
        ):
            source, layout, channels = any_image(FILTER_TYPES)
            options = options | some(0.7, border=BORDERS)
            if options.get("border") == "constant":
                options |= {"fill": pick(*fills(channels))}
            if function.endswith("blur"):
                options |= some(alpha=alphas(channels))
            yield call(f"stx.{function}", source, *arguments, **options, **layout)
    for _ in range(16):
        source, layout, _ = any_image(FILTER_TYPES)
        yield call("stx.integral", source, **some(dtype=["i4", "i8", "f4", "f8"]), **layout)
    for function in ("gaussian_blur", "box_blur", "median", "erode", "dilate"):
        yield call(f"stx.{function}", call("holes", "f4", (40, 70)), 3)
        yield f"stx.{function}(it := image('u1', (200, 330, 3)), 5, out=it)"


def apply_lut():
    for _ in range(45):
        source, layout, _ = any_image(channels=(3, 4))
        sizes = pick((0, 2), (0, 17), (0, 33), (0, 45), (2, 0), (1024, 0), (16, 9))
        table = call("lut", *sizes, *pick((), (), [(-0.25, 1.5)], [((0, 0.1, 0), (1, 1, 2))]))
        yield call(
            "stx.apply_lut", source, table, **some(filter=["tetrahedral", "linear"]), **layout
        )
    for dtype in TYPES[1:]:
        curve = Code("stx.Lut(table_1d=noise('f4', (33,)))")
        yield call("stx.apply_lut", image(dtype, (37, 53, pick(1, 2))), curve)
    for channels, columns in ((1, ()), (2, (2,)), (3, ()), (3, (3,)), (4, (3,)), (4, (4,))):
        levels = call("noise", "u1", (256, *columns))
        yield call("stx.apply_lut", image("u1", (45, 301, channels)), levels)
    yield "stx.apply_lut(image('u1', (300, 420, 3)), lut(0, 17))"
    yield "stx.apply_lut(image('u1', (9, 70, 3)), image('u1', (256, 3)))"
    yield "stx.apply_lut(holes('f4', (40, 70, 3)), lut(16, 9))"


def cameras():
    lenses = [call("camera", count) for count in (0, 5, 8, 12, 14)]
    for lens in (*lenses, call("camera", 4, model="fisheye"), PICKLES["fisheye"]):
        yield f"{lens}.map(width=61, height=43)"
        for _ in range(3):
            source, layout, channels = any_image(sizes=[(43, 61)])
            yield call(f"{lens}.undistort", source, **_warping(channels), **layout)
    for pair in ("rig()", "rig(4, model='fisheye')"):
        yield f"fields({pair})"
        views = image("u1", (43, 61, 3)), image("u1", (43, 61, 3), seed=1)
        yield call(f"{pair}.rectify", *views, filter="cubic")
        for method in ("depth", "points"):
            yield call(f"{pair}.{method}", call("holes", "f4", (43, 61)))
            yield call(f"{pair}.{method}", image("f4", (2, 43, 61, 1)))


def stereo():
    for _ in range(30):
        dtype, shape = pick(*TYPES), pick((21, 47), (9, 130, 3), (2, 17, 33, 4), (1, 3, 1))
        options = some(0.7, cost=["ad", "sd", "census"], window=[3, 9], min_disparity=[-3, 5])
        pair = image(dtype, shape), image(dtype, shape, seed=1)
        yield call("stx.stereo.cost_volume", *pair, num_disparities=pick(1, 7, 40), **options)
    # The matcher may get better, so only the shape of its result is held.
    for method, quality in itertools.product(("sgm", "bm"), ("fast", "balanced", "best")):
        pair = [call("image", "u1", (21, 47))] * 2
        yield call("stx.stereo.match", *pair, method=method, quality=quality) + ".shape"


def pickles():
    for name in PICKLES:
        yield f"fields(pickled({name!r}))"
    yield "pickled('pinhole').undistort(image('u1', (43, 61, 3)))"
    yield "pickled('fisheye').undistort(image('f4', (43, 61)))"
    yield "pickled('rig').points(image('f4', (43, 61)))"
    yield "stx.apply_lut(image('u1', (43, 61, 3)), pickled('lut'))"


def files():
    """Lossless formats only, so that no result depends on a codec's version."""
    for extension, dtype in itertools.product(("png", "tiff", "ppm", "pfm"), TYPES[1:]):
        shape = pick((7, 9), (7, 9, 3), (7, 9, 4))
        if dtype[0] == "u" or extension in ("tiff", "pfm"):
            yield call("stored", extension, call("noise", dtype, shape), background=1)
    yield "stored('webp', noise('u1', (7, 9, 4)), quality=100)"
    yield "stx.read(b'P2 2 1 1023 5 1000', orient=False, color='srgb', max_pixels=2, draft=1)"
    yield "fields(stx.read_lut(CUBE.encode()))"
    yield "fields(stx.read_camera(text_file(ROS)))"
    yield "fields(stx.stereo.read_calibration(text_file(KITTI)))"
    yield "fields(stx.stereo.read_calibration(text_file(KITTI), kitti_gray=True))"
    yield "cloud(holes('f4', (9, 11, 3)), noise('u1', (9, 11, 3)))"
    yield "[type(stx.info()[it]).__name__ for it in ('version', 'vector_target', 'gpus')]"
    yield "stx.info()['built_with_cuda'] in (True, False), stx.__version__.count('.')"


def lists_and_types():
    pair = "[image('u1', (37, 53, 3)), image('u1', (20, 31, 3))]"
    batch = "image('u1', (2, 21, 26, 3))"
    yield f"stx.resize({pair}, width=16, height=24, fit='pad')"
    yield f"stx.warp({pair}, matrices(2, 3), width=30, height=20)"
    yield f"stx.rotate({batch}, [90, -7.5])"
    yield f"stx.gaussian_blur({batch}, sigmas=[0, 1.5])"
    for source in (*(image(it, (21, 26)) for it in ("i1", "i4", "i8", "f8")), "mask((21, 26))"):
        yield f"stx.resize({source}, width=37, height=9, filter='nearest')"
        yield f"stx.warp({source}, matrices(1, 2)[0], filter='nearest')"
    for filter in FILTERS:
        yield call("stx.resize", image("i2", (37, 53)), width=20, height=60, filter=filter)
    for filter in SAMPLERS:
        yield call("stx.remap", image("i2", (37, 53)), call("grid", "f4", 33, 70), filter=filter)
    for shape, filter in itertools.product(((37, 53, 3), (1300, 9)), FILTERS[2:6]):
        options = {"width": 5, "height": 40, "filter": filter, "match": "pillow13"}
        yield call("stx.resize", image("u1", shape), **options)
    yield "stx.release_memory()"


def invalid():
    for dtype in ("u1", "u2", "i2"):
        source = f"gaps({dtype!r}, (43, 61))"
        for start in (
            f"stx.resize({source}, width=20, filter='area'",
            f"stx.resize({source}, width=90, height=90, fit='pad', filter='linear'",
            f"stx.warp({source}, matrices(1, 3)[0]",
            f"stx.rotate({source}, 30",
            f"stx.remap({source}, grid('f4', 33, 70)",
            f"camera(5).undistort({source}",
            f"stx.median({source}, 5",
            f"stx.box_blur({source}, (3, 5)",
            f"stx.gaussian_blur({source}, 1.5",
            f"stx.bilateral({source}, 5, 9000, 2",
        ):
            yield f"{start}, invalid=0)"
    yield "stx.median(holes('f4', (43, 61)), 3, invalid=np.nan)"


def camera_formats():
    yuv = {"nv21": (36, 40), "uyvy": (24, 40, 2), "i444": (72, 40), "p010": (36, 40)}
    for format, shape in {**yuv, "hsv": (24, 40, 3), "lab": (24, 40, 3)}.items():
        picture = image("u2" if format == "p010" else "u1", shape)
        yield call("stx.convert", picture, format, "rgb")
        yield call("stx.convert", image("u1", (24, 40, 3)), "bgr", format)
        if format in yuv:
            yield call("stx.convert", picture, format, "bgra", chroma="linear", siting="left")
            yield call("stx.preprocess", picture, width=9, height=8, source=format, dtype="uint8")
    yield "stx.convert(image('u1', (24, 40, 3)), 'rgb', 'nv12', siting='left')"
    for mosaic, dtype in itertools.product(FORMATS[-4:], ("u1", "u2")):
        yield call("stx.convert", image(dtype, (37, 53)), mosaic, "rgb", demosaic="malvar")
    for packing, bits in itertools.product(("mipi", "genicam"), (10, 12)):
        for formats in (("gray", "gray"), ("bayer_rggb", "rgb")):
            yield call("stx.convert", image("u1", (8, 60)), *formats, bits=bits, packing=packing)
    yield "stx.convert(image('u1', (9, 31)) // 4, 'gray', 'rgb', bits=6, dtype='u2')"
    yield "stx.convert(image('i2', (9, 31, 3)), 'rgb', 'bgr', dtype='u1')"
    yield "stx.convert(image('u2', (9, 31, 3)), 'rgb', 'bgr', dtype='i2')"


def augment():
    steps = [(name, 1.3) for name in ("brightness", "contrast", "saturation", "sharpness")]
    steps += [("hue", -0.05), ("gamma", 0.7), ("posterize", 4), ("solarize", 100)]
    steps += ["invert", "autocontrast", "equalize", "gray", ("pillow_blur", 1.5)]
    steps += [("affine", (0.9, 0.25, -2, -0.125, 1.1, 3), it, 7) for it in SAMPLERS[:3]]
    # The first step narrows the levels, so that autocontrast has something to do.
    for step, shape in itertools.product(steps, ((37, 53), (37, 53, 3))):
        yield call("stx.augment", image("u1", shape), [("contrast", 0.75), step])
    yield call("stx.augment", image("u1", (3, 21, 26, 3)), [steps[:5], [], steps[5:]])
    out = call("image", "u1", (3, 21, 26))
    yield call("stx.augment", out, steps[:2], layout="chw", out=out)


def framing():
    pair = Code("[image('u1', (37, 53, 3)), image('u1', (20, 11, 3))]")
    frame = {"width": 32, "height": 24}
    for options in (
        {"sizes": [(30, 9), (40, 20)]},
        {"sizes": [(30, 9), (40, 20)], "anchor": "top_left"},
        {"fit": "pad", "enlarge": False, "fill": 9},
        {"boxes": [[(0.5, 1.25, 30, 22.5), (-4, 9, 20, 45)], (1, 2, 9, 18)]},
    ):
        yield call("stx.preprocess", pair, **frame, **options, dtype="uint8")
    yield call("stx.preprocess", pair, **frame, fit="pad", fill="mean", mean=0.5, std=0.25)
    bands = image("u2", (37, 53, 6))
    yield call("stx.preprocess", bands, **frame, source=None, layout="hwc", dtype="uint16")
    for options in (
        {},
        {"shorter_side": 25, "crop_rounding": "floor"},
        {"crop": (1, 2, 65, 34), "flip": True},
        {"box": (-0.5, 2, 63.5, 50)},
        {"size": (20, 10), "anchor": "top_left"},
        {"crop": (0, 0, 8, 6), "fit": "pad", "enlarge": False},
    ):
        place = call("stx.placement", source_width=97, source_height=40, **frame, **options)
        yield f"(np.round({place}.matrix, 9) + 0.0).tolist()"


def vision():
    shapes = ((37, 53), (45, 301, 3), (2, 21, 26, 4))
    for dtype, shape in itertools.product(("u1", "u2"), shapes):
        unit, size = 1 if dtype == "u1" else 257, shape[-3:-1] if len(shape) > 2 else shape
        for function, arguments, options in (
            ("histogram", [], {}),
            ("histogram", [], {"bins": 8, "range": (16, 200 * unit), "mask": call("mask", size)}),
            ("threshold", [100 * unit], {}),
            ("threshold", ["otsu"], {"invert": True}),
            ("threshold_adaptive", [5, 3 * unit], {}),
            ("threshold_adaptive", [(7, 3), -2], {"invert": True}),
            ("clahe", [], {}),
            ("clahe", [], {"clip": 30, "tiles": (3, 2)}),
            ("canny", [300 * unit, 600 * unit], {}),
            ("canny", [2000 * unit, 5000 * unit], {"size": 5, "l2": True}),
            ("bilateral", [5, 90 * unit, 2], {}),
            ("bilateral", [7, 40, 3], {"guide": image("u1", size, seed=1)}),
            ("erode", [], {"footprint": [[0, 1, 1], [1, 0, 0]]}),
            ("dilate", [], {"footprint": [[0, 1, 1], [1, 0, 0], [0, 1, 0]]}),
            ("pyramid", [3], {}),
        ):
            yield call(f"stx.{function}", image(dtype, shape), *arguments, **options)
    yield "stx.histogram(holes('f4', (37, 53)), bins=16)"
    yield "stx.threshold(holes('f4', (37, 53)), 0.5)"
    planar = "image('u1', (3, 21, 26))"
    for start, out in (
        (f"histogram({planar}", "image('i8', (3, 256))"),
        (f"threshold({planar}, 99", planar),
        (f"threshold_adaptive({planar}, 3, 1", planar),
        (f"clahe({planar}", planar),
        (f"canny({planar}, 300, 600", "image('u1', (1, 21, 26))"),
        (f"bilateral({planar}, 3, 90, 2", planar),
        (f"pyramid({planar}, 2", f"[{planar}, image('u1', (3, 11, 13))]"),
        ("label(mask((1, 21, 26))", "image('i4', (1, 21, 26))"),
    ):
        yield f"stx.{start}, layout='chw', out={out})"
    for options in ({}, {"connectivity": 4}):
        labels = call("stx.label", call("mask", (37, 53)), **options)
        yield labels
        yield f"attributes(stx.regions({labels}), 'area box centroid')"
    yield "stx.regions(image('u1', (1, 9, 11)), layout='chw').area"


def geometry():
    for lens in ("camera(5, width=61, height=43)", "camera(4, model='fisheye')"):
        yield f"fields({lens}.scaled(0.5))"
        yield f"rounded({lens}.project(points('f8', (20, 3), 1) + 0.25), 6)"
        yield f"rounded({lens}.unproject(points('f8', (20, 2), 40)), 6)"
    yield "rounded(camera(0).project(image('f8', (9, 3)), out=image('f8', (9, 2))), 6)"
    yield "rounded(camera(0).unproject(image('f8', (9, 2)), out=image('f8', (9, 3))), 6)"
    yield "rounded(camera(5).points(gaps('u2', (43, 61)), scale=0.001)[::9, ::9], 2)"
    planar = "image('f4', (1, 43, 61)), layout='chw'"
    yield f"rounded(camera(0).points({planar}, out=image('f4', (3, 43, 61)))[:, ::9, ::9], 2)"
    yield from (f"rig().{method}({planar})" for method in ("depth", "points"))
    yield "fields(rig().scaled(0.5))"
    for alpha in (0, 1):
        lenses = "camera(5, width=61, height=43), camera(2, width=61, height=43)"
        yield f"fields(stx.stereo.Rig({lenses}, T=[-0.5, 0.01, 0], alpha={alpha}))"
    # Estimates may get better, so only their shapes and what is plain to see are held.
    pair = "image('u1', (43, 61)), image('u1', (43, 61)), num_disparities=8"
    for match in ("stx.stereo.match", "rig().match"):
        yield f"[tuple(it.shape) for it in {match}({pair}, confidence=True, white=200)]"
        yield f"tuple({match}({pair}, row_offset=0.5).shape)"
        masked = f"{match}({pair}, mask=mask((43, 61)))[~mask((43, 61))]"
        yield f"rounded({masked}, 0)"
    scene = "(it := image('u1', (1, 102, 205)))[:, 2:, 5:], it[:, :-2, :-5]"
    found = f"stx.stereo.misalignment({scene}, num_disparities=16, layout='chw')"
    yield f"round((found := {found}).rows), found.swapped"
    yield f"tuple(stx.stereo.match({scene}, row_offset='auto', layout='chw').shape)"


def decoding():
    """Files that are read onto the device under test, and images that are encoded from it."""
    for target in PIXELS:
        yield f"stx.read(gif(2), target={target!r}, page=1, device=DEVICE)"
    yield "stx.read(gif(1), dtype='uint16', device=DEVICE)"
    yield "stx.read(gif(1), palette='indices', device=DEVICE)"
    yield "warned(lambda: stx.read(CUT_PGM.encode(), damaged='recover', device=DEVICE))"
    files = "[gif(1), b'no image', CUT_PGM.encode()]"
    frame = "width=8, height=6, fill=9, dtype='uint8', device=DEVICE"
    yield f"forgiving(stx.read_batch, {files}, device=DEVICE)"
    yield f"forgiving(stx.read_batch, {files}, max_pixels=9, device=DEVICE)"
    yield f"forgiving(stx.preprocess, {files}, {frame})"
    options = "target='gray', dtype='uint16', color='srgb', draft=2, device=DEVICE"
    for start in (f"read_batch, {files}, {options}", f"preprocess, {files}, {frame}"):
        yield f"warned(lambda: forgiving(stx.{start}, orient=False, damaged='recover'))"
    for format in ("png", "tiff", "pnm"):
        yield f"stx.read(stx.encode(image('u2', (7, 9, 3)), {format!r}))"
    yield "stx.read_batch(stx.encode(image('u1', (2, 4, 7, 9)), 'ppm', background=1, layout='chw'))"
    for subsampling in (None, "4:4:4", "4:2:2", "4:2:0"):
        file = call(
            "stx.encode", image("u1", (7, 9, 3)), "jpeg", quality=80, subsampling=subsampling
        )
        yield f"luma_sampling({file})"
    yield "[type(stx.decode_counts()[it]).__name__ for it in ('on_gpu', 'on_cpu')]"


def file_options():
    header = "'pages resolution xmp extra_bands no_data'"
    yield f"attributes(stx.read_metadata(gif(2), page=1), {header})"
    yield "np.asarray(stx.read_metadata(gif(1), palette='indices').palette)"
    old = "format='tiff', width=9, height=7, channels=5, dtype='uint8', depth=8, orientation=1"
    new = "pages=1, resolution=(300, 150), xmp=b'<x/>', extra_bands=2, no_data=7, palette=None"
    metadata = f"stx.Metadata({old}, icc_profile=None, exif=None, {new})"
    file = f"stx.encode(noise('u1', (7, 9, 5)), 'tiff', metadata={metadata}, layout='hwc')"
    yield f"attributes(stx.read_metadata({file}), {header})"
    written = "stx.write('a.jpg', noise('u1', (7, 9, 3)), subsampling='4:2:2')"
    yield f"{written}, luma_sampling(np.fromfile('a.jpg', 'u1').tobytes())"
    yield "fields(stx.read_camera(text_file(COLMAP), camera=1))"
    yield "fields(stx.read_camera(text_file(OPENCV), model='fisheye', size=(41, 31)))"
    for model, options in (
        ("fisheye", {"cameras": (1, 0)}),
        ("pinhole", {"size": (41, 31), "alpha": 0.5}),
    ):
        pair = call(
            "stx.stereo.read_calibration", Code("text_file(OPENCV)"), model=model, **options
        )
        yield f"warned(lambda: fields({pair}))[0]"
    yield "stx.read(piped('resize - - --format png --width 6', gif(1)))"
    keys = "path format width height channels dtype depth orientation pages resolution extra_bands"
    keys += " no_data icc_profile_bytes exif_bytes xmp_bytes"
    yield f"[json.loads(piped('info two.gif --json --page 1'))[it] for it in {keys!r}.split()]"


def pipelines():
    """Resizing follows the installed libraries, so of a resized result only the shape is held."""
    config = {"image_processor_type": "CLIPImageProcessor", "size": 20, "crop_size": 6}
    plain = {"do_resize": False, "do_rescale": False, "do_normalize": False}
    resizing, cropping = (call("stx.Pipeline.from_processor", config | it) for it in ({}, plain))
    yield f"tuple({resizing}([image('u1', (37, 53, 3))])['pixel_values'].shape)"
    yield f"{cropping}([gif(1), gif(2)], device=DEVICE, seed=1)['pixel_values'].tolist()"
    yield f"forgiving({cropping}, [gif(1), b'no image'])[1]"
    choices = f"{cropping}.draw([(9, 7)], seed=1)"
    yield f"{cropping}([gif(1)], choices={choices})['pixel_values'].tolist()"


GROUPS = (
    resize,
    preprocess,
    bfloat16,
    convert,
    sample,
    warp,
    filters,
    apply_lut,
    cameras,
    stereo,
    pickles,
    files,
    lists_and_types,
    invalid,
    camera_formats,
    augment,
    framing,
    vision,
    geometry,
    decoding,
    file_options,
    pipelines,
)
