"""Each command reaches the library, and prints what it should."""

import json
import os
import re
import subprocess
import sys

from harness import BUILD, FOOTPATH, ROOT, CommandTest, items_of, log_line


class Import(CommandTest):
    LOG = (
        log_line("/a")
        + log_line("/logo.png")
        + "half a line\n"
        + log_line("/a", agent="Googlebot/2.1")
        + log_line("/b/?page=2", minute=1)
    )

    def exported(self):
        return [json.loads(line) for line in self.footpath("export", "db").stdout.splitlines()]

    def test_the_summary_says_what_was_skipped_and_where(self):
        done = self.footpath("import", "db", self.write("site.log", self.LOG))
        self.assertIn("Imported 2 events from 5 lines (Combined).", done.stdout)
        self.assertIn("Skipped 3 lines:", done.stdout)
        for reason in ["asset", "malformed", "robot"]:
            self.assertIn(f"  1  {reason}", done.stdout)
        self.assertIn("site.log, line 3: ", done.stdout)

    def test_standard_input_can_be_imported(self):
        report = self.json("import", "db", "-", stdin=self.LOG)
        self.assertEqual((report["lines"], report["events"]), (5, 2))

    def test_setting_flags_apply_and_are_stored(self):
        self.footpath("import", "db", "-", "--drop-query", "--fold-slash", stdin=self.LOG)
        self.assertEqual([event["item"] for event in self.exported()], ["/a", "/b"])
        self.assertEqual(self.footpath("item-id", "db", "http://example.com/c/?x=1").stdout, "/c\n")
        self.assertFalse(self.json("settings", "db", "--no-fold-slash")["fold_slash"])
        self.assertFalse(self.json("settings", "db", "--reset", "drop_query")["drop_query"])

    def test_repeated_flags_add_up(self):
        columns = ["--columns", "user=who", "--columns", "item=what"]
        self.footpath("import", "db", self.write("events.csv", "who,what\nann,pen\n"), *columns)
        self.assertEqual([(e["user"], e["item"]) for e in self.exported()], [("ann", "pen")])

    def test_visitor_id_gives_the_imported_user(self):
        self.footpath("import", "db", "-", stdin=self.LOG)
        visitor = self.json("visitor-id", "db", "203.0.113.1", "Mozilla/5.0")
        self.assertEqual(visitor["user"], self.exported()[0]["user"])

    def test_items_users_and_pages_can_come_at_once(self):
        (self.folder / "site").mkdir()
        self.write("site/roses.html", "<title>Roses</title><p>Prune in winter.")
        self.write("items.csv", "item,title\npen,A pen\n")
        self.write("users.csv", "user,occupation\nann,gardener\n")
        self.footpath("import", "db", "--items=items.csv", "--users=users.csv", "--pages=site")
        self.assertEqual(self.json("stats", "db")["items"], 2)
        self.assertIn("gardener", self.footpath("export", "db", "--user", "ann").stdout)

    def test_observe_reads_iso_times_with_and_without_offsets(self):
        times = {
            "2024-03-05": "2024-03-05T00:00:00Z",
            "2024-03-05T10:00:07.25+03:30": "2024-03-05T06:30:07.250Z",
            "2024-03-05 10:00": "2024-03-05T10:00:00Z",
            "2024-03-05T10:00:00.123999999Z": "2024-03-05T10:00:00.123Z",
            "2024-03-05 10:00:00 -0100": "2024-03-05T11:00:00Z",
        }
        for time in times:
            self.footpath("observe", "db", "--user", "u", "a", "--time", time)
        self.assertEqual([event["time"] for event in self.exported()], list(times.values()))

    def test_ids_that_look_like_flags_or_lists_stay_as_typed(self):
        self.footpath("observe", "db", "--user", "[x,y]", "[a,b]", "-5", "--", "--json")
        pairs = sorted((event["user"], event["item"]) for event in self.exported())
        self.assertEqual(pairs, [("[x,y]", "--json"), ("[x,y]", "-5"), ("[x,y]", "[a,b]")])

    def test_a_search_that_led_to_an_item_survives_an_export(self):
        self.footpath("observe", "db", "--user", "u", "pan", "--search", "pans")
        self.footpath("import", "again.db", "-", stdin=self.footpath("export", "db").stdout)
        self.assertEqual(json.loads(self.footpath("export", "again.db").stdout)["searched"], "pans")

    def test_lists_and_maps_may_be_typed_with_spaces(self):
        for typed, expected in [(r"a\d{1,3}, b", [r"a\d{1,3}", "b"]), ('[ "a,b" ]', ["a,b"])]:
            self.assertEqual(
                self.json("settings", "db", "--more-robots", typed)["more_robots"], expected
            )
        changed = self.json("settings", "db", "--event-weights", "like = 4, cart = 2")
        self.assertEqual(changed["event_weights"], {"like": "4", "cart": "2"})
        entries = ["--set", "event_weights=share=6", "--set", "event_weights=cart=7"]
        changed = self.json("settings", "db", *entries)
        self.assertEqual(changed["event_weights"], {"like": "4", "cart": "7", "share": "6"})

    def test_an_id_that_a_warning_quoted_is_forgotten_too(self):
        done = self.footpath("import", "db", "-", stdin="user,item\n90210.0,a\n")
        self.assertIn("90210.0", done.stderr)
        self.footpath("forget", "db", "90210.0")
        self.assertNotIn(b"90210.0", (self.folder / "db").read_bytes())

    def test_expire_keeps_what_retention_covers(self):
        self.footpath("observe", "db", "--user", "u", "old", "--time", "2001-01-01")
        self.footpath("observe", "db", "--user", "u", "new")
        changed = self.footpath("settings", "db", "--retention-days", "30")
        self.assertEqual(changed.stdout, "retention_days=30\n")
        self.footpath("expire", "db")
        self.assertEqual([event["item"] for event in self.exported()], ["new"])


class Shop(CommandTest):
    def setUp(self):
        super().setUp()
        self.make_shop()

    def test_each_query_key_is_a_flag(self):
        for flags, expected in [
            ("", "abcde"),
            ("-k 2", "ab"),
            ("-k 2 --offset 1", "bc"),
            ("--user u3", "de"),
            ("--user u3 --seen keep", "abcde"),
            ("--session a --session c", "bde"),
            ("--category art --category sport", "cde"),
            ("--among e --among b", "be"),
            ("--exclude a --exclude d", "bce"),
            ("--boost art=100", "eabcd"),
            ("--max-per-category 1", "ace"),
            ("--similar-to b", "acde"),
        ]:
            with self.subTest(flags):
                self.assertEqual(self.recommend(*flags.split()), list(expected))

    def test_fallback_can_be_turned_off(self):
        self.footpath("train", "db", "--model", "pino")
        self.assertIn("merely popular", self.footpath("recommend", "db", "--session", "?").stderr)
        self.assertEqual(self.recommend("--session", "?", "--no-fallback"), [])

    def test_hidden_and_deleted_items_are_not_served(self):
        self.footpath("hide", "db", "a", "b")
        self.footpath("delete", "db", "c")
        self.assertEqual(self.recommend(), ["d", "e"])
        self.footpath("show", "db", "b")
        self.assertEqual(self.recommend(), ["b", "d", "e"])

    def test_observed_and_merged_events_count_at_once(self):
        self.footpath("observe", "db", "--user", "u5", "b", "--weight", "-1")
        self.footpath("observe", "db", "--user", "guest", "d")
        self.footpath("merge", "db", "guest", "u5")
        self.assertEqual(self.recommend("--user", "u5"), ["c", "e"])

    def test_forget_counts_what_it_erased_and_a_backup_keeps_it(self):
        self.footpath("backup", "db", "copy.db")
        self.assertEqual(
            self.footpath("forget", "db", "u1", "u5").stdout, "Erased 2 users and 6 events.\n"
        )
        self.assertEqual(self.json("stats", "db")["events"], 9)
        self.assertEqual(self.json("stats", "copy.db")["events"], 15)

    def test_models_are_named_listed_and_dropped(self):
        self.footpath("train", "db", "--model", "pino", "--set", "rank=mean", "--as", "mine")
        self.assertRegex(self.footpath("models", "db").stdout, r"mine +pino .*rank=mean")
        left = self.json("models", "db", "--drop", "mine")["models"]
        self.assertEqual([model["name"] for model in left], ["popular"])

    def test_models_shows_only_the_settings_that_were_changed(self):
        self.footpath("train", "db", "--model", "pino", "--set", "max_session_pages=1500")
        shown = self.footpath("models", "db").stdout
        self.assertRegex(shown, r"popular +[\d,]+  defaults\n")
        self.assertRegex(shown, r"pino +[\d,]+  max_session_pages=1500\n")

    def test_train_says_what_it_did(self):
        def first_lines(*words):
            shown = self.footpath("train", "db", *words).stdout
            return re.sub(r"[\d.]+ s\b", "T", shown).splitlines()

        data = "in T, on 15 views in 5 sessions (5 users, 5 items)."
        self.assertEqual(first_lines("--model=pino", "--as=mine")[0], f"Fitted mine (pino) {data}")
        self.footpath("observe", "db", "--user", "u6", "a", "b")
        self.assertEqual(
            first_lines("--model=mine", "--update")[0],
            "Updated mine (pino) in T: 1 session added, 0 removed.",
        )
        self.assertIn("fitted in full: ", first_lines("--model=rules", "--update")[1])
        self.assertRegex("\n".join(first_lines()), r"(?s)^Fitted auto .*\n  pino .* blended")

    def test_an_answer_of_popular_items_alone_says_so(self):
        self.footpath("train", "db", "--model", "pino")
        self.assertIn("item-id", self.footpath("recommend", "db", "--session", "typo").stderr)
        self.assertEqual(self.footpath("recommend", "db", "--session", "a").stderr, "")

    def test_an_unknown_user_gets_a_warning(self):
        for command in ["export db --user {}", "merge db {} u1", "forget db {}"]:
            self.footpath("observe", "db", "--user", "known", "a")
            self.assertEqual(self.footpath(*command.format("known").split()).stderr, "")
            self.assertIn("nothing was held", self.footpath(*command.format("u9").split()).stderr)

    def test_an_unknown_item_gets_a_warning(self):
        for command in ["hide", "show", "delete"]:
            self.assertEqual(self.footpath(command, "db", "a").stderr, "")
            done = self.footpath(command, "db", "b", f"{command}-typo")
            self.assertIn(f'no item had the id "{command}-typo";', done.stderr)

    def test_a_name_like_no_other_gets_the_choices(self):
        done = self.footpath("train", "db", "--model", "xyzzy", status=1)
        self.assertRegex(done.stderr, "the choices are .*auto, .*pino")
        self.assertRegex(
            self.footpath("clusters", "db", status=1).stderr, "train one that does: .*kmeans"
        )

    def test_a_file_that_no_one_may_write_to_is_read_without_side_files(self):
        self.folder.chmod(0o555)
        self.addCleanup(self.folder.chmod, 0o700)
        person = {"user": 65534} if os.geteuid() == 0 else {}  # root may write anywhere
        if subprocess.run(["test", "-x", FOOTPATH], check=False, **person).returncode:
            self.skipTest("only root can reach the build")
        self.assertIn("chmod a-w", self.footpath("stats", "db", status=1, **person).stderr)
        (self.folder / "db").chmod(0o444)
        self.assertEqual(items_of(self.json("recommend", "db", "-k", "2", **person)), ["a", "b"])
        self.assertIn("read-only", self.footpath("hide", "db", "a", status=1, **person).stderr)

    def test_a_backup_is_as_private_as_its_database(self):
        (self.folder / "db").chmod(0o600)
        self.footpath("backup", "db", "copy.db")
        self.assertEqual((self.folder / "copy.db").stat().st_mode & 0o777, 0o600)

    def test_a_group_of_pages_is_shown_by_its_members(self):
        self.footpath("train", "db", "--model", "pino")
        first = self.footpath("clusters", "db", "--model", "pino").stdout.split("\n\n")[0]
        self.assertRegex(first, r"^Cluster 0: 5 members\n  members  a(\n {11}[b-e]){4}$")

    def test_an_exported_file_imports_to_the_same_counts(self):
        self.footpath("export", "db", "-o", "events.jsonl")
        self.footpath("import", "again.db", "events.jsonl")
        self.assertEqual(self.json("stats", "again.db"), self.json("stats", "db"))

    def test_all_maps_each_item_to_its_hits(self):
        self.footpath("recommend", "db", "--all", "-k", "1", "-o", "next.json")
        written = json.loads((self.folder / "next.json").read_text())
        best = {item: hits[0]["item"] for item, hits in written.items()}
        self.assertEqual(best, {"a": "b", "b": "a", "c": "a", "d": "a", "e": "a"})

    def test_a_batch_keeps_its_order_over_threads(self):
        wanted = ["abcde"[i * i % 5] for i in range(3000)]
        queries = "".join(json.dumps({"among": [item]}) + "\n" for item in wanted)
        done = self.footpath("recommend", "db", "--batch", "--threads", "4", stdin=queries)
        answers = [items_of(json.loads(line)) for line in done.stdout.splitlines()]
        self.assertEqual(answers, [[item] for item in wanted])

    def test_a_bad_line_gets_an_error_and_the_batch_goes_on(self):
        bad = ["{", "", '{"usr": "u1"}', "{}\0", '{"k": 10001}', '"' + "x" * (17 << 20)]
        lines = ["\ufeff{}\r", *bad, '{"k": 2}']
        done = self.footpath("recommend", "db", "--batch", "-k", "1", stdin="\n".join(lines))
        first, *errors, last = map(json.loads, done.stdout.splitlines())
        self.assertEqual((items_of(first), items_of(last)), (["a"], ["a", "b"]))
        self.assertEqual([list(e["error"]) for e in errors], [["code", "message"]] * len(bad))
        self.assertIn("16 MiB", errors[-1]["error"]["message"])

    def test_a_batch_answers_before_its_input_ends(self):
        process = self.start("recommend", "db", "--batch")
        for best in "ab":
            process.stdin.write('{"k": 1}\n')
            process.stdin.flush()
            self.assertEqual(items_of(json.loads(process.stdout.readline())), [best])
            self.footpath("hide", "db", best)

    def test_a_batch_without_its_model_fails_once(self):
        done = self.footpath("recommend", "db", "--batch", "--model", "gone", stdin="{}", status=1)
        self.assertEqual(done.stdout, "")


class Interests(CommandTest):
    def test_clusters_and_segments_agree(self):
        rows = "".join(f"{topic}{u},{topic}-{i}\n" for topic in "xy" for u in "123" for i in "123")
        self.footpath("import", "db", self.write("events.csv", "user,item\n" + rows))
        self.footpath("train", "db", "--model", "kmeans", "--set", "clusters=2")
        segment = int(self.footpath("segment", "db", "--model", "kmeans", "--user", "y2").stdout)
        clusters = self.json("clusters", "db", "--model", "kmeans")["clusters"]
        self.assertEqual(sorted(clusters[segment]["members"]), ["y1", "y2", "y3"])
        shown = self.footpath("clusters", "db", "--model", "kmeans").stdout
        self.assertRegex(shown, rf"Cluster {segment}: 3 members.*\n +typical +y-")

    def test_a_profile_shows_bars_and_leaves_out_muted_terms(self):
        titles = ["tomato blight", "tomato harvest", "pond frogs", "pond algae", "rose thorns"]
        rows = "".join(f"i{number},{title}\n" for number, title in enumerate(titles))
        self.footpath("import", "db", "--items", self.write("items.csv", "item,title\n" + rows))
        self.footpath("train", "db", "--model", "interest")
        self.footpath("observe", "db", "--user", "ann", "i0", "i1")
        term_bar = r"(?m)^ +█[█░]* +[\d.]+ +tomato$"
        shown = self.footpath("profile", "db", "ann").stdout
        self.assertRegex(shown, r"(?m)^█{24} ")
        self.assertRegex(shown, term_bar)
        self.footpath("mute", "db", "ann", "--term", "tomato")
        self.assertNotRegex(self.footpath("profile", "db", "ann").stdout, term_bar)
        self.footpath("mute", "db", "ann", "--term", "tomato", "--undo")
        self.assertRegex(self.footpath("profile", "db", "ann").stdout, term_bar)


class Samples(CommandTest):
    def test_quickstart_is_short_and_recommends_the_next_article(self):
        self.assertLess(len((ROOT / "samples/quickstart.c").read_text().splitlines()), 60)
        log = subprocess.check_output([sys.executable, ROOT / "samples/demo/generate_log.py"])
        self.write("site.log", log.decode())
        program = BUILD / "samples/quickstart"
        done = self.footpath("db", "site.log", "/ponds/digging", program=program)
        self.assertRegex(done.stdout, r"\A[\d.-]+  /ponds/liners\n")

    def test_the_readers_offers_follow_its_clicks_and_outlive_it(self):
        self.make_shop()
        reader = BUILD / "samples/reader"
        screens = self.footpath("db", "ann", program=reader, stdin="1\n-2\nq\n").stdout
        screens += self.footpath("db", "ann", program=reader).stdout
        offers = [
            "".join(line[-1] for line in screen.splitlines() if line.startswith("  "))
            for screen in screens.split("Read next:")[1:]
        ]
        self.assertEqual(offers, ["abcde", "bcde", "bde", "bde"])

    def test_the_demo_says_that_its_log_is_generated(self):
        os.symlink(BUILD / "bin", self.folder / "bin")
        shown = self.footpath(ROOT / "samples/demo/run.sh", self.folder, program="bash").stdout
        self.assertIn("GENERATED", shown)
        self.assertEqual(shown.count("$ footpath recommend"), 3)
