"""resize, preprocess and warp in graphs that torch records."""

import pytest

import subtexel as stx
from programs import output_of
from references import noise

torch = pytest.importorskip("torch", reason="torch is not installed")

SHEAR = [[1, 0.2, 0], [0, 1, 3]]
CALLS = {
    "resize": lambda x: stx.resize(
        x, width=9, height=7, filter="lanczos", fit="pad", fill=(1, 2, 3)
    ),
    "resize by a side": lambda x: stx.resize(x[0].permute(2, 0, 1), shorter_side=11, layout="chw"),
    "resize of a list": lambda x: stx.resize(
        [x[0], x[1, :9]], width=5, height=6, crop=(0, 0, 8, 8)
    ),
    "resize into out": lambda x: stx.resize(x, out=x.new_empty((2, 5, 6, 3))),
    "warp": lambda x: stx.warp(x, SHEAR, width=15, height=12, border="wrap"),
    "warp by a tensor": lambda x: stx.warp(x[0, ..., 0], torch.tensor(SHEAR)),
    "holes": lambda x: stx.warp(
        stx.resize(x // 99, width=9, filter="area", invalid=0), SHEAR, invalid=1
    ),
    "preprocess": lambda x: stx.preprocess(
        x,
        width=8,
        height=8,
        crops=[None, (1, 2, 9, 9)],
        flips=[True, False],
        mean=0.5,
        std=(1, 2, 1),
    ),
    "preprocess of boxes": lambda x: stx.preprocess(
        x[0], width=4, height=5, boxes=[(0, 0, 5.5, 5)] * 3, fill="mean", dtype=torch.float16
    ),
    "preprocess of a list": lambda x: stx.preprocess(
        [x[0], x[1, :9]], width=4, height=5, source=None, out_layout="hwc"
    ),
}


class Module(torch.nn.Module):
    def __init__(self, call):
        super().__init__()
        self.call = call

    def forward(self, x):
        return self.call(x).float() + 1


def made_by_fx(module, example, **options):
    from torch.fx.experimental.proxy_tensor import make_fx

    return make_fx(module, **options)(example)


TRACERS = {
    "compile": lambda module, _: torch.compile(module, fullgraph=True, backend="aot_eager"),
    "export": lambda module, example: torch.export.export(module, (example,)).module(),
    "make_fx": made_by_fx,
    "symbolic make_fx": lambda *given: made_by_fx(*given, tracing_mode="symbolic"),
}


@pytest.mark.parametrize("place", ["torch-cpu", "torch-cuda"], indirect=True)
@pytest.mark.parametrize("tracer", TRACERS)
@pytest.mark.parametrize("call", CALLS)
def test_a_graph_gives_the_eager_result_for_new_pixels(call, tracer, place):
    torch.compiler.reset()
    module = Module(CALLS[call])
    example, other = (place.put(noise((2, 20, 30, 3), seed=seed)) for seed in (0, 1))
    traced = TRACERS[tracer](module, example)
    assert torch.equal(traced(other), module(other))


def test_one_graph_serves_any_size():
    graphs = []

    def backend(graph, _):
        graphs.append(graph)
        return graph

    def call(x):
        return stx.preprocess(stx.resize(x, width=9, height=9), width=4, height=4)

    compiled = torch.compile(call, fullgraph=True, dynamic=True, backend=backend)
    for shape in [(2, 20, 30, 3), (5, 41, 17, 3)]:
        images = torch.from_numpy(noise(shape))
        assert torch.equal(compiled(images), call(images))
    assert len(graphs) == 1


def test_the_first_call_may_be_compiled_and_an_export_loads_elsewhere(tmp_path):
    start = "import subtexel as stx, torch; x = torch.full((4, 4, 3), 7, dtype=torch.uint8)\n"
    first = (
        "print(torch.compile(lambda x: stx.resize(x, width=1), fullgraph=True, backend='eager')(x))"
    )
    assert output_of(start + first) == "tensor([[[7, 7, 7]]], dtype=torch.uint8)"
    example = torch.zeros((4, 4, 3), dtype=torch.uint8)
    program = torch.export.export(Module(lambda x: stx.resize(x, width=1)), (example,))
    torch.export.save(program, path := tmp_path / "program.pt2")
    load = f"import subtexel.torch_ops; print(torch.export.load('{path}').module()(x))"
    assert output_of(start + load) == "tensor([[[8., 8., 8.]]])"
