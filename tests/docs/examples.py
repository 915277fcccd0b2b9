"""Runs the examples in the README and the docs.

An example is a `sh` block of footpath commands, a `python` block that begins by importing footpath,
or a `c` block that opens an engine. Each runs in a new copy of a folder that holds the files which
the examples name. The examples of a page that tells one story run in order, in a folder that starts
with only what the page tells its reader to copy.
"""

import gzip
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```(sh|python|c)\n(.*?)^```", re.DOTALL | re.MULTILINE)
OWN_SCRIPT = {"plugin-tutorial.md"}
# A server does not end. tests/cli/test_serve.py runs the examples of its clients.
ENDLESS = "footpath serve "
STORIES = {
    "application.md": None,
    "experiments.md": None,
    "news-feed.md": None,
    "shop.md": ROOT / "samples/shop",
    "vectors.md": None,
}
FILES = {
    "events.csv": "user,item,time\nu1,kettle,2024-03-05 10:00\nu1,teapot,2024-03-05 10:01\n",
    "products.csv": "item,title,category\nkettle,Steel kettle,kitchen\n",
    "members.csv": "user,interests\nu1,tea\n",
    "orders.csv": "customer,sku,ordered,type\nu1,kettle,2024-03-05,retail\n",
    "clicks.jsonl": '{"context": {"visitor": "u1"}, "product": {"id": "kettle"}}\n',
    "ratings.tsv": "196\t242\t3\t881250949\n186\t302\t3\t891717742\n",
    "films.txt": "242|An Example (1996)|24-Jan-1997\n",
    "apache.log": 'a.test 203.0.113.9 2024-03-05 10:00:00 +0000 "GET /a HTTP/1.1" 200 9 "Lynx"\n',
    "nginx.log": "2024-03-05T10:00:00+00:00|203.0.113.9|/a|200\n",
    "content/install.md": "# Installing\n\nUnpack the archive.\n",
    "public/index.html": "",
}


def prepare(folder, environment):
    for name, content in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    log = subprocess.check_output([sys.executable, ROOT / "samples/demo/generate_log.py"])
    log = b"".join(log.splitlines(keepends=True)[:1500])
    (folder / "access.log").write_bytes(log)
    (folder / "access.log.gz").write_bytes(gzip.compress(log))
    setup = """footpath import site.db access.log &&
               footpath observe site.db --user u0 --quantity 1 --time 2024-04-01 teapot &&
               footpath train site.db"""
    subprocess.run(setup, shell=True, check=True, cwd=folder, env=environment, capture_output=True)


def command_for(language, code, build):
    if language == "c":
        program = f"#include <footpath.h>\n#include <stdio.h>\nint main(void) {{\n{code}}}"
        # On an error it still ends well, but with no hits.
        script = """cc -std=c99 -Wall -Werror -xc - -I"$1" -L"$2" -lfootpath -Wl,-rpath,"$2" <<<"$0"
                    [[ -n $(./a.out) ]]"""
        command = ["bash", "-ec", script, program, ROOT / "capi/include", build / "lib"]
        return command if "footpath_open(" in code else None
    if language == "python":
        return [sys.executable, "-c", code] if code.startswith("import footpath\n") else None
    is_synopsis = "]..." in code
    if (
        is_synopsis
        or ENDLESS in code
        or not re.match(r"footpath |sqlite3 |printf .*\| footpath ", code)
    ):
        return None
    return ["bash", "-euo", "pipefail", "-c", code.replace("/var/log/nginx/", "")]


def main(build):
    environment = os.environ | {
        "PATH": f"{build / 'bin'}:{os.environ['PATH']}",
        "PYTHONPATH": str(build / "python"),
    }
    faults, count = [], 0
    with tempfile.TemporaryDirectory() as scratch:
        template = Path(scratch, "template")
        prepare(template, environment)
        for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]:
            for language, code in BLOCK.findall(page.read_text()):
                command = command_for(language, code, build)
                if command is None or page.name in OWN_SCRIPT:
                    continue
                count += 1
                folder = Path(scratch, page.name if page.name in STORIES else str(count))
                if not folder.exists():
                    folder.mkdir()
                    if files := STORIES.get(page.name, template):
                        shutil.copytree(files, folder, dirs_exist_ok=True)
                done = subprocess.run(
                    command,
                    cwd=folder,
                    env=environment,
                    capture_output=True,
                    text=True,
                    check=False,
                )
                if done.returncode != 0:
                    faults.append(f"{page.relative_to(ROOT)}:\n{code}{done.stderr}")
    print(f"{count} examples were run.", *faults, sep="\n")
    return 1 if faults or count == 0 else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
