"""The report's clicks and experiments, against what the visitors here were made to do."""

from collections import Counter

import sites
from reading import PageTest, browser, folder, table_in, words_in

USERS = [f"user-{number}" for number in range(400)]


class Placements(PageTest):
    @classmethod
    def setUpClass(cls):
        site = cls.site = sites.Site(folder, "placements")
        site.visit([["a", "b", "c", "secret"]] * 5)
        site.run("hide", "secret")
        arms = ["--arm", "plain={}", "--arm", 'bold={"exclude": ["secret"]}']
        site.run("experiment", "ended", "--placement", "home", *arms)
        answers = site.batch("recommend", ({"user": user, "placement": "home"} for user in USERS))
        cls.users = Counter(answer["arm"] for answer in answers)
        cls.clicks, events = Counter(), []
        for at, (user, answer) in enumerate(zip(USERS, answers, strict=True)):
            if at % {"plain": 10, "bold": 2}[answer["arm"]] == 0:
                cls.clicks[answer["arm"]] += 1
                item = answer["items"][1]["item"]
                events.append({"user": user, "item": item, "request": answer["request"]})
        site.batch("observe", events)
        site.run("experiment", "ended", "--stop")
        site.run("experiment", "young", "--placement", "cart", *arms)
        site.batch("recommend", ({"user": user, "placement": "cart"} for user in USERS[:3]))
        cls.page = site.report()

    def setUp(self):
        browser.open(self.page)

    def test_each_placement_has_its_click_through_by_day_and_position(self):
        clicks = self.clicks.total()
        figures = ["400", str(clicks), f"{clicks / 400:.2%}", "0"]
        self.assertEqual(words_in("#placements h3"), ["home", "cart"])
        self.assertEqual(words_in("#placements .figure")[0], f"{figures[2]} click-through")
        card = "#placements .card:first-of-type"
        days = table_in(f"{card} details:first-of-type")
        self.assertEqual([sum(int(day[at]) for day in days) for at in (1, 2)], [400, clicks])
        none = ["400", "0", "0.00%", "0"]
        positions = [["1", *none], ["2", *figures], ["3", *none]]
        self.assertEqual(table_in(f"{card} details:last-of-type"), positions)

    def test_a_day_without_impressions_is_a_gap_and_years_are_charted_by_weeks(self):
        def periods(*days):
            return browser.run(f"evenPeriods({[[day, 10, 1, 0] for day in days]})")

        counts, minutes = periods("2024-02-28", "2024-03-01")
        self.assertEqual(
            ([row[1:3] for row in counts], minutes), ([[10, 1], [0, 0], [10, 1]], 1440)
        )
        counts, minutes = periods("2023-01-01", "2023-01-02", "2023-12-31")
        self.assertEqual((len(counts), minutes), (53, 7 * 1440))
        self.assertEqual([counts[0][1:3], counts[-1][1:3]], [[20, 2], [10, 1]])

    def test_an_experiment_has_its_verdict_and_interval(self):
        results = self.site.json("results", "--experiment", "ended")
        self.assertEqual(words_in("#experiments h3"), ["young", "ended"])
        verdicts = words_in("#experiments .verdict")
        self.assertRegex(verdicts[0], "^It is too early")
        self.assertRegex(verdicts[1], '^"bold" wins')
        low, high = results["arms"][1]["interval"]
        against = {"plain": "control", "bold": f"{100 * low:+.2f} to {100 * high:+.2f}"}
        counts = [(arm, self.users[arm], self.clicks[arm]) for arm in against]
        rows = [
            [arm, str(users), str(users), str(clicks), f"{clicks / users:.2%}", against[arm]]
            for arm, users, clicks in counts
        ]
        self.assertEqual(table_in("#experiments .card:last-of-type"), rows)
        self.assertEqual(len(browser.each("#experiments canvas")), 1)

    def test_no_user_or_query_is_named_and_it_fits_a_phone(self):
        self.assertNotRegex(self.page.read_text(), r"secret|user-\d")
        self.assert_fits(320)
