import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from framebench import __version__
from framebench.cli.main import COMMANDS
from framebench.cli.output import printable
from framebench.dataset.sheet import contact_sheet
from framebench.games.scene import Move
from tests.support import made_up
from tests.support.command import framebench
from tests.support.datasets import small_set


def process(*words, **options):
    command = [sys.executable, "-m", "framebench", *words]
    return subprocess.run(command, capture_output=True, text=True, **options)


def test_help_and_version_import_no_heavy_library():
    code = (
        "import sys; from framebench.cli.main import build_parser; build_parser().format_help(); "
        "print(*sorted({'numpy', 'pydantic', 'pyarrow', 'rich'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
    assert framebench("--version").out == f"framebench {__version__}\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name):
    done = framebench(name, "--help")
    assert (done.status, done.out.startswith(f"usage: framebench {name}")) == (0, True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["evl"], "Did you mean 'eval'"),
        (["show", "quik"], "Did you mean 'quick'"),
        (["show", "no/such"], "no dataset at no/such"),
        (["show", "."], "not a dataset"),
        (["show", "quick", "--limit", "0"], "whole number"),
        (["show", "quick", "--out", "notes.txt"], "must end in .png"),
    ],
)
def test_bad_usage_exits_2_with_the_cause(words, message):
    done = framebench(*words)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_completion_offers_flags(tmp_path):
    line = "framebench eval --prep"
    asked = {"_ARGCOMPLETE": "1", "COMP_LINE": line, "COMP_POINT": str(len(line))}
    process(env={**os.environ, **asked, "_ARGCOMPLETE_STDOUT_FILENAME": str(tmp_path / "out")})
    assert (tmp_path / "out").read_text().strip() == "--preprocess"
    assert "complete" in framebench("completion", "bash").out


def test_a_closed_pipe_is_no_traceback():
    read, write = os.pipe()
    os.close(read)
    command = [sys.executable, "-m", "framebench", "completion"]
    done = subprocess.run(command, stdout=write, stderr=subprocess.PIPE, text=True)
    os.close(write)
    assert (done.returncode, done.stderr) == (1, "")


def test_text_cannot_steer_the_terminal():
    assert printable("a\x1b[2J\rb\u202e\né") == "a\\x1b[2J\\rb\\u202e\né"


def test_list_names_what_the_other_commands_take():
    listed = json.loads(framebench("list", "--json").out)
    assert {"ms-pacman", "maze-chase"} <= listed["games"].keys()
    assert {"pixtral-12b", "baseline:oracle"} <= listed["models"].keys()
    assert list(listed["views"])[:2] == ["blind", "raw"]
    assert framebench("list", "tasks").out.startswith("identify ")


def test_show_draws_the_chosen_frames():
    frames = [made_up.frame(n) for n in range(5)]
    made_up.write(Path("set"), frames)
    assert framebench("show", "set", "--skip", 3, "--out", "new/sheet.png").status == 0
    assert Path("new/sheet.png").read_bytes() == contact_sheet(frames[3:])
    assert framebench("show", "set", "--skip", 5).status == 2


def test_the_sheet_tells_a_fatal_move_from_a_safe_one():
    def red_pixels(survives):
        sheet = contact_sheet([made_up.frame(0, moves=(Move("up", True, survives),))])
        return (np.asarray(Image.open(io.BytesIO(sheet))) == (255, 69, 69)).all(axis=2).sum()

    assert red_pixels(survives=False) > red_pixels(survives=True) + 20


def test_an_ascii_locale_takes_any_folder_name():
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    words = ("eval", "--model", "random", "--dataset", small_set().folder, "--limit", "1")
    done = process(*words, "--out", "é", env=os.environ | ascii_only)
    assert done.returncode == 0, done.stderr
    done = process(
        *words, "--out", "é", "--dry-run", env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert "\\xe9" in done.stdout


def test_a_tilde_before_no_users_name_is_bad_input():
    done = framebench("rescore", "~no-such-user/run")
    assert (done.status, "no such user" in done.err) == (2, True)
