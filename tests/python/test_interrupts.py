"""Ctrl-C ends a long call on the CPU. Each of these calls would run for many minutes."""

import pytest

from programs import output_of

PROGRAM = """
    import signal
    import numpy as np
    import subtexel as stx

    stx.set_num_threads({threads})
    small = np.arange(64 * 64, dtype="float32").reshape(64, 64)
    before = stx.gaussian_blur(small, 3)
    image = np.random.default_rng(0).random((3000, 3000), "float32")
    grid = np.random.default_rng(1).random((1000, 1000, 2), "float32") * 3000
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    try:
        {call}
    except KeyboardInterrupt:
        print("interrupted", (stx.gaussian_blur(small, 3) == before).all())
"""
CORRELATE = "stx.correlate(image, np.ones((901, 901)))"
CALLS = [
    CORRELATE,
    "stx.median(image, 801)",
    "stx.remap(image, grid, antialias=True)",
    "stx.preprocess([image] * 50_000, width=2, height=2, source='gray', target='gray')",
]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("call", CALLS, ids=["correlate", "median", "remap", "preprocess"])
def test_ctrl_c_raises_and_later_calls_are_right(call, threads):
    assert output_of(PROGRAM.format(threads=threads, call=call)) == "interrupted True"


def test_a_handler_may_call_the_library_and_let_the_call_go_on():
    program = """
        import signal
        import numpy as np
        import subtexel as stx

        stx.set_num_threads(2)
        image = np.random.default_rng(0).random((300, 600), "float32")
        weights = np.ones((201, 201))
        expected, blurred = stx.correlate(image, weights), stx.gaussian_blur(image, 3)
        inner = []

        def handler(*_):
            inner.append((stx.gaussian_blur(image, 3) == blurred).all())
            stx.release_memory()

        signal.signal(signal.SIGALRM, handler)
        signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
        result = stx.correlate(np.stack([image[..., None]] * 6), weights)
        signal.setitimer(signal.ITIMER_REAL, 0)
        print((result[..., 0] == expected).all(), set(map(bool, inner)))
    """
    assert output_of(program) == "True {True}"
