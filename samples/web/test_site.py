"""Clicks through the site in headless Chromium."""
# mypy: allow-untyped-defs

import csv
import itertools
import os
import shutil
import threading

import footpath
import pytest
from app import ARMS, ARTICLES, COOKIE, EXPERIMENT, create_app
from playwright.sync_api import sync_playwright
from werkzeug.serving import make_server

SKY = {
    "Saturn's rings in a small telescope",
    "Watching a meteor shower",
    "A galaxy with the naked eye",
}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def id_in(tmp_path):
    """Gives a new reader's id for an arm. An id has the same arm in every database."""
    ids = (f"{number:032}" for number in itertools.count())
    with footpath.open(tmp_path / "arms.db") as engine:
        engine.start_experiment(EXPERIMENT, placement="any", arms=ARMS)
        yield lambda arm: next(
            one for one in ids if engine.recommend(user=one, placement="any").arm == arm
        )


@pytest.fixture
def new_reader(browser, id_in, tmp_path):
    server = make_server("127.0.0.1", 0, create_app(str(tmp_path / "site.db")), threaded=True)
    threading.Thread(target=server.serve_forever).start()

    def arrive(arm="closest", at="/"):
        address = f"http://127.0.0.1:{server.port}/"
        context = browser.new_context(base_url=address)
        if arm is not None:
            context.add_cookies([{"name": COOKIE, "value": id_in(arm), "url": address}])
        page = context.new_page()
        page.goto(at)
        return page

    yield arrive
    server.shutdown()


def click(page, selector):
    with page.expect_navigation():
        page.locator(selector).first.click()


def read(page, title):
    click(page, "header a")
    click(page, f'main a:has-text("{title}")')


def read_next(page):
    return page.locator("#read-next a").all_inner_texts()


def interests(page):
    return page.locator("#interests b").all_inner_texts()


def topics_of(titles):
    with ARTICLES.open(encoding="utf-8", newline="") as file:
        topics = {row["title"]: row["category"] for row in csv.DictReader(file)}
    return [topics[title] for title in titles]


def table(page, name):
    rows = page.locator(f"#{name} tbody tr").all()
    return [row.locator("th, td").all_inner_texts() for row in rows]


def test_read_next_and_the_profile_follow_the_clicks(new_reader):
    page = new_reader()
    assert interests(page) == []

    read(page, "Jupiter")
    # Now and then, one place goes to an article that is yet to be tried.
    assert len(set(read_next(page)) & SKY) >= 2
    assert interests(page) == ["Night sky"]

    followed = read_next(page)[0]
    click(page, "#read-next a")
    assert page.inner_text("h1") == followed
    assert followed not in read_next(page)

    offered = []
    for title in ("first loaf", "Pizza", "Lentil soup"):
        read(page, title)
        offered += read_next(page)
    assert interests(page)[:2] == ["Kitchen", "Night sky"]
    assert "A slow tomato sauce" in offered


def test_what_a_reader_ignores_gives_way(new_reader):
    page = new_reader(at="/articles/finding-jupiter")
    firsts = set()
    for _ in range(4):
        firsts.add(read_next(page)[0])
        page.reload()
    assert len(firsts) > 1


def test_readers_are_kept_apart_and_can_be_forgotten(new_reader):
    cyclist, gardener = new_reader(None), new_reader(None)
    read(cyclist, "puncture")
    read(gardener, "roses")
    click(cyclist, "text=Forget me")
    gardener.reload()
    assert (interests(cyclist), interests(gardener)) == ([], ["Garden"])


def test_other_readers_clicks_count_at_once(new_reader):
    for _ in range(4):
        reader = new_reader()
        read(reader, "Jupiter")
        read(reader, "Pizza")
    # Not by the home page, where they would pass over the pizza.
    newcomer = new_reader(at="/articles/finding-jupiter")
    assert "Pizza" in read_next(newcomer)[0]
    assert "Jupiter" in newcomer.locator("#most-read a").all_inner_texts()[0]


def test_the_arms_differ_and_the_results_count_clicks_on_lists(new_reader):
    close, varied = new_reader("closest"), new_reader("one per topic")
    for page in (close, varied):
        click(page, 'main a:has-text("Jupiter")')
    assert [page.inner_text("#arm") for page in (close, varied)] == ["closest", "one per topic"]
    assert topics_of(read_next(close)).count("Night sky") >= 2
    assert len(set(topics_of(read_next(varied)))) == 3

    click(varied, "#read-next a")
    varied.reload()  # another impression, but the same click
    click(close, "#most-read a")
    click(close, "nav a")
    close.reload()
    assert table(close, "arms") == [["closest", "1", "3", "0"], ["one per topic", "1", "4", "1"]]
    assert table(close, "placements") == [
        ["most-read", "7", "1", "14.3%"],
        ["read-next", "7", "1", "14.3%"],
    ]
    assert "too early to say" in close.inner_text("#conclusion")


def test_a_link_with_a_broken_request_opens_and_is_no_click(new_reader):
    page = new_reader()
    for request in ("12", "%00", "%FF", "<b>x</b>", "9" * 5000):
        page.goto(f"/articles/andromeda?fp_request={request}")
        assert page.inner_text("h1") == "A galaxy with the naked eye"
    click(page, "nav a")
    assert [row[2] for row in table(page, "placements")] == ["0", "0"]


def test_names_in_the_results_stay_text(new_reader, tmp_path):
    page = new_reader()
    with footpath.open(tmp_path / "site.db") as engine:
        engine.recommend(placement="<b>mail</b>")
    click(page, "nav a")
    assert table(page, "placements")[0][0] == "<b>mail</b>"


def test_the_site_starts_after_its_experiment_was_stopped(tmp_path):
    database = str(tmp_path / "site.db")
    assert 'id="arm"' in create_app(database).test_client().get("/").text
    with footpath.open(database) as engine:
        engine.stop_experiment(EXPERIMENT)
    home = create_app(database).test_client().get("/").text
    assert "Read next" in home
    assert 'id="arm"' not in home
