"""The files of other programs, what the report says of their columns, and refusals' cures."""

import json
import os
import re
import shlex
import unittest
from pathlib import Path

from harness import CommandTest

NOON = "2024-03-05T12:00:00Z"
EPOCH = 1709640000
U_DATA = f"1\t10\t4\t{EPOCH}\n1\t20\t5\t{EPOCH}\n"


def json_lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


class LayoutTest(CommandTest):
    def load(self, text, *words):
        return self.json("import", "db", self.write("events", text), *words)

    def load_items(self, text, *words):
        return self.json("import", "db", "--items", self.write("items", text), *words)

    def events(self, *keys):
        rows = map(json.loads, self.footpath("export", "db").stdout.splitlines())
        return sorted(" ".join(str(row.get(key, "-")) for key in keys) for row in rows)

    def served(self, *words):
        return sorted(self.recommend("-k", "100", *words))

    def fields(self, names):
        hits = self.json("recommend", "db", "-k", "100", "--fields", names)["items"]
        return {hit["item"]: hit["fields"] for hit in hits}

    def start_anew(self):
        for path in self.folder.glob("db*"):
            path.unlink()


class EventLayouts(LayoutTest):
    def test_tables_of_ratings_need_no_options(self):
        for text in [
            f"userId,movieId,rating,timestamp\n1,10,4.5,{EPOCH}\n",
            f"user_id:token\titem_id:token\trating:float\ttimestamp:float\n1\t10\t4.5\t{EPOCH}.0\n",
            f"USER_ID,ITEM_ID,TIMESTAMP,EVENT_TYPE,EVENT_VALUE\n1,10,{EPOCH},rating,4.5\n",
        ]:
            with self.subTest(text):
                self.start_anew()
                self.assertEqual(self.load(text)["warnings"], [])
                self.assertEqual(
                    self.events("user", "item", "rating", "time"), [f"1 10 4.5 {NOON}"]
                )

    def test_a_value_under_another_type_is_neither_rating_nor_weight(self):
        report = self.load("USER_ID,ITEM_ID,EVENT_TYPE,EVENT_VALUE\n1,a,Purchase,49.5\n")
        self.assertEqual(self.events("type", "rating", "weight"), ["Purchase - -"])
        self.assertEqual(report["files"][0]["passed_over"], ["EVENT_VALUE"])

    def test_a_value_is_the_rating_of_a_rating_that_has_no_other(self):
        self.load("user,item,type,rating,value\n1,a,rating,,2\n1,b,rating,5,0\n1,c,view,,9\n")
        self.assertEqual(self.events("item", "rating"), ["a 2", "b 5", "c -"])

    def test_gorse_feedback_keeps_its_type_and_may_have_no_time(self):
        self.load(
            "feedback_type,user_id,item_id,time_stamp\n"
            "star,u,a,2024-03-05 12:00:00 +0000 UTC\nread,u,b,0001-01-01 00:00:00 +0000 UTC\n"
        )
        row = {"FeedbackType": "dislike", "UserId": "u", "ItemId": "c", "Value": 0}
        self.load(json_lines(row | {"Timestamp": NOON}))
        self.assertEqual(
            self.events("item", "type", "weight", "time"),
            [f"a star - {NOON}", "b read - -", f"c dislike - {NOON}"],
        )

    def test_segment_gives_events_baskets_and_anonymous_visitors(self):
        def call(kind, user, **more):
            return {"type": kind, "userId": user, "anonymousId": "anon", "timestamp": NOON} | more

        products = [{"sku": "S", "product_id": "b", "quantity": 2}, {"product_id": "c"}]
        text = json_lines(
            call("page", None, properties={"path": "/"}),
            call("track", None, event="Product Viewed", properties={"product_id": "a"}),
            call("identify", "u", traits={"plan": "free"}),
            call("track", "u", event="Order Completed", properties={"products": products}),
            call("track", "u", event="Products Searched", properties={"query": "mugs"}),
        )
        for words in [
            (),
            ("--columns", "item=properties.product_id"),
            ("--columns", "item=properties.products.product_id"),
        ]:
            self.start_anew()
            report = self.load(text, *words)
            self.assertEqual((report["skipped"]["no_item"], report["skipped"]["malformed"]), (2, 0))
            self.assertEqual(
                self.events("user", "item", "type", "quantity", "text"),
                [
                    "anon a Product Viewed - -",
                    "u - Products Searched - mugs",
                    "u b Order Completed 2 -",
                    "u c Order Completed - -",
                ],
            )

    def test_type_comes_before_event_in_other_files(self):
        self.load("user,item,type,event\nu,a,like,spring sale\n")
        self.assertEqual(self.events("type"), ["like"])

    def test_google_analytics_gives_every_item_even_after_megabytes_without_one(self):
        def row(name, items, **more):
            when = {"event_date": "20240305", "event_timestamp": f"{EPOCH}000000"}
            return when | {"event_name": name, "user_pseudo_id": "1.2", "items": items} | more

        note = [{"key": "page_title", "value": {"string_value": "x" * 9000}}]
        basket = [{"item_id": "mug", "item_params": note, "quantity": "3"}, {"item_id": "pot"}]
        report = self.load(
            json_lines(
                *[row("page_view", [], event_params=note)] * 300,
                row("view_promotion", [{"item_id": "(not set)"}]),
                row("view_item", [{"item_id": "mug"}], user_id=None),
                row("purchase", basket, user_id="u"),
            )
        )
        self.assertEqual((report["skipped"]["no_item"], report["warnings"]), (301, []))
        self.assertEqual(
            self.events("user", "item", "type", "quantity", "time"),
            [f"1.2 mug view_item - {NOON}", f"u mug purchase 3 {NOON}", f"u pot purchase - {NOON}"],
        )

    def test_a_basket_with_a_bad_object_is_skipped_whole(self):
        good = {"user": "u", "lines": [{"sku": "a", "n": 1}, {"sku": "b", "n": 2}]}
        bad = {"user": "v", "lines": [{"sku": "a", "n": 1}, {"sku": "b", "n": "many"}]}
        report = self.load(json_lines(good, bad), "--columns", "item=lines.sku,quantity=lines.n")
        self.assertEqual(report["files"][0]["malformed_lines"], [2])
        self.assertEqual(self.events("user", "item", "quantity"), ["u a 1", "u b 2"])

    def test_shops_names_for_events_rank_by_intent(self):
        types = ["transaction", "addtocart", "add_to_wishlist", "select_item"]
        rows = "".join(f"{EPOCH}000,{user},{kind},{kind},\n" for user, kind in enumerate(types))
        self.load("timestamp,visitorid,event,itemid,transactionid\n" + rows)
        self.footpath("train", "db", "--model", "popular")
        self.assertEqual(self.recommend("--model", "popular"), types)

    def test_online_retail_is_read_whole(self):
        path = Path(os.environ.get("FOOTPATH_DATA", "")) / "online-retail/orders.csv.xz"
        if not path.is_file():
            raise unittest.SkipTest("FOOTPATH_DATA does not hold online-retail")
        report = self.json("import", "db", path.resolve())
        self.assertEqual(report["events"], 541_909)
        self.assertEqual(report["files"][0]["passed_over"], ["Description", "UnitPrice", "Country"])


class ItemLayouts(LayoutTest):
    def test_genres_are_categories(self):
        for text in [
            "movieId,title,genres\n1,One,Comedy|Drama\n2,Two,(no genres listed)\n",
            "item_id:token\tmovie_title:token_seq\tclass:token_seq\n"
            "1\tOne\tComedy Drama\n2\tTwo\t\n",
            "ITEM_ID,TITLE,GENRES,CREATION_TIMESTAMP\n1,One,Comedy|Drama,1570003267\n2,Two,,0\n",
        ]:
            with self.subTest(text):
                self.start_anew()
                self.load_items(text)
                found = self.fields("title,category")
                self.assertEqual(found["1"], {"title": "One", "category": ["Comedy", "Drama"]})
                self.assertFalse(found["2"].get("category"))

    def test_a_category_that_no_item_has_is_named(self):
        self.load_items("movieId,genres\n1,Comedy\n")
        told = self.footpath("recommend", "db", "--category", "comedy").stderr
        self.assertIn('No item has the category "comedy"; did you mean "Comedy"?', told)

    def test_sequences_and_categorical_columns_are_lists(self):
        self.load_items("item_id:token\tcast:token_seq\tyear:float\n1\tp1 p2\t1995\n")
        self.load_items("ITEM_ID,CATEGORY_L1,cast,maker\n2,x,p1|p3,Acme\n3,x,p4,Acme\n")
        self.assertEqual(
            self.fields("cast,year,maker"),
            {
                "1": {"cast": ["p1", "p2"], "year": 1995},
                "2": {"cast": ["p1", "p3"], "maker": "Acme"},
                "3": {"cast": ["p4"], "maker": "Acme"},
            },
        )

    def test_gorse_hides_and_dates_its_items(self):
        self.load_items(
            json_lines(
                {"ItemId": "a", "IsHidden": False, "Timestamp": "0001-01-01T00:00:00Z"},
                {"ItemId": "b", "IsHidden": False, "Timestamp": NOON},
                {"ItemId": "c", "IsHidden": True, "Timestamp": NOON},
            )
        )
        self.assertEqual(self.fields("published"), {"a": {}, "b": {"published": EPOCH * 1000}})

    SHOPIFY = (
        "Handle,Title,Body (HTML),Type,Tags,Published,Variant SKU,Variant Inventory Tracker,"
        "Variant Inventory Qty,Variant Inventory Policy,Variant Price,Status\n"
        'mug,Red Mug,<p>A mug</p>,Mugs,"kitchen, red",TRUE,MUG-S,shopify,0,deny,9.00,active\n'
        "pan,Pan,,Pans,,TRUE,PAN-S,shopify,0,deny,5.00,active\n"
        "mug,,,,,,MUG-L,shopify,4,deny,7.50,\n"
        "pan,,,,,,PAN-L,shopify,-1,deny,5.00,\n"
        "pan,,,,,,,,,,,\n"
        "card,Card,,,,TRUE,CARD,,0,deny,1.00,active\n"
        "lid,Lid,,,,TRUE,LID,shopify,0,continue,1.00,active\n"
        "pot,Pot,,,,TRUE,POT-S,,,deny,1.00,draft\n"
        "pot,,,,,,POT-L,,,deny,1.00,\n"
        "jar,Jar,,,,FALSE,JAR,,,deny,1.00,active\n"
    )

    def test_shopify_variants_make_one_product_that_is_served_while_on_offer(self):
        report = self.load_items(self.SHOPIFY)
        self.assertEqual((report["items"], report["warnings"]), (6, []))
        self.assertEqual(self.served(), ["card", "lid", "mug"])
        self.assertEqual(
            self.fields("title,category,Tags,Variant SKU,Variant Price")["mug"],
            {
                "title": "Red Mug",
                "category": ["Mugs"],
                "Tags": ["kitchen", "red"],
                "Variant SKU": ["MUG-S", "MUG-L"],
                "Variant Price": 7.5,
            },
        )
        self.load_items(self.SHOPIFY.replace("PAN-L,shopify,-1", "PAN-L,shopify,2"))
        self.assertIn("pan", self.served())

    def test_an_export_does_not_show_what_was_hidden_by_hand(self):
        self.load_items(self.SHOPIFY)
        self.footpath("hide", "db", "mug")
        self.footpath("show", "db", "jar")
        self.assertEqual(self.served(), ["card", "jar", "lid"])
        report = self.load_items(self.SHOPIFY.replace("PAN-L,shopify,-1", "PAN-L,shopify,2"))
        self.assertEqual(self.served(), ["card", "lid", "pan"])
        self.footpath("imports", "db", "--undo", str(report["import"]))
        self.assertEqual(self.served(), ["card", "jar", "lid"])

    def test_shopify_variants_as_items_take_after_their_product(self):
        self.load_items(self.SHOPIFY, "--item-columns", "item=Variant SKU")
        self.assertEqual(self.served(), ["CARD", "LID", "MUG-L"])
        self.assertEqual(self.fields("title")["MUG-L"], {"title": "Red Mug"})

    def test_hiding_can_be_turned_off(self):
        self.load_items(self.SHOPIFY, "--item-columns", "hidden=")
        self.assertEqual(len(self.served()), 6)

    def test_shopifys_newer_names_mean_the_same(self):
        self.load_items(
            "Title,URL handle,Product category,Published on online store,Status,Inventory tracker,"
            "Inventory quantity,Continue selling when out of stock\n"
            'A,a,"Food, Drink > Tea",TRUE,Active,shopify,0,CONTINUE\n'
            "B,b,,TRUE,Active,shopify,0,DENY\nC,c,,FALSE,Active,,,DENY\nD,d,,TRUE,Archived,,,DENY\n"
        )
        self.assertEqual(self.served(), ["a"])
        self.assertEqual(self.served("--category", "Food, Drink"), ["a"])

    WOOCOMMERCE = (
        "ID,Type,SKU,Name,Published,Visibility in catalog,In stock?,Regular price,"
        "Categories,Parent\n"
        "2,variation,,Hood - Red,1,visible,1,45,,HOOD\n"
        '1,variable,HOOD,Hood,1,visible,1,,"Clothes > Hoods, Hats\\, Caps",\n'
        "3,variation,,Hood - Blue,1,visible,0,42,,HOOD\n"
        "4,variable,,Tee,1,visible,1,,Clothes,\n"
        "5,variation,,Tee - Red,1,visible,0,9,,id:4\n"
        "6,simple,,Draft,'-1,visible,1,9,Clothes,\n"
        "7,simple,,Private,0,visible,1,9,Clothes,\n"
        "8,simple,,Unseen,1,hidden,1,9,Clothes,\n"
        "9,simple,,Gone,1,visible,0,9,Clothes,\n"
        "10,simple,,Later,1,catalog,backorder,9,Clothes,\n"
    )

    def test_woocommerce_serves_products_that_are_published_visible_and_in_stock(self):
        self.load_items(self.WOOCOMMERCE)
        self.assertEqual(self.served(), ["1", "10"])
        self.assertEqual(
            self.fields("category,Regular price")["1"],
            {
                "category": ["Clothes", "Hoods", "Clothes > Hoods", "Hats, Caps"],
                "Regular price": 42,
            },
        )

    def test_woocommerce_variations_can_be_served(self):
        self.load_items(self.WOOCOMMERCE, "--item-columns", "parent=")
        self.assertEqual(self.served(), ["1", "10", "2", "4"])

    def test_a_merchant_feed_leaves_out_what_cannot_be_ordered(self):
        self.load_items(
            "id\tavailability\tprice\titem_group_id\tproduct_type\n"
            "a\tin_stock\t5.00 USD\t7\tKitchen > Mugs\nb\tpreorder\t6.00 USD\t7\tKitchen\n"
            "c\tout of stock\t7.00 USD\t\tKitchen\n"
        )
        self.assertEqual(self.served("--category", "Kitchen"), ["a", "b"])
        self.assertEqual(self.fields("price")["a"], {"price": 5})
        self.assertEqual(len(self.served("--max-per", "item_group_id=1")), 1)

    def test_a_shops_names_mean_nothing_in_other_files(self):
        self.load_items('item,type,status,in_stock,category\na,x,draft,no,"Pots, Pans > Big"\n')
        self.assertEqual(self.fields("category"), {"a": {"category": ["Pots, Pans > Big"]}})

    def test_a_year_or_month_of_publication_stands_for_its_first_day(self):
        report = self.load_items("item,published\na,1999\nb,1925.0\nc,2005-03\n")
        self.assertEqual(
            [row["published"][:10] for row in report["sample"]],
            ["1999-01-01", "1925-01-01", "2005-03-01"],
        )

    def test_a_small_number_is_no_date_unless_its_unit_is_given(self):
        for number in (30, 2027):
            words = ("import", "db", "--items", self.write("in", f"item,expires\na,{number}\n"))
            self.assertIn("expires is not a time", self.footpath(*words, status=1).stderr)
        (row,) = self.json(*words, "--time-format", "seconds")["sample"]
        self.assertEqual(row["expires"], "1970-01-01T00:33:47Z")

    def test_a_page_that_expires_in_a_bare_year_gets_a_warning_and_is_served(self):
        report = self.json("import", "db", "--pages", self.write("a.md", "---\nexpires: 2099\n---"))
        self.assertIn('"2099" is not read', report["warnings"][0])
        self.assertEqual(self.recommend(), ["/a"])

    def test_published_as_a_flag_hides(self):
        self.load_items("item,published\na,1\nb,0\n")
        self.load_items("item,published\na,0\n")  # alone, a 0 clears the date
        self.assertEqual(self.served(), ["a"])


class Columns(LayoutTest):
    def test_the_events_numbers_do_not_spoil_a_list(self):
        numbers = ("--columns", "user=1,item=2,time=4")
        for text, words in [
            ("10|One, Two|x\n20|Three|x\n", ()),
            ("10::One, Two::a|b\n20::Three::a|c\n", ()),
            ("title;id\nOne, Two;10\nThree;20\n", ()),
            ("x|10|One, Two\ny|20|Three\n", ("--item-columns", "item=2,title=3")),
        ]:
            with self.subTest(text):
                self.start_anew()
                self.load(U_DATA, "--items", self.write("items", text), *numbers, *words)
                expected = {"10": {"title": "One, Two"}, "20": {"title": "Three"}}
                self.assertEqual(self.fields("title"), expected)

    def test_a_list_takes_the_events_names_only_if_it_has_them(self):
        for header in ["sku,code", "id,code"]:
            self.start_anew()
            items = self.write("items", f"{header},rating\na,x,4\n")
            self.load("user,sku\nu,a\n", "--items", items, "--columns", "item=sku,rating=")
            self.assertEqual(self.fields("rating"), {"a": {"rating": 4}})

    def test_users_have_their_own_option(self):
        users = self.write("users", "1::F::Cook\n")
        words = ("--columns", "user=1,item=2,time=4", "--user-columns", "user=1,text=3")
        read = self.load(U_DATA, "--users", users, *words)["also"]["users"]["files"][0]
        self.assertEqual(
            (read["columns"], read["passed_over"]), ({"user": "1", "text": "3"}, ["2"])
        )

    def test_a_header_above_numbered_columns_is_no_event(self):
        self.load(f"userId,movieId,timestamp\n1,10,{EPOCH}\n", "--columns", "user=1,item=2")
        self.load("who,what\n2,20\n", "--columns", "user=1,item=2")
        self.assertEqual(self.events("user", "item", "time"), [f"1 10 {NOON}", "2 20 -"])

    def test_the_report_spells_columns_as_the_file_does(self):
        request = {"Remote_Addr": "192.0.2.1", "time": NOON, "req": {"URL": "/a", "id": 1}}
        fields = "#Fields: date time c-ip cs-uri-stem s-port\n2024-03-05 12:00:00 192.0.2.1 /a 80\n"
        for text, words, columns, others in [
            ("User ID,item,Note\nu,a,\n", (), {"user": "User ID", "item": "item"}, ["Note"]),
            (
                '{"user":"x","user_id":"u","item":"a"}',
                (),
                {"user": "user_id", "item": "item"},
                ["user"],
            ),
            (
                json_lines(request),
                ("--columns", "url=req.url"),
                {"address": "Remote_Addr", "time": "time", "url": "req.URL"},
                ["req.id"],
            ),
            (
                fields,
                (),
                {"date": "date", "time": "time", "address": "c-ip", "path": "cs-uri-stem"},
                ["s-port"],
            ),
        ]:
            read = self.load(text, *words)["files"][0]
            self.assertEqual((read["columns"], read["passed_over"]), (columns, others))

    def test_attributes_are_not_passed_over_unless_left_out(self):
        report = self.load_items("id,price,cost\na,2,1\n", "--item-columns", "cost=")
        self.assertEqual(report["files"][0]["passed_over"], ["cost"])

    def test_at_most_fifty_columns_are_listed_as_passed_over(self):
        report = self.load(json_lines({"user": "u", "item": "a"} | dict.fromkeys(range(5000), 1)))
        self.assertEqual(len(report["files"][0]["passed_over"]), 50)


class Refusals(LayoutTest):
    def cure(self, lack, *words, given=()):
        """Runs an import that is refused, and again with the option that its message gives."""
        message = self.footpath("import", "db", *words, *given, status=1).stderr
        self.assertIn(lack, message)
        option = re.search(r"give (--\S*columns ('[^']*'|\S+))", message)
        self.assertIsNotNone(option, message)
        return self.json("import", "db", *words, *shlex.split(option[1]))

    def test_the_cure_for_events_reads_them(self):
        page = {"type": "page", "anonymousId": "1", "timestamp": NOON, "properties": {"path": "10"}}
        for text, lack, given in [
            (f"user,Product Code,time\n1,10,{NOON}\n", "needs an item column", ()),
            (f"Orders\nSKU;Buyer;When\n10;1;{NOON}\n", "needs a user or session column", ()),
            (f"user,sku,time\n1,10,{NOON}\n", 'no "skuu"', ("--columns", "item=skuu")),
            (f"user,item,Ordered At\n1,10,{NOON}\n", "no column named time", ()),
            (json_lines({"user": 1, "product": {"id": 10}, "ts": EPOCH}), "an item column", ()),
            (json_lines(page, page | {"type": "identify", "properties": {}}), "an item", ()),
            (f"1,10,{NOON}\n", "no header", ()),
            (f"1,10,{NOON}\n", "an item column", ("--columns", "user=1")),
        ]:
            with self.subTest(text):
                self.start_anew()
                self.cure(lack, self.write("events", text), given=given)
                self.assertEqual(self.events("user", "item", "time"), [f"1 10 {NOON}"])

    def test_the_cure_for_numbered_ratings_keeps_ratings_and_times(self):
        for text in [U_DATA, U_DATA.replace("\t", "::")]:
            for lack, given in [("no header", ()), ("time", ("--columns", "user=1,item=2"))]:
                self.start_anew()
                self.cure(lack, self.write("events", text), given=given)
                self.assertEqual(self.events("rating", "time"), [f"4 {NOON}", f"5 {NOON}"])

    def test_the_cure_for_lists_reads_them(self):
        self.cure("an item column", "--items", self.write("items", "title,ISBN\nOne,10\n"))
        self.cure("an item column", "--items", self.write("items", "20|Two|x\n"))
        self.assertEqual(self.fields("title"), {"10": {"title": "One"}, "20": {"title": "Two"}})
        report = self.cure("a user column", "--users", self.write("users", "bio,login\nCook,u\n"))
        self.assertEqual(report["files"][0]["columns"]["user"], "login")

    def test_a_log_is_told_what_a_log_lacks(self):
        line = {"peer": "192.0.2.1", "time": NOON, "url": "/a", "status": 200}
        report = self.cure("the client's address", self.write("log", json_lines(line)))
        self.assertEqual(report["events"], 1)

    def test_a_catalogue_among_events_is_sent_to_items(self):
        movies = self.write("movies", "movieId,title,genres\n1,One,Drama\n")
        self.assertIn("after --items", self.footpath("import", "db", movies, status=1).stderr)

    def test_xml_is_named(self):
        feed = self.write("feed", '<?xml version="1.0"?>\n<rss>\n<item>1</item>\n</rss>\n')
        self.assertIn("is XML", self.footpath("import", "db", "--items", feed, status=1).stderr)

    def test_parquet_is_named(self):
        (self.folder / "events").write_bytes(b"PAR1\x15\x04\x15\x00PAR1")
        self.assertIn("is Parquet", self.footpath("import", "db", "events", status=1).stderr)
