#!/usr/bin/env python3
"""Sets `footpath serve` against the library, on the generated shop of serving.py.

bench/server.py --build build [--scale N]
"""

from __future__ import annotations

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from serving import Shop, print_table


def measure(shop: Shop, model: str, clients: int) -> list[str]:
    command = [shop.build / "bin/footpath", "serve", shop.path, "--port", "0", "--json"]
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout is not None
            port = json.loads(server.stdout.readline())["url"].rsplit(":")[-1]
            figures = shop.time_calls("http", model, port, str(server.pid), str(clients))
        finally:
            server.terminate()
    library, served, ratio, library_cpu, server_cpu = figures
    return [
        f"`{model}`",
        str(clients),
        f"{library:,.0f}",
        f"{served:,.0f}",
        f"{ratio:.2f}",
        f"{library_cpu:.0f} and {server_cpu:.0f} µs",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--scale", type=float, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        users, items = int(100_000 * options.scale), int(20_000 * options.scale)
        shop = Shop(options.build.resolve(), Path(folder), users, items)
        rows = []
        for model in ("auto", "pino"):
            shop.fit(model)
            rows += [measure(shop, model, clients) for clients in (1, 2, 16)]
    header = ("Model", "Callers", "Library", "Server", "Ratio", "CPU time of a query in each")
    print_table("Queries a second:", header, rows)


if __name__ == "__main__":
    main()
