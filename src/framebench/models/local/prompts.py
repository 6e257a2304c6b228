"""Requests as the text and tokens that a local model was trained on."""

import re
from collections.abc import Sequence
from itertools import groupby

from framebench.errors import InputError
from framebench.models.local.engine import Chat, Engine
from framebench.models.model import Message, Request
from framebench.models.settings import Thinking

_PLACE = "REPLY-GOES-HERE"


class Prompter:
    def __init__(self, engine: Engine, thinking: Thinking | None) -> None:
        self._engine = engine
        self._switches = _thinking_switches(engine.template, thinking)
        added = engine.tokenizer.added_tokens_decoder.values()
        controls = {token.content for token in added if token.special} | {engine.image_token}
        names = sorted(re.escape(name) for name in controls if name and len(name) > 1)
        self._control = re.compile("|".join(names) or "$^")

    def prompt(self, request: Request) -> str:
        chat = self._chat(request.messages)
        return self._engine.render(chat, add_generation_prompt=True, **self._switches)

    def split(self, prompt: str, pictures: int) -> tuple[str, list[int]]:
        """The text up to the end of the last picture, and the tokens after it."""
        marker = self._engine.image_token
        if not pictures or not marker:
            return "", self._encode(prompt, first=True)
        head, _, tail = prompt.rpartition(marker)
        # Tokenised after the marker, as in place: some tokenizers treat a text's start apart.
        tokens = self._encode(marker + tail)
        return head + marker, tokens[tokens.index(self._encode(marker)[-1]) + 1 :]

    def options(self, request: Request, prompt: str) -> list[list[int]]:
        """Each option's tokens as a whole reply, with the token that ends the turn.

        Without that token, "up" could never be less likely than "up, left".
        """
        chat = self._chat((*request.messages, Message("assistant", (_PLACE,))))
        whole = self._engine.render(chat, add_generation_prompt=False, **self._switches)
        before, _, after = whole.rpartition(_PLACE)
        lead = before.removeprefix(prompt) if before.startswith(prompt) else ""
        stops = self._engine.stop_tokens
        stop = next((token for token in self._encode(after) if token in stops), min(stops))
        return [
            [*self._continuation(prompt[-40:], lead + self._defused(option)), stop]
            for option in request.options
        ]

    def text(self, prompt: str, tokens: Sequence[int]) -> str:
        """The reply. If the template opened a think block, the reply shows that it is in one."""
        text = str(self._engine.tokenizer.decode(tokens, skip_special_tokens=True)).strip()
        return f"<think>{text}" if prompt.rstrip().endswith("<think>") else text

    def _continuation(self, before: str, text: str) -> list[int]:
        known, whole = self._encode(before), self._encode(before + text)
        return whole[len(known) :] if whole[: len(known)] == known else self._encode(text)

    def _encode(self, text: str, first: bool = False) -> list[int]:
        tokenizer = self._engine.tokenizer
        special = first and wants_special_tokens(tokenizer, text)
        return list(tokenizer.encode(text, add_special_tokens=special))

    def _chat(self, messages: Sequence[Message]) -> Chat:
        chat = []
        for message in messages:
            content: list[dict[str, str]] = []
            for is_text, parts in groupby(message.parts, lambda part: isinstance(part, str)):
                if is_text:
                    text = "".join(map(str, parts))
                    content.append({"type": "text", "text": self._defused(text)})
                else:
                    content += [{"type": "image"} for _ in parts]
            chat.append({"role": message.role, "content": content})
        return chat

    def _defused(self, text: str) -> str:
        """Text stays text: a quoted reply must not end a turn or stand for a picture."""
        return self._control.sub(lambda found: f"{found[0][0]} {found[0][1:]}", text)


def wants_special_tokens(tokenizer: object, prompt: str) -> bool:
    """False if the chat template has put in the start token already."""
    start = getattr(tokenizer, "bos_token", None)
    return not (start and prompt.startswith(start))


def _thinking_switches(template: str, thinking: Thinking | None) -> dict[str, bool]:
    if "enable_thinking" in template:
        return {"enable_thinking": thinking not in (None, "off")}
    always = "<think>" in template.rpartition("add_generation_prompt")[2]
    if always and thinking in (None, "off"):
        raise InputError("This model always thinks. Give it room: --thinking low, medium or high.")
    if not always and thinking not in (None, "off"):
        raise InputError("This model's chat template has no thinking switch. Leave out --thinking.")
    return {}
