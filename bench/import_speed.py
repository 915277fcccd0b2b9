#!/usr/bin/env python3
"""Times the import of a Common and a Combined log beside DuckDB and GoAccess.

The logs are NASA's, repeated with shifted dates and hosts. The Combined one gets generated
referrers and user agents. DuckDB splits on spaces, applies the same filters, and writes a table to
its own file, in any order; its time leaves out starting Python. The two take turns, and each one's
best time counts. A second table has the hard shapes, at a hundredth and a tenth as many lines. Ten
million lines need 3 GB of disk.

    FOOTPATH_DATA=... bench/import_speed.py --build build [--lines N]
"""

from __future__ import annotations

import argparse
import gzip
import itertools
import json
import multiprocessing
import os
import subprocess
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import TextIO

SLICE_DAYS = 3
ASSETS = ("gif", "jpg", "jpeg", "png", "xbm", "bmp", "mpg", "mpeg", "wav", "au", "css", "js", "ico")
BROWSERS = (
    "Mozilla/5.0 (X11; Linux x86_64; rv:{0}.0) Gecko/20100101 Firefox/{0}.0",
    (
        "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
        "Chrome/{0}.0.0.0 Safari/537.36"
    ),
)
ROBOT = "Mozilla/5.0 (compatible; Examplebot/2.1; +https://search.example.com/about)"
# The visitor and the page of each view.
SHAPES: dict[str, Callable[[int], tuple[int, int]]] = {
    "Ordinary": lambda n: (n // 10, n * 7919 % 1000),
    "One visitor": lambda n: (0, n * 7919 % 1000),
    "Each URL once": lambda n: (n // 10, n * 2654435761 % 2**32),
    "Each visitor once": lambda n: (n, n * 7919 % 1000),
}


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    views: int | None = None
    peak_mb: float | None = None


def log_lines(combined: bool) -> Iterator[str]:
    source = Path(os.environ["FOOTPATH_DATA"], "nasa-http/access_log_Jul95_first200k.gz")
    with gzip.open(source, "rt", encoding="ascii", errors="backslashreplace") as file:
        lines = [line.rstrip("\n").split(" - - [", 1) for line in file]
    agents = [browser.format(version) for browser in BROWSERS for version in range(100, 125)]
    agents += [ROBOT] * 2
    for repeat in itertools.count():
        start = date(1995, 7, 1) + timedelta(repeat * SLICE_DAYS)
        days = {f"{n + 1:02}": f"{start + timedelta(n):%d/%b/%Y}" for n in range(SLICE_DAYS)}
        last_page: dict[str, str] = {}
        for host, rest in lines:
            line = f"r{repeat}.{host} - - [{days[rest[:2]]}{rest[11:]}"
            if combined:
                agent = agents[zlib.crc32(host.encode()) % len(agents)]
                line += f' "{last_page.get(host, "-")}" "{agent}"'
                url = rest.split(" ")[3].replace('"', "")
                if url.endswith((".html", "/")):
                    last_page[host] = f"http://www.example.com{url}"
            yield line + "\n"


def write_log(path: Path, count: int, combined: bool) -> None:
    with path.open("w", encoding="ascii") as file:
        file.writelines(itertools.islice(log_lines(combined), count))
        settle(file)


def write_shape(path: Path, count: int, shape: str) -> None:
    with path.open("w", encoding="ascii") as file:
        for number in range(count):
            visitor, page = SHAPES[shape](number)
            stamp = time.strftime("%d/%b/%Y:%H:%M:%S", time.gmtime(1_700_000_000 + number))
            file.write(f'h{visitor} - - [{stamp} +0000] "GET /{page:x} HTTP/1.1" 200 512\n')
        settle(file)


def settle(file: TextIO) -> None:
    """Keeps the writing of the log from slowing the first tool that is timed."""
    file.flush()
    os.fsync(file.fileno())


def run_program(*command: str | Path) -> tuple[Run, str]:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    cpu = usage.ru_utime + usage.ru_stime
    return Run(time.perf_counter() - start, cpu, peak_mb=usage.ru_maxrss / 1024), output


def run_footpath(program: Path, log: Path, folder: Path) -> Run:
    run, report = run_program(program, "import", folder / "site.db", log, "--json")
    run.views = json.loads(report)["events"]
    return run


def run_goaccess(log: Path, combined: bool, folder: Path) -> Run:
    layout = "--log-format=" + ("COMBINED" if combined else "COMMON")
    # NASA's log has host names where GoAccess expects addresses.
    flags = ("--no-global-config", "--no-progress", "--ignore-crawlers", "--no-ip-validation")
    return run_program("goaccess", log, layout, *flags, "-o", folder / "report.json")[0]


def run_duckdb(log: Path, combined: bool, folder: Path) -> Run:
    import duckdb

    names = ["host", "ident", "login", "stamp", "zone", "request", "status", "bytes"]
    names += ["referrer", "agent"] if combined else []
    columns = ", ".join(f"{name}: '{'INT' if name == 'status' else 'VARCHAR'}'" for name in names)
    robots = " OR ".join(f"contains(lower(agent), '{word}')" for word in ("bot", "crawl", "spider"))
    # Parsing the zone with strptime, or cutting out a suffix, would nearly double DuckDB's time.
    query = f"""
        CREATE TABLE views AS
        SELECT hash(host{", agent" if combined else ""}) AS visitor,
               strptime(stamp, '[%d/%b/%Y:%H:%M:%S') - to_hours(zone[1:3]::INT) AS time,
               split_part(request, ' ', 2) AS url, try_cast(bytes AS UINTEGER) AS bytes
               {", hash(referrer) AS referrer" if combined else ""}
        FROM read_csv(?, delim=' ', quote='"', escape='\\', header=false, auto_detect=false,
                      ignore_errors=true, columns={{{columns}}})
        WHERE starts_with(request, 'GET ') AND (status BETWEEN 200 AND 299 OR status = 304)
          AND NOT regexp_matches(request, '(?i)[.]({"|".join(ASSETS)})([? ]|$)')
          {f"AND NOT ({robots})" if combined else ""}"""
    start, cpu = time.perf_counter(), time.process_time()
    with duckdb.connect(str(folder / "site.duckdb")) as connection:
        connection.execute("SET enable_progress_bar = false; SET preserve_insertion_order = false")
        ((views,),) = connection.execute(query, [str(log)]).fetchall()
    return Run(time.perf_counter() - start, time.process_time() - cpu, views)


def in_new_folder(tool: Callable[[Path], Run]) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        return tool(Path(folder))


def best_of(runs: list[Run]) -> Run:
    fastest = min(runs, key=lambda run: run.seconds)
    return replace(fastest, cpu_seconds=min(run.cpu_seconds for run in runs))


def print_rows(layout: str, runs: dict[str, Run]) -> None:
    ours = runs["Footpath"]
    for tool, run in runs.items():
        cells = [
            layout,
            tool,
            f"{run.seconds:.2f}",
            f"{run.cpu_seconds:.2f}",
            f"{run.seconds / ours.seconds:.2f}",
            f"{run.cpu_seconds / ours.cpu_seconds:.2f}",
            f"{run.views:,}" if run.views else "",
            f"{run.peak_mb:.0f}" if run.peak_mb else "",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


def print_shapes(options: argparse.Namespace) -> None:
    print("\n| Shape | Views | Seconds | CPU seconds | MB |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for shape, count in itertools.product(SHAPES, (options.lines // 100, options.lines // 10)):
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder, "access.log")
            write_shape(log, count, shape)
            run = run_footpath(options.build / "bin/footpath", log, Path(folder))
        times = f"{run.seconds:.2f} | {run.cpu_seconds:.2f}"
        print(f"| {shape} | {run.views:,} | {times} | {run.peak_mb:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--lines", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=5, help="GoAccess runs once")
    parser.add_argument("--without-goaccess", action="store_true")
    options = parser.parse_args()
    if "FOOTPATH_DATA" not in os.environ:
        parser.error("set FOOTPATH_DATA to the folder that holds nasa-http/")

    print("| Log | Tool | Seconds | CPU seconds | Time over ours | CPU over ours | Views | MB |")
    print("| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    # A child's peak memory starts at its parent's, so large work is kept out of this process.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as worker:
        for layout, combined in (("Common", False), ("Combined", True)):
            with tempfile.TemporaryDirectory() as folder:
                log = Path(folder, "access.log")
                worker.submit(write_log, log, options.lines, combined).result()
                footpath = partial(run_footpath, options.build / "bin/footpath", log)
                duckdb = partial(run_duckdb, log, combined)
                ours, theirs = [], []
                for _ in range(options.repeats):
                    ours.append(in_new_folder(footpath))
                    theirs.append(worker.submit(in_new_folder, duckdb).result())
                runs = {"Footpath": best_of(ours), "DuckDB": best_of(theirs)}
                if not options.without_goaccess:
                    runs["GoAccess"] = in_new_folder(partial(run_goaccess, log, combined))
                print_rows(layout, runs)
    print_shapes(options)


if __name__ == "__main__":
    main()
