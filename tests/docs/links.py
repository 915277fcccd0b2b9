"""Follows the relative links and #anchors of every Markdown file. It needs no build."""

import os
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NOT_OURS = re.compile(r"\..*|build.*|node_modules|target")
FENCED = re.compile(r"^```.*?^```", re.DOTALL | re.MULTILINE)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")


def pages():
    for folder, subfolders, files in os.walk(ROOT):
        subfolders[:] = [name for name in subfolders if not NOT_OURS.fullmatch(name)]
        yield from (Path(folder, name) for name in files if name.endswith(".md"))


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def main():
    faults, count = [], 0
    for page in sorted(pages()):
        for path, anchor in LINK.findall(re.sub(r"`[^`\n]*`", "", prose(page))):
            count += 1
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                faults.append(f"{page.relative_to(ROOT)}: nothing is at {path}#{anchor}")
    print(f"{count} links were followed.", *faults, sep="\n")
    return 1 if faults or count == 0 else 0


if __name__ == "__main__":
    sys.exit(main())
