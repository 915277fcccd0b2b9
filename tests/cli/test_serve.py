"""What the server's paths do, and that its documents tell the truth."""

import json
import os
import re
import shutil
import subprocess
from urllib.parse import quote, urlencode

from harness import ROOT, items_of
from serving import ServerTest

OPENAPI = json.loads((ROOT / "cli/serve/openapi.json").read_text())
GUIDE = (ROOT / "docs/guide/server.md").read_text()
TYPES = {
    "object": dict,
    "array": list,
    "string": str,
    "integer": int,
    "number": (int, float),
    "boolean": bool,
    "null": type(None),
}


def fits(value, schema):
    if "$ref" in schema:
        return fits(value, OPENAPI["components"]["schemas"][schema["$ref"].split("/")[-1]])
    if "oneOf" in schema:
        return sum(fits(value, one) for one in schema["oneOf"]) == 1
    if "enum" in schema:
        return value in schema["enum"]
    names = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    if not isinstance(value, tuple(TYPES[name] for name in names)):
        return False
    if isinstance(value, list):
        return all(fits(one, schema["items"]) for one in value)
    if not isinstance(value, dict):
        return True
    known = schema.get("properties", {})
    return set(schema.get("required", [])) <= set(value) and all(
        fits(one, known[key]) if key in known else schema.get("additionalProperties", True)
        for key, one in value.items()
    )


class Paths(ServerTest):
    def test_it_answers_as_the_command_does(self):
        self.make_shop()
        self.serve()
        self.assertTrue(self.url.startswith("http://127.0.0.1:"))
        answer = self.post("/recommend", {"user": "u4", "k": 2})
        self.assertEqual(items_of(answer), ["c", "d"])
        self.assertEqual(answer, self.json("recommend", "db", "--user", "u4", "-k", "2"))

    def test_a_k_of_0_asks_for_no_items(self):
        self.make_shop()
        self.serve()
        self.assertEqual(self.post("/recommend", {"k": 0}), {"items": []})
        self.assertEqual(self.recommend("-k", "0"), [])

    def test_events_and_items_count_in_the_next_answer(self):
        self.serve()
        events = [{"user": user, "item": item} for user, item in ["1a", "1茶", "2a", "2茶", "2c"]]
        self.assertEqual(self.post("/events", events), {"events": 5, "warnings": []})
        items = [{"item": "茶", "title": "绿茶", "price": 4}, {"item": "a", "hidden": True}]
        self.assertEqual(self.post("/items", items), {"items": 2})
        hits = self.post("/recommend", {"model": "popular", "fields": ["title", "price"]})["items"]
        self.assertEqual([hit["item"] for hit in hits], ["茶", "c"])
        self.assertEqual(hits[0]["fields"], {"title": "绿茶", "price": 4})
        self.post("/items/delete", ["茶"])
        self.assertEqual(items_of(self.post("/recommend", {})), ["c"])

    def test_texts_are_embedded_in_batches_and_the_vectors_cleared(self):
        self.serve()
        vectors = {"kettle": [1, 0], "lamp": [-1, 0.2], "teapot": [1, 0.1]}
        self.post("/items", [{"item": item, "title": item} for item in vectors])
        after = 0
        for size in (2, 1):
            batch = self.get(f"/texts-to-embed?limit=2&after={after}")
            items = [one | {"vector": vectors[one["item"]]} for one in batch["items"]]
            stored = self.post("/embeddings", {"model": "m", "items": items})
            self.assertEqual(stored, {"vectors": size})
            after = batch["next"]
        self.assertEqual(self.get("/texts-to-embed")["remaining"], 0)
        self.assertEqual(self.get("/stats")["vectors"], {"items": 3, "size": 2, "model": "m"})
        self.assertEqual(self.post("/vectors/clear", {}), {"vectors": 3})
        self.assertEqual(self.get("/texts-to-embed")["remaining"], 3)

    def test_a_user_is_merged_shown_exported_and_erased(self):
        self.serve()
        user = "ann+/&=%é@example.com"
        self.post("/events", [{"user": "cookie", "item": "a"}, {"user": user, "item": "b"}])
        self.post("/merge", {"visitor": "cookie", "user": user})
        self.post("/profile/text", {"user": user, "text": "collects teapots"})
        asked = urlencode({"user": user})
        self.assertEqual(self.get(f"/profile?{asked}")["events"], 2)
        exported = self.get(f"/export?{asked}")
        self.assertEqual(exported, self.footpath("export", "db", "--user", user).stdout)
        self.assertIn("collects teapots", exported)
        self.assertEqual(self.post("/forget", [user]), {"users": 1, "events": 2})
        for name in self.files():
            self.assertNotIn(user.encode(), (self.folder / name).read_bytes(), name)

    def test_a_click_counts_for_its_impression(self):
        self.make_shop()
        self.serve()
        answer = self.post("/recommend", {"user": "u5", "placement": "home"})
        self.post("/events", [{"user": "u5", "item": "b", "request": answer["request"]}])
        (home,) = self.get("/results")["placements"]
        self.assertEqual((home["impressions"], home["clicks"]), (1, 1))

    def test_bad_input_is_named_and_stores_nothing(self):
        self.serve()
        good = {"user": "u", "item": "a"}
        for path, body, cause in [
            ("/events", [good, {"user": "u"}], "event 2"),
            ("/events", good, "must be a JSON list"),
            ("/events", b'[{"user": "u", "item": "a"}]\0x', "zero byte"),
            ("/events", b'[{"user": "u", "item": "\xff"}]', "not valid JSON"),
            ("/items", [{"item": "a"}, {"item": "b", "hidden": 3}], "item 2 of 2"),
            ("/recommend", b"", "not valid JSON"),
            ("/recommend", {'u"s\ner': 1}, 'u"s\ner'),
            ("/recommend", {"k": 10001}, "at most 10000"),
            ("/recommend?k=1", {}, "not the URL"),
            ("/forget", ["a\0b"], "zero character"),
            ("/forget", b"[" * 100_000, "64 levels"),
            ("/forget", {"user": "u"}, "list of ids"),
            ("/merge", {"user": "u"}, '"visitor" is missing'),
            ("/merge", {"user": "u", "visitor": "v", "force": True}, '"force"'),
            ("/mute", {str(key): 0 for key in range(3000)}, "2,000 keys"),
        ]:
            self.assertIn(cause, self.post(path, body, 400)["error"]["message"])
        for path, cause in [
            ("/export", '"user" is missing'),
            ("/export?user=", "empty"),
            ("/export?user=a%00b", "zero character"),
            ("/profile?user=%ff", "UTF-8"),
            ("/profile?user=5%", "%25"),
            ("/profile?user=a&user=b", "twice"),
            ("/results?experimnet=a", "experiment"),
        ]:
            self.assertIn(cause, self.get(path, 400)["error"]["message"])
        self.assertEqual(self.post("/recommend", {"model": "x"}, 404)["error"]["code"], "not_found")
        self.get("/recommend", 405)
        self.get("/" + quote("../db"), 404)
        stats = self.get("/stats")
        self.assertEqual((stats["events"], stats["items"]), (0, 0))

    def test_read_only_answers_and_refuses_writes(self):
        self.make_shop()
        self.serve("--read-only")
        self.assertEqual(items_of(self.post("/recommend", {"k": 1})), ["a"])
        refusal = self.post("/events", [{"user": "u", "item": "a"}], 403)
        self.assertEqual(refusal["error"]["code"], "read_only")
        self.assertEqual(self.stop(), "")

    def test_health_fails_once_the_database_is_gone(self):
        self.serve()
        self.assertEqual(self.get("/health"), {"status": "ok"})
        (self.folder / "db").unlink()
        self.wait_until(lambda: self.request("GET", "/health")[0] == 503)

    def test_it_fits_a_model_when_that_is_due(self):
        self.serve("--maintain-every", "0.05")
        self.post("/events", [{"user": at // 4, "item": at % 23} for at in range(1000)])
        self.wait_until(lambda: self.metric("maintenance_tasks_total") > 0)
        self.assertEqual([model["name"] for model in self.get("/models")["models"]], ["auto"])

    def test_metrics_count_by_route_and_status(self):
        self.serve()
        for status, query in [(200, {}), (200, {}), (400, {"k": -1})]:
            self.post("/recommend", query, status)
        self.get('/no"such', 404)
        for name, value in [
            ('requests_total{route="/recommend",status="200"}', 2),
            ('requests_total{route="/recommend",status="400"}', 1),
            ('requests_total{route="other",status="404"}', 1),
            ('request_seconds_bucket{route="/recommend",le="+Inf"}', 3),
            ('request_seconds_count{route="/recommend"}', 3),
        ]:
            self.assertEqual(self.metric(name), value, name)
        declared = re.findall(r"^# TYPE (\w+)", self.get("/metrics"), re.MULTILINE)
        self.assertEqual(set(declared), set(re.findall(r"`(footpath_\w+)`", GUIDE)))


class Documents(ServerTest):
    def test_the_openapi_file_and_the_guide_list_every_route(self):
        self.serve()
        routes = set(re.findall(r'_count\{route="(/.*)"', self.get("/metrics")))
        self.assertEqual(set(OPENAPI["paths"]), routes)
        described = {(way.upper(), path) for path, ways in OPENAPI["paths"].items() for way in ways}
        self.assertEqual(set(re.findall(r"\| `(GET|POST) (\S+)` \|", GUIDE)), described)
        self.assertEqual(self.get("/openapi.json"), OPENAPI)

    def test_every_example_of_the_openapi_file_gets_what_it_describes(self):
        self.make_shop()
        self.footpath("train", "db", "--model", "kmeans")
        self.serve()
        for path, ways in OPENAPI["paths"].items():
            ((method, operation),) = ways.items()
            with self.subTest(path):
                if method == "post":
                    body = operation["requestBody"]["content"]["application/json"]
                    self.assertTrue(fits(body["example"], body["schema"]))
                    reply = self.post(path, body["example"])
                else:
                    needed = [one for one in operation.get("parameters", []) if "required" in one]
                    reply = self.get(
                        f"{path}?{urlencode({p['name']: p['example'] for p in needed})}"
                    )
                (content,) = operation["responses"]["200"]["content"].values()
                self.assertTrue(fits(reply, content["schema"]), reply)
        self.assertTrue(fits(self.get("/nothing", 404), OPENAPI["components"]["schemas"]["Error"]))

    def test_the_openapi_file_has_every_key_of_a_query(self):
        self.serve()
        message = self.post("/recommend", {"?????????????": 1}, 400)["error"]["message"]
        keys = re.findall(r"\w+", message.split(" are ")[-1])
        self.assertEqual(set(OPENAPI["components"]["schemas"]["Query"]["properties"]), set(keys))

    def test_the_guides_examples_work(self):
        if not (shutil.which("curl") and shutil.which("php")) and os.environ.get("CI") != "true":
            self.skipTest("it needs curl and php")
        self.serve()

        def run(program, start):
            (code,) = re.findall(rf"^```\w+\n({start}.*?)^```", GUIDE, re.DOTALL | re.MULTILINE)
            self.assertEqual(code.count("localhost:"), code.count("localhost:7380"))
            code = code.replace("localhost:7380", f"127.0.0.1:{self.port}")
            direct = os.environ | {"no_proxy": "*"}
            return subprocess.check_output(program, input=code, text=True, env=direct)

        printed = run(["bash", "-e"], "curl ")
        (hit,) = json.loads(printed[printed.rindex('{"items":[') :])["items"]
        self.assertEqual((hit["item"], hit["fields"]), ("teapot", {"title": "Clay teapot"}))
        self.assertEqual(run(["php"], "<\\?php"), "Clay teapot\n")
