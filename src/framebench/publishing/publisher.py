"""One upload, as one commit."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from framebench.capture.sources import open_dataset
from framebench.dataset.manifest import MANIFEST
from framebench.dataset.store import Dataset
from framebench.errors import InputError
from framebench.files import hub
from framebench.files.cards import CARD, merge_card
from framebench.files.documents import MAX_BYTES, read_text
from framebench.publishing.dataset_files import stage_dataset
from framebench.publishing.run_files import REPLIES, stage_run
from framebench.runs.run import INFO, is_run, open_run

# Files that a loader would take for part of the set, if they were left from an earlier upload.
_DATA_FILE = re.compile(rf"(data|qa)/.*\.parquet|{re.escape(REPLIES)}")
_TOKEN = re.compile(rb"\bhf_[A-Za-z0-9]{30,}")


@dataclass(frozen=True, kw_only=True)
class Publication:
    repo: str
    public: bool
    files: Mapping[str, int]
    """What goes up, with each file's size in bytes."""
    memory_stripped: bool
    removed: tuple[str, ...] = ()
    """Stale shards that the commit deleted."""
    revision: str | None = None
    """The commit to cite; None after a dry run."""

    @property
    def address(self) -> str:
        return str(hub.Address(self.repo, self.revision))


def publish(
    source: str | PathLike[str] | Dataset,
    repo: str,
    *,
    public: bool = False,
    dry_run: bool = False,
    include_memory: bool = False,
) -> Publication:
    """Upload a dataset or a run to the dataset repository `OWNER/NAME`, with your usual login.

    The repository changes in one commit or not at all, so a broken upload can be run again. RAM
    and states from a ROM of your own go up only with `include_memory`. A `dry_run` prepares and
    lists the files, and uses no network.
    """
    address = hub.parse_address(repo)
    if address.revision:
        raise InputError(f"An upload makes its own revision. Give just {address.repo}.")
    if not dry_run:
        _check_login()
    with TemporaryDirectory() as scratch:
        folder, stripped = Path(scratch), False
        if not isinstance(source, Dataset) and is_run(source):
            run = open_run(source)
            origin, marker, card = run.folder, INFO, stage_run(run, folder, address.repo)
        else:
            dataset = open_dataset(source)
            games = dataset.manifest.games.values()
            stripped = not include_memory and any(game.private_memory for game in games)
            origin, marker = dataset.folder, MANIFEST
            card = stage_dataset(dataset, folder, address.repo, strip_memory=stripped)
        (folder / CARD).write_bytes(merge_card(card, _own_card(origin)).encode())
        _check_nothing_private(folder, origin)
        plan = Publication(
            repo=address.repo, public=public, files=_sizes(folder), memory_stripped=stripped
        )
        return plan if dry_run else _upload(plan, folder, marker)


def _check_login() -> None:
    from huggingface_hub import get_token

    if not get_token():
        raise InputError("You are not logged in to the Hub. Run `hf auth login`, or set HF_TOKEN.")


def _own_card(folder: Path) -> str | None:
    if (folder / CARD).is_symlink():
        raise InputError(f"{folder / CARD} is a link, and links are not uploaded. Copy the file.")
    return read_text(folder / CARD) if (folder / CARD).exists() else None


def _sizes(folder: Path) -> dict[str, int]:
    files = sorted(path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.stat().st_size for path in files}


def _check_nothing_private(folder: Path, origin: Path) -> None:
    """framebench writes neither tokens nor paths, but an owner's text or a rubric may hold them."""
    from huggingface_hub import get_token

    token = get_token()
    places = [f"{place}/" for place in (Path.home(), origin.resolve().parent) if place.name]
    paths = re.compile("|".join(rf"(?<![\w./]){re.escape(p)}" for p in places).encode() or b"(?!)")
    for name in _sizes(folder):
        if not name.endswith((".md", ".json", ".jsonl")):
            continue
        with (folder / name).open("rb") as file:
            for number, line in enumerate(file, 1):
                leaks_token = _TOKEN.search(line) or (token and token.encode() in line)
                if leaks_token or (not name.endswith(".jsonl") and paths.search(line)):
                    what = "a Hub token" if leaks_token else "a path of this machine"
                    where = "" if name == CARD else f", line {number},"
                    raise InputError(f"{origin / name}{where} holds {what}. Remove it first.")


def _upload(plan: Publication, folder: Path, marker: str) -> Publication:
    from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi

    api = HfApi()
    # A new repository stays private until it is whole.
    with hub.hub_errors(plan.repo):
        api.create_repo(plan.repo, repo_type="dataset", private=True, exist_ok=True)
    remote = hub.snapshot(hub.Address(plan.repo))
    _check_target(remote, marker, public=plan.public)
    if CARD in remote.sizes:
        with TemporaryDirectory() as scratch:
            theirs = remote.fetch(CARD, Path(scratch), MAX_BYTES).read_bytes()
        ours = (folder / CARD).read_bytes().decode()
        (folder / CARD).write_bytes(merge_card(ours, theirs.decode(errors="replace")).encode())
    stale = tuple(n for n in remote.sizes if _DATA_FILE.fullmatch(n) and n not in plan.files)
    with hub.hub_errors(plan.repo):
        commit = api.create_commit(
            plan.repo,
            [
                *(CommitOperationAdd(name, folder / name) for name in plan.files),
                *(CommitOperationDelete(name) for name in stale),
            ],
            commit_message="Publish with framebench",
            repo_type="dataset",
            parent_commit=remote.commit,
        )
        if plan.public and remote.private:
            api.update_repo_settings(plan.repo, repo_type="dataset", private=False)
    return replace(plan, files=_sizes(folder), removed=stale, revision=commit.oid)


def _check_target(remote: hub.Snapshot, marker: str, *, public: bool) -> None:
    if not remote.private and not public:
        raise InputError(
            f"{remote.repo} is public already. Pass --public to upload there, or choose a new name."
        )
    taken = any(_DATA_FILE.fullmatch(name) or name in (MANIFEST, INFO) for name in remote.sizes)
    if taken and marker not in remote.sizes:
        kind = "run" if marker == INFO else "dataset"
        raise InputError(
            f"{remote.repo} holds data that is not a framebench {kind}, which this upload would "
            "replace. Choose another name."
        )
