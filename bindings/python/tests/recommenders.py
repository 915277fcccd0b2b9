"""Classes and data that the tests of recommenders share."""

import numpy as np


class Counts:
    """The most viewed items."""

    def fit(self, data):
        self.views = np.bincount(data.items, minlength=data.item_count)

    def recommend(self, query):
        return self.views


class Successor:
    """The item whose id comes next, which counting cannot learn from `add_readers`."""

    def fit(self, data):
        pass

    def recommend(self, query):
        following = query.live[-1:] + 1
        following = following[following < query.item_count]
        return following, np.ones(len(following))


def page(number):
    return f"p{number:04}"


def add_readers(engine, count=300):
    """Each reads four pages in order that no one else reads."""
    views = range(4 * count)
    engine.observe_many({"user": [at // 4 for at in views], "item": [page(at) for at in views]})


def items_of(hits):
    return [hit.item for hit in hits]


def member_of(report, name):
    return next(member for member in report["members"] if member["name"] == name)
