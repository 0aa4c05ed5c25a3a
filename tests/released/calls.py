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
)
