"""Repositories on the Hugging Face Hub: naming one, listing it and fetching its files."""

import hashlib
import logging
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from framebench.errors import FramebenchError, InputError
from framebench.files.places import cache_folder

SCHEME = "hf://"
MAX_FILE_BYTES = 2 << 30

_PART = r"[A-Za-z0-9_](?:[A-Za-z0-9_.-]{0,94}[A-Za-z0-9_])?"
_ADDRESS = re.compile(
    rf"(?i:hf://(?:datasets/(?=[^/@]+/))?)?(?P<repo>{_PART}/{_PART})/?"
    r"(?:@(?P<revision>[A-Za-z0-9_][A-Za-z0-9_./+-]{0,199}))?"
)
_COMMIT = re.compile(r"[0-9a-f]{40}")
_LIST_SECONDS = 30
_QUERY = re.compile(r"\?\S+")
"""An upload or download address carries a signature there."""


class Address(NamedTuple):
    repo: str
    revision: str | None = None

    def __str__(self) -> str:
        return f"{SCHEME}{self.repo}" + (f"@{self.revision}" if self.revision else "")


def is_hub_address(text: str) -> bool:
    return text.strip().lower().startswith(SCHEME)


def parse_address(text: str) -> Address:
    """`OWNER/NAME`, with or without `hf://` before it and `@REVISION` after it."""
    match = _ADDRESS.fullmatch(text.strip())
    if not match or ".." in text or "--" in match["repo"] or match["repo"].endswith(".git"):
        raise InputError(
            f"{text[:120]!r} does not name a Hub repository. Write hf://OWNER/NAME or "
            "hf://OWNER/NAME@REVISION, using letters, digits, '-', '_' and '.'."
        )
    return Address(match["repo"], match["revision"])


@dataclass(frozen=True)
class Snapshot:
    """A dataset repository at one commit."""

    repo: str
    commit: str
    private: bool
    sizes: dict[str, int]
    """Every file, with its size in bytes (0 if the Hub did not say)."""

    def fetch(self, name: str, folder: Path, limit: int = MAX_FILE_BYTES) -> Path:
        """Download one file into `folder`. The caller has checked that `name` stays inside."""
        from huggingface_hub import hf_hub_download

        if name not in self.sizes:
            raise InputError(
                f"{Address(self.repo)} has no {name}. Check the name and the revision, and that "
                "framebench published it as what this command takes: a dataset, or a run."
            )
        if self.sizes[name] > limit:
            raise InputError(f"{name} of {self.repo} is over the limit of {limit >> 20} MiB.")
        with hub_errors(self.repo):
            path = hf_hub_download(
                self.repo, name, repo_type="dataset", revision=self.commit, local_dir=folder
            )
        return Path(path)


def snapshot(address: Address) -> Snapshot:
    """What the repository holds now, or at the address's revision."""
    from huggingface_hub import HfApi

    with hub_errors(address.repo):
        info = HfApi().dataset_info(
            address.repo, revision=address.revision, files_metadata=True, timeout=_LIST_SECONDS
        )
    if not _COMMIT.fullmatch(info.sha or ""):
        raise FramebenchError(f"The Hub named no commit for {address}. Try again later.")
    sizes = {file.rfilename: file.size or 0 for file in info.siblings or ()}
    return Snapshot(address.repo, str(info.sha), bool(info.private), sizes)


def download(
    text: str, kind: str, fill: Callable[[Snapshot, Path], None], reopen: Callable[[Path], object]
) -> tuple[Path, Address]:
    """The cached folder of a repository's commit, and the address that pins that commit.

    `fill` fetches the files into a folder and checks them. Only a folder that passed is kept,
    and an address that names a kept commit needs no network. A kept folder that `reopen` finds
    damaged is fetched again.
    """
    from filelock import FileLock

    address = parse_address(text)
    host = hashlib.sha256(os.environ.get("HF_ENDPOINT", "").encode()).hexdigest()[:8]
    home = cache_folder(f"hub/{kind}-{host}-{address.repo.replace('/', '--')}")

    def is_whole(folder: Path) -> bool:
        with suppress(InputError):
            reopen(folder)
            return True
        return False

    if _COMMIT.fullmatch(address.revision or "") and is_whole(home / str(address.revision)):
        return home / str(address.revision), address
    remote = snapshot(address)
    folder = home / remote.commit
    with FileLock(home / ".lock"):
        if not is_whole(folder):
            shutil.rmtree(folder, ignore_errors=True)
            partial = folder.with_suffix(".partial")
            try:
                fill(remote, partial)
            except InputError as error:
                shutil.rmtree(partial, ignore_errors=True)
                raise InputError(str(error).replace(str(partial), str(address))) from None
            partial.rename(folder)
    return folder, Address(address.repo, remote.commit)


@contextmanager
def hub_errors(repo: str) -> Iterator[None]:
    """Turn what huggingface_hub raises into a cause and a fix, with no token in it."""
    import httpx2
    from huggingface_hub import errors

    for handler in logging.getLogger("huggingface_hub").handlers:
        handler.addFilter(_without_queries)
    try:
        yield
    except errors.RevisionNotFoundError:
        raise InputError(f"{repo} has no such revision. Check the part after the '@'.") from None
    except errors.GatedRepoError:
        raise InputError(f"{repo} is gated. Ask for access on its Hub page first.") from None
    except errors.RepositoryNotFoundError:
        raise InputError(
            f"The Hub has no dataset {repo} that you may read. Check the name; if it is private, "
            "log in with `hf auth login` or set HF_TOKEN."
        ) from None
    except errors.HfHubHTTPError as error:
        raise _refusal(repo, error.response.status_code, error.server_message) from None
    except errors.OfflineModeIsEnabled:
        raise InputError(f"HF_HUB_OFFLINE is set, so {repo} is out of reach. Unset it.") from None
    except (httpx2.HTTPError, errors.LocalEntryNotFoundError, RuntimeError, ValueError) as error:
        cause = error.__cause__ or error
        if isinstance(cause, errors.HfHubHTTPError):
            raise _refusal(repo, cause.response.status_code, cause.server_message) from None
        raise FramebenchError(
            f"The transfer with the Hub failed for {repo} ({_brief(str(error))}). "
            "Check the connection and run the same command again."
        ) from None


def _without_queries(record: logging.LogRecord) -> bool:
    """The client logs each retry with its whole address."""
    record.msg, record.args = _QUERY.sub("", record.getMessage()), ()
    return True


def _refusal(repo: str, status: int, message: str | None) -> FramebenchError:
    if status in (401, 403):
        return InputError(
            f"The Hub refused your token for {repo} (HTTP {status}). Log in with `hf auth login`, "
            "or set HF_TOKEN, using a token that may write there."
        )
    return FramebenchError(
        f"The Hub answered HTTP {status} for {repo} ({_brief(message or 'no reason given')}). "
        "Run the same command again."
    )


def _brief(message: str) -> str:
    from huggingface_hub import get_token

    if token := get_token():
        message = message.replace(token, "[token]")
    return " ".join(_QUERY.sub("", message).split())[:300]
