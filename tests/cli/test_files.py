"""restore and check, and who may read what the command writes."""

import resource
import stat

from harness import CommandTest


class Files(CommandTest):
    def mode_of(self, name):
        return stat.S_IMODE((self.folder / name).stat().st_mode)

    def test_restore_reaches_a_running_batch(self):
        self.make_shop()
        self.footpath("backup", "db", "copy.db")
        self.footpath("hide", "db", "a")
        batch = self.start("recommend", "db", "--batch", "-k", "1")

        def ask():
            print("{}", file=batch.stdin, flush=True)
            return batch.stdout.readline()

        self.assertIn('"item":"b"', ask())
        self.assertEqual(self.json("restore", "db", "copy.db"), {"warnings": []})
        self.assertIn('"item":"a"', ask())

    def test_check_fails_on_damage_until_it_is_restored(self):
        self.make_shop()
        self.footpath("backup", "db", "copy.db")
        sound = (self.folder / "db").read_bytes()
        for start in (0, 100, 8192):
            (self.folder / "db").write_bytes(sound[:start] + b"x" * 4096 + sound[start + 4096 :])
            report = self.json("check", "db", status=1)
            self.assertFalse(report["sound"])
            self.assertTrue(report["problems"])
            self.footpath("restore", "db", "copy.db")
            self.assertEqual(self.json("check", "db"), {"sound": True, "problems": []})

    def test_a_missing_file_is_named_and_not_created(self):
        self.assertIn("typo.db", self.footpath("check", "typo.db", status=1).stderr)
        self.assertIn("typo.db", self.footpath("restore", "db", "typo.db", status=1).stderr)
        self.assertEqual(self.files(), [])

    def test_what_an_import_leaves_at_a_size_limit_is_ready_for_the_next_try(self):
        self.write("big.csv", "user,item\n" + "".join(f"u{n},i{n}\n" for n in range(20_000)))

        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (220 << 10, 220 << 10))

        failed = self.footpath("import", "db", "big.csv", status=1, preexec_fn=limit)
        self.assertIn("size limit", failed.stderr)
        self.assertEqual(self.json("import", "db", "big.csv")["events"], 20_000)
        self.assertEqual(self.files(), ["big.csv", "db"])

    def test_files_of_personal_data_are_their_owners_alone(self):
        self.make_shop()
        (self.folder / "link").symlink_to("linked")
        (self.folder / self.write("public", "old")).chmod(0o644)
        for name in ("new", "public", "link"):
            self.footpath("export", "db", "-o", name, umask=0o022)
            self.assertEqual(self.mode_of(name), 0o600, name)
        self.footpath("report", "db", "--compare", "none", "--user", "u1", "-o", "u1", umask=0o022)
        self.assertEqual(self.mode_of("u1"), 0o600)
        for words in (["export", "db"], ["profile", "db", "u1"]):
            with (self.folder / "redirected").open("w") as file:
                (self.folder / "redirected").chmod(0o644)
                self.footpath(*words, stdout=file)
            self.assertEqual(self.mode_of("redirected"), 0o600, words)

    def test_files_to_publish_and_a_chosen_group_stay_readable(self):
        self.make_shop()
        self.footpath("recommend", "db", "--all", "-o", "next.json", umask=0o022)
        self.footpath("report", "db", "--compare", "none", "-o", "report.html", umask=0o022)
        self.assertEqual([self.mode_of("next.json"), self.mode_of("report.html")], [0o644] * 2)
        (self.folder / self.write("shared", "old")).chmod(0o640)
        self.footpath("export", "db", "-o", "shared")
        self.assertEqual(self.mode_of("shared"), 0o640)

    def test_a_time_as_a_number_is_read_in_any_unit_as_in_a_file(self):
        for time in ["1709650800", "1709650800000", "20240305150000"]:
            self.footpath("observe", "db", "--user", "u", "a", "--time", time)
        self.assertEqual(self.footpath("export", "db").stdout.count("2024-03-05T15:00:00Z"), 3)
        self.footpath("observe", "db", "--user", "u", "a", "--time", "1970-01-20T18:54Z", status=2)
