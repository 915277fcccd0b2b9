"""Plays the scenario's steps through the Python binding. See bindings/scenario/README.md."""

import io
import json
import sys

import footpath

held = []
last_answer = footpath.Hits()


def cancel(*_):
    raise footpath.CancelledError("cancelled")


def written(write, **options):
    file = io.StringIO()
    write(file, **options)
    return file.getvalue()


def report(engine, options):
    page = io.StringIO()
    return {"summary": engine.report(page, **options), "page": page.getvalue()}


def hold(parcels, report=None):
    held[:] = parcels
    return {"sizes": [len(parcel) for parcel in parcels], "report": report}


def in_seconds(row):
    return row | {key: row[key] / 1000 for key in ("time", "published", "expires") if key in row}


def event(row):
    return in_seconds(row) | ({"request": last_answer.request} if "request" in row else {})


def show(engine, query):
    global last_answer
    last_answer = engine.recommend(**query)
    items = [hit.item for hit in last_answer]
    return {"items": items, "stored": last_answer.request is not None, "arm": last_answer.arm}


def start_experiment(engine, name, definition):
    arms = {arm["name"]: arm.get("query") for arm in definition["arms"]}
    return engine.start_experiment(name, **definition | {"arms": arms})


def recommend(engine, query, why_empty):
    hits = engine.recommend(**query)
    return (
        hits.empty
        if why_empty
        else [
            {"item": hit.item, "score": hit.score, "why": hit.why}
            | ({"fields": hit.fields} if "fields" in query or hit.fields else {})
            for hit in hits
        ]
    )


def play(engine, step):
    options = {
        {"as": "name"}.get(key, key): value for key, value in step.get("options", {}).items()
    }
    query = step.get("query", {})
    if step.get("cancel"):
        options["progress"] = cancel
    calls = {
        "version": footpath.version,
        "describe": footpath.describe,
        "plugins": lambda: footpath.plugins(**options),
        "check_plugin": lambda: footpath.check_plugin(step["path"], **options),
        "open": lambda: footpath.open(step["path"], **options),
        "backup": lambda: engine.backup(step["path"], **options),
        "restore": lambda: footpath.restore(step["path"], step["backup"], **options),
        "check": lambda: footpath.check(step["path"], **options),
        "import": lambda: engine.import_files(step["paths"], **options),
        "imports": lambda: engine.imports(),
        "undo_import": lambda: engine.undo_import(step["import"], **options),
        "observe": lambda: engine.observe_many(map(event, step["events"])),
        "observe_json": lambda: engine.observe_json(step["text"], **options),
        "export": lambda: written(engine.export, **options),
        "visitor_id": lambda: engine.visitor_id(step["address"], step.get("user_agent")),
        "item_id": lambda: engine.item_id(step["url"]),
        "put_items": lambda: engine.put_items(map(in_seconds, step["items"])),
        "delete_items": lambda: engine.delete_items(step["items"]),
        "put_items_json": lambda: engine.put_items_json(step["text"]),
        "put_embeddings": lambda: engine.put_embeddings(step["model"], step["items"]),
        "put_user": lambda: engine.put_user(step["user"], step["text"]),
        "merge_users": lambda: engine.merge_users(step["visitor"], step["user"]),
        "forget": lambda: engine.forget(step["users"]),
        "profile": lambda: engine.profile(step["user"], **options),
        "mute": lambda: engine.mute(step["user"], **options),
        "drop_model": lambda: engine.drop_model(step["model"]),
        "report": lambda: report(engine, options),
        "pack": lambda: hold(engine.pack(**options)),
        "unpack": lambda: engine.unpack(held, **options),
        "count_shards": lambda: hold(
            *engine.count_shards(earlier=held if "earlier" in step else (), **options)
        ),
        "sum_shard": lambda: hold([engine.sum_shard(held, **options)]),
        "merge_shards": lambda: engine.merge_shards(held, **options),
        "recommend": lambda: (
            show(engine, query)
            if "shown" in step
            else recommend(engine, query, "why_empty" in step)
        ),
        "start_experiment": lambda: start_experiment(engine, step["name"], step["definition"]),
        "stop_experiment": lambda: engine.stop_experiment(step["name"]),
        "audience": lambda: engine.audience(step["item"], **options),
        "recommend_json": lambda: engine.recommend_json(step["text"], step.get("defaults")),
        "recommend_all": lambda: written(engine.recommend_all, **query, **options),
    }
    name = step["call"]
    return calls[name]() if name in calls else getattr(engine, name)(**query, **options)


def main():
    engine = None
    for line in sys.stdin:
        try:
            result = play(engine, json.loads(line))
            if isinstance(result, footpath.Engine):
                engine, result = result, None
            print(json.dumps({"result": result}))
        except footpath.Error as error:
            print(json.dumps({"error": error.name, "message": str(error)}))


if __name__ == "__main__":
    main()
