"""Counts what a report should show, from nothing but the lines of `export`."""

import json
from collections import Counter, defaultdict
from datetime import datetime
from itertools import groupby, pairwise

OTHER = "Other pages"
VIEWS = ("view", "click")
NO_INTEREST = ("impression", "return")


class Recount:
    def __init__(self, site, may_name):
        self.events = [json.loads(line) for line in site.run("export").stdout.splitlines()]
        self.page_of = lambda item: item if may_name(item) else OTHER
        self.sessions = defaultdict(list)
        for event in self.events:
            if "time" in event:
                event["time"] = datetime.fromisoformat(event["time"].replace("Z", "+00:00"))
            self.sessions[event.get("user"), event["session"]].append(event)
        self.on_pages = [e for e in self.events if "item" in e and e.get("type") not in NO_INTEREST]
        self.by_page = Counter(self.page_of(event["item"]) for event in self.on_pages)
        self.steps, self.views, self.exits = Counter(), Counter(), Counter()
        for session in self.sessions.values():
            viewed = [e["item"] for e in session if "item" in e and e.get("type", "view") in VIEWS]
            path = [self.page_of(item) for item, _ in groupby(viewed)]
            self.views.update(map(self.page_of, viewed))
            self.steps.update(pairwise(path))
            self.exits.update(path[-1:])

    def steps_from(self, page):
        return {to: times for (source, to), times in self.steps.items() if source == page}

    def visitors(self, page, start=None, end=None):
        return {
            event.get("user") or event["session"]
            for event in self.on_pages
            if event["item"] == page and (not start or start <= event.get("time", end) < end)
        }
