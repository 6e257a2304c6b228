import os

import pytest


def need(found, reason):
    """Return `found`; if it is falsy, skip on a user's machine and fail in CI."""
    if not found:
        if os.environ.get("CI"):
            pytest.fail(f"CI must not skip this test: {reason}")
        pytest.skip(reason)
    return found
