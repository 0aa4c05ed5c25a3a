"""Whether torch is recording a graph, in which a call must appear as one of our operators."""

import sys
from typing import Any


def is_traced(images: Any) -> bool:
    """Say whether these are tensors that torch is tracing.

    Every eager call asks this, so the usual answer takes only a few calls into torch.
    """
    torch = sys.modules.get("torch")
    if torch is None:
        return False
    if not torch.compiler.is_dynamo_compiling():
        state = torch._C
        if not (state._len_torch_dispatch_stack() or state._len_torch_function_stack()):
            return False
        from torch.fx.experimental.proxy_tensor import get_proxy_mode

        if not (get_proxy_mode() or state._get_dispatch_mode(state._TorchDispatchModeKey.FAKE)):
            return False
    first = images[0] if isinstance(images, (list, tuple)) and images else images
    return isinstance(first, torch.Tensor)
