"""Help, exit statuses, and what the command does to files and terminals."""

import json
import os
import pty
import re
import shlex
import signal
import subprocess

from harness import FATAL_PLUGIN, PATIENCE, ROOT, CommandTest, items_of, log_line

CRAWL = ("train", "db", "--model", "fatal", "--plugin-path", FATAL_PLUGIN.parent)


class Help(CommandTest):
    def commands(self):
        overview = self.footpath("--help").stdout
        return re.findall(r"^  ([a-z-]+(?: check)?)  +[A-Z]", overview, re.MULTILINE)

    def test_every_command_is_in_the_manual(self):
        manual = (ROOT / "docs" / "reference" / "command.md").read_text()
        self.assertGreater(len(self.commands()), 20)
        for command in self.commands():
            self.assertIn(f"| `{command} ", manual)

    def test_every_example_in_the_help_is_right_usage(self):
        for command in self.commands():
            text = self.footpath(*command.split(), "--help").stdout
            flags, examples = text.split("Examples:")
            self.assertIn(f"footpath {command}", examples)
            for example in examples.strip().splitlines():
                for word in shlex.split(example.split("footpath ")[-1]):
                    if word.startswith("--"):
                        self.assertIn(word, flags.replace("[no-]", ""), example)

    def test_a_commands_own_options_come_first(self):
        text = self.footpath("train", "--help").stdout
        self.assertLess(text.index("  --model"), text.index("  -h, --help"))

    def test_import_has_a_flag_for_every_stored_setting(self):
        flags = self.footpath("import", "--help").stdout.replace("[no-]", "")
        for name in self.json("settings", "db", "--set", "fold_slash=true"):
            self.assertIn("--" + name.replace("_", "-"), flags)


class Statuses(CommandTest):
    def test_wrong_usage_gives_2_and_names_the_cause(self):
        self.make_shop()
        for line, cause in [
            ("", "no command"),
            ("recomend db", "did you mean recommend?"),
            ("recommend db --modle=pino", "did you mean --model?"),
            ("stats", "footpath stats DB"),
            ("stats db extra", "extra"),
            ("stats db --verbose", "--verbose\n"),
            ("import db", "nothing to import"),
            ("train db --set rank", "KEY=VALUE"),
            ("train db --model pino --set rnak=mean", "rank"),
            ("recommend db -k many", "many"),
            ("recommend db -k -1", "-1"),
            ("recommend db --user", "--user"),
            ("recommend db --user a --user b", "only once"),
            ("recommend db --all --batch", "together"),
            ("observe db a --user u --time 2024-02-30", "2024-02-30"),
        ]:
            with self.subTest(line):
                done = self.footpath(*line.split(), status=2)
                self.assertIn(cause, done.stderr)
                self.assertEqual(done.stdout, "")

    def test_only_commands_that_store_something_create_a_database(self):
        commands = ["stats", "train", "recommend", "export", "imports", "models", "settings"]
        for line in [*commands, "hide a", "imports --undo 1"]:
            command, *rest = line.split()
            self.assertIn("typo.db", self.footpath(command, "typo.db", *rest, status=1).stderr)
        self.assertEqual(self.files(), [])

    def test_a_failed_first_import_leaves_no_database(self):
        self.write("junk.log", "\x01 nothing \x02 here\n")
        for name in ["missing.log", "junk.log"]:
            self.assertIn(name, self.footpath("import", "db", name, status=1).stderr)
        self.footpath("import", "db", "junk.log", "--set", "no_such=1", status=2)
        self.assertEqual(self.files(), ["junk.log"])

    def test_a_failed_later_import_leaves_even_an_empty_database(self):
        self.footpath("settings", "db", "--fold-slash")
        self.footpath("import", "db", "missing.log", status=1)
        self.assertTrue(self.json("settings", "db")["fold_slash"])

    def test_a_log_given_as_the_database_is_left_alone(self):
        self.write("a.log", log_line("/a"))
        self.footpath("import", "a.log", self.write("b.log", log_line("/b")), status=1)
        self.assertEqual((self.folder / "a.log").read_text(), log_line("/a"))

    def test_a_full_standard_output_is_a_failure(self):
        self.make_shop()
        with open("/dev/full", "w") as full:
            for line in ["stats db", "export db", "recommend db --batch", "recommend db --all"]:
                done = self.footpath(*line.split(), status=1, stdout=full, stdin="{}\n")
                self.assertIn("No space left", done.stderr)

    def test_an_output_file_that_cannot_be_written_is_a_failure(self):
        self.make_shop()
        (self.folder / "full").symlink_to("/dev/full")
        for target in ["full", "no/folder.json"]:
            self.assertIn(target, self.footpath("export", "db", "-o", target, status=1).stderr)

    def test_output_never_overwrites_the_database(self):
        self.make_shop()
        self.footpath("export", "db", "-o", "./db", status=2)
        self.assertEqual(self.json("stats", "db")["events"], 15)

    def test_a_failure_keeps_the_old_output_file(self):
        self.make_shop()
        self.write("next.json", "old")
        before = self.files()
        self.footpath("recommend", "db", "--all", "--model", "gone", "-o", "next.json", status=1)
        self.assertEqual((self.folder / "next.json").read_text(), "old")
        self.assertEqual(self.files(), before)


class Terminal(CommandTest):
    def test_ctrl_c_cancels_training_and_stores_no_model(self):
        self.make_shop()
        process = self.start(*CRAWL, env={"FATAL_PLUGIN_DOES": "crawl"})
        self.assertEqual(process.stdout.readline(), "fitting began\n")
        with self.assertRaises(subprocess.TimeoutExpired):
            process.wait(0.3)  # time enough for a bar, which a pipe must not get
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(PATIENCE), 1)
        self.assertRegex(process.stderr.read(), r"\Afootpath: [ -~]*cancel[ -~]*\n\Z")
        models = self.json("models", "db")["models"]
        self.assertEqual([model["name"] for model in models], ["popular"])

    def test_a_terminal_gets_a_progress_bar(self):
        self.make_shop()
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.start(*CRAWL, env={"FATAL_PLUGIN_DOES": "crawl"}, stderr=theirs)
        os.close(theirs)
        shown = b""
        while b"crawling" not in shown:
            shown += os.read(ours, 1000)
        self.assertRegex(shown.decode(errors="replace"), r"[█░]+ +\d+% .*crawling")

    def test_ids_never_reach_the_terminal_as_escape_codes(self):
        item = "\x1b[2J\x9b31m\u202e\x7f\r\nکتاب"
        self.footpath("observe", "db", "--user", item, item, "other")
        self.footpath("train", "db", "--model", "pino", "--set", "max_dist=7")
        for words, status in [
            (["recommend", "db"], 0),
            (["recommend", "db", "--json"], 0),
            (["recommend", "db", "--batch"], 0),
            (["recommend", "db", "--all"], 0),
            (["export", "db"], 0),
            (["profile", "db", item], 0),
            (["import", "db", item], 1),
            (["stats", "db", "--" + item], 2),
        ]:
            with self.subTest(words):
                done = self.footpath(*words, status=status, stdin="{}\n")
                self.assertIn("کتاب", done.stdout + done.stderr)
                self.assertNotRegex(done.stdout + done.stderr, "[\x1b\x9b\u202e\x7f]|\nکتاب")
        self.assertIn(item, items_of(json.loads(self.footpath("recommend", "db", "--json").stdout)))
