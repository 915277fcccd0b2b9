"""Keeps the bundled libraries apart from other copies of them in the same process.

auditwheel renames their files, but the loader binds a symbol to the first library that has it. An
application with its own SQLite would get ours for some calls, or we would get the application's.
"""

import re
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

PREFIX = "footpath."


def symbols_in(files: Iterable[Path], *options: str) -> set[str]:
    command = ["nm", "--dynamic", "--portability", "--without-symbol-versions", *options]
    lines = subprocess.check_output([*command, *map(str, files)], text=True).splitlines()
    # The names of versions are listed as absolute symbols.
    return {row[0] for row in map(str.split, lines) if len(row) > 1 and row[1] != "A"}


def is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def make_symbols_private(package: Path, bundled: Path) -> None:
    """Gives a prefix to each symbol of the libraries in `bundled`, wherever `package` names it."""
    files = [path for path in package.rglob("*") if path.is_file() and is_elf(path)]
    loaded = subprocess.check_output(["ldd", *map(str, files)], text=True)
    needed = {Path(path).resolve() for path in re.findall(r"=> (/.*) \(0x", loaded)}
    system = [path for path in needed if not path.is_relative_to(package.resolve())]
    # A C++ library repeats some of the standard library's symbols, which must stay shared.
    private = symbols_in(bundled.iterdir(), "--defined-only") - symbols_in(system, "--defined-only")
    with tempfile.NamedTemporaryFile("w") as names:
        names.writelines(f"{name} {PREFIX}{name}\n" for name in sorted(private))
        names.flush()
        for path in files:
            if private & symbols_in([path]):
                subprocess.run(
                    ["patchelf", "--rename-dynamic-symbols", names.name, path], check=True
                )
