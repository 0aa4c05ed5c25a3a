"""Starts the `subtexel` command that pip installs.

The command's code is inside the package's native module, so that a wheel holds the GPU kernels only
once. This launcher is outside the package, since importing that would load NumPy, which is slow and
starts threads.
"""

import ctypes
import os
import signal
import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec


def _native_module() -> str:
    package = find_spec("subtexel")
    module = package and PathFinder.find_spec("_native", package.submodule_search_locations)
    if not module or not module.origin:
        sys.exit("subtexel: the package's native module is missing; install the package again")
    return module.origin


def main() -> int:
    # Python's own handler would hold Ctrl-C back until the command had finished.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    arguments = [os.fsencode(argument) for argument in sys.argv]
    argv = (ctypes.c_char_p * (len(arguments) + 1))(*arguments, None)
    return int(ctypes.CDLL(_native_module()).subtexel_main(len(arguments), argv))
