"""Fills in the vectors of a Footpath database's new and changed items, from their text."""

import argparse
import hashlib
import importlib.util
import json
import os
import re
import sys
from collections.abc import Callable
from typing import Any

from ._engine import Engine
from ._errors import Error, InvalidArgumentError, invalid
from ._library import Json

__all__ = ["DEFAULT_MODEL", "embed"]

DEFAULT_MODEL = "ibm-granite/granite-embedding-97m-multilingual-r2"
_MAX_TOKENS = 256
_ITEMS_PER_COMMIT = 256
# A stored name ends in a digest of the weights, since those under one name can change.
_STORED_NAME = re.compile(r"(?P<source>.+)@(?P<digest>[0-9a-f]{12})")


def _require_runtime() -> None:
    if not all(map(importlib.util.find_spec, ("sentence_transformers", "tqdm"))):
        raise ImportError(
            "embedding needs sentence-transformers: pip install 'footpath[embed]', "
            "or in a clone, pip install '.[embed]'"
        )


def _load(source: str, device: str | None) -> Any:
    from sentence_transformers import SentenceTransformer

    try:
        # Most processors are slow in half precision, which some models are stored in.
        return SentenceTransformer(
            source, device=device, trust_remote_code=False, model_kwargs={"dtype": "float32"}
        )
    except Exception as error:
        advice = "if it has moved, give its new place with --model"
        raise invalid(f'the model "{source}" cannot be loaded ({advice}): {error}') from error


def _digest(encoder: Any) -> str:
    """The same whatever names and order a version of the runtime gives to the weights."""
    parts = (hashlib.sha256(one.detach().cpu().numpy().tobytes()) for one in encoder.parameters())
    return hashlib.sha256(b"".join(sorted(part.digest() for part in parts))).hexdigest()[:12]


def _first_batch(engine: Engine, name: str) -> Json:
    try:
        return engine.texts_to_embed(name, limit=_ITEMS_PER_COMMIT)
    except InvalidArgumentError as error:
        raise invalid(f"{error}, or give --replace") from error


def embed(
    engine: Engine,
    model: str | os.PathLike[str] | None = None,
    *,
    replace: bool = False,
    max_tokens: int = _MAX_TOKENS,
    device: str | None = None,
    progress: Callable[[str, int, int], object] | None = None,
) -> Json:
    """Embeds each new or changed item's title and text, and returns {"model", "vectors"}.

    `model` is a name on the Hugging Face hub, or a folder; by default, the one used before. Other
    vectors than its own are an error, unless `replace` is set, which first removes all vectors.
    Each batch is committed, so a run that was interrupted goes on where it stopped.
    """
    _require_runtime()
    if max_tokens < 8:
        raise invalid(f"a model must read at least 8 tokens, not {max_tokens}")
    status = engine.texts_to_embed(limit=1)
    before = _STORED_NAME.fullmatch(status["model"] or "")
    if model is None:
        source = before["source"] if before else DEFAULT_MODEL
    else:
        source = os.path.abspath(model) if os.path.isdir(model) else os.fspath(model)
    # Loading takes seconds, or a download, so what can be settled without it comes first.
    if not replace and not before:
        _first_batch(engine, source)
    if not replace and not status["items"] and (not before or before["source"] == source):
        return {"model": status["model"], "vectors": 0}

    encoder = _load(source, device)
    encoder.max_seq_length = min(encoder.max_seq_length or max_tokens, max_tokens)
    digest = _digest(encoder)
    name = before[0] if before and before["digest"] == digest else f"{source}@{digest}"
    if replace:
        encoder.encode(["A model that cannot embed this must not cost the stored vectors."])
        engine.clear_vectors()
        name = f"{source}@{digest}"

    batch = _first_batch(engine, name)
    total, done, stored = batch["remaining"], 0, 0
    while items := batch["items"]:
        if progress:
            progress("embedding", done, max(total, done + len(items)))
        vectors = encoder.encode([item["text"] for item in items], show_progress_bar=False)
        # Some models give zeros for a text in which they know no word.
        pairs = zip(items, vectors, strict=True)
        embedded = [item | {"vector": vector} for item, vector in pairs if any(vector)]
        stored += engine.put_embeddings(name, embedded)["vectors"]
        done += len(items)
        batch = engine.texts_to_embed(name, limit=_ITEMS_PER_COMMIT, after=batch["next"])
    if progress:
        progress("embedding", done, done)
    return {"model": name, "vectors": stored}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m footpath.embed", description=__doc__)
    add = parser.add_argument
    add("database", metavar="DB")
    default = f"[the one used before, or {DEFAULT_MODEL}]"
    add("--model", help=f"a name on the Hugging Face hub, or a folder {default}")
    add("--replace", action="store_true", help="first remove all vectors, whoever made them")
    tokens = f"how much of a text to read [{_MAX_TOKENS}]"
    add("--max-tokens", type=int, default=_MAX_TOKENS, metavar="N", help=tokens)
    add("--device", help="such as cpu or cuda [the fastest that is there]")
    add("--quiet", action="store_true", help="show no progress bar")
    add("--json", action="store_true", help="print the report as JSON")
    return parser


def _run(given: argparse.Namespace) -> Json:
    _require_runtime()
    from tqdm import tqdm

    bars: list[Any] = []

    def show(stage: str, done: int, total: int) -> None:
        # It begins after the runtime's own bars, and a log gets a line now and then.
        if not bars:
            pause = 0.1 if sys.stderr.isatty() else 30
            bars.append(tqdm(desc=stage, total=total, unit="item", mininterval=pause))
        bars[0].total = total
        bars[0].update(done - bars[0].n)

    try:
        with Engine(given.database, create=False) as engine:
            return embed(
                engine,
                given.model,
                replace=given.replace,
                max_tokens=given.max_tokens,
                device=given.device,
                progress=None if given.quiet else show,
            )
    finally:
        for bar in bars:
            bar.close()


def main() -> None:
    given = _parser().parse_args()
    if given.quiet:
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    try:
        report = _run(given)
    except (Error, ImportError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("cancelled; run it again, without --replace, to go on")
    count = report["vectors"]
    summary = f"Embedded {count:,} item{'s' * (count != 1)} with {report['model']}."
    print(json.dumps(report) if given.json else summary if count else "No text is new or changed.")


if __name__ == "__main__":
    main()
