"""Impressions, experiments and results from the command."""

import json

from harness import CommandTest


class Placements(CommandTest):
    def setUp(self):
        super().setUp()
        self.make_shop()

    def test_a_request_makes_an_event_a_click(self):
        answer = self.json("recommend", "db", "--user", "ann", "--placement", "home", "-k", "2")
        self.footpath("observe", "db", "--user", "ann", "--request", answer["request"], "b")
        event = {"user": "ann", "item": "b", "type": "purchase", "request": answer["request"]}
        done = self.footpath("observe", "db", "--batch", stdin=json.dumps(event))
        self.assertEqual(done.stderr, "")
        table = self.footpath("results", "db", "--by", "position").stdout
        self.assertIn("home 1 1 0 0.00% 0 0.00% home 2 1 1 100.00% 1", " ".join(table.split()))

    def test_a_batch_stores_one_impression_for_each_line(self):
        self.footpath("recommend", "db", "--batch", "--placement", "home", stdin="{}\n" * 100)
        self.assertEqual(self.json("results", "db")["placements"][0]["impressions"], 100)
        self.footpath("recommend", "db", "--all", "--placement", "home", status=2)

    def test_an_experiment_is_started_read_and_stopped(self):
        arms = ["--arm", "plain={}", "--arm", 'art={"categories": ["art"]}']
        self.footpath("experiment", "db", "taste", "--placement", "home", *arms)
        queries = "".join(
            json.dumps({"user": f"v{n}", "placement": "home"}) + "\n" for n in range(30)
        )
        for line in self.footpath("recommend", "db", "--batch", stdin=queries).stdout.splitlines():
            answer = json.loads(line)
            self.assertEqual(len(answer["items"]), {"plain": 5, "art": 1}[answer["arm"]])
        self.footpath("experiment", "db", "taste", "--stop")
        results = self.json("results", "db", "--experiment", "taste")
        self.assertEqual([arm["arm"] for arm in results["arms"]], ["plain", "art"])
        self.assertEqual(sum(arm["users"] for arm in results["arms"]), 30)
        self.assertIn(
            results["text"], self.footpath("results", "db", "--experiment", "taste").stdout
        )
        self.assertIn("taste at home has stopped", self.footpath("results", "db").stdout)

    def test_a_wrong_experiment_names_the_cause(self):
        for arms, cause in (([], "2 to 100 arms"), (["a"], "NAME=QUERY"), (["a=b"], "JSON object")):
            flags = [word for arm in arms for word in ("--arm", arm)]
            done = self.footpath("experiment", "db", "x", "--placement", "p", *flags, status=2)
            self.assertIn(cause, done.stderr)
