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
_READING = "--page 1 --palette colors --damaged recover"
_SHAPES = ("--size 7,5 --disc", "--footprint 0,1,1;1,0,0;0,1,0")

# The first options of each command are enough to run it.
_OPTIONS = {
    "resize": (
        "--width 20",
        "--width 30 --height 30 --fit pad --fill 1,2,3,4 --filter lanczos --antialias --enlarge",
        "--scale 0.5 --crop 1,2,35,30 --no-antialias --no-enlarge --alpha none --linear-light",
        "--shorter-side 11 --box 0.5,1,30,29.5 --match pillow",
        "--height 9 --draft",
        "--width 9 --match pillow13",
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
    "erode": ("--size 3", f"--size 5,2 {_BORDER}", *_SHAPES),
    "dilate": ("--size 3", f"--size 5,2 {_BORDER}", *_SHAPES),
    "sobel": ("--size 3", f"--output y --size 5 --dtype uint16 {_BORDER}"),
    "correlate": (
        "--kernel 0,-1,0;-1,5,-1;0,-1,0",
        "--kernel 0,1,0,-1,2,-1 --size 3,2",
        f"--kernel-x 1,2,1 --kernel-y 0.5,0.25 --dtype uint16 {_BORDER}",
    ),
    "undistort": ("--calibration ros.yaml", *(f"--camera ros.yaml {it}" for it in _SAMPLING)),
    "augment": (
        "--steps contrast=1.3;invert;posterize=4",
        "--steps affine=1,0.25,0,0,1,2 --filter cubic --fill 9",
    ),
    "bilateral": ("--size 5 --sigma-color 90 --sigma-space 2",),
    "clahe": ("--tiles 2", "--clip 30 --tiles 3,2"),
    "threshold": ("--level 100", "--level otsu", "--size 5,3 --offset 4 --invert"),
    "canny": ("--low 200 --high 400", "--low 2000 --high 4000 --size 5 --l2"),
    "label": ("--connectivity 8",),
    "pyramid": ("--level 2",),
}

# These options need inputs of their own.
_SPECIAL = (
    "convert raw.png out.png --from bayer_rggb --bits 12 --demosaic malvar",
    "convert wide.png out.png --source gray --bits 10 --packing mipi",
    "convert wide.png out.png --source gray --bits 12 --packing genicam",
    "convert rgb.png out.png --to hsv",
    "convert rgb.png out.png --from lab --to rgb",
    "convert one.gif out.pgm --palette indices",
    "convert cut.pgm out.png --damaged recover",
    "label mask.png out.png --connectivity 4",
    "undistort rgb.png out.png --calibration colmap.txt --camera right",
    "undistort rgb.png out.png --calibration rig.yaml --camera 1 --model fisheye",
    "resize gaps.png out.png --width 20 --filter area --invalid 0",
    "rotate gaps.png out.png --degrees 30 --invalid 0",
    "warp gaps.png out.png --matrix 2,0,1,0,1,3 --invalid 0",
    "blur gaps.png out.png --box --size 3 --invalid 0",
    "median gaps.png out.png --size 3 --invalid 0",
    "bilateral gaps.png out.png --size 5 --sigma-color 90 --sigma-space 2 --invalid 0",
    "undistort gaps.png out.png --calibration ros.yaml --invalid 0",
    "info two.gif rgb.png --json --page 0",
    "stereo wide.png disparity.pfm --side-by-side --num-disparities 8",
    "stereo left right maps --format png --num-disparities 4 --page 1 --damaged recover",
)

# What these print is their result.
REPORTS = (
    "histogram raw.png --bins 8 --range 0,4096",
    f"histogram two.gif --bins 4 {_READING} --max-pixels 9999 {_COMPUTE}",
    "regions mask.png --connectivity 4",
    f"regions two.gif {_READING} --max-pixels 9999 {_COMPUTE}",
)

# The matcher may get better, so its files are not called out.* and have no digest.
_STEREO = (
    "--num-disparities 8 --min-disparity 1 --method sgm --quality best --window 3 --fill-holes",
    "--p1 10 --p2 90 --uniqueness 3 --max-lr-difference 2 --speckle-size 9 --speckle-range 2",
    f"--method bm --no-lr-check --no-subpixel --preview preview.png {_GUARDS}",
    "--calibration kitti.txt --kitti-gray --cloud cloud.ply",
    "--white 200 --row-offset 0.5 --mask mask.png --confidence confidence.png",
    "--calibration rig.yaml --model fisheye --cameras 0,1 --depth depth.png --depth-scale 100",
    "--calibration rig.yaml --alpha 0.5 --rectified out.left.png out.right.png --row-offset auto",
)


def command_lines():
    yield from ("--version", "--help", "-h", f"info {_COMPUTE}")
    yield from (f"stereo rgb.png rgb.png disparity.pfm {options}" for options in _STEREO)
    for command, choices in _OPTIONS.items():
        image = "gaps.png" if command == "augment" else "rgba.png"  # augment takes no alpha
        yield from (f"{command} {image} out.png {options}" for options in choices)
        yield f"{command} {image} out.ppm {choices[0]} {_FILES} {_GUARDS}"
        yield f"{command} rgb.png {image} folder {choices[0]} --format tiff --device auto"
        yield f"{command} two.gif out.png {choices[0]} {_READING}"
        yield f"{command} rgb.png lossy.jpg {choices[0]} --subsampling 4:2:2"
    yield from _SPECIAL


def unused_flags(program):
    """Yields each flag in the program's help that no line uses."""

    def help_of(*command):
        return subprocess.check_output([program, *command, "--help"], text=True)

    lines = [line.split() for line in (*command_lines(), *REPORTS)]
    for command in re.findall(r"^  (\w+) ", help_of().partition("Subcommands:")[2], re.MULTILINE):
        spellings = " ".join(re.findall(r"^  (--\S+)", help_of(command), re.MULTILINE))
        used = {word for line in lines if line[0] == command for word in line}
        yield from (
            f"{command} {it}" for it in re.findall(r"--[\w-]+", spellings) if it not in used
        )
