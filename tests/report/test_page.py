"""What a reader of the report sees and can do."""

import json
import random
import re
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import sites
from reading import PageTest, browser, chosen, folder, search, steps_on_map, table_in, words_in


class Library(PageTest):
    @classmethod
    def setUpClass(cls):
        cls.site = sites.library(folder)
        cls.page = cls.site.report("--user", "reader-1", "--site", "https://example.invalid/")

    def setUp(self):
        browser.open(self.page)

    def test_traffic_is_counted_by_hour_and_by_length(self):
        self.assertEqual(
            words_in(".tiles div"), ["Views 600", "Sessions 120", "Visitors 120", "Pages 11"]
        )
        hours = table_in("#traffic .split > :first-child")
        self.assertEqual([hours[0][0], hours[-1][0]], ["15 Nov 2023, 00:00", "19 Nov 2023, 23:00"])
        self.assertEqual([row[1:] for row in hours], [["5", "1"]] * 120)
        lengths = table_in("#traffic .split > :last-child")
        self.assertEqual([row for row in lengths if row[1] != "0"], [["5–8", "120", "100%"]])

    def test_the_time_axis_names_its_days_at_any_width(self):
        site = sites.Site(folder, "three-days")
        site.visit([["a"]] * 68)
        page = site.report()
        for width in (1200, 800, 360):
            browser.open(page, width=width)
            ticks = "Object.values(Chart.instances)[0].scales.x.ticks"
            labels = browser.run(f"{ticks}.map((tick) => tick.label)")
            self.assertLessEqual({"15 Nov", "16 Nov", "17 Nov"}, set(labels))

    def test_the_map_leads_from_the_home_page_to_each_shelf(self):
        shelves = [
            ("Growing roses in clay soil", 60),
            ("تاریخ ایران باستان", 40),
            ("北京 经济 新闻", 20),
        ]
        self.assertEqual([step[1:] for step in steps_on_map() if step[0] == "/"], shelves)
        self.assertEqual(len(browser.each(".map path")), len(steps_on_map()))

    def test_steady_traffic_has_nothing_rising(self):
        self.assertIn("No page is clearly growing", words_in("#busiest")[0])

    def test_no_stop_of_the_map_covers_another(self):
        for width in (1200, 800, 360):
            browser.emulate(width=width)
            boxes = browser.each(".stop", "e.getBoundingClientRect().toJSON()")
            for at, a in enumerate(boxes):
                self.assertLessEqual(a["right"], width)
                for b in boxes[:at]:
                    beside = a["left"] >= b["right"] or b["left"] >= a["right"]
                    self.assertTrue(beside or a["top"] >= b["bottom"] or b["top"] >= a["bottom"])

    def test_every_chart_is_painted(self):
        pixels = "e.getContext('2d').getImageData(0, 0, e.width, e.height).data"
        painted = browser.each("canvas", f"{pixels}.filter((byte) => byte > 0).length")
        self.assertEqual(len(painted), 3)
        self.assertGreater(min(painted), 1000)

    def test_a_page_is_found_and_chosen_by_keyboard(self):
        for _ in range(99):
            browser.press("Tab")
            if browser.run("document.activeElement.role") == "combobox":
                break
        browser.type("ROSES")
        found = ["Growing roses in clay soil /garden/0", "Pruning roses /garden/1"]
        self.assertEqual(words_in("#matches .name"), found)
        browser.press("ArrowDown", "Enter")
        self.assertEqual(chosen(), "After Pruning roses")
        self.assertEqual(words_in(".popup:not([hidden])"), [])
        self.assertEqual(browser.each(".address a", "e.href"), ["https://example.invalid/garden/1"])

    def test_recommendations_and_their_reasons_are_those_of_recommend(self):
        browser.open(self.page, "#page=/garden/1")
        hits = self.site.json("recommend", "--session", "/garden/1", "-k", "6")["items"]
        card = "#recommendations .card:last-child"
        offered = browser.each(f"{card} .name", "new URLSearchParams(e.hash.slice(1)).get('page')")
        self.assertEqual(offered, [hit["item"] for hit in hits])
        reasons = words_in(f"{card} .note")
        self.assertEqual(reasons[0], f"{hits[0]['why']['text']} · came next 60 of 60 times")
        self.assertEqual(words_in(f"{card} .note bdi"), [hit["why"]["text"] for hit in hits])

    def test_nothing_is_told_only_in_a_tip(self):
        self.assertEqual(browser.each("body [title], abbr"), [])

    def test_a_stop_on_the_map_opens_its_recommendations(self):
        browser.run("document.querySelectorAll('.stop a')[2].focus()")
        browser.press("Enter")
        browser.settle()
        self.assertEqual(browser.run("document.activeElement.textContent"), "After Pruning roses")

    def test_persian_and_chinese_are_found_and_read_in_their_own_direction(self):
        self.assertEqual(search("上海"), ["上海 经济 发展 /新闻/1"])
        self.assertEqual(search("فارس\u064a"), ["شعر فارسی باستان /کتاب/2"])  # an Arabic yeh
        directions = browser.each("#matches bdi", "getComputedStyle(e).direction")
        self.assertEqual(directions, ["rtl", "ltr"])
        self.assertEqual(search("no such page"), [])

    def test_index_pages_and_segments_are_the_shelves(self):
        shelves = browser.each(
            "#index_pages .card", "[...e.querySelectorAll('li')].map((i) => i.textContent)"
        )
        self.assertIn({"北京 经济 新闻", "上海 经济 发展", "北京 城市 发展"}, map(set, shelves))
        sizes = ["60 visitors · 50%", "40 visitors · 33%", "20 visitors · 17%"]
        self.assertEqual(
            [about.split(" · ", 1)[1] for about in words_in("#segments h3 + p")], sizes
        )
        self.assertEqual(words_in("#segments h3")[0], "Visitors of Growing roses in clay soil")
        self.assertIn("Pruning roses", words_in("#segments .card")[0])

    def test_the_chosen_user_has_their_own_terms_and_no_one_else_is_named(self):
        self.assertIn("roses", words_in("#interests")[0].lower())
        terms = words_in("#users .term bdi")
        self.assertIn("ایران", terms)
        self.assertNotIn("roses", terms)
        self.assertEqual(set(re.findall(r"reader-\d+", self.page.read_text())), {"reader-1"})
        unasked = self.site.report("--compare", "none", name="unasked.html")
        self.assertNotIn("reader-", unasked.read_text())

    def test_the_comparison_has_the_figures_of_evaluate(self):
        rows = {name: figures for name, *figures in table_in("#comparison")}
        self.assertEqual(
            set(rows),
            {"pagegather", "kmeans", "interest", "markov", "auto", "popular", "trending"},
        )
        self.assertIn("replayed in order of time", words_in("#comparison .lead")[0])
        verdict = words_in("#comparison .verdict")[0]
        self.assertIn("beats the simple rule trending", verdict)
        self.assertIn(f"MRR is {rows['auto'][0][:5]}, against {rows['trending'][0][:5]}", verdict)
        self.assertNotIn("MRR", words_in("#blend")[0])
        model = self.site.json("evaluate", "--model", "pagegather:threshold=0.9")["models"][0]
        shown = map(float, re.findall(r"[\d.]+", rows["pagegather"][0]))
        for figure, wanted in zip(shown, [model["mrr"], *model["intervals"]["mrr"]], strict=True):
            self.assertAlmostEqual(figure, wanted, delta=0.0006)
        browser.run("document.querySelectorAll('#comparison button')[1].focus()")
        browser.press("Enter")
        self.assertEqual(words_in("[aria-pressed=true]"), ["Hit rate"])

    def test_the_verdict_claims_only_what_the_intervals_show(self):
        def verdict(in_use, **scores):
            rows = [
                {"name": name, "mrr": [mrr, mrr - 0.05, mrr + 0.05], "hit_rate": [mrr]}
                | {"yardstick": name == "trending"}
                for name, mrr in scores.items()
            ]
            comparison = json.dumps({"rows": rows, "in_use": in_use})
            return browser.run(f"verdictOn({comparison}).textContent")

        self.assertRegex(verdict("a", a=0, trending=0), "^No model foretold")
        self.assertRegex(verdict("a", a=0.5, trending=0.2), "^a predicts best. It beats the simple")
        self.assertRegex(
            verdict("a", a=0.5, trending=0.45),
            "^a leads, but trending is too close to call. a cannot be told from the simple rule",
        )
        self.assertRegex(
            verdict("a", a=0.2, trending=0.5),
            "^trending predicts best. a does worse than .* so consider trending instead.$",
        )

    def test_the_default_models_members_are_listed_with_their_roles(self):
        members = self.site.json("models")["models"][-1]["report"]["members"]
        shown = zip(words_in("#blend td strong"), words_in("#blend td:nth-child(2)"), strict=True)
        self.assertEqual(dict(shown), {member["name"]: member["role"] for member in members})

    def test_it_fits_a_phone(self):
        self.assert_fits(320)

    def test_dark_mode_turns_the_page_and_its_charts(self):
        def brightness():
            script = "getComputedStyle(document.body)"
            ground, ink = browser.run(f"[{script}.backgroundColor, {script}.color]")
            labels = browser.run("Object.values(Chart.instances)[0].options.color")
            return int(ground[4:].split(",")[0]), int(ink[4:].split(",")[0]), int(labels[1:3], 16)

        self.assertEqual([red > 128 for red in brightness()], [True, False, False])
        browser.emulate(scheme="dark")
        self.assertEqual([red > 128 for red in brightness()], [False, True, True])


class Hostile(PageTest):
    @classmethod
    def setUpClass(cls):
        cls.site = sites.hostile(folder)
        cls.index = cls.site.folder / "index"
        flags = ["--title", sites.MARKUP, "--user", sites.MARKUP, "--index-pages", cls.index]
        cls.page = cls.site.report(*flags, "--site", "https://example.invalid")

    def setUp(self):
        browser.open(self.page)

    def assert_only_text(self, scripts):
        self.assertEqual(browser.each("img, [onfocus], [autofocus]"), [])
        self.assertEqual(len(browser.each("script")), scripts)
        self.assertNotRegex(browser.run("document.body.innerText"), "[\x1b\x07\x9b\u202e]")

    def test_markup_is_shown_as_typed_in_every_section(self):
        self.assertEqual(self.site.summary["missing"].keys(), {"blend"})
        self.assertEqual(browser.run("document.title"), sites.MARKUP)
        for section in browser.each("section:not(#traffic, #blend)", "e.id"):
            self.assertIn("<img src=x", browser.each(f"#{section}")[0], section)
        self.assertIn(sites.HOSTILE["/titled"], browser.each("#index_pages")[0])
        self.assert_only_text(scripts=3)
        self.assert_fits(320)

    def test_only_paths_become_links_and_they_stay_on_the_site(self):
        for item in sites.HOSTILE:
            search(item)
            browser.press("Enter")
            heading = chosen().removeprefix("After ")
            self.assertEqual(words_in(".address") or [heading], [item])
            links = browser.each(
                ".chosen a, .address a", "[e.host, decodeURIComponent(e.pathname)]"
            )
            is_path = not item.startswith(("//", "javascript:"))
            self.assertEqual(links, [["example.invalid", item]] if is_path else [])
        self.assert_only_text(scripts=3)

    def test_the_policy_stops_a_script_that_is_not_the_pages_own(self):
        browser.run("document.body.append(make('script', 'window.ran = true'))")
        self.assertIsNone(browser.run("window.ran"))
        browser.open(self.page)

    def test_index_pages_hold_text_and_links_to_paths_alone(self):
        browser.open(self.index / "related.html")
        self.assertEqual(browser.each("a", "e.getAttribute('href')"), ["related-0.html"])
        self.assert_only_text(scripts=0)
        browser.open(self.index / "related-0.html")
        self.assert_only_text(scripts=0)
        self.assertEqual(len(browser.each("li")), len(sites.HOSTILE))
        self.assertLessEqual(
            {sites.HOSTILE["/titled"], f"/{sites.MARKUP}", "=1+1"}, set(browser.each("li"))
        )
        links = [urlsplit(link) for link in browser.each("a", "e.href")]
        self.assertEqual({link.netloc for link in links}, {"example.invalid"})
        paths = {item for item in sites.HOSTILE if not item.startswith(("//", "javascript:"))}
        self.assertEqual({unquote(link.path) for link in links}, paths)

    def test_the_terminal_gets_no_escape_codes(self):
        red = "\x1b[31mred\x9b"
        self.site.add([{"user": red, "item": item, "time": 1e9} for item in (red, "/titled")])
        self.site.train("markov")
        for command in (
            ["report", "-o", self.site.folder / red, "--user", red + "?", "--compare", "none"],
            ["report", "-o", "-", "--user", red, "--title", red, "--compare", "none"],
            ["recommend", "-k", "9"],
            ["profile", red],
        ):
            done = self.site.run(*command)
            self.assertIn("[31mred", done.stdout)
            self.assertNotRegex(done.stdout + done.stderr, "[\x1b\x9b]")


class Sparse(PageTest):
    def test_each_empty_section_names_a_command_that_fills_it(self):
        site = sites.Site(folder, "untrained")
        shelves = ["roses/pruning", "roses/feeding"], ["ponds/frogs", "ponds/newts"]
        site.visit([f"/{page}/{part}" for page in shelf for part in "ab"] for shelf in shelves * 20)
        browser.open(site.report())
        commands = browser.each("section:not(#users, #placements, #experiments) .empty code")
        self.assertEqual(len(commands), 5)
        for command in sorted(set(commands)):
            self.assertRegex(command, "^footpath train DB")
            site.run("train", *command.split()[3:])
        browser.open(site.report())
        self.assertEqual(
            browser.each("section:has(.empty:not([hidden]))", "e.id"),
            ["placements", "experiments", "users"],
        )

    def test_items_without_events_can_be_searched(self):
        site = sites.Site(folder, "unread")
        site.add([{"item": name, "title": f"{name} tree"} for name in ("oak", "elm")], "--items")
        site.train("auto")
        browser.open(site.report())
        self.assertEqual(words_in("#traffic code"), ["footpath import DB FILE"])
        self.assertEqual(search("elm"), ["elm tree elm"])

    def test_steps_back_and_long_paths_are_all_mapped(self):
        site = sites.Site(folder, "entrances")
        site.visit([list("abcdefgh")] * 5 + [list("xbab")] * 3)
        browser.open(site.report())
        steps = [("a", "b", 8), ("x", "b", 3), ("b", "a", 3)]
        steps += [(a, b, 5) for a, b in pairwise("bcdefgh")]
        self.assertCountEqual(steps_on_map(), steps)

    def test_the_lines_of_an_order_are_no_path(self):
        site = sites.Site(folder, "orders")
        site.add(
            {"user": f"u{at}", "item": item, "type": "purchase", "time": sites.START + 9000 * at}
            for at in range(40)
            for item in ("abcd", "wxyz")[at % 2]
        )
        site.train("rules")
        browser.open(site.report())
        self.assertEqual(browser.each(".stop"), [])
        self.assertIn("the rest of an order", words_in("#comparison .lead")[0])

    def test_segments_of_sessions_without_users_are_told_apart(self):
        site = sites.Site(folder, "anonymous")
        site.add(
            {"session": f"s{at}", "item": item, "time": sites.START + 9000 * at + 20 * step}
            for at in range(40)
            for step, item in enumerate(("habcz", "hwxyz")[at % 2])
        )
        site.train("kmeans clusters=2")
        browser.open(site.report("--compare", "none"))
        self.assertCountEqual(words_in("#segments h3"), ["Visitors of a", "Visitors of w"])
        self.assertEqual(words_in("#segments li .note"), ["100% of them, 0% of the others"] * 6)

    def test_a_page_that_outgrows_a_tiny_site_rises_and_none_does_by_chance(self):
        def rising(name, visits):
            site = sites.Site(folder, name)
            site.add(
                {"user": f"u{at}", "item": item, "time": sites.START + second}
                for at, (item, second) in enumerate(visits)
            )
            browser.open(site.report())
            return words_in("#busiest .card:last-child .name")

        quiet = [("home", 1200 * at) for at in range(10)]
        self.assertEqual(
            rising("viral", quiet + [("hit", 9000 + at) for at in range(500)]), ["hit"]
        )
        dice = random.Random(1)
        steady = [(f"p{dice.randrange(2000)}", at / 8) for at in range(60000)]
        self.assertEqual(rising("steady", steady), [])

    def test_an_outage_near_the_end_is_charted(self):
        site = sites.Site(folder, "outage")
        minutes = [*range(0, 14400, 10), *range(15400, 15800, 10)]
        site.add({"user": "u", "item": "a", "time": sites.START + 60 * at} for at in minutes)
        browser.open(site.report())
        self.assertNotIn("Not in the chart", words_in("#traffic")[0])

    def test_events_without_times_have_lengths_but_no_timeline(self):
        site = sites.Site(folder, "untimed")
        site.add({"session": "s", "item": item} for item in "ab")
        browser.open(site.report())
        self.assertIn("no times", words_in("#traffic")[0])
        self.assertEqual(words_in(".stop"), ["a", "b 1"])

    def test_skipped_lines_are_added_up_by_reason_over_all_imports(self):
        site = sites.Site(folder, "logs")
        requests = [("GET /a", 200), ("GET /a.png", 200), ("GET /b.css", 200), ("GET /gone", 500)]
        for day in (15, 16):
            stamp = f"203.0.113.1 - - [{day}/Nov/2023:01:00:00 +0000]"
            lines = [f'{stamp} "{request} HTTP/1.1" {status} 1\n' for request, status in requests]
            (site.folder / "access.log").write_text("".join(lines) + "torn\n")
            site.run("import", site.folder / "access.log")
        page = site.report()
        browser.open(page)
        reasons = {"Assets 4 · 40%", "Redirects and errors 2 · 20%", "Malformed 2 · 20%"}
        self.assertEqual(set(words_in("#imports .heading")), reasons)
        self.assertEqual([row[:2] for row in table_in("#imports")], [["access.log", "5"]] * 2)
        self.assertNotIn(folder, page.read_text())

    def test_a_site_too_large_to_show_is_cut_to_five_megabytes(self):
        # "<" takes six bytes in the page's data, and each id here is also a long link.
        site = sites.Site(folder, "huge")
        ids = [f"/{number}/{'<' * 300}" for number in range(3000)]
        site.add(
            [{"item": item, "title": f"word{at // 30} {'<' * 400}"} for at, item in enumerate(ids)],
            "--items",
        )
        site.visit([ids[at : at + 30] for at in range(0, len(ids), 30)])
        site.train(
            "pagegather min_sessions=1", "kmeans clusters=100 min_users=1", "interest", "markov"
        )
        users = [f"--user=reader-{number}" for number in range(20)]
        page = site.report("--site", "https://example.invalid", "--compare", "none", *users)
        self.assertLess(page.stat().st_size, 5_000_000)
        browser.open(page)
        for section in ("recommendations", "index_pages", "segments"):
            self.assertIn("The report has room for", words_in(f"#{section}")[0])
        self.assertEqual(len(browser.each("#segments .card")), 6)
        browser.run("document.querySelector('#segments .pill').focus()")
        browser.press("Enter")
        self.assertGreater(len(browser.each("#segments .card")), 6)
        self.assert_fits(320)
