"""Other processes that tests need: an interpreter of their own, and the command's help."""

import os
import re
import subprocess
import sys
import textwrap

from locations import COMMAND


def output_of(program, **environment):
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(program)],
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def help_of(*command):
    """Has one line for each option. From version 2.5 on, CLI11 wraps and indents them."""
    text = subprocess.check_output([COMMAND, *command, "--help"], text=True)
    text = re.sub(r" *\n {20,}", " ", text).replace("SUBCOMMANDS:", "Subcommands:")
    return re.sub(r"^ +--", "  --", text, flags=re.MULTILINE)
