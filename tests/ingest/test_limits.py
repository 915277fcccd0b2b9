"""Input at and past each stated limit, under a cap on memory and on processor time."""

import itertools
import json
import os
import resource
import subprocess
import tempfile
import unittest
from contextlib import suppress
from pathlib import Path

COMMAND = Path(os.environ["FOOTPATH_BUILD"], "bin/footpath")
KIB = 1 << 10
MIB = 1 << 20
CPU_SECONDS = 20  # many times what any case needs, and far less than quadratic work would


def log_line(url="/a", agent="Firefox"):
    return f'h - - [05/Mar/2024:10:00:00 +0000] "GET {url} HTTP/1.1" 200 1 "-" "{agent}"\n'


def filler(mebibytes, text="x"):
    return itertools.repeat(text * (MIB // len(text)), mebibytes)


class Limits(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_import(self, pieces, *operands, mebibytes=192):
        """Pipes the pieces in. Gives the report, or the message of a refusal."""

        def cap():
            # Two cores, since the stack of each thread counts as data.
            os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
            resource.setrlimit(resource.RLIMIT_DATA, (mebibytes * MIB,) * 2)
            resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS,) * 2)

        command = [COMMAND, "import", self.folder / "db", "--json", *(operands or "-")]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        with subprocess.Popen(command, preexec_fn=cap, text=True, **pipes) as process:
            with suppress(BrokenPipeError):
                process.stdin.writelines(pieces)
            output, message = process.communicate()
        self.assertIn(process.returncode, (0, 1), message)
        return message if process.returncode else json.loads(output)

    def assert_malformed(self, report, lines, events):
        self.assertIsInstance(report, dict)
        self.assertEqual((report["files"][0]["malformed_lines"], report["events"]), (lines, events))

    def test_a_log_line_may_have_one_mebibyte(self):
        room = MIB + 1 - len(log_line(agent=""))
        lines = [log_line(agent="x" * room), log_line(agent="x" * (room + 1))]
        self.assert_malformed(self.run_import(lines), [2], 1)

    def test_a_line_larger_than_memory_is_one_malformed_line_wherever_it_is(self):
        pieces = [*filler(200), "\n", log_line() * 200, *filler(200), "\n", log_line()]
        self.assert_malformed(self.run_import(pieces), [1, 202], 201)
        self.assertIn("longer than 1 MiB", self.run_import(filler(200, "y")))

    def test_an_id_may_have_eight_kibibytes(self):
        ids = ["/" + "x" * (8 * KIB - 1), "/" + "x" * (8 * KIB)]
        self.assert_malformed(self.run_import(map(log_line, ids)), [2], 1)
        rows = ["user,item\n", *(f"{name},a\n" for name in ids)]
        self.assert_malformed(self.run_import(rows), [3], 1)

    def test_json_may_be_nested_64_deep(self):
        rows = [
            f'{{"user": "u", "item": "a", "more": {"[" * (depth - 1)}{"]" * (depth - 1)}}}\n'
            for depth in (64, 65, 400_000)
        ]
        report = self.run_import(rows)
        self.assert_malformed(report, [2, 3], 1)
        self.assertIn("64 deep", report["files"][0]["malformed_causes"][0])

    def test_an_items_text_may_have_sixteen_mebibytes(self):
        for start, end in [('item,text\nbig,"', '"\n'), ('{"item": "big", "text": "', '"}\n')]:

            def run(text, start=start, end=end):
                return self.run_import([start, *text, end], "--items", "-", mebibytes=512)

            self.assertEqual(run(filler(16))["items"], 1)
            self.assertRegex(run([*filler(16), "x"]), 'item "big".*16 MiB')
            self.assertRegex(run(filler(600)), "big.*16 MiB")

    def test_a_quote_that_never_closes_costs_one_row(self):
        rows = ["user,item,note\n", 'u,"a\n', *itertools.repeat(f"u,b,{'x' * 1000}\n", 20_000)]
        self.assert_malformed(self.run_import(rows), [2], 20_000)

    def test_lines_full_of_one_piece_of_syntax_take_linear_time(self):
        pieces = ['"', '\\"', '] "', '" ', " - ", ", ", "\\", "&", "%", "/."]
        lines = [log_line("/?" + piece * (MIB // 4)) for piece in pieces]
        lines += [piece * (MIB // 4) + log_line() for piece in pieces]
        self.assertEqual(self.run_import([log_line(), *lines])["lines"], 21)
        rows = [piece * (MIB // 4) + "\n" for piece in ['"', ',"', '"",', ',""x']]
        self.assertIn("events", self.run_import(["user,item\nu,a\n", *rows]))

    def test_one_visitor_may_have_a_million_views(self):
        report = self.run_import(itertools.repeat(log_line() * 1000, 1000))
        self.assert_malformed(report, [], 1_000_000)

    def test_a_small_page_cannot_unfold_into_a_huge_one(self):
        pages = {
            "copied.html": "<p>" + "".join(f"<b id={n}>" for n in range(2000)) + "<p>x" * 3000,
            "deep.html": "<div></span>" * 200_000,
            "links.md": f"[a]: /{'x' * 4000}\n\n{'[a] ' * 4000}",
            "bare_links.md": "www.a.b(" * 200_000,
            "script.html": f"<script>{'a<b&&c>d;' * 5000}</script><p>Fine",
        }
        for name, text in pages.items():
            (self.folder / name).write_text(text)
        report = self.run_import([], "--pages", self.folder)
        self.assertEqual((report["items"], report["skipped"]), (3, {"too_large": 2}))
