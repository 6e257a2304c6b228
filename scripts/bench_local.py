"""The default tasks on a local model: framebench against one plain `generate` call a question.

    python scripts/bench_local.py hf
    python scripts/bench_local.py mlx

Both sides use the same loaded weights in float32, greedy decoding, the same prompts and token
limits, and no image splitting. Loading and a warm-up are left out of both.
"""

import argparse
import asyncio
import io
import sys
import time
from collections.abc import Callable
from typing import Any

from PIL import Image

from framebench.capture.sources import open_dataset
from framebench.models.backends import resolve_model
from framebench.models.model import Message, Request
from framebench.models.settings import ModelSettings
from framebench.tasks.catalog import load_tasks
from framebench.tasks.prompt import compose
from framebench.views.view import VIEWS, ViewOptions

TARGET = 3.0


def default_requests(dataset: str, frames: int, max_tokens: int | None) -> list[Request]:
    requests = []
    for frame in open_dataset(dataset).frames(frames):
        shown = VIEWS.get("raw").show(frame, ViewOptions())
        for task in load_tasks(None, game=frame.game):
            if question := task.question(frame, "free-form"):
                message = Message("user", compose(shown, question))
                limit = max_tokens or question.max_tokens
                requests.append(Request(messages=(message,), max_tokens=limit))
    return requests


def plain_hf(engine: Any, text: str, image: Image.Image, max_tokens: int) -> str:
    chat = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": text}]}]
    prompt = engine.processor.apply_chat_template(chat, add_generation_prompt=True)
    inputs = engine.processor(text=prompt, images=[image], return_tensors="pt")
    inputs = inputs.to(engine.model.device)
    tokens = engine.model.generate(
        **inputs, max_new_tokens=max_tokens, do_sample=False, use_cache=True
    )
    new = tokens[0, inputs["input_ids"].shape[1] :]
    return str(engine.processor.decode(new, skip_special_tokens=True))


def plain_mlx(engine: Any, text: str, image: Image.Image, max_tokens: int) -> str:
    from mlx_vlm import apply_chat_template, generate

    model, processor = engine.model, engine.processor
    prompt = apply_chat_template(processor, model.config, text, num_images=1)
    return str(
        generate(model, processor, prompt, [image], max_tokens=max_tokens, temperature=0).text
    )


PLAIN: dict[str, Callable[[Any, str, Image.Image, int], str]] = {"hf": plain_hf, "mlx": plain_mlx}


def plain(backend: str, engine: Any, request: Request) -> str:
    text = "".join(part for part in request.messages[0].parts if isinstance(part, str))
    image = Image.open(io.BytesIO(request.pictures[0])).convert("RGB")
    return PLAIN[backend](engine, text, image, request.max_tokens).strip()


def clocks() -> tuple[float, float]:
    return time.process_time(), time.perf_counter()


async def compare(backend: str, name: str, requests: list[Request], frames: int) -> bool:
    model: Any = resolve_model(f"{backend}:{name}", ModelSettings(dtype="float32"))
    await model.answer([Request(messages=(Message("user", ("Hello",)),), max_tokens=2)])
    size, replies = model.info.group_size, []
    start = clocks()
    for first in range(0, len(requests), size):
        replies += await model.answer(requests[first : first + size])
    middle = clocks()
    theirs = [plain(backend, model._answerer.engine, request) for request in requests]
    end = clocks()
    await model.close()

    same = sum(reply.text == text for reply, text in zip(replies, theirs, strict=True))
    print(f"{backend}:{name}, {frames} frames, {len(requests)} questions, {same} same answers")
    lengths = [reply.usage.output_tokens for reply in replies]
    print(f"{sum(lengths) / len(lengths):.0f} tokens a reply, {max(lengths)} at most")
    ratios = []
    for clock, unit in enumerate(("CPU", "wall")):
        shared, alone = middle[clock] - start[clock], end[clock] - middle[clock]
        ratios.append(alone / shared)
        print(
            f"{unit:>4} s a frame: plain {alone / frames:.1f}, framebench {shared / frames:.1f}, "
            f"{ratios[-1]:.1f} times faster (target {TARGET:.0f})"
        )
    return same == len(requests) and min(ratios) >= TARGET


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("backend", choices=PLAIN)
    parser.add_argument("--model", default="smolvlm-256m")
    parser.add_argument("--dataset", default="quick")
    parser.add_argument("--frames", type=int, default=4)
    parser.add_argument("--max-tokens", type=int, help="in place of each task's own limit")
    flags = parser.parse_args()
    requests = default_requests(flags.dataset, flags.frames, flags.max_tokens)
    return 0 if asyncio.run(compare(flags.backend, flags.model, requests, flags.frames)) else 1


if __name__ == "__main__":
    sys.exit(main())
