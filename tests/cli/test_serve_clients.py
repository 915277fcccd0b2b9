"""Whom the server lets in, and how it bears slow clients, its limits and its own end."""

import contextlib
import json
import socket
import sqlite3
import threading

from harness import PATIENCE
from serving import JSON, ServerTest, head, response_on

EVENTS = json.dumps([{"user": "u", "item": "a"}]).encode()
TOKEN = "a-token-for-these-tests"


@contextlib.contextmanager
def write_lock(folder):
    with contextlib.closing(sqlite3.connect(folder / "db", timeout=PATIENCE)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


class Guards(ServerTest):
    def test_another_address_than_loopback_needs_a_sound_token(self):
        serve = ("serve", "db", "--port", "0")
        for host in ("0.0.0.0", "::"):
            self.assertIn("FOOTPATH_TOKEN", self.footpath(*serve, "--host", host, status=2).stderr)
        for token in ("", "short", "sixteen and spaces"):
            refusal = self.footpath(*serve, env={"FOOTPATH_TOKEN": token}, status=2)
            self.assertIn("16 to 1,024", refusal.stderr)
        self.assertIn("IP address", self.footpath(*serve, "--host", "a.test", status=2).stderr)
        self.footpath(*serve, "--token-file", "missing", status=1)
        self.assertEqual(self.files(), [])

    def test_with_a_token_only_health_answers_without_it(self):
        from_file = (["--token-file", self.write("token", TOKEN + "\n")], {})
        for words, env in [from_file, ([], {"FOOTPATH_TOKEN": TOKEN})]:
            self.serve(*words, env=env)
            for wrong in (None, "", TOKEN[:-1], TOKEN + "x", TOKEN * 2, TOKEN.upper()):
                sent = {} if wrong is None else {"Authorization": f"Bearer {wrong}"}
                self.post("/events", EVENTS, 401, JSON | sent)
                self.get("/metrics", 401, sent)
            self.get("/health")
            right = {"Authorization": f"Bearer {TOKEN}", "Host": "footpath.test"}
            self.assertEqual(self.get("/stats", headers=right)["events"], 0)

    def test_what_a_web_page_can_send_is_refused(self):
        self.serve()
        for status, headers in [
            (403, JSON | {"Host": "rebound.test"}),
            (403, JSON | {"Host": "localhost.rebound.test:80"}),
            (403, JSON | {"Host": "127.0.0.1.rebound.test"}),
            (403, JSON | {"Origin": "https://page.test"}),
            (403, JSON | {"Origin": "null"}),
            (403, JSON | {"Sec-Fetch-Site": "cross-site"}),
            (415, {}),
            (415, {"Content-Type": "text/plain; x=application/json"}),
            (415, {"Content-Type": "application/x-www-form-urlencoded"}),
        ]:
            self.post("/events", EVENTS, status, headers)
        self.get("/export?user=u", 403, {"Host": "rebound.test"})
        self.assertEqual(self.get("/stats")["events"], 0)
        for host in ("localhost", "LOCALHOST:1", "[::1]:1"):
            usual = {"Host": host, "Content-Type": "Application/JSON ; charset=utf-8"}
            self.post("/events", EVENTS, headers=usual)

    def test_a_port_in_use_is_named_and_leaves_no_database(self):
        self.serve()
        refusal = self.footpath("serve", "other.db", "--port", str(self.port), status=1)
        self.assertIn(f"cannot listen on 127.0.0.1:{self.port}", refusal.stderr)
        self.assertEqual([name for name in self.files() if "other" in name], [])


class Protocol(ServerTest):
    def test_requests_may_be_split_chunked_or_pipelined(self):
        self.serve()
        client = self.connect()
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in head(length=len(EVENTS)) + EVENTS:
            client.send(bytes([byte]))
        self.assertEqual(response_on(client)[0], 200)

        client.sendall(head(length=len(EVENTS), more="Expect: 100-continue\r\n"))
        self.assertEqual(client.recv(100), b"HTTP/1.1 100 Continue\r\n\r\n")
        client.sendall(EVENTS)
        self.assertEqual(response_on(client)[0], 200)

        self.assertEqual(self.request("POST", "/events", iter([EVENTS[:5], EVENTS[5:]]))[0], 200)

        client.sendall(head(length=len(EVENTS)) + EVENTS + b"HEAD /health HTTP/1.0\r\n\r\n")
        with client.makefile("rb") as stream:
            both = stream.read()
        self.assertEqual(both.count(b"HTTP/1.1 200 OK"), 2)
        self.assertTrue(both.endswith(b"\r\n\r\n"))
        self.assertEqual(self.get("/stats")["events"], 4)

    def test_what_is_not_http_or_is_past_a_limit_is_refused(self):
        self.serve()
        chunked = head().replace(b"Content-Length: 0", b"Transfer-Encoding: chunked")
        for status, sent in [
            (400, b"\x16\x03\x01 hello\r\n\r\n"),
            (400, b"GET /health HTTP/1.1\r\n\r\n"),
            (400, head(more="Host: other.test\r\n")),
            (400, head(more="Content-Length: 5\r\n")),
            (400, head(more="Transfer-Encoding: chunked\r\n")),
            (400, head(more="Transfer-Encoding: gzip\r\n")),
            (415, head(more="Content-Encoding: gzip\r\n")),
            (413, head(length=(16 << 20) + 1)),
            (413, chunked + (b"100000\r\n" + b" " * (1 << 20) + b"\r\n") * 17),
            (431, head(more=f"Cookie: {'x' * 70_000}\r\n")),
            (431, chunked + b"1;" + b"x" * 70_000),
        ]:
            self.assertEqual(response_on(self.connect(sent))[0], status, sent[:200])
        # An ordinary client sends all of its body before it reads.
        self.assertIn("16 MiB", self.post("/events", b" " * (40 << 20), 413)["error"]["message"])
        self.post("/events", EVENTS.ljust(16 << 20))

    def test_large_bodies_have_a_limit_in_all_that_spares_small_ones(self):
        self.serve()
        size = 16 << 20
        clients = [self.connect(head(length=size) + b" " * (size - 1)) for _ in range(16)]
        large = EVENTS.ljust(1 << 20)
        self.wait_until(lambda: self.request("POST", "/events", large)[0] == 503 or self.was_busy())
        self.post("/events", EVENTS)
        for client in clients:
            client.close()
        self.wait_until(lambda: self.request("POST", "/events", large)[0] == 200)

    def was_busy(self):
        return self.metric('requests_total{route="/events",status="503"}') > 0


class SlowClients(ServerTest):
    def test_slow_and_idle_clients_hold_up_no_one_even_past_the_limit(self):
        self.serve("--max-connections", "100", "--timeout", "1000")
        stalls = [b"", b"POST /eve", head(length=9) + b"["]
        clients = [self.connect(stalls[at % 3]) for at in range(300)]
        self.post("/events", EVENTS)
        self.assertEqual(clients[0].recv(1), b"")
        self.wait_until(lambda: self.metric("connections") <= 100)
        self.assertGreaterEqual(self.metric("connections_dropped_total"), 200)

    def test_a_client_that_does_not_read_is_dropped(self):
        self.serve("--timeout", "0.5")
        self.connect(b"GET /openapi.json HTTP/1.1\r\nHost: localhost\r\n\r\n" * 1000)
        self.wait_until(lambda: self.metric("connections_dropped_total") > 0)

    def test_a_slow_request_is_told_so_and_an_idle_connection_is_closed(self):
        self.serve("--timeout", "0.3")
        idle, slow = self.connect(), self.connect(head(length=9) + b"[")
        self.assertEqual(response_on(slow)[0], 408)
        self.assertEqual(idle.recv(1), b"")

    def test_writes_that_wait_for_a_lock_hold_up_no_query(self):
        self.make_shop()
        self.serve("--busy-timeout", "1000")
        placed = b'{"placement": "home"}'
        with write_lock(self.folder):
            writers = [self.connect(head(length=len(EVENTS)) + EVENTS) for _ in range(50)]
            writers += [self.connect(head("/recommend", len(placed)) + placed) for _ in range(50)]
            self.assertEqual(len(self.post("/recommend", {})["items"]), 5)
        self.assertEqual({response_on(writer)[0] for writer in writers}, {200})

    def test_a_request_at_work_is_not_dropped_to_make_room(self):
        self.serve("--max-connections", "1", "--busy-timeout", "1000")

        def is_turned_away():
            # If the server had not read it yet, the next connection takes its place.
            writers.append(self.connect(head(length=len(EVENTS)) + EVENTS))
            with contextlib.suppress(TimeoutError, ConnectionError):
                writers[-1].settimeout(0.2)
                return b" 503 " in writers[-1].recv(100, socket.MSG_PEEK)

        writers = []
        with write_lock(self.folder):
            self.wait_until(is_turned_away)
            self.assertEqual(response_on(self.connect())[0], 503)
        self.wait_until(lambda: self.json("stats", "db")["events"] == 1)


class Ending(ServerTest):
    def test_every_200_survives_a_kill(self):
        self.serve()
        stored = []

        def write(user):
            with contextlib.suppress(Exception):
                for item in range(1_000_000):
                    self.post("/events", [{"user": user, "item": item}])
                    stored.append((user, str(item)))

        writers = [threading.Thread(target=write, args=[user]) for user in "abcd"]
        for writer in writers:
            writer.start()
        self.wait_until(lambda: len(stored) > 200)
        self.server.kill()
        for writer in writers:
            writer.join()
        events = map(json.loads, self.footpath("export", "db").stdout.splitlines())
        self.assertLessEqual(set(stored), {(event["user"], event["item"]) for event in events})

    def test_sigterm_finishes_what_is_in_flight(self):
        self.serve("--busy-timeout", "1000")
        with write_lock(self.folder):
            idle = self.connect()
            waiting = self.connect(head(length=len(EVENTS)) + EVENTS)
            arriving = self.connect(head(length=len(EVENTS)) + EVENTS[:5])
            self.server.terminate()
            self.assertEqual(idle.recv(1), b"")
            arriving.sendall(EVENTS[5:])
        self.assertEqual([response_on(client)[0] for client in (waiting, arriving)], [200, 200])
        self.assertEqual(self.server.wait(PATIENCE), 0)
        self.assertEqual(self.json("stats", "db")["events"], 2)
        self.assertNotIn("db-wal", self.files())
