"""How a reader finds a page, and gets back to it."""

import sites
from reading import PageTest, browser, chosen, folder, search, show_all, words_in

STORIES = [f"/news/{number}" for number in range(250)]


class Finding(PageTest):
    @classmethod
    def setUpClass(cls):
        site = sites.Site(folder, "finding")
        odd = ["/docs", "/docs/café menu", "/docs/100%", "/find?q=a&n=2", "https://blog.invalid/a"]
        site.visit([["/", "/news/1", "/news/2"]] * 3 + [["/", *odd], STORIES])
        site.add([{"item": item, "title": "Welcome"} for item in ("/en", "/de")], "--items")
        cls.page = site.report()

    def setUp(self):
        browser.open(self.page)

    def test_a_pasted_address_finds_its_page_first(self):
        for pasted, page in {
            "https://example.invalid/docs/caf%C3%A9%20menu": "/docs/café menu",
            "/docs/caf%c3%a9": "/docs/café menu",
            " HTTP://www.example.invalid:8080/docs/#top ": "/docs",
            "example.invalid/news/2?utm_source=mail": "/news/2",
            "https://example.invalid": "/",
            "https://example.invalid/docs/index.html": "/docs",
            "https://example.invalid/find?utm_medium=x&q=a&n=2&gclid=1": "/find?q=a&n=2",
            "https://example.invalid/docs/100%25": "/docs/100%",
            "100%": "/docs/100%",
            "https://blog.invalid/a?ref=1": "https://blog.invalid/a",
        }.items():
            self.assertEqual(search(pasted)[:1], [page], pasted)
        self.assertEqual(search("https://example.invalid/absent"), [])
        self.assertEqual(search("https://example.invalid/?p=123"), ["/"])

    def test_every_match_can_be_reached(self):
        search("news")
        self.assertEqual(words_in("[role=status]"), ["Found 250 pages."])
        browser.press(*["ArrowDown"] * 105)
        self.assertEqual(len(browser.each("[aria-selected=true]:nth-child(106)")), 1)
        browser.run("document.getElementById('matches').scrollTop = 1e6")
        browser.settle()
        self.assertCountEqual(browser.each("#matches .name"), STORIES)

    def test_pages_with_one_title_show_their_addresses(self):
        show_all("#busiest")
        self.assertEqual(words_in("#busiest .name")[-2:], ["Welcome /de", "Welcome /en"])
        self.assertEqual(search("welcome"), ["Welcome /de", "Welcome /en"])

    def test_back_and_forward_go_through_the_chosen_pages(self):
        browser.tap("#busiest a.name", 1)
        place = browser.run("Math.round(scrollY)")
        search("café")
        browser.press("Enter")
        self.assertEqual(chosen(), "After /docs/café menu")
        browser.go(-1)
        self.assertEqual((chosen(), browser.run("Math.round(scrollY)")), ("After /news/1", place))
        browser.go(-1)
        self.assertEqual(chosen(), "After /")
        self.assertLess(browser.run("Math.round(scrollY)"), place)
        browser.go(2)
        self.assertEqual(chosen(), "After /docs/café menu")

    def test_a_reload_and_a_copied_link_keep_the_page(self):
        search("q=a")
        browser.press("Enter")
        self.assertEqual(chosen(), "After /find?q=a&n=2")
        link = browser.run("location.hash")
        browser.tap("nav a")
        browser.reload()
        self.assertEqual(chosen(), "After /find?q=a&n=2")
        browser.open(self.page, link)
        self.assertEqual(chosen(), "After /find?q=a&n=2")
        top = browser.each("#recommendations", "e.getBoundingClientRect().top")[0]
        self.assertTrue(0 < top < 100, top)
        browser.open(self.page, "#page=%E0gone")
        self.assertEqual(chosen(), "After /")
        self.assertIn("is not in this report", words_in("#recommendations")[0])

    def test_a_finger_opens_tables_and_chooses_a_match(self):
        browser.emulate(width=360)
        browser.tap("#paths summary")
        self.assertEqual(browser.each("#paths details", "e.open"), [True])
        search("docs")
        browser.tap("#matches li", 1)
        self.assertEqual(chosen(), "After /docs/100%")
