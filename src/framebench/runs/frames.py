"""`frames.parquet`: the frames of a run, with their labels and pictures but no RAM or states."""

from collections.abc import Iterable, Iterator, Set
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from framebench.dataset.columns import COLUMNS, MEMORY_COLUMNS, SCHEMA, from_batch, to_batch
from framebench.dataset.digest import file_digest
from framebench.dataset.frame import Frame
from framebench.dataset.limits import frame_fault
from framebench.dataset.store import Dataset, _shard_fault
from framebench.errors import InputError
from framebench.files.atomic import replacing
from framebench.runs.appending import own_file

FRAMES = "frames.parquet"

_ROWS = 100
_KEPT = [name for name in COLUMNS if name not in MEMORY_COLUMNS]


def copy_frames(dataset: Dataset, ids: Set[str], folder: Path) -> str:
    """Store the dataset's frames that have these ids, and return the file's SHA-256."""
    return _write(folder, _chosen_batches(dataset, ids))


def write_frames(frames: Iterable[Frame], folder: Path) -> str:
    """Store frames that hold no RAM or states, and return the file's SHA-256."""
    stream = iter(frames)
    return _write(folder, map(to_batch, iter(lambda: list(islice(stream, _ROWS)), [])))


def has_frames(folder: Path, sha256: str) -> bool:
    path = own_file(folder / FRAMES)
    return path.exists() and file_digest(path) == sha256


def read_frames(folder: Path) -> Iterator[Frame]:
    try:
        with pq.ParquetFile(own_file(folder / FRAMES), pre_buffer=False) as file:
            if fault := _shard_fault(file):
                raise _damaged(folder, f"it {fault}")
            for batch in file.iter_batches(32, columns=_KEPT, use_threads=False):
                for frame in from_batch(batch):
                    if fault := frame_fault(frame):
                        raise _damaged(folder, f"frame {frame.id!r:.60}: {fault}")
                    yield frame
    except (pa.ArrowException, OSError, UnicodeDecodeError):
        raise _damaged(folder, "it is not readable Parquet") from None


def _chosen_batches(dataset: Dataset, ids: Set[str]) -> Iterator[Any]:
    # Column by column: making Python objects of every label would cost many times as much.
    left = len(ids)
    for name in dataset.manifest.files:
        with pq.ParquetFile(dataset.folder / name, pre_buffer=False) as shard:
            for batch in shard.iter_batches(_ROWS, columns=_KEPT, use_threads=False):
                wanted = [name in ids for name in batch.column("id").to_pylist()]
                if any(wanted):
                    yield _without_memory(batch if all(wanted) else batch.filter(wanted))
                if not (left := left - sum(wanted)):
                    return


def _without_memory(batch: Any) -> Any:
    blank = pa.nulls(len(batch), pa.binary())
    columns = [blank if name in MEMORY_COLUMNS else batch.column(name) for name in COLUMNS]
    return pa.RecordBatch.from_arrays(columns, schema=SCHEMA)


def _write(folder: Path, batches: Iterable[Any]) -> str:
    path = own_file(folder / FRAMES)
    with replacing(path) as file, pq.ParquetWriter(file, SCHEMA, compression="zstd") as writer:
        for batch in batches:
            writer.write_batch(batch)
    return file_digest(path)


def _damaged(folder: Path, cause: str) -> InputError:
    return InputError(f"{folder / FRAMES} is damaged ({cause}). Restore it from a copy.")
