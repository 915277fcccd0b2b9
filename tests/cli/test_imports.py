"""What an import says that it read, and taking it back."""

from harness import CommandTest, log_line

EVENTS = """user,item,time,type,colour
ann,tea,2024-03-05 10:00,buy,red
bob,pot,2024-03-06 10:00,teleport,blue
"""


class Imports(CommandTest):
    def warnings(self, *words):
        return "\n".join(self.json("import", "db", *words)["warnings"])

    def test_a_dry_run_says_what_was_read_and_leaves_no_database(self):
        done = self.footpath("import", "db", self.write("events.csv", EVENTS), "--dry-run")
        text = " ".join(done.stdout.split())
        for part in (
            "Would import 2 events",
            "type -> type",
            "passed over: colour",
            "buy 1 5",
            "teleport 1 1 unknown",
            "2024-03-05T10:00:00Z ann tea buy",
        ):
            self.assertIn(part, text)
        self.assertIn('"teleport"', done.stderr)
        self.assertEqual(self.files(), ["events.csv"])

    def test_a_type_with_a_weight_is_known(self):
        events = self.write("events.csv", EVENTS)
        self.assertEqual(self.warnings(events, "--event-weights", "teleport=2"), "")

    def test_a_search_is_known_by_segments_name(self):
        events = self.write("events.csv", "user,item,type,query\nann,,Products Searched,tea\n")
        self.assertEqual(self.warnings(events), "")

    def test_a_users_columns_are_shown_on_one_line(self):
        users = self.write("users.csv", "user,job,likes\nann,cook,tea\n")
        self.assertIn("cook tea", self.footpath("import", "db", "--users", users).stdout)

    def test_imports_are_listed_and_undone_by_id(self):
        self.make_shop()
        second = self.json("import", "db", self.write("more.csv", EVENTS))["import"]
        listed = self.json("imports", "db")["imports"]
        self.assertEqual(
            [one["files"] for one in listed], [["events.csv", "items.csv"], ["more.csv"]]
        )
        self.assertIn("events.csv and 1 more", self.footpath("imports", "db").stdout)
        self.assertIn("2 events", self.footpath("imports", "db", "--undo", str(second)).stdout)
        self.assertEqual(self.recommend(), list("abcde"))
        self.assertIn("no import 9", self.footpath("imports", "db", "--undo", "9", status=1).stderr)
        self.footpath("imports", "db", "--undo", "last", status=2)

    def test_a_file_is_listed_under_the_name_that_it_was_given(self):
        self.footpath("import", "db", "-", "--file-names=-=orders", stdin=EVENTS)
        self.assertEqual(self.json("imports", "db")["imports"][0]["files"], ["orders"])

    def test_a_page_is_not_served_while_it_is_a_draft(self):
        def import_pages(draft):
            pages = [
                self.write("tea.md", "# Tea"),
                self.write("pot.md", f"---\ndraft: {draft}\n---\n# Pot"),
                self.write("secret.md", "---\ndraft: true\n---\n# Secret"),
            ]
            return self.json("import", "db", *(f"--pages={page}" for page in pages))

        import_pages("false")
        withdrawal = import_pages("true")
        self.assertEqual((withdrawal["items"], withdrawal["withdrawn"]), (1, 1))
        self.assertEqual(self.recommend(), ["/tea"])
        self.footpath("imports", "db", "--undo", str(withdrawal["import"]))
        self.assertCountEqual(self.recommend(), ["/tea", "/pot"])
        import_pages("true")
        import_pages("false")
        self.assertCountEqual(self.recommend(), ["/tea", "/pot"])

    def test_a_catalogue_that_matches_no_event_is_doubted_in_any_order(self):
        events = self.write("events.csv", "user,item\nann,1\n")
        items = self.write("items.csv", "item,title\nsku-1,Tea\n")
        doubt = 'no catalogue id, such as "sku-1"'
        self.assertIn(doubt, self.warnings(events, "--items", items, "--dry-run"))
        self.assertEqual(self.warnings("--items", items), "")
        self.assertIn(doubt, self.warnings(events))
        self.assertIn(doubt, self.warnings("--items", items))

    def test_a_catalogue_that_matches_is_not_doubted_nor_are_a_few_new_items(self):
        events = self.write("events.csv", "user,item\nann,1\n")
        items = self.write("items.csv", "item,title\n1,Tea\n2,Pot\n")
        for flags in (["--dry-run"], []):
            self.assertEqual(self.warnings(events, "--items", items, *flags), "")
        self.assertEqual(self.warnings("--items", self.write("new.csv", "item,title\n3,Cup\n")), "")

    def test_a_placeholder_that_has_most_events_is_named_wherever_it_begins(self):
        people = "".join(f"u{number},a\n" for number in range(1500))
        for name in ("undefined", "[object Object]", "guest", "0"):
            events = self.write("events.csv", "user,item\n" + people + f"{name},a\n" * 1600)
            self.assertIn(
                f'1600 of 3100 events are by "{name}"', self.warnings(events, "--dry-run")
            )
        self.assertEqual(self.warnings(self.write("ok.csv", "user,item\n0,a\n" + people)), "")

    def test_one_private_address_on_most_lines_is_taken_for_a_proxy(self):
        def warnings(address):
            lines = [log_line(f"/{minute}", address, minute=minute) for minute in range(20)]
            log = self.write("access.log", log_line("/") + "".join(lines))
            return self.warnings(log, "--dry-run")

        for address in ("10.0.0.2", "172.18.0.1", "192.168.1.1", "127.0.0.1", "::1", "fd00::1"):
            self.assertIn(f"private address {address}", warnings(address))
        for address in ("172.32.0.1", "198.51.100.7", "2001:db8::1"):
            self.assertEqual(warnings(address), "")
