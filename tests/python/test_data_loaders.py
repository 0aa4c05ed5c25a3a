"""Inside torch's worker processes."""

import os

import numpy as np
import pytest

import subtexel as stx
from references import assert_same, noise

torch = pytest.importorskip("torch", reason="torch is not installed")


class Pictures:
    """Spawned workers get it pickled, with its camera and its table."""

    def __init__(self):
        self.camera = stx.Camera([[300, 0, 200], [0, 300, 150], [0, 0, 1]], [-0.2, 0.05, 0, 0])
        self.lut = stx.Lut(table_3d=noise((5, 5, 5, 3), "float32"))

    def __len__(self):
        return 4

    def __getitem__(self, index):
        image = torch.from_numpy(noise((300, 400, 3), seed=index))
        image = stx.apply_lut(self.camera.undistort(image), self.lut)
        return stx.preprocess(image, width=64, height=48, mean=0.5, std=0.25)


@pytest.mark.parametrize("start", ["fork", "spawn"])
@pytest.mark.filterwarnings("ignore:.*fork")
def test_workers_give_the_parents_results(start):
    pictures = Pictures()
    expected = np.stack([pictures[index] for index in range(4)])
    if torch.cuda.is_available():  # a training loop has used its GPU by then
        stx.resize(torch.zeros((8, 8), device="cuda"), width=4)
    loader = torch.utils.data.DataLoader(
        pictures, batch_size=2, num_workers=2, multiprocessing_context=start, timeout=120
    )
    assert_same(torch.cat(list(loader)).numpy(), expected)


class ThreadCounts:
    def __len__(self):
        return 1

    def __getitem__(self, index):
        before = len(os.listdir("/proc/self/task"))
        stx.resize(np.zeros((2000, 2000, 3), "uint8"), width=900)
        return 1 + len(os.listdir("/proc/self/task")) - before


@pytest.mark.parametrize("start", ["fork", "spawn"])
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_worker_takes_one_thread(start):
    loader = torch.utils.data.DataLoader(
        ThreadCounts(), None, num_workers=1, multiprocessing_context=start, timeout=120
    )
    assert list(loader) == [1]


def test_a_lazily_negated_tensor_is_refused():
    negated = torch.ones(8, 8, dtype=torch.complex64).conj().imag
    with pytest.raises(TypeError, match="lazy tensor"):
        stx.resize(negated, scale=2)


def test_lazily_negated_integers_are_refused():
    with pytest.raises(TypeError, match="lazy tensor"):
        stx.resize(torch._neg_view(torch.ones(8, 8, dtype=torch.int16)), scale=2)


def test_a_tensor_that_requires_grad_is_named():
    images = [torch.zeros(8, 8, 3), torch.zeros(8, 8, 3, requires_grad=True)]
    with pytest.raises(ValueError, match=r"images\[1\] requires grad"):
        stx.preprocess(images, width=4, height=4)
