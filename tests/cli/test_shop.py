"""A shop's questions, and feedback that means what it says."""

import json
from pathlib import Path

from harness import CommandTest, items_of

FEEDBACK = Path(__file__).with_name("feedback")
CATALOGUE = """item,title,price,brand,in_stock
a,Kettle,129.99,Acme,yes
b,Teapot,20,Acme,no
c,Cups,8,Zed,yes
d,Tray,15,Zed,yes
e,Spoon,2,Solo,yes
"""


class Queries(CommandTest):
    def setUp(self):
        super().setUp()
        self.make_shop()
        self.imported = self.footpath("import", "db", "--items", self.write("all.csv", CATALOGUE))

    def test_import_lists_the_attributes_with_their_types(self):
        self.assertRegex(self.imported.stdout, r"brand +text\n +in_stock +boolean\n +price +number")

    def test_each_flag_reaches_the_query(self):
        self.footpath("observe", "db", "--user", "u5", "--type", "order", "--weight", "0.5", "c")
        for flags, expected in [
            ('--where {"price":{"$lt":20},"brand":"Zed"}', "cd"),
            ("--max-per brand=1", "ace"),
            ("--pin e=1 --pin d=3", "eadbc"),
            ("--rank e --rank b --rank d", "bde"),
            ("--user u5 --seen purchase,cart", "abde"),
            ("--user u5 --seen purchase --seen view", "bde"),
            ("--together-with a --together-with b --among b --among d", "d"),
        ]:
            with self.subTest(flags):
                self.assertEqual(self.recommend(*flags.split()), list(expected))

    def test_a_weight_or_an_untyped_quantity_of_zero_is_no_interest(self):
        self.footpath("observe", "db", "--user", "u5", "--weight", "0", "b")
        self.footpath("observe", "db", "--user", "u5", "--quantity", "0", "c")
        self.footpath("observe", "db", "--user", "u5", "d")
        self.assertEqual(self.recommend("--user", "u5"), list("bce"))

    def test_the_callers_scores_count_in_a_ranking(self):
        for scores, first in [("9,1", "x"), ("1,9", "y")]:
            ranked = self.recommend("--rank", "x", "--rank", "y", "--rank-scores", scores)
            self.assertEqual(ranked[0], first)

    def test_flags_are_defaults_in_a_batch(self):
        flags = ["--batch", "--where", '{"brand": "Zed"}', "--fields", "price"]
        done = self.footpath("recommend", "db", *flags, stdin='{}\n{"where": {"price": 2}}\n')
        first, second = map(json.loads, done.stdout.splitlines())
        self.assertEqual((items_of(first), items_of(second)), (["c", "d"], ["e"]))
        self.assertEqual(second["items"][0]["fields"], {"price": 2})

    def test_a_partial_file_counts_in_the_next_query(self):
        self.footpath("import", "db", "--items", "-", stdin="item,in_stock\na,no\nb,yes\n")
        self.assertEqual(self.recommend("--where", '{"in_stock": true, "brand": "Acme"}'), ["b"])

    def test_the_table_shows_the_fields_and_the_reason(self):
        words = ["recommend", "db", "--fields", "title,price", "-k", "1"]
        reason = self.json(*words)["items"][0]["why"]["text"]
        row = self.footpath(*words).stdout.splitlines()[1]
        self.assertEqual(row.split(maxsplit=4)[1:], ["a", "Kettle", "129.99", reason])

    def test_an_empty_answer_names_its_filter(self):
        done = self.footpath("recommend", "db", "--where", '{"price": 1}')
        self.assertEqual(done.stdout, "")
        self.assertIn("where", done.stderr)

    def test_wrong_usage_names_the_cause(self):
        for flags, cause in [
            ("--where price<20", "JSON object"),
            ("--where " + "[" * 50_000, "64 deep"),
            ('--where {"prize":1}', '"price"'),
            ("--pin a", "KEY=VALUE"),
            ("--rank a --rank-scores high", "a number"),
        ]:
            self.assertIn(cause, self.footpath("recommend", "db", *flags.split(), status=2).stderr)

    def test_an_audience_leaves_out_those_who_have_had_the_item(self):
        def audience(*flags):
            return {one["user"] for one in self.json("audience", "db", "d", *flags)["users"]}

        self.footpath("train", "db", "--model", "neighbours")
        self.footpath("observe", "db", "--user", "u1", "--type", "purchase", "d")
        self.assertEqual(audience(), {"u3", "u4", "u5"})
        self.assertEqual(audience("--seen", "purchase"), {"u2", "u3", "u4", "u5"})
        self.assertEqual(len(audience("-k", "2")), 2)
        self.assertIn("u3", self.footpath("audience", "db", "d").stdout)

    def test_a_model_learns_from_the_types_given(self):
        self.footpath("observe", "db", "--user", "u9", "--quantity", "3", "e")
        self.footpath("observe", "db", "--user", "u9", "--type", "cart", "d")
        self.footpath("train", "db", "--model", "popular", "--types", "purchase,cart")
        self.assertCountEqual(self.recommend("--no-fallback"), ["d", "e"])


class Feedback(CommandTest):
    def fit(self, name, *flags):
        self.footpath("import", "db", FEEDBACK / name, *flags)
        self.footpath("train", "db")

    def test_observe_stores_ratings_and_quantities(self):
        self.footpath("observe", "db", "--user", "u", "--rating", "0", "a")
        self.footpath("observe", "db", "--user", "u", "--quantity", "-2", "b")
        self.footpath("observe", "db", "--batch", stdin='{"user": "u", "item": "c", "quantity": 3}')
        events = map(json.loads, self.footpath("export", "db").stdout.splitlines())
        self.assertCountEqual(
            [tuple(map(event.get, ["item", "rating", "quantity", "type"])) for event in events],
            [("a", 0, None, None), ("b", None, -2, "return"), ("c", None, 3, "purchase")],
        )

    def test_a_low_rating_counts_against_an_item_and_is_no_reason(self):
        self.fit("ratings.csv")
        hits = self.json("recommend", "db", "--user", "ann", "-k", "3")["items"]
        self.assertCountEqual([hit["item"] for hit in hits[:2]], ["comedy2", "comedy3"])
        self.assertNotIn("horror1", [hit["why"].get("item") for hit in hits])
        self.assertNotEqual(self.recommend("--user", "new", "-k", "1"), ["turkey"])

    def test_a_like_lifts_an_earlier_dislike(self):
        self.fit("base.csv")
        for kind, expected in [("dislike", []), ("like", ["teapot"]), ("purchase", ["teapot"])]:
            self.footpath("observe", "db", "--user", "ann", "--type", kind, "teapot")
            flags = ["--user", "ann", "--seen", "keep", "--among", "teapot"]
            self.assertEqual(self.recommend(*flags), expected)

    def test_a_disliked_item_stops_driving_the_list(self):
        self.fit("base.csv")
        alike = {"teapot", "cups", "strainer"}
        self.footpath("observe", "db", "--user", "cy", "tea")
        self.assertEqual(set(self.recommend("--user", "cy", "-k", "3")), alike)
        self.footpath("observe", "db", "--user", "cy", "--type", "dislike", "tea")
        self.assertFalse(set(self.recommend("--user", "cy", "-k", "3")) & alike)

    def test_a_weight_of_zero_is_no_interest(self):
        self.fit("zero.csv")
        self.assertEqual(self.recommend("--session", "tea", "-k", "1"), ["teapot"])

    def test_a_return_does_not_bar_the_item(self):
        columns = (
            "user=CustomerID,item=StockCode,time=InvoiceDate,session=InvoiceNo,weight=Quantity"
        )
        self.fit("retail.csv", "--columns", columns)
        self.assertIn("10001A", self.recommend("--user", "11111", "--seen", "keep"))
