"""A small magazine whose lists follow what people click, with an A/B test on "Read next"."""

import csv
import secrets
from pathlib import Path

import footpath
from flask import Flask, Response, abort, g, redirect, render_template, request
from flask.typing import ResponseReturnValue

ARTICLES = Path(__file__).with_name("articles.csv")
TOPICS = {
    "Garden": "plant soil seeds seedlings compost leaves roots stems frost pot",
    "Kitchen": "bake oven dough flour bread salt simmer sauce garlic onion",
    "Night sky": "telescope binoculars planet moon star sky orbit night galaxy",
    "Cycling": "bike ride wheel chain gears tyre pedals saddle road",
}
STOP_WORDS = "show small keep make first last open spread light dark until"
COOKIE = "reader"
EXPERIMENT = "variety"
ARMS: dict[str, dict[str, int]] = {"closest": {}, "one per topic": {"max_per_category": 1}}


def create_app(database: str = "magazine.db") -> Flask:
    with ARTICLES.open(encoding="utf-8", newline="") as file:
        articles = {row["item"]: row for row in csv.DictReader(file)}

    # One engine serves every thread. Each click counts in everyone's
    # next page. The profile is in the site's own topics, so that model is told of them.
    engine = footpath.open(database)
    engine.import_files([ARTICLES], kind="items")
    engine.train()  # so that the articles' words count until there is traffic
    engine.train("interest", settings={"classes": TOPICS, "stop_words": STOP_WORDS})
    # Every link in a list carries its request, so a view without one is no click on a list.
    engine.configure(click_minutes=0)
    engine.start_experiment(EXPERIMENT, placement="read-next", arms=ARMS)

    app = Flask(__name__)

    def page(template: str, **values: object) -> str:
        return render_template(
            template,
            articles=articles,
            hits=engine.recommend(user=g.reader, k=3, placement="read-next"),
            # A chart must not change with what this reader ignored.
            most_read=engine.recommend(
                model="trending", k=3, fallback=False, placement="most-read", adapt=False
            ),
            profile=engine.profile(g.reader),
            **values,
        )

    @app.before_request
    def identify_reader() -> None:
        cookie = request.cookies.get(COOKIE, "")
        g.reader = cookie if len(cookie) == 32 and cookie.isalnum() else secrets.token_hex(16)

    @app.after_request
    def remember_reader(response: Response) -> Response:
        if request.endpoint != "static":
            response.set_cookie(COOKIE, g.reader, httponly=True, samesite="Lax")
            response.cache_control.no_store = True
        return response

    @app.get("/")
    def home() -> str:
        return page("home.html")

    @app.get("/articles/<item>")
    def article(item: str) -> str:
        if item not in articles:
            abort(404)
        shown_in = request.args.get("fp_request", "")
        engine.observe(user=g.reader, item=item, request=shown_in if shown_in.isalnum() else None)
        return page("article.html", article=articles[item])

    @app.get("/results")
    def results() -> str:
        return render_template(
            "results.html",
            experiment=engine.results(EXPERIMENT),
            placements=engine.results()["placements"],
        )

    @app.post("/forget")
    def forget() -> ResponseReturnValue:
        engine.forget([g.reader])
        return redirect("/", 303)

    return app
