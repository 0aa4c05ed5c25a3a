"""Rules that hold across the operations: layouts, element types, and which names are public."""

import importlib

import numpy as np
import pytest

import subtexel as stx
from references import noise

CAMERA = stx.Camera([[50, 0, 8], [0, 50, 6], [0, 0, 1]], [-0.1], width=16, height=12)
RIG = stx.stereo.Rig(CAMERA, CAMERA, T=[-0.1, 0, 0])
WITH_NEAREST = {
    "resize": lambda it, **more: stx.resize(it, width=9, height=7, filter="nearest", **more),
    "list": lambda it, **more: stx.resize(
        [it, it[2:]], width=9, height=7, filter="nearest", **more
    ),
    "warp": lambda it, **more: stx.warp(it, [[1, 0, 2], [0, 1, 0]], filter="nearest", **more),
    "rotate": lambda it, **more: stx.rotate(it, 30, filter="nearest", **more),
    "remap": lambda it, **more: stx.remap(it, CAMERA.map(), filter="nearest", **more),
}


@pytest.mark.parametrize("function", [CAMERA.points, RIG.points, RIG.depth])
def test_depths_and_disparities_take_a_layout(place, function):
    batch = noise((2, 12, 16, 1), "float32") + 1
    expected = function(batch).transpose(0, 3, 1, 2)
    planar = place.put(batch.transpose(0, 3, 1, 2))
    assert np.array_equal(place.get(function(planar, layout="chw")), expected)
    assert np.array_equal(place.get(function(planar[1], layout="chw")), expected[1])
    assert np.array_equal(place.get(function(planar[1, 0], layout="chw")), expected[1].squeeze())
    with pytest.raises(ValueError, match=r"give \(H, W\) or \(N, 1, H, W\)"):
        function(batch, layout="chw")
    with pytest.raises(ValueError, match="layout"):
        function(batch[0, ..., 0], layout="cwh")


@pytest.mark.parametrize("name", WITH_NEAREST)
@pytest.mark.parametrize("dtype", ["M8[s]", "m8[ns]", "S1", "U1", [("a", "u1"), ("b", "i1")]])
def test_nearest_takes_any_element_of_1_to_8_bytes(name, dtype):
    bits = (noise((12, 16)) % 100).astype(f"i{np.dtype(dtype).itemsize}")[::-1]
    result = WITH_NEAREST[name](bits.view(dtype))
    assert result.dtype == dtype
    assert result.tobytes() == WITH_NEAREST[name](bits).tobytes()
    out = np.zeros_like(result)
    assert WITH_NEAREST[name](bits.view(dtype), out=out) is out
    assert out.tobytes() == result.tobytes()


@pytest.mark.parametrize("place", ["torch-cpu", "torch-cuda"], indirect=True)
def test_nearest_takes_floats_of_8_bits(place):
    bits = noise((12, 16))
    result = WITH_NEAREST["resize"](place.put(bits).view(place.torch.float8_e4m3fn))
    assert result.dtype == place.torch.float8_e4m3fn
    assert np.array_equal(place.get(result.view(place.torch.uint8)), WITH_NEAREST["resize"](bits))


def test_nearest_refuses_objects_other_sizes_and_mixed_types():
    for dtype in (object, "S3", "complex128"):
        with pytest.raises(TypeError, match="not supported"):
            WITH_NEAREST["resize"](np.zeros((4, 4), dtype))
    seconds, days = np.zeros((4, 4), "M8[s]"), np.zeros((4, 4), "M8[D]")
    with pytest.raises(TypeError, match=r"images\[1\] has the type datetime64\[D\]"):
        stx.resize([seconds, days], scale=1, filter="nearest")
    with pytest.raises(TypeError, match="out has the type"):
        stx.resize(seconds, filter="nearest", out=days)


@pytest.mark.parametrize("name", ["subtexel", "subtexel.stereo", "subtexel.torch_ops"])
def test_a_module_has_no_public_names_but_those_it_lists(name):
    if name.endswith("torch_ops"):
        pytest.importorskip("torch", reason="torch is not installed")
    module = importlib.import_module(name)
    public = {it for it in vars(module) if not it.startswith("_")}
    assert public - {"torch_ops"} == set(module.__all__)
