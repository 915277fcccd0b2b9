"""The commands that need no training: observe --batch, untrained models, and maintain."""

import json
import time

from harness import PATIENCE, CommandTest, log_line


def lines(*events):
    return "".join(json.dumps(event) + "\n" for event in events)


class ObserveBatch(CommandTest):
    def observe(self, text, status=0):
        return self.footpath("observe", "db", "--batch", "--json", stdin=text, status=status)

    def test_it_reads_back_all_that_export_writes(self):
        log = log_line("/a") + log_line("/private", minute=1).replace('"-"', '"/a"')
        self.footpath("import", "first.db", "-", stdin=log)
        for words in [
            "--user u pan --search pans --weight 2.5 --type cart",
            "--session s --search pots",
            "--user u --session t pot --time 1970-01-01",
        ]:
            self.footpath("observe", "first.db", *words.split())
        exported = self.footpath("export", "first.db").stdout
        done = self.observe(exported)
        self.assertEqual((json.loads(done.stdout), done.stderr), ({"events": 5}, ""))
        self.assertEqual(self.footpath("export", "db").stdout, exported)
        self.assertCountEqual(self.recommend(), ["pan", "pot"])

    def test_a_bad_line_is_named_and_nothing_is_stored(self):
        good = lines({"user": "u", "item": "a"})
        for bad, cause in [
            ("{", "JSON"),
            ('{"user": "u"}', "no item"),
            ('{"item": "a"}', "neither user nor session"),
            ('{"user": "u", "item": "a", "time": "01/02/2024"}', "time"),
            ("{}\0", "zero byte"),
            ('"' + "x" * (2 << 20), "1 MiB"),
        ]:
            with (
                self.subTest(cause),
                open(self.folder / self.write("in", f"{good}\n{bad}\n")) as file,
            ):
                process = self.start("observe", "db", "--batch", stdin=file)
                self.assertEqual(process.wait(PATIENCE), 1)
                self.assertRegex(process.stderr.read(), f"line 3.*{cause}.*nothing was stored")
                self.assertEqual(self.files(), ["in"])

    def test_a_stream_is_stored_as_it_comes_and_an_error_says_how_far(self):
        self.observe("")
        process = self.start("observe", "db", "--batch")
        process.stdin.write(lines({"user": "u", "item": "a"}))
        process.stdin.flush()
        while self.json("stats", "db")["events"] == 0:
            self.assertIsNone(process.poll())
            time.sleep(0.05)
        _, stderr = process.communicate("{\n", timeout=PATIENCE)
        self.assertRegex(stderr, "line 2.*1 event up to line 1 had been stored")

    def test_a_mistyped_key_gets_a_warning(self):
        self.assertIn('"wieght"', self.observe(lines({"user": 1, "item": 2, "wieght": 3})).stderr)

    def test_a_value_gets_a_warning_unless_it_is_the_rating(self):
        event = {"user": 1, "item": 2, "value": 3}
        self.assertIn('"value"', self.observe(lines(event)).stderr)
        self.assertEqual(self.observe(lines(event | {"type": "rating"})).stderr, "")

    def test_an_error_suggests_no_flag_of_import(self):
        refusal = self.observe(lines({"user": 1, "item": 2, "quantity": "two"}), status=1).stderr
        self.assertIn("quantity is not a number", refusal)
        self.assertNotIn("--columns", refusal)

    def test_it_takes_no_event_from_flags(self):
        for words in [["--user", "u"], ["events.jsonl"]]:
            self.footpath("observe", "db", "--batch", *words, status=2)


class Untrained(CommandTest):
    def setUp(self):
        super().setUp()
        self.footpath(
            "observe",
            "db",
            "--batch",
            stdin=lines(
                {"user": "u1", "item": "old", "time": "2024-03-05T10:00:00Z"},
                {"user": "u2", "item": "old", "time": "2024-03-05T10:00:00Z"},
                {"session": "s", "item": "new", "time": "2024-03-05T10:04:00Z"},
            ),
        )

    def test_the_models_that_need_no_fit_answer_and_are_listed(self):
        self.assertRegex(self.footpath("models", "db").stdout, "auto.*newest.*popular.*trending")
        for flags, expected in [
            ("--model popular", ["old", "new"]),
            ("--model newest", ["new", "old"]),
            ("--model trending --half-life 86400", ["old", "new"]),
            ("--model trending --half-life 60", ["new", "old"]),
            ("--session-id s", ["old"]),
        ]:
            with self.subTest(flags):
                self.assertEqual(self.recommend(*flags.split()), expected)

    def test_of_several_calls_of_maintain_one_fits(self):
        self.assertEqual(self.footpath("maintain", "db").stdout, "Nothing to do.\n")
        events = ({"user": at // 5, "item": at % 7} for at in range(1000))
        self.footpath("observe", "db", "--batch", stdin=lines(*events))
        processes = [self.start("maintain", "db") for _ in range(4)]
        said = sorted(process.communicate(timeout=PATIENCE)[0] for process in processes)
        self.assertEqual(said, ["Fitted auto.\n"] + ["Nothing to do.\n"] * 3)
