"""Draw the pictures in docs/images. It needs matplotlib, and subtexel on the path."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import subtexel as stx
from examples.count_parts import simulated_frame, steps_of

DOCS = Path(__file__).resolve().parents[1] / "docs"


def save_figure(name: str) -> None:
    plt.savefig(DOCS / "images" / name, metadata={"Date": None})


def coordinates() -> None:
    _, (wide, close) = plt.subplots(1, 2, figsize=(10, 3.4), layout="constrained")
    row = np.array([[40, 200, 90, 250]], np.uint8)
    x = np.linspace(-0.5, 3.5, 9)
    wide.bar(range(4), row[0], 1, color="0.88", edgecolor="white")
    wide.plot(x, stx.sample(row, np.column_stack([x, 0 * x])), label="linear")
    wide.plot(range(4), row[0], "ko", label="pixel centres")
    wide.set(xlabel="x in subtexel", ylabel="value", xlim=(-0.5, 3.5), xticks=range(4))
    top = wide.secondary_xaxis("top", functions=(lambda x: x + 0.5, lambda x: x - 0.5))
    top.set(xlabel="x in tex2D", xticks=range(5))
    wide.legend()

    x = np.linspace(0, 6 / 256, 385)
    ramp, points = np.array([[0, 65535]], np.uint16), np.column_stack([x, 0 * x])
    close.plot(x * 256, stx.sample(ramp, points), label='precision="full"')
    close.plot(x * 256, stx.sample(ramp, points, precision="texture"), label='precision="texture"')
    close.set(xlabel="x in 256ths of a pixel", title="From a pixel of 0 towards one of 65535")
    close.legend()
    save_figure("coordinates.svg")


def antialiasing() -> None:
    side = 1024
    squares = (np.arange(side) - side / 2) ** 2
    plate = np.rint(127.5 + 127.5 * np.cos(np.pi * (squares + squares[:, None]) / side))
    matrix = [[0.2, -0.16, 90], [0, 0.09, 10], [0, -5e-4, 1]]
    halves = [
        stx.warp(plate.astype(np.uint8), matrix, width=380, height=220, fill=255, antialias=smooth)
        for smooth in (False, True)
    ]
    stx.write(DOCS / "images" / "antialiasing.png", np.hstack(halves))


def table_in(page: str, start: str) -> tuple[list[str], list[list[str]]]:
    """The head and the rows of the table that begins with `start`."""
    text = (DOCS / page).read_text()
    lines = text[text.index(start) :].split("\n\n")[0].replace(",", "").splitlines()
    head, _, *rows = ([cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines)
    return head, rows


def results() -> None:
    """From the photos that `make demo` fetches."""
    photos = DOCS.parent / "build" / "photos"
    photo = stx.resize(stx.read(photos / "retina.jpg"), height=260, filter="lanczos")
    left, right = (stx.read(photos / f"motorcycle_{side}.png") for side in ("left", "right"))
    disparity = stx.stereo.match(left, right, num_disparities=64, quality="best", fill_holes=True)
    panels = [
        photo,
        stx.rotate(stx.resize(left, width=260, height=260, fit="cover"), 20, border="reflect"),
        stx.sobel(photo, dtype="uint8"),
        stx.resize(plt.get_cmap("turbo")(disparity / 64, bytes=True)[..., :3], height=260),
    ]
    stx.write(DOCS / "images" / "results.jpg", np.hstack(panels))


def vision() -> None:
    raw = simulated_frame()
    steps = steps_of(raw)
    smooth, parts = steps["smooth"], stx.regions(steps["labels"])
    panels = {
        "The mosaic, read as 16 bits": stx.convert(raw, "gray", "gray", dtype="uint8"),
        "convert, with bits=12": steps["rgb"],
        "bilateral": smooth,
        "threshold_adaptive": steps["mask"],
        "erode, then dilate": steps["opened"],
        "label and regions": plt.get_cmap("turbo")(steps["labels"] / len(parts.area)),
        "clahe": stx.clahe(smooth),
        'threshold, with "otsu"': stx.threshold(smooth, "otsu"),
        "canny, drawn 2 pixels wide": stx.dilate(stx.canny(smooth, 60, 120), 2),
    }
    _, grid = plt.subplots(3, 3, figsize=(10, 8.2), layout="constrained")
    for axes, (title, image) in zip(grid.flat, panels.items(), strict=True):
        axes.imshow(image, cmap="gray", vmin=0, vmax=255)
        axes.set(title=title, xticks=[], yticks=[])
    for area, (left, top, right, bottom) in zip(parts.area, parts.box, strict=True):
        grid[1, 2].plot(
            [left, right, right, left, left], [top, top, bottom, bottom, top], "w", lw=1
        )
        grid[1, 2].text(left, top - 8, f"{area} pixels", color="w", fontsize=8)
    plt.savefig(DOCS / "images" / "vision.jpg", dpi=96)


def speed() -> None:
    """The everyday rows that CV-CUDA or NPP can do."""
    head, rows = table_in("performance.md", "| Row | subtexel | Floor | Target | CV-CUDA | NPP |")
    rows = [row for row in rows if row[4] or row[5]]
    _, axes = plt.subplots(figsize=(10, 3.6), layout="constrained")
    for shift, column in ((-0.2, 4), (0.2, 5)):
        places = [place for place, row in enumerate(rows) if row[column]]
        ratios = np.array([float(rows[it][column]) / float(rows[it][1]) for it in places])
        bars = axes.bar(np.add(places, shift), ratios - 1, 0.4, bottom=1, label=head[column])
        axes.bar_label(bars, [f"{it:.{int(it < 10)}f}" for it in ratios], fontsize=7)
    axes.axhline(1, color="black", linewidth=0.8)
    axes.set(yscale="log", ylim=(0.4, 600), ylabel="The peer's time over ours")
    axes.set_xticks(range(len(rows)), [row[0] for row in rows], rotation=35, ha="right", fontsize=8)
    axes.legend()
    save_figure("speed.svg")


def memory_study() -> None:
    head, rows = table_in("memory-study.md", "| Task | Floor |")
    _, axes = plt.subplots(figsize=(9, 3.4), layout="constrained")
    for place, column in enumerate(range(2, 6)):
        ratios = [float(row[column] or "nan") / float(row[1]) for row in rows]
        bars = axes.bar(np.arange(len(rows)) + 0.2 * (place - 1.5), ratios, 0.2, label=head[column])
        axes.bar_label(bars, fmt="%.1f", fontsize=8)
    axes.axhline(1, color="black", linewidth=0.8)
    axes.set_xticks(range(len(rows)), [row[0] for row in rows])
    axes.set_ylabel("Time over the copy floor")
    axes.legend()
    save_figure("memory-study.svg")


if __name__ == "__main__":
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "subtexel"})
    coordinates()
    antialiasing()
    results()
    vision()
    speed()
    memory_study()
