"""A catalogue as bytes, so that opening a file need not relearn from every ranking."""

import io
import json

import numpy as np

from rankfb_agents.recommender.catalogue import Catalogue

MODEL = 1
"""Raise this when the ratings change: older snapshots are then ignored, and files are relearned."""


def interval(catalogue: Catalogue) -> int:
    """The events between snapshots: enough that packing adds little to each."""
    return max(1_000, len(catalogue.names), len(catalogue.tally.pairs if catalogue.tally else ()))


def pack(catalogue: Catalogue, position: int) -> bytes:
    """A NumPy archive of `catalogue`, which has taken in the events up to `position`."""
    ratings, size = catalogue.ratings, len(catalogue.names)
    arrays = {name: getattr(ratings, name)[:size] for name in ratings.BY_ITEM}
    arrays |= {name: getattr(ratings, name) for name in ratings.BY_FILTER}
    if catalogue.tally:
        arrays["pairs"] = np.array(list(catalogue.tally.pairs), np.int32)
        arrays["pair_weights"] = np.array(list(catalogue.tally.pairs.values()))
    text = json.dumps([MODEL, position, catalogue.names, sorted(catalogue.retired)])
    np.savez(file := io.BytesIO(), text=np.frombuffer(text.encode(), np.uint8), **arrays)
    return file.getvalue()


def unpack(snapshot: bytes, chronological: bool) -> tuple[Catalogue, int]:
    """What `pack` was given. Without a sound snapshot of this model: an empty one, at 0."""
    catalogue = Catalogue(chronological)
    ratings = catalogue.ratings
    try:
        arrays = np.lib.npyio.NpzFile(io.BytesIO(snapshot))
        model, position, names, retired = json.loads(arrays["text"].tobytes())
        if model != MODEL:
            return catalogue, 0
        catalogue.add(names)
        catalogue.retire([names[item] for item in retired])
        for name in ratings.BY_ITEM:
            getattr(ratings, name)[: len(names)] = arrays[name]
        for name in ratings.BY_FILTER:
            getattr(ratings, name)[:] = arrays[name]
        if catalogue.tally:
            pairs = map(tuple, arrays["pairs"].tolist())
            catalogue.tally.pairs.update(zip(pairs, arrays["pair_weights"].tolist(), strict=True))
            catalogue.tally.pending = len(catalogue.tally.pairs)
    except Exception:  # damage shows in many ways, and the events hold all that is needed
        return Catalogue(chronological), 0
    ratings.t, ratings.n_seen = int(ratings.counts.sum()), int(np.count_nonzero(ratings.counts))
    return catalogue, position
