"""From two camera images to disparities, depths and points."""

from subtexel._match import cost_volume, match, misalignment
from subtexel._rig import Rig, read_calibration, write_cloud

__all__ = [
    "Rig",
    "cost_volume",
    "match",
    "misalignment",
    "read_calibration",
    "write_cloud",
]
