"""The report's figures, against an independent count from `export`."""

import gzip
import os
import random
import re
import unittest
from collections import Counter, defaultdict
from datetime import datetime, timedelta, timezone
from pathlib import Path

import sites
from reading import (
    PageTest,
    browser,
    chosen,
    folder,
    numbers_in,
    search,
    show_all,
    steps_on_map,
    table_in,
    words_in,
)
from recount import OTHER, Recount

ROW = "[e.firstChild.firstChild.textContent, e.querySelector('.figure').textContent]"


def time_of(words):
    return datetime.strptime(words, "%d %b %Y, %H:%M").replace(tzinfo=timezone.utc)


class Figures:
    """For a class that has a `site`, its `page` and its `recount`."""

    def setUp(self):
        browser.open(self.page)

    def assert_share(self, words, count, total):
        figure, share = words.split(" · ")
        self.assertEqual(numbers_in(figure), [count])
        self.assertAlmostEqual(float(share.strip("<>%")), 100 * count / total, delta=1)

    def test_the_totals_are_those_of_stats(self):
        stats = self.site.json("stats")
        tiles = [numbers_in(tile)[0] for tile in words_in(".tiles dd")]
        self.assertEqual(tiles, [stats[key] for key in ("events", "sessions", "users", "items")])
        self.assertEqual(tiles[:2], [len(self.recount.events), len(self.recount.sessions)])

    def test_each_event_is_in_its_hour_or_said_to_be_left_out(self):
        def by_hour(events):
            return Counter(e["time"].replace(minute=0, second=0) for e in events if "time" in e)

        events = by_hour(self.recount.events)
        sessions = by_hour(session[0] for session in self.recount.sessions.values())
        rows = table_in("#traffic .split > :first-child")
        for start, *counts in rows:
            wanted = [events[time_of(start)], sessions[time_of(start)]]
            self.assertEqual(numbers_in(" ".join(counts)), wanted, start)
        left_out = re.findall(r"([\d,]+) (?:view|event)s? (?:long|with)", words_in("#traffic")[0])
        counted = numbers_in(" ".join([*left_out, *(row[1] for row in rows)]))
        self.assertEqual(sum(counted), len(self.recount.events))

    def test_sessions_are_counted_by_length(self):
        lengths = [len(session) for session in self.recount.sessions.values()]
        for label, count, _ in table_in("#traffic .split > :last-child"):
            bounds = numbers_in(label.replace("+", "–999999"))
            wanted = sum(bounds[0] <= length <= bounds[-1] for length in lengths)
            self.assertEqual(numbers_in(count), [wanted], label)
        median = sorted(lengths)[(len(lengths) - 1) // 2]
        self.assertEqual(words_in("#traffic .figure"), [f"median {median}"])

    def test_the_busiest_pages_and_the_rest_add_up_to_the_totals(self):
        events, _, _, pages = (numbers_in(tile)[0] for tile in words_in(".tiles dd"))
        card = "#busiest .card:first-child"
        for _ in ("at first", "with all shown"):
            listed, rest = (browser.each(f"{card} {tag} li", ROW) for tag in ("ol", "ul"))
            counts = [numbers_in(figures)[0] for _, figures in listed + rest]
            self.assertEqual(sum(counts), events)
            self.assertEqual(len(listed) + sum(numbers_in(str([row[0] for row in rest]))), pages)
            show_all(card)
        self.assertEqual(counts[: len(listed)], sorted(counts[: len(listed)], reverse=True))
        shown = {name.split(" (")[0]: figures for name, figures in listed + rest}
        for page, count in self.recount.by_page.items():
            self.assert_share(shown[page], count, events)

    def test_the_map_has_the_twenty_busiest_steps(self):
        steps = self.recount.steps.copy()
        unmapped = steps.pop((OTHER, OTHER), 0)
        total = steps.total() + unmapped
        self.assertEqual(f"{unmapped:,} steps led from" in words_in("#paths")[0], unmapped > 0)
        mapped = steps_on_map()
        self.assertEqual([times for *_, times in mapped], [steps[a, b] for a, b, _ in mapped])
        busiest = [times for _, times in steps.most_common(20)]
        self.assertEqual(sorted((times for *_, times in mapped), reverse=True), busiest)
        self.assertCountEqual([(a, b, *numbers_in(n)) for a, b, n in table_in("#paths")], mapped)
        self.assertRegex(
            words_in("#paths .lead")[0],
            f"make {sum(busiest) / total:.0%} of all {total:,} steps"
            if len(steps) > 20
            else "has every step",
        )

    def test_where_visitors_went_from_every_page(self):
        went, offered = (f"'#recommendations .card:{end}-child'" for end in ("first", "last"))
        everything = browser.run(f"""[...places.keys()].map((page) => (choosePage(page), [
            pages[page].id,
            document.querySelector({went} + ' .note').textContent,
            [...document.querySelectorAll({went} + ' li')].map((e) => {ROW}),
            [...document.querySelectorAll({offered} + ' li')].map(
                (e) => [e.firstChild.textContent, e.lastChild.textContent])]))""")
        self.assertLessEqual(set(self.recount.by_page) - {OTHER}, {row[0] for row in everything})
        for page, sentence, rows, hits in everything:
            steps = self.recount.steps_from(page)
            views, departures = self.recount.views[page], sum(steps.values())
            repeats = views - departures - self.recount.exits[page]
            wanted = [views, departures, *[repeats] * (repeats > 0), self.recount.exits[page]]
            self.assertEqual(numbers_in(sentence.split(".")[0]), wanted if views else [], page)
            busiest = sorted(steps.values(), reverse=True)
            counts = steps | {"All the rest": sum(busiest[6:])}
            self.assertEqual([counts[to] for to, _ in rows[:6]], busiest[:6])
            self.assertEqual(sum(counts[to] for to, _ in rows), departures)
            for to, figures in rows:
                self.assert_share(figures, counts[to], departures)
            for hit, why in hits:
                evidence = numbers_in(why.partition(" · came next ")[2])
                self.assertEqual(evidence, [steps[hit], departures] if hit in steps else [])

    def rising(self):
        """The pages that are said to rise, once their figures are checked."""
        card = "#busiest .card:last-child"
        span, last = re.search(r"in the (\w+) to (.*), against", words_in(card)[0]).groups()
        length, end = timedelta(**{f"{span}s": 1}), time_of(last) + timedelta(minutes=1)
        rows = browser.each(f"{card} li", ROW)
        for page, figures in rows:
            windows = [(end - length, end), (end - 2 * length, end - length)]
            wanted = [len(self.recount.visitors(page, *window)) for window in windows]
            self.assertEqual(numbers_in(figures), wanted, page)
        return [page for page, _ in rows]

    def assert_segments_are_told_apart(self):
        show_all("#segments")
        clusters = self.site.json("clusters", "--model", "kmeans")["clusters"]
        members = [set(cluster["members"]) for cluster in clusters]
        names = words_in("#segments h3")
        self.assertEqual(len(set(names)), len(members))
        traits = "[...e.querySelectorAll('li')].map((i) => [...i.children].map((c) => c.innerText))"
        cards = browser.each("#segments .card", f"[e.querySelector('.note').innerText, {traits}]")
        for name, (about, rows) in zip(names, cards, strict=True):
            number, size = numbers_in(about)[:2]
            inside, outside = members[number], set().union(*members) - members[number]
            self.assertEqual(size, len(inside))
            self.assertIn(rows[0][0], name)
            for page, figures in rows:
                readers = self.recount.visitors(page)
                shares = [100 * len(readers & users) / len(users) for users in (inside, outside)]
                self.assertGreater(*shares)
                for shown, share in zip(re.findall(r"[\d.]+", figures), shares, strict=True):
                    self.assertAlmostEqual(float(shown), share, delta=1)


class Funnel(Figures, PageTest):
    """A shop whose sign-up and checkout pages are never recommended."""

    @classmethod
    def setUpClass(cls):
        cls.site = sites.Site(folder, "funnel")
        bought = ["/", "/product", "/cart", "/checkout", "/thanks"]
        paths = [["/", "/offer", "/signup"], bought] * 45 + [["/", "/product", "/about"]] * 10
        cls.site.log((f"10.0.0.{at}", 3600 * at, path) for at, path in enumerate(paths))
        cls.page = cls.site.report()
        cls.recount = Recount(cls.site, lambda item: True)

    def test_no_step_is_lost_and_none_is_made_up(self):
        steps = {(a, b): times for a, b, times in steps_on_map()}
        self.assertEqual(steps["/offer", "/signup"], 45)
        self.assertNotIn(("/product", "/thanks"), steps)
        self.assertIn("Pages 8", words_in(".tiles div"))
        search("/product")
        browser.press("Enter")
        self.assertEqual(chosen(), "After /product")
        went = words_in("#recommendations .card:first-child li")
        self.assertEqual(went, ["/cart 45 · 82%", "/about 10 · 18%"])

    def test_the_page_that_the_last_ten_went_to_is_rising(self):
        self.assertEqual(self.rising(), ["/about"])


class Untidy(Figures, PageTest):
    """A site with every kind of page that may not be named, and events that are not views."""

    UNNAMED = ("/hidden", "/deleted", "/missing", "/embargoed", "/private/", "/by/")

    @classmethod
    def setUpClass(cls):
        dice = random.Random(1)
        site = cls.site = sites.Site(folder, "untidy")
        common = ["/", "/login", "/expired", *cls.UNNAMED[:4]]
        topics = [[f"/{topic}/{number}" for number in range(8)] for topic in "abc"]

        def path(at):
            choices = [*common, *topics[at % 3] * 2, f"/private/{at}"]
            return dice.choices(choices, k=dice.randint(1, 9))

        site.log((f"10.0.{at % 3}.{at % 150}", 600 * at, path(at)) for at in range(450))
        end = 600 * 450
        site.log((f"10.1.0.{at}", end - 60 * at, ["/", "/breaking"]) for at in range(30))
        site.log([("10.2.0.1", end - 3000, ["/a/1", "/b/1"] * 60)])  # one visitor raises nothing
        site.log([("10.2.0.2", end, ["/missing"])], status=404)
        site.log([("10.2.0.3", -20 * 365 * 86400, ["/"]), ("10.2.0.4", end + 2 * 86400, ["/"])])
        site.train("kmeans clusters=3")
        kinds = ["view", "view", "click", "impression", "purchase", "cart", "return"]
        site.add(
            {
                "session": f"s{at // 6}",
                "item": dice.choice([*topics[0], "/hidden", "/by/ann@example.com"]),
                "type": dice.choice(kinds),
                "time": sites.START + 50 * at,
            }
            for at in range(300)
        )
        site.add({"session": "untimed", "item": item} for item in topics[1])
        site.run("observe", "--user", "ann", "--search", "roses", "--time", str(sites.START))
        site.add([{"user": "silent", "likes": "roses"}], "--users")
        dates = [
            {"item": "/expired", "expires": "2020-01-01"},
            {"item": "/embargoed", "published": "2999-01-01"},
            {"item": "/never-opened"},
        ]
        site.add(dates, "--items")
        site.run("hide", "/hidden")
        site.run("delete", "/deleted")
        site.add(
            {"user": "editor", "item": item, "time": sites.START}
            for item in ("/hidden", "/embargoed")
        )
        site.train("transitions")
        cls.page = site.report("--compare", "none", "--user", "editor")
        cls.recount = Recount(site, lambda item: not item.startswith(cls.UNNAMED))

    def test_what_may_not_be_named_is_not_in_the_file(self):
        self.assertEqual([name for name in self.UNNAMED if name in self.page.read_text()], [])
        self.assertIn(OTHER, words_in(".stop .name"))
        self.assertIn("Because of one of the other pages", words_in("#users .note"))

    def test_a_stray_date_is_told_and_not_charted(self):
        self.assertEqual(words_in("#period"), ["15 Nov 2023 to 18 Nov 2023 · times in UTC"])
        strays = "1 event long before, from 20 Nov 2003; 1 event long after, until 20 Nov 2023"
        self.assertIn(strays, words_in("#traffic")[0])

    def test_the_page_that_many_have_just_found_is_rising(self):
        self.assertEqual(self.rising()[0], "/breaking")
        self.assertNotIn("/a/1", self.rising())

    def test_segments_are_named_by_their_topics(self):
        self.assert_segments_are_told_apart()
        topics = {name.split("/")[1] for name in words_in("#segments h3")}
        self.assertEqual(topics, set("abc"))


class Nasa(Figures, PageTest):
    @classmethod
    def setUpClass(cls):
        log = Path(os.environ.get("FOOTPATH_DATA", ""), "nasa-http/access_log_Jul95_first200k.gz")
        if not log.exists():
            raise unittest.SkipTest("FOOTPATH_DATA does not hold nasa-http")
        cls.site = sites.Site(folder, "nasa")
        cls.site.run("import", log)
        cls.site.train("pagegather", "kmeans")
        cls.page = cls.site.report("--compare", "none")
        visitors = defaultdict(set)
        for event in Recount(cls.site, bool).events:
            visitors[event["item"]].add(event["user"])
        lines = gzip.decompress(log.read_bytes()).decode("latin-1")
        last_status = dict(re.findall(r'"GET (\S+).*" (200|304|404) ', lines))
        cls.recount = Recount(
            cls.site, lambda item: len(visitors[item]) >= 3 and last_status.get(item) != "404"
        )

    def test_something_is_rising(self):
        self.assertGreater(len(self.rising()), 2)

    def test_no_two_segments_or_index_pages_share_a_heading(self):
        self.assert_segments_are_told_apart()
        show_all("#index_pages")
        headings = words_in("#index_pages h3")
        self.assertGreater(len(headings), 100)
        self.assertEqual(len(set(headings)), len(headings))

    def test_no_name_is_cut_off(self):
        for width in (1280, 360):
            self.assert_fits(width)
