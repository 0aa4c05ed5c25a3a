import numpy as np
import pytest

import subtexel as stx
from references import KERNELS, TYPES, assert_same, assert_within, full_scale, noise

PAD_MODES = {
    "constant": "constant",
    "replicate": "edge",
    "reflect": "symmetric",
    "reflect101": "reflect",
    "wrap": "wrap",
}


def exact_sample(image, points, filter, border):
    margin = 40
    padded = np.pad(image.astype(float), [(margin, margin)] * 2 + [(0, 0)], PAD_MODES[border])
    across, down = (
        KERNELS[filter](np.arange(padded.shape[1 - axis]) - margin - points[:, axis, None])
        for axis in (0, 1)
    )
    sums = np.einsum("py,yxc,px->pc", down, padded, across, optimize=True)
    return sums / (across.sum(axis=1) * down.sum(axis=1))[:, None]


@pytest.mark.parametrize("border", PAD_MODES)
@pytest.mark.parametrize("filter", ["linear", "cubic", "lanczos"])
def test_samples_follow_float64(place, filter, border):
    points = np.random.default_rng(0).uniform(-25, 45, (600, 2))
    for channels, dtype in enumerate(TYPES, 1):
        image = noise((23, 31, channels), dtype)
        result = place.get(stx.sample(place.put(image), points, filter=filter, border=border))
        assert_within(result, exact_sample(image, points, filter, border), 1e-6 * full_scale(dtype))


def test_coordinates(place):
    image = place.put(np.array([[0, 100], [40, 200]], np.uint8))
    assert place.get(stx.sample(image, [[0.25, 0], [0, 1]])).tolist() == [25, 40]
    assert place.get(stx.sample(image, [[0.49, 0], [0.5, 0]], filter="nearest")).tolist() == [
        0,
        100,
    ]
    assert place.get(stx.sample(image, [[0.25, 0.25], [0.5, 0.5]], normalized=True)).tolist() == [
        0,
        85,
    ]


def test_the_points_axes_replace_height_and_width(place):
    batch = noise((2, 9, 11, 3))
    for shape in [(), (0,), (5,), (4, 5), (2, 3, 4)]:
        whole = np.random.default_rng(0).integers(0, 9, (*shape, 2))
        expected = batch[:, whole[..., 1], whole[..., 0]].astype(np.float32)
        for points in (whole, place.put(whole.astype(np.float32)), place.put(whole.astype(float))):
            assert_same(place.get(stx.sample(place.put(batch), points)), expected)
        assert_same(place.get(stx.sample(place.put(batch[0, ..., 0]), whole)), expected[0, ..., 0])
        planes = place.put(batch[0].transpose(2, 0, 1).copy())
        assert_same(
            place.get(stx.sample(planes, whole, layout="chw")), np.moveaxis(expected[0], -1, 0)
        )


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
@pytest.mark.parametrize("fetch", ["global", "texture"])
def test_recorded_fetches_are_reproduced(place, public_data, dtype, fetch):
    recorded = np.load(public_data / "texture-unit" / "bilinear.npz")
    texels, points = place.put(recorded[f"texels_{dtype}"]), recorded["coordinates"].astype(float)
    result = place.get(stx.sample(texels, points - 0.5, precision="texture", fetch=fetch))
    expected = recorded[f"fetched_{dtype}"]
    if dtype == "float32":
        np.testing.assert_array_max_ulp(result, expected, 2)
    else:
        levels = np.rint(result.astype(float) / full_scale(dtype) * 65535)
        assert_same((levels / 65535).astype(np.float32), expected)


def test_a_table_keeps_its_type_in_every_library(place):
    table, x = noise((9,)), np.linspace(0, 8, 50, dtype=np.float32)
    result = stx.lookup(place.put(table), place.put(x), precision="texture")
    assert_same(place.get(result), stx.lookup(table, x, precision="texture"))


def test_lookup(place):
    x = np.array([0, 0.25, 0.5, 0.75], np.float32)
    assert_same(stx.lookup([0, 1], x.tolist()), x)
    assert_same(place.get(stx.lookup([0, 1], place.put(x))), x)
    assert_same(place.get(stx.lookup(place.put(np.array([0, 1], np.uint8)), x.tolist())), x)
    table, x = noise((17, 3), "float32"), np.random.default_rng(0).uniform(-3, 6, (4, 5))
    expected = np.dstack([np.interp(x, np.linspace(-2, 5, 17), column) for column in table.T])
    assert_within(
        place.get(stx.lookup(place.put(table), place.put(x), domain=(-2, 5))), expected, 1e-6
    )
    assert stx.lookup([5], [-np.inf, 9]).tolist() == [5, 5]
    assert stx.lookup([0, 10, 30], np.arange(3)).tolist() == [0, 10, 30]


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda a: stx.sample(a, [1, 2, 3]), ValueError, r"points has the shape \(3,\)"),
        (lambda a: stx.sample(a, [["a", "b"]]), TypeError, "points has the type"),
        (lambda a: stx.sample(a, [[1, 2], [3]]), TypeError, "points is not an array"),
        (lambda a: stx.sample(a, [0, 0], border="mirror"), ValueError, "mirror.*reflect101"),
        (lambda a: stx.sample(a, [0, 0], out=a), TypeError, "float32"),
        (lambda a: stx.lookup([], 0), ValueError, r"table has the shape \(0,\)"),
        (lambda a: stx.lookup(a[0], 0, domain=3), TypeError, "domain=3"),
    ],
)
def test_bad_arguments(call, kind, message):
    with pytest.raises(kind, match=message):
        call(noise((4, 4)))
