"""The licences of what a package carries, from the Debian packages that it was built with."""

import re
import shutil
import subprocess
from pathlib import Path

# A file of each library that is compiled into ours.
# Boost's licence asks for no notice with compiled code, and its file has 2 MB.
COMPILED_IN = [
    "/usr/include/CLI/CLI.hpp",
    "/usr/include/archive.h",
    "/usr/include/hnswlib/hnswlib.h",
    "/usr/include/hwy/highway.h",
    "/usr/include/nlohmann/json.hpp",
    "/usr/include/tsl/robin_map.h",
    "/usr/share/javascript/chart.js/chart.min.js",
]
COMMON = Path("/usr/share/common-licenses")
PREFACE = """\
Footpath carries code from these source packages, which `apt-get source NAME=VERSION` fetches.
NAME.txt has the copyright and licence of each, and common/ has the licences that those refer to.
The libraries are changed in three ways, by packages/repair.py in Footpath's source: their files are
renamed, their symbols have a prefix, and ICU has less data.

"""


def dpkg_query(*arguments: str) -> str:
    return subprocess.check_output(["dpkg-query", *arguments], text=True)


def copy_licenses(bundled: Path, folder: Path) -> None:
    # auditwheel has put a hash into each name.
    names = [re.sub(r"-[0-9a-f]{8}(?=\.so)", "", file.name) for file in bundled.iterdir()]
    owners = dpkg_query("--search", *COMPILED_IN, *(f"*-linux-gnu/{name}" for name in names))
    packages = {line.partition(": ")[0] for line in owners.splitlines()}
    (folder / "common").mkdir(parents=True)
    sources = set()
    fields = "${Package} ${source:Package} ${source:Version}\n"
    for line in dpkg_query("--show", "--showformat", fields, *packages).splitlines():
        package, source, version = line.split()
        sources.add(f"{source}={version}\n")
        notice = Path("/usr/share/doc", package, "copyright").read_bytes()
        (folder / f"{source}.txt").write_bytes(notice)
        for name in re.findall(rf"{COMMON}/([\w.-]*\w)", notice.decode(errors="replace")):
            if (COMMON / name).exists():
                shutil.copy(COMMON / name, folder / "common")
    (folder / "README.txt").write_text(PREFACE + "".join(sorted(sources)))
