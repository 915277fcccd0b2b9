"""One run from start to end."""

import contextlib
import os
import pathlib
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from distributed import Client

from .._engine import Engine
from .._errors import Error, error_for, invalid
from .._library import Json, Path
from .._long_calls import Progress
from .._plugins import plugins
from ._run import Run
from ._state import State, open_state
from ._tasks import Job

SAMPLE = 4_000_000  # as many events as the ranker learns from on one machine
_BAD_INPUT = 3


def train(
    client: Client,
    database: Path,
    paths: Path | Iterable[Path],
    *,
    model: str = "auto",
    settings: Mapping[str, Any] | None = None,
    name: str | None = None,
    shards: int | None = None,
    parts: int | None = None,
    sample: int = SAMPLE,
    state: Path | None = None,
    import_options: Mapping[str, Any] | None = None,
    plugin_paths: Iterable[Path] = (),
    progress: Progress | None = None,
) -> Json:
    """Fits the plugin `model` on logs or event files, and stores it in `database` as `name`.

    The database gets the model and the items, but no events; its stored settings apply. Workers
    must see the files under the same paths. Visitors are divided into `parts` and rows of counts
    into `shards`: by default, one of each for every thread of the cluster.

    `auto` learns its ranker in this process, from visitors who have about `sample` events in all.

    `state` is a folder that the workers share. It keeps the events and counts, so that the next run
    reads only what is new, and still gives the model of all the files so far.
    """
    files = _full_paths(paths)
    options = dict(import_options or {})
    if options.keys() & {"kind", "settings"}:
        raise invalid("import_options take no kind or settings; store settings in the database")
    if sample < 1:
        raise invalid("the sample must be at least 1 event")
    folders = [os.path.abspath(folder) for folder in plugin_paths]
    with contextlib.ExitStack() as stack:
        target = stack.enter_context(Engine(database, plugin_paths=folders))
        site_path = pathlib.Path(stack.enter_context(tempfile.TemporaryDirectory()), "site.db")
        kept = None
        if state is not None:
            folder = pathlib.Path(state).resolve()
            kept = stack.enter_context(open_state(folder))
            _register(target, str(folder))
            kept.fetch_site(site_path)
        job = Job(
            {**target.configure(), "state_folders": []},
            folders,
            options,
            model,
            None if settings is None else dict(settings),
            *_divisions(client, kept, shards, parts),
        )
        with job.open(site_path) as site:
            # These have no work to do, but fail at once on a wrong argument or a read-only file.
            target.put_items([])
            is_piloted = _is_piloted(job)
            plan = pilot = b""
            if is_piloted:
                plan, pilot = site.pack("pilot", model=model, settings=job.settings)
            site.count_shards(
                model, settings=job.settings, shards=job.shards, shard=0, earlier=[plan]
            )
            site.pack("events", parts=job.parts)
            _share_key(target, site)
            target.expire()
            site.expire()
            site.unpack(target.pack("items"))
            run = Run(client, job, site, progress or _ignore)
            stack.callback(run.cancel)
            imported = _add_reports(run.parse(files))
            is_first_run = kept is None or kept.parts is None
            if not imported["files"] and is_first_run:
                raise error_for(
                    _BAD_INPUT, "bad_input", "no line could be read; all files are empty"
                )
            items = site.pack("items")
            if is_piloted:
                events, parcels = run.sample(sample, kept)
                parcels[:0] = items
                # A state whose events have all expired must still be stored.
                may_be_empty = not (events or is_first_run)
                scratch = site_path.with_name("pilot.db")
                plan, pilot = _fit_pilot(job, scratch, parcels, may_be_empty, database, progress)
            counted = run.count(items[0], plan, kept)
            items = site.pack("items")
        pruned = run.prune()
        target.unpack(items)
        report = target.merge_shards([*pruned, pilot], name=name, progress=progress)
        if kept is not None:
            kept.commit(site_path, job.parts, job.shards)
    for part in counted:
        if "refit_reason" in part:
            report["refit_reason"] = part["refit_reason"]
    updated = all(part["updated"] for part in counted)
    return {**report, "parts": job.parts, "updated": updated, "import": imported}


def _is_piloted(job: Job) -> bool:
    return any(
        plugin["name"] == job.model and "piloted_sharder/1" in plugin["offers"]
        for plugin in plugins(plugin_paths=job.plugin_paths)["plugins"]
    )


def _fit_pilot(
    job: Job,
    scratch: pathlib.Path,
    sample: list[bytes],
    may_be_empty: bool,
    target: Path,
    progress: Progress | None,
) -> list[bytes]:
    """The plan and the pilot."""
    with job.open(scratch, threads=None) as engine:
        if not engine.unpack(sample)["events"] and not may_be_empty:
            raise invalid("the sample has no events; raise it, or check that the files have some")
        sample.clear()
        options = {"model": job.model, "settings": job.settings, "described_by": os.fspath(target)}
        return engine.pack("pilot", progress=progress, **options)


def _register(target: Engine, folder: str) -> None:
    known = target.configure()["state_folders"]
    if folder not in known:
        target.configure(state_folders=[*known, folder])


def _share_key(target: Engine, site: Engine) -> None:
    """Makes the target's `visitor_id` give the names that visitors have in the state, and keeps
    whom it has forgotten out of the run."""
    for giver, taker in (target, site), (site, target):
        # One that has already named visitors keeps its key.
        with contextlib.suppress(Error):
            taker.unpack(giver.pack("key"))
            return


def _ignore(_stage: str, _done: int, _total: int) -> None:
    pass


def _full_paths(paths: Path | Iterable[Path]) -> list[str]:
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not given:
        raise invalid("there is no file to read")
    if "-" in given:
        raise invalid("workers cannot read standard input; name a file")
    return [os.path.abspath(path) for path in given]


def _divisions(
    client: Client, state: State | None, shards: int | None, parts: int | None
) -> tuple[int, int]:
    usual_shards = usual_parts = max(2, sum(client.nthreads().values()))
    if state is not None and state.parts is not None and state.shards is not None:
        if parts not in (None, state.parts):
            raise invalid(
                f"the state has {state.parts} parts; keep that number, or start a new one"
            )
        usual_shards, usual_parts = state.shards, state.parts
    return usual_shards if shards is None else shards, usual_parts if parts is None else parts


def _add_reports(reports: list[Json]) -> Json:
    """The report that one import of all the files would give."""
    total: Json = {"files": [], "warnings": []}
    skipped: Counter[str] = Counter()
    for report in reports:
        for key, value in report.items():
            if key == "skipped":
                skipped.update(value)
            elif key not in ("import", "types", "sample"):
                total[key] = total[key] + value if key in total else value
    return {**total, "skipped": dict(skipped)}
