"""Datasets from the Hugging Face Hub."""

from pathlib import Path

from framebench.dataset.manifest import MANIFEST, read_manifest
from framebench.dataset.store import Dataset, open_folder
from framebench.files.hub import Snapshot, download
from framebench.files.records import MAX_BYTES


def download_dataset(address: str) -> Dataset:
    """The dataset at `hf://OWNER/NAME[@REVISION]`, checked in full. Its origin pins the commit."""
    folder, pinned = download(address, "dataset", _fetch, open_folder)
    return open_folder(folder, origin=str(pinned))


def _fetch(remote: Snapshot, folder: Path) -> None:
    remote.fetch(MANIFEST, folder, limit=MAX_BYTES)
    for name in read_manifest(folder).files:
        remote.fetch(name, folder)
    open_folder(folder).check()
