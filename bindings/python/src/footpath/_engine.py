"""The engine: one method for each function of footpath.h, which has the details."""

import json
from collections.abc import Iterable, Mapping
from ctypes import byref, c_int64, c_void_p
from datetime import datetime
from typing import IO, Any, Literal

from . import _library, _native
from ._hit import Hit, Hits
from ._items import ItemTime, item_array
from ._library import (
    Id,
    Json,
    Path,
    array,
    call,
    call_for_json,
    call_for_text,
    end_to_end,
    file_name,
    given,
    id_list,
    id_text,
    texts,
    to_json,
)
from ._long_calls import (
    ON_OUTPUT,
    LongCall,
    Progress,
    with_output,
    with_parcels,
    with_progress,
    writer_to,
)
from ._parquet import import_with_parquet
from ._tables import EVENT_COLUMNS, Table, milliseconds, read_table
from ._vectors import Vector, embeddings_json
from ._watch import WatchedHandle

Seen = Literal["drop", "keep"] | Iterable[str]
"""Or the event types that make an item count as seen."""


def open(path: Path, **options: Any) -> "Engine":
    """Opens the database at `path`, or creates it. `describe()["open"]` lists the options."""
    return Engine(path, **options)


class Engine:
    """An open database. Threads may share it. An argument of None takes the library's default."""

    def __init__(self, path: Path, **options: Any) -> None:
        engine = c_void_p()
        call("footpath_open", file_name(path), given(options), byref(engine))
        self._watched = WatchedHandle(_native.Handle(engine.value or 0))
        # Until a class is registered, queries are spared the watching.
        self._handle: _native.Handle | WatchedHandle = self._watched.plain

    def __enter__(self) -> "Engine":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Calls that are running finish first. Later ones raise ClosedError. Hits stay valid."""
        self._handle.close()

    def configure(self, **changes: Any) -> Json:
        """Stores settings, and returns all that are in force. None restores a default."""
        return call_for_json("footpath_configure", self._handle, to_json(changes))

    def warnings(self) -> list[str]:
        """Takes the warnings that no report has carried."""
        return list(json.loads(call_for_text("footpath_warnings", self._handle)))

    def stats(self) -> Json:
        """Counts the events, users, items, sessions and vectors."""
        return call_for_json("footpath_stats", self._handle)

    def maintain(self, *, progress: Progress | None = None) -> Json:
        """Does what is due, such as a fit. It is next to free when nothing is, so call it often."""
        return with_progress(progress, call_for_json, "footpath_maintain", self._handle)

    def backup(self, path: Path, *, progress: Progress | None = None) -> None:
        """Copies the database, which may be in use, to a new file."""
        with_progress(progress, call, "footpath_backup", self._handle, file_name(path))

    # Events

    def import_files(
        self, paths: Path | Iterable[Path], *, progress: Progress | None = None, **options: Any
    ) -> Json:
        """Reads logs or event files, or what `kind` says: "items", "users" or "pages".

        The options `items`, `users` and `pages` take more paths for the same import.
        A Parquet file needs pyarrow, and room for a temporary copy as text.
        """

        def run(each: list[Path], options: dict[str, Any]) -> Json:
            names = array([file_name(path) for path in each])
            return with_progress(
                progress, call_for_json, "footpath_import", self._handle, *names, given(options)
            )

        return import_with_parquet(paths, options, run)

    def observe(
        self,
        *,
        user: Id | None = None,
        session: Id | None = None,
        item: Id | None = None,
        type: str | None = None,
        text: str | None = None,
        time: datetime | float | None = None,
        weight: float | None = None,
        bytes: int | None = None,
        rating: float | None = None,
        quantity: float | None = None,
        request: Id | None = None,
    ) -> None:
        """Stores one event, which needs a user or a session, and an item or a searched text.

        `time` is a datetime or seconds since 1970. With a `quantity` and no `type` it is a
        purchase, or below 0 a return. With the `request` of the answer that led to it, it is a
        click or a conversion. The next query reflects the event.
        """
        self._handle.observe(
            (user,), (session,), (item,), (type,), (text,),
            (milliseconds(time),), (weight,), (bytes,), (rating,), (quantity,), (request,),
        )  # fmt: skip

    def observe_many(self, events: Table) -> None:
        """Stores all the events or none. Columns are named as the arguments of `observe`.

        `events` is a pandas or Polars data frame, an Arrow table, a mapping of names to columns,
        or an iterable of mappings.
        """
        columns = read_table(events, EVENT_COLUMNS)
        self._handle.observe(*map(columns.get, EVENT_COLUMNS))

    def observe_json(self, events: str, **options: Any) -> Json:
        """Stores all the events or none, from a JSON list or lines with `export`'s keys."""
        text = _library.text(events, "events")
        return call_for_json("footpath_observe_json", self._handle, text, given(options))

    def export(self, file: IO[bytes] | IO[str], **options: Any) -> None:
        """Writes events as JSON lines; with `user`, all that is held on that user."""
        if "user" in options:
            # None, as from someone who is not logged in, must not mean everyone.
            options["user"] = id_text(options["user"]) or ""
        long_call = LongCall(output=writer_to(file))
        sink = ON_OUTPUT, long_call.context
        long_call.run(call, "footpath_export", self._handle, given(options), *sink)

    def imports(self) -> Json:
        """Lists the imports that can be undone, oldest first."""
        return call_for_json("footpath_imports", self._handle)

    def undo_import(self, import_id: int, *, progress: Progress | None = None) -> Json:
        """Takes back an import, and what models learned from it."""
        return with_progress(
            progress, call_for_json, "footpath_undo_import", self._handle, c_int64(import_id)
        )

    def expire(self) -> Json:
        """Drops the events that the setting "retention_days" no longer covers."""
        return call_for_json("footpath_expire", self._handle)

    def visitor_id(self, address: str, user_agent: str | None = None) -> str:
        """The user id that the importer gives to this address and user agent."""
        visitor = _library.text(address, "address"), _library.text(user_agent, "user_agent")
        return call_for_text("footpath_visitor_id", self._handle, *visitor)

    def item_id(self, url: str) -> str:
        """The item id that the importer gives to this URL."""
        return call_for_text("footpath_item_id", self._handle, _library.text(url, "url"))

    # Items and users

    def put_item(
        self,
        item: Id,
        *,
        title: str | None = None,
        text: str | None = None,
        categories: Iterable[str] | None = None,
        hidden: bool | None = None,
        published: ItemTime | None = None,
        expires: ItemTime | None = None,
        attributes: Mapping[str, Any] | None = None,
        vector: Vector | None = None,
    ) -> None:
        """Adds, changes, hides or shows an item. None keeps what is stored.

        It is served from `published` until `expires`. Each is a datetime or seconds since 1970,
        and 0 clears it. `attributes` changes those that it names, and None there removes one.
        `vector` is from any model, and as long as the other items'. An empty one removes it.
        """
        self.put_items(
            [
                {
                    "item": item,
                    "title": title,
                    "text": text,
                    "categories": categories,
                    "hidden": hidden,
                    "published": published,
                    "expires": expires,
                    "attributes": attributes,
                    "vector": vector,
                }
            ]
        )

    def put_items(self, items: Table) -> None:
        """Puts all the items or none. Columns are named as the arguments of `put_item`.

        Any other column is an attribute, which None or NaN removes.
        """
        call("footpath_put_items", self._handle, *item_array(items))

    def put_items_json(self, items: str) -> Json:
        """Adds or changes items from a JSON list, as a web service would pass it on."""
        return call_for_json("footpath_put_items_json", self._handle, _library.text(items, "items"))

    def delete_items(self, items: Iterable[Id]) -> None:
        """Drops all that describes the items, vectors too, and stops serving them."""
        call("footpath_delete_items", self._handle, *texts(items, "items"))

    def clear_vectors(self) -> Json:
        """Removes every item's vector, so that another model's can follow."""
        return call_for_json("footpath_clear_vectors", self._handle)

    def texts_to_embed(self, model: str | None = None, **options: Any) -> Json:
        """The next `limit` items, past `after`, whose text has yet to be embedded."""
        return call_for_json("footpath_texts_to_embed", self._handle, given(options, model=model))

    def put_embeddings(self, model: str, items: Iterable[Mapping[str, Any]]) -> Json:
        """Stores those items, each with a "vector" added, unless their text has changed since."""
        return call_for_json("footpath_put_embeddings", self._handle, embeddings_json(model, items))

    def put_user(self, user: Id, text: str) -> None:
        """Stores what a user says of themselves, such as occupation and interests."""
        fields = _library.text(user, "user"), _library.text(text, "text")
        call("footpath_put_user", self._handle, *fields)

    def merge_users(self, visitor: Id, user: Id) -> None:
        """Moves all that is held on `visitor` to `user`."""
        ids = _library.text(visitor, "visitor"), _library.text(user, "user")
        call("footpath_merge_users", self._handle, *ids)

    def forget(self, users: Iterable[Id]) -> Json:
        """Erases users, so that their ids are nowhere in the file."""
        return call_for_json("footpath_forget", self._handle, *texts(users, "users"))

    def profile(self, user: Id, **options: Any) -> Json:
        """What is known of a user: recent events, and interest in classes and their terms."""
        name = _library.text(user, "user")
        return call_for_json("footpath_profile", self._handle, name, given(options))

    def mute(self, user: Id, **options: Any) -> None:
        """Leaves `terms` and `classes` out of a user's profile; `muted=False` takes them back."""
        call("footpath_mute", self._handle, _library.text(user, "user"), given(options))

    # Models

    def register(self, recommender: type, *, name: str | None = None) -> None:
        """Makes a class with `fit` and `recommend` a plugin of this engine, until it is closed.

        `name` is by default the class's, in lower case. The class replaces one that was registered
        under that name. It needs NumPy; see `footpath.recommender`.
        """
        from .recommender._adapter import plugin_for

        plugin = plugin_for(recommender, name, self._watched.watch)
        self._handle = self._watched
        with self._watched as handle, handle:
            handle.keep(plugin)
            call("footpath_register_plugin", handle, c_void_p(plugin.address))

    def train(
        self,
        model: str | None = None,
        *,
        settings: Mapping[str, Any] | None = None,
        name: str | None = None,
        update: bool | None = None,
        types: Iterable[str] | None = None,
        progress: Progress | None = None,
    ) -> Json:
        """Fits a model under a plugin's `settings`, and stores it as `name`.

        With `update`, it reads only what changed since the last fit. With `types`, it learns from
        those events alone, from then on.
        """
        chosen = given({"as": name}, model=model, settings=settings, update=update, types=types)
        return with_progress(progress, call_for_json, "footpath_train", self._handle, chosen)

    def models(self) -> list[Json]:
        """The stored models, the last fitted last."""
        return list(call_for_json("footpath_models", self._handle)["models"])

    def drop_model(self, model: str) -> None:
        """Removes a stored model."""
        call("footpath_drop_model", self._handle, _library.text(model, "model"))

    def clusters(self, model: str | None = None, **options: Any) -> Json:
        """A model's groups of pages or users, and their quality."""
        return call_for_json("footpath_clusters", self._handle, given(options, model=model))

    def segment(self, **query: Any) -> int | None:
        """The index in `clusters` of the group of a `user` or a `session`, under a `model`."""
        return call_for_json("footpath_segment", self._handle, given(query)).get("segment")

    def evaluate(self, *, progress: Progress | None = None, **options: Any) -> Json:
        """Compares `models` on held-out sessions, and leaves the stored ones alone."""
        return with_progress(
            progress, call_for_json, "footpath_evaluate", self._handle, given(options)
        )

    def report(
        self,
        file: IO[bytes] | IO[str],
        *,
        users: Iterable[Id] | None = None,
        progress: Progress | None = None,
        **options: Any,
    ) -> Json:
        """Writes one HTML page on the traffic, the paths and the models, and returns a summary."""
        if users is not None:
            options["users"] = [id_text(user) for user in id_list(users, "users")]
        arguments = self._handle, given(options)
        return with_output(writer_to(file), progress, call_for_json, "footpath_report", *arguments)

    # Recommending

    def recommend(
        self,
        *,
        user: Id | None = None,
        session: Iterable[Id] | None = None,
        session_id: Id | None = None,
        similar_to: Id | None = None,
        together_with: Iterable[Id] | None = None,
        rank: Iterable[Id] | None = None,
        rank_scores: Iterable[float] | Mapping[str, float] | None = None,
        model: str | None = None,
        k: int | None = None,
        offset: int | None = None,
        seen: Seen | None = None,
        fallback: bool | None = None,
        categories: Iterable[str] | None = None,
        among: Iterable[Id] | None = None,
        exclude: Iterable[Id] | None = None,
        where: Mapping[str, Any] | None = None,
        boost: Mapping[str, float] | None = None,
        max_per_category: int | None = None,
        max_per: Mapping[str, int] | None = None,
        pin: Mapping[Any, int] | None = None,
        fields: Iterable[str] | None = None,
        half_life: float | None = None,
        placement: str | None = None,
        adapt: bool | None = None,
    ) -> Hits:
        """What a person should see next, best first. An unknown user or item is no error.

        With a `placement`, the answer is stored as an impression, and has a `request`.
        """
        types = more = None
        if seen is not None and not isinstance(seen, str):
            types, seen = seen, None
        # The struct has no fields for these. A query without them is spared the JSON.
        if not (
            types is None and together_with is None and rank is None and rank_scores is None
            and where is None and max_per is None and pin is None and fields is None
            and placement is None and adapt is None and k != 0
        ):  # fmt: skip
            more = given(
                {},
                # The struct cannot tell their defaults from silence, which leaves them to an arm.
                seen=seen if types is None else types,
                fallback=None if fallback is None else bool(fallback),
                k=0 if k == 0 else None,
                max_per_category=0 if max_per_category == 0 else None,
                together_with=together_with,
                rank=rank,
                rank_scores=rank_scores,
                where=where,
                max_per=max_per,
                pin=pin and {id_text(item): place for item, place in pin.items()},
                fields=fields,
                placement=placement,
                adapt=adapt,
            ).decode()
        return self._handle.recommend(
            Hits, Hit, model, user, session, similar_to, k, offset, seen, fallback,
            categories, among, exclude, boost, max_per_category, session_id, half_life, more,
        )  # fmt: skip

    def recommend_json(self, query: str, defaults: str | None = None) -> str:
        """Answers a query in JSON text with JSON text, as a web service would pass them on."""
        both = _library.text(query, "query"), _library.text(defaults, "defaults")
        return call_for_text("footpath_recommend_json", self._handle, *both)

    def recommend_all(
        self, file: IO[bytes] | IO[str], *, progress: Progress | None = None, **query: Any
    ) -> None:
        """Writes one JSON object that maps every item to the hits for a session of it alone."""
        arguments = self._handle, given(query)
        with_output(writer_to(file), progress, call, "footpath_recommend_all", *arguments)

    def audience(
        self,
        item: Id,
        *,
        k: int | None = None,
        model: str | None = None,
        seen: Seen | None = None,
        progress: Progress | None = None,
    ) -> list[Json]:
        """Those most likely to want an item, best first, each with "user" and "score"."""
        arguments = (
            self._handle,
            _library.text(item, "item"),
            given({}, k=k, model=model, seen=seen),
        )
        return list(
            with_progress(progress, call_for_json, "footpath_audience", *arguments)["users"]
        )

    # Experiments and results

    def start_experiment(
        self,
        name: str,
        *,
        placement: str,
        arms: Mapping[str, Mapping[str, Any]],
        goal: Literal["clicks", "conversions"] | None = None,
    ) -> Json:
        """Splits a placement's users among `arms`, of which the first is the control.

        Each arm maps its name to the arguments of `recommend` that stand in for those left out.
        Starting the same experiment again does nothing.
        """
        listed = [{"name": arm, "query": query} for arm, query in arms.items()]
        definition = given({}, placement=placement, arms=listed, goal=goal)
        return call_for_json(
            "footpath_start_experiment", self._handle, _library.text(name, "name"), definition
        )

    def stop_experiment(self, name: str) -> Json:
        """Ends an experiment. Its results stay."""
        return call_for_json("footpath_stop_experiment", self._handle, _library.text(name, "name"))

    def results(self, experiment: str | None = None, **options: Any) -> Json:
        """Impressions, clicks and conversions by placement, or by arm of an `experiment`."""
        chosen = given(options, experiment=experiment)
        return call_for_json("footpath_results", self._handle, chosen)

    # Fitting on many machines; footpath.dask puts these together

    def pack(
        self, kind: str | None = None, *, progress: Progress | None = None, **options: Any
    ) -> list[bytes]:
        """Parcels of the "events" (in `parts`, by visitor), "items", "ledger" or a "pilot"."""
        chosen = given(options, kind=kind)
        return with_parcels(progress, call, "footpath_pack", self._handle, chosen)[0]

    def unpack(self, parcels: Iterable[bytes], *, progress: Progress | None = None) -> Json:
        """Adds what `pack` gave: all of it or none."""
        return with_progress(
            progress, call_for_json, "footpath_unpack", self._handle, *end_to_end(parcels)
        )

    def count_shards(
        self,
        model: str,
        *,
        earlier: Iterable[bytes] = (),
        progress: Progress | None = None,
        **options: Any,
    ) -> tuple[list[bytes], Json]:
        """Counts for each of `shards`, and a report. `earlier` is what the last call gave."""
        arguments = (self._handle, *end_to_end(earlier), given(options, model=model))
        return with_parcels(progress, call_for_json, "footpath_count_shards", *arguments)

    def sum_shard(
        self, counts: Iterable[bytes], *, progress: Progress | None = None, **options: Any
    ) -> bytes:
        """Adds up one shard's counts. With `prune`, the sum is ready to merge."""
        arguments = (self._handle, *end_to_end(counts), given(options))
        return with_parcels(progress, call, "footpath_sum_shard", *arguments)[0][0]

    def merge_shards(
        self, shards: Iterable[bytes], *, name: str | None = None, progress: Progress | None = None
    ) -> Json:
        """Joins all the pruned shards into a model, and stores it as `name`."""
        arguments = (self._handle, *end_to_end(shards), given({"as": name}))
        return with_progress(progress, call_for_json, "footpath_merge_shards", *arguments)
