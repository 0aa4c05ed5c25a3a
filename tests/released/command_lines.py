"""Command lines for a new record. Together they use every flag of every command."""

import re
import subprocess

_COMPUTE = "--device cpu --threads 2"
_GUARDS = f"--overwrite --max-pixels 9999 {_COMPUTE}"
_FILES = "--quality 80 --background 10,20,30 --color srgb --skip-existing --keep-metadata"
_SAMPLING = (
    "--filter cubic --border constant --fill 1,2,3,4 --antialias --alpha none",
    "--border wrap --precision texture --fetch global --alpha none",
)
_BORDER = "--border constant --fill 9"

# The first options of each command are enough to run it.
_OPTIONS = {
    "resize": (
        "--width 20",
        "--width 30 --height 30 --fit pad --fill 1,2,3,4 --filter lanczos --antialias --enlarge",
        "--scale 0.5 --crop 1,2,35,30 --no-antialias --no-enlarge --alpha none --linear-light",
        "--shorter-side 11 --box 0.5,1,30,29.5 --match pillow",
        "--height 9 --draft",
    ),
    "convert": ("--to gray", "--target bgra --dtype uint16", "--to rgba --fill 7"),
    "rotate": (
        "--degrees 30 --expand",
        *(f"--degrees 5 --width 30 --height 20 --inverse {it}" for it in _SAMPLING),
    ),
    "warp": (
        "--matrix 1,0.1,0,0,1.2,0,0,2e-4,1",
        *(f"--matrix 2,0,1,0,1,3 --width 30 --height 20 --inverse {it}" for it in _SAMPLING),
    ),
    "lut": ("--lut look.cube", "--lut look.cube --filter linear"),
    "blur": ("--sigma 1.5", f"--sigma 1,2 --size 5 --alpha none {_BORDER}", "--box --size 3,5"),
    "median": ("--size 3", f"--size 5,3 {_BORDER}"),
    "erode": ("--size 3", f"--size 5,2 {_BORDER}"),
    "dilate": ("--size 3", f"--size 5,2 {_BORDER}"),
    "sobel": ("--size 3", f"--output y --size 5 --dtype uint16 {_BORDER}"),
    "correlate": (
        "--kernel 0,-1,0;-1,5,-1;0,-1,0",
        "--kernel 0,1,0,-1,2,-1 --size 3,2",
        f"--kernel-x 1,2,1 --kernel-y 0.5,0.25 --dtype uint16 {_BORDER}",
    ),
    "undistort": ("--calibration ros.yaml", *(f"--camera ros.yaml {it}" for it in _SAMPLING)),
}

# The matcher may get better, so its files are not called out.* and have no digest.
_STEREO = (
    "--num-disparities 8 --min-disparity 1 --method sgm --quality best --window 3 --fill-holes",
    "--p1 10 --p2 90 --uniqueness 3 --max-lr-difference 2 --speckle-size 9 --speckle-range 2",
    f"--method bm --no-lr-check --no-subpixel --preview preview.png {_GUARDS}",
    "--calibration kitti.txt --kitti-gray --cloud cloud.ply",
)


def command_lines():
    yield from ("--version", "--help", "-h", f"info {_COMPUTE}")
    yield from (f"stereo rgb.png rgb.png disparity.pfm {options}" for options in _STEREO)
    for command, choices in _OPTIONS.items():
        yield from (f"{command} rgba.png out.png {options}" for options in choices)
        yield f"{command} rgba.png out.ppm {choices[0]} {_FILES} {_GUARDS}"
        yield f"{command} rgb.png rgba.png folder {choices[0]} --format tiff --device auto"


def unused_flags(program):
    """Yields each flag in the program's help that no line uses."""

    def help_of(*command):
        return subprocess.check_output([program, *command, "--help"], text=True)

    lines = [line.split() for line in command_lines()]
    for command in re.findall(r"^  (\w+) ", help_of().partition("Subcommands:")[2], re.MULTILINE):
        spellings = " ".join(re.findall(r"^  (--\S+)", help_of(command), re.MULTILINE))
        used = {word for line in lines if line[0] == command for word in line}
        yield from (
            f"{command} {it}" for it in re.findall(r"--[\w-]+", spellings) if it not in used
        )
