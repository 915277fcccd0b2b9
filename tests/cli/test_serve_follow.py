"""serve --follow counts each line once, whatever happens to the log or the server."""

import gzip
import json
import os
import shutil

from harness import log_line
from serving import ServerTest


def lines(*pages):
    return "".join(log_line(f"/{page}") for page in pages)


class Following(ServerTest):
    def setUp(self):
        super().setUp()
        self.log = self.folder / "access.log"

    def follow(self):
        self.serve("--follow", "access.log")

    def append(self, text, name="access.log"):
        with open(self.folder / name, "a") as file:
            file.write(text)

    def expect(self, pages):
        self.wait_until(lambda: self.get("/stats")["events"] >= len(pages))
        events = map(json.loads, self.footpath("export", "db").stdout.splitlines())
        self.assertEqual(sorted(event["item"][1:] for event in events), sorted(pages))

    def test_a_log_is_read_as_it_grows_and_stays_one_import(self):
        self.follow()
        # Without its user agent, this would pass for a whole line of another visitor.
        start, rest = lines("c").split(' "-"')
        self.append(lines(*"ab") + start)
        self.expect("ab")
        self.append(' "-"' + rest + lines(*"aa"))
        self.expect("abcaa")
        user = self.get("/visitor-id?address=203.0.113.1&user_agent=Mozilla/5.0")["user"]
        self.assertEqual(self.get(f"/profile?user={user}")["events"], 5)
        (only,) = self.json("imports", "db")["imports"]
        self.assertEqual((only["files"], only["events"]), (["access.log"], 5))
        self.wait_until(lambda: self.metric("followed_events_total") == 5)
        self.assertIn("access.log is not there yet", self.stop())

    def test_a_renamed_log_is_read_until_its_writer_moves_on(self):
        self.append(lines("a"))
        self.follow()
        self.expect("a")
        (self.folder / "old").mkdir()
        with open(self.log, "a", buffering=1) as writer:
            self.log.rename(self.folder / "old/log")
            self.append(lines("b"))
            self.expect("ab")
            (self.folder / "old/log").unlink()
            writer.write(lines("c"))
        self.expect("abc")
        self.assertEqual(self.stop(), "")

    def test_lines_between_the_last_look_and_a_copytruncate_are_kept(self):
        self.append(lines(*"ab"))
        self.follow()
        self.expect("ab")
        self.append(lines("c"))
        shutil.copy(self.log, self.folder / "access.log.1")
        self.log.write_text(lines(*"def"))
        self.expect("abcdef")
        self.log.write_text(lines("g"))
        self.expect("abcdefg")

    def test_rotations_while_the_server_was_dead_are_caught_up_on(self):
        self.append(lines(*"ab"))
        self.follow()
        self.expect("ab")
        self.server.kill()
        (self.folder / "access.log.2.gz").write_bytes(gzip.compress(lines(*"abbc").encode()))
        self.append(lines("d"), "access.log-20240305")
        self.append(lines("e"), "access-2024-03-05T10-00-00.000.log")
        for stranger in ("access.log.bak", "access-2.log", "other.log.1"):
            self.append(lines("x"), stranger)
        self.log.write_text(lines("f"))
        self.follow()
        self.expect("abbcdef")
        self.stop()
        self.append(lines("g"))
        self.follow()
        self.expect("abbcdefg")

    def test_a_copys_last_line_needs_no_end_once_the_copy_is_quiet(self):
        self.append(lines(*"ab").rstrip("\n"), "access.log.1")
        self.append(lines("c"))
        self.follow()
        self.expect("ac")
        os.utime(self.folder / "access.log.1", (1_700_000_000, 1_700_000_000))
        self.expect("abc")

    def test_an_imports_options_apply(self):
        self.append("who;page\nu;/a\n")
        self.serve("--follow", "access.log", "--columns", "user=who,item=page")
        self.expect("a")

    def test_rows_that_are_not_utf8_do_not_hold_up_those_after_them(self):
        self.append("user,item\nu,/a\n")
        self.follow()
        self.expect("a")
        with self.log.open("ab") as file:
            file.write("u,/café\nu,/thé\nu,/b\n".encode("latin-1"))
        self.expect("ab")

    def test_an_unreadable_file_is_told_of_once_and_stops_nothing(self):
        (self.folder / "access.log.1.gz").write_bytes(gzip.compress(lines("x").encode())[:-9])
        self.append(lines("a"))
        self.follow()
        self.wait_until(lambda: self.metric("follow_failures_total") == 1)
        self.append(lines("b"))
        self.expect("ab")
        self.assertEqual(self.stop().count("cannot follow: access.log.1.gz"), 1)

    def test_what_cannot_be_followed_is_refused_at_the_start(self):
        serve = ("serve", "db", "--port", "0", "--follow")
        self.assertIn("regular file", self.footpath(*serve, ".", status=2).stderr)
        self.assertIn("folder is missing", self.footpath(*serve, "no/log", status=1).stderr)
        self.assertIn("--read-only", self.footpath(*serve, "log", "--read-only", status=2).stderr)
        for flag, value in [("--separator", "dots"), ("--columns", "usr=a"), ("--encoding", "x")]:
            refusal = self.footpath(*serve, "log", flag, value, status=2)
            self.assertIn(flag[2:], refusal.stderr)
        self.assertIn("--follow", self.footpath(*serve[:-1], "--format", "log", status=2).stderr)
        self.assertEqual(self.files(), [])
