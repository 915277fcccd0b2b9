"""repair.py WHEEL FOLDER: writes a wheel that carries its libraries, and its files under tree/."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from icu_data import write_small_icu_data
from licenses import copy_licenses
from symbols import make_symbols_private

BUNDLED = "lib/footpath-libs"


def repair(plain: Path, folder: Path, scratch: Path) -> None:
    wheel = [sys.executable, "-m", "wheel"]
    write_small_icu_data(scratch / "icu")
    # The archive is opened again at once, so it is not compressed.
    subprocess.run(
        ["auditwheel", "repair", plain, "-z0", "--lib-sdir", f"/{BUNDLED}", "-w", scratch],
        env=os.environ | {"AUDITWHEEL_LD_LIBRARY_PATH": str(scratch / "icu")},
        check=True,
    )
    subprocess.check_output([*wheel, "unpack", *scratch.glob("*.whl"), "--dest", folder])
    tree = next(folder.iterdir()).rename(folder / "tree")
    package = tree / "footpath"
    make_symbols_private(package, package / BUNDLED)
    copy_licenses(package / BUNDLED, package / "licenses")
    subprocess.check_output([*wheel, "pack", tree, "--dest-dir", folder])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        repair(Path(sys.argv[1]), Path(sys.argv[2]), Path(temporary))
