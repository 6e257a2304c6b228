"""A plain Python function as a model."""

import asyncio
import inspect
import io
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeAlias

from PIL import Image

from framebench.errors import FramebenchError, InputError
from framebench.models.model import ModelInfo, NoReplyError, Reply, Request

ModelFunction: TypeAlias = Callable[..., str | Reply | Awaitable[str | Reply]]


class FunctionModel:
    """Calls `function(prompt, images)`, or `function(request)` if it takes one argument.

    `prompt` is the text, with "User:" and "Assistant:" before the turns of a conversation, and
    `images` is a list of PIL images. The function, sync or async, returns text or a `Reply`. If
    it raises, that question has no reply; a `FramebenchError` stops the run. Its replies are
    reused across runs only if a `revision` says which version of it this is.
    """

    def __init__(
        self,
        function: ModelFunction,
        *,
        name: str | None = None,
        revision: str | None = None,
        concurrency: int = 1,
    ) -> None:
        self._function = function
        self._takes_request = _takes_request(function)
        self.info = ModelInfo(
            backend="function",
            id=name or str(getattr(function, "__name__", type(function).__name__)),
            revision=revision,
            concurrency=concurrency,
            cacheable=revision is not None,
        )

    async def answer(self, requests: Sequence[Request]) -> Sequence[Reply]:
        return [await self._answer(request) for request in requests]

    async def close(self) -> None:
        """A function holds nothing to release."""

    async def _answer(self, request: Request) -> Reply:
        if request.options:
            raise InputError("A function gives no likelihoods. Leave out --answers likelihood.")
        arguments = (request,) if self._takes_request else (_prompt(request), _images(request))
        try:
            result = await asyncio.to_thread(self._function, *arguments)
            reply = await result if inspect.isawaitable(result) else result
        except FramebenchError:
            raise
        except Exception as error:
            raise NoReplyError(f"{self.info.id} raised {type(error).__name__}: {error}") from error
        if not isinstance(reply, str | Reply):
            raise InputError(
                f"{self.info.id} returned {type(reply).__name__}. Make it return the reply as text."
            )
        return Reply(reply) if isinstance(reply, str) else reply


def _takes_request(function: ModelFunction) -> bool:
    signature = inspect.signature(function)
    for count in (2, 1):
        try:
            signature.bind(*[None] * count)
        except TypeError:
            continue
        return count == 1
    raise InputError(
        f"A model function takes (prompt, images) or (request), but this one takes {signature}."
    )


def _prompt(request: Request) -> str:
    turns = [
        (message.role, "".join(part for part in message.parts if isinstance(part, str)))
        for message in request.messages
    ]
    if len(turns) == 1:
        return turns[0][1]
    return "\n\n".join(f"{role.title()}: {text}" for role, text in turns)


def _images(request: Request) -> list[Image.Image]:
    return [Image.open(io.BytesIO(png)).convert("RGB") for png in request.pictures]
