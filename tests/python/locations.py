import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SUBTEXEL_BUILD", ROOT / "build" / "dev")).resolve()
COMMAND = BUILD / "bin" / "subtexel"
PHOTO = BUILD.parent / "photos" / "retina.jpg"
PUBLIC_DATA = Path(os.environ.get("SUBTEXEL_TEST_DATA", ROOT.parent / "shared" / "data"))
