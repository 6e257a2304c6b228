"""Serve SmolVLM-256M on this machine with mlx-vlm's server, which answers both vendors' SDKs.

The server has no flags for float32 or for leaving pictures whole, and on a CPU it is too slow
without them. So it gets a copy of the checkpoint with both set, in the working folder. The copy's
name is the model's id:

    framebench eval --model openai:smolvlm-256m-float32 --base-url http://127.0.0.1:8000/v1
"""

import argparse
import json
import runpy
import sys
from pathlib import Path

from framebench.models.local.weights import fetch, find_checkpoint
from framebench.models.mlx import use_openblas
from framebench.models.settings import ModelSettings

REPO = "HuggingFaceTB/SmolVLM-256M-Instruct"
COPY = Path("smolvlm-256m-float32")


def copy_checkpoint() -> None:
    import mlx.core as mx

    COPY.mkdir(exist_ok=True)
    settings = ModelSettings(device="cpu", dtype="float32")
    for file in fetch(find_checkpoint(REPO, settings), settings).iterdir():
        copy = COPY / file.name
        if file.suffix == ".safetensors":
            weights = {name: each.astype(mx.float32) for name, each in mx.load(str(file)).items()}
            mx.save_safetensors(str(copy), weights)
        elif file.name == "preprocessor_config.json":
            whole = json.loads(file.read_bytes()) | {"do_image_splitting": False}
            copy.write_text(json.dumps(whole), encoding="utf-8")
        elif file.is_file():
            copy.write_bytes(file.read_bytes().replace(b'"bfloat16"', b'"float32"'))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", default="8000")
    port = parser.parse_args().port
    if sys.platform == "linux":
        use_openblas()
    copy_checkpoint()
    sys.argv[1:] = ["--host", "127.0.0.1", "--port", port]
    runpy.run_module("mlx_vlm.server", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
