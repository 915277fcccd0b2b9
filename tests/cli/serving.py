"""Starts `footpath serve` on a free port, and talks to it."""

import http.client
import json
import socket
import time
import unittest

from harness import BUILD, PATIENCE, CommandTest

JSON = {"Content-Type": "application/json"}
HAS_SERVER = "FOOTPATH_BUILD_SERVER:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()


def head(path="/events", length=0, more=""):
    fields = f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {length}\r\n"
    return f"POST {path} HTTP/1.1\r\n{fields}{more}\r\n".encode()


def response_on(client, method="POST"):
    response = http.client.HTTPResponse(client, method=method)
    response.begin()
    return response.status, json.loads(response.read())


@unittest.skipUnless(HAS_SERVER, "the command was built without its server")
class ServerTest(CommandTest):
    def serve(self, *words, **options):
        self.server = self.start("serve", "db", "--port", "0", "--json", *words, **options)
        line = self.server.stdout.readline()
        self.assertTrue(line, line or self.server.stderr.read())
        self.url = json.loads(line)["url"]
        self.port = int(self.url.rsplit(":")[-1])

    def stop(self):
        """Gives what it wrote to standard error."""
        self.server.terminate()
        warnings = self.server.communicate(timeout=PATIENCE)[1]
        self.assertEqual(self.server.returncode, 0, warnings)
        return warnings

    def connect(self, sending=b""):
        client = socket.create_connection(("127.0.0.1", self.port), PATIENCE)
        self.addCleanup(client.close)
        client.sendall(sending)
        return client

    def request(self, method, path, body=None, headers=JSON):
        client = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            client.request(method, path, body, headers)
            response = client.getresponse()
            text = response.read().decode()
        finally:
            client.close()
        is_json = response.headers["Content-Type"] == "application/json"
        return response.status, json.loads(text) if is_json and text else text

    def get(self, path, status=200, headers=JSON):
        got, reply = self.request("GET", path, headers=headers)
        self.assertEqual(got, status, reply)
        return reply

    def post(self, path, body, status=200, headers=JSON):
        body = body if isinstance(body, bytes) else json.dumps(body)
        got, reply = self.request("POST", path, body, headers)
        self.assertEqual(got, status, reply)
        return reply

    def metric(self, name):
        lines = self.get("/metrics").splitlines()
        values = dict(line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
        return float(values.get(f"footpath_{name}", 0))

    def wait_until(self, holds):
        deadline = time.monotonic() + PATIENCE
        while not holds():
            self.assertLess(time.monotonic(), deadline, "it never came to hold")
            time.sleep(0.02)
