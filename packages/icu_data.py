"""ICU's data, without the parts that Footpath never reads. It is the largest file of a package."""

import ctypes
import subprocess
from pathlib import Path

from elftools.elf.elffile import ELFFile

# Sorting, spelled-out numbers, transliteration, and what things are called in each language.
UNUSED = ["coll", "curr", "lang", "rbnf", "region", "translit", "unit", "zone"]


def write_small_icu_data(folder: Path) -> None:
    """Writes a library that can stand in for the system's libicudata."""
    version, libdir = (
        subprocess.check_output(["pkg-config", option, "icu-uc"], text=True).strip()
        for option in ("--modversion", "--variable=libdir")
    )
    major = version.partition(".")[0]
    soname, symbol, archive = f"libicudata.so.{major}", f"icudt{major}_dat", f"icudt{major}l.dat"
    whole = Path(libdir, soname)
    with whole.open("rb") as file:
        symbols = next(ELFFile(file).iter_sections("SHT_DYNSYM"))
        size = next(one["st_size"] for one in symbols.iter_symbols() if one.name == symbol)
    folder.mkdir()
    data = (ctypes.c_char * size).in_dll(ctypes.CDLL(str(whole)), symbol)
    (folder / archive).write_bytes(bytes(data))
    (folder / "unused.txt").write_text("".join(f"{name}/*\n" for name in UNUSED))
    subprocess.run(["icupkg", "--remove", "unused.txt", archive], cwd=folder, check=True)
    (folder / "data.s").write_text(f"""
        .section .rodata
        .balign 16
        .globl {symbol}
        .type {symbol}, %object
        {symbol}: .incbin "{archive}"
        .size {symbol}, . - {symbol}
    """)
    link = ["cc", "-shared", "-s", f"-Wl,-soname,{soname},-z,noexecstack", "data.s", "-o", soname]
    subprocess.run(link, cwd=folder, check=True)
