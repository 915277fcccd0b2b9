"""Fits a model on a Dask cluster, and stores it in a Footpath database."""

import argparse
import json
import sys
from typing import Any

from distributed import Client, KilledWorker
from tqdm import tqdm

from .._errors import Error
from .._library import Json
from ._train import SAMPLE, train


def _pair(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not KEY=VALUE")
    return key, value


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m footpath.dask", description=__doc__)
    add = parser.add_argument
    pairs: dict[str, Any] = {"type": _pair, "action": "append", "metavar": "KEY=VALUE"}
    add("database", metavar="DB", help="gets the model and the items; its settings apply")
    add("files", metavar="FILE", nargs="+", help="logs or event files that the workers can see")
    add("--scheduler", metavar="ADDRESS", required=True, help="such as tcp://127.0.0.1:8786")
    add("--model", default="auto", help="auto, or a counting plugin such as pagegather or pino")
    add("--set", **pairs, help="a setting of the plugin")
    add("--as", dest="name", help="the name to store the model under")
    add("--shards", type=int, help="how many ways to divide the counts")
    add("--parts", type=int, help="how many ways to divide the visitors")
    add("--sample", type=int, default=SAMPLE, help="the most events that auto's ranker learns from")
    add("--state", metavar="FOLDER", help="a shared folder, so that later runs read only new lines")
    add("--import", dest="options", **pairs, help="an import option, such as log_start")
    add("--plugin-path", metavar="FOLDER", action="append", help="a folder of more plugins")
    add("--json", action="store_true", help="print the whole report")
    return parser


class _Bar:
    """Shows only on a terminal."""

    def __init__(self) -> None:
        self._stage = ""
        self.bar = tqdm(disable=None, leave=False)

    def show(self, stage: str, done: int, total: int) -> None:
        if stage != self._stage:
            self._stage = stage
            self.bar.set_description(stage, refresh=False)
            self.bar.reset(total)
        self.bar.update(done - self.bar.n)


def _run(given: argparse.Namespace) -> Json:
    bar = _Bar()
    with bar.bar, Client(given.scheduler) as client:
        return train(
            client,
            given.database,
            given.files,
            model=given.model,
            settings=dict(given.set or ()),
            name=given.name,
            shards=given.shards,
            parts=given.parts,
            sample=given.sample,
            state=given.state,
            import_options=dict(given.options or ()),
            plugin_paths=given.plugin_path or (),
            progress=bar.show,
        )


def main() -> None:
    given = _parser().parse_intermixed_args()
    try:
        report = _run(given)
    except KilledWorker as error:
        sys.exit(f"error: {error}\nIf workers run out of memory, raise --parts and --shards.")
    except (Error, OSError, ValueError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("cancelled")
    for warning in report["import"]["warnings"] + report["warnings"]:
        print(f"warning: {warning}", file=sys.stderr)
    summary = "Fitted {model} on {views:,} views of {items:,} items in {sessions:,} sessions."
    print(json.dumps(report) if given.json else summary.format_map(report))


if __name__ == "__main__":
    main()
