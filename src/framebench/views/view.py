"""The contract of a view, and the registry of views."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from framebench.dataset.frame import Frame
from framebench.errors import FramebenchError
from framebench.registry import Registry


class CannotShowError(FramebenchError):
    """This view cannot be made of this frame. The frame is skipped and counted, not scored."""


@dataclass(frozen=True, kw_only=True)
class ViewOptions:
    scale: int = 3
    """The whole factor by which pictures are enlarged."""
    history: int = 0
    """How many earlier frames are shown before the frame itself."""
    own_answers: Mapping[str, str] = field(default_factory=dict)
    """For views that need them: the model's perception answers on the raw frame, by task,
    each as a sentence."""


@dataclass(frozen=True)
class Shown:
    """What a model gets in place of a frame."""

    images: tuple[bytes, ...] = ()
    """PNGs, oldest first."""
    note: str = ""
    """Text for the prompt that explains the pictures, or stands in for them."""


@dataclass(frozen=True, kw_only=True)
class View:
    """A pure function from a frame to what is shown, and what that means for the scores."""

    name: str
    summary: str
    show: Callable[[Frame, ViewOptions], Shown]
    needs_maze: bool = False
    needs_own_answers: bool = False
    gives_away: frozenset[str] = frozenset()
    """Tasks whose answers this view states, truly or not: under it they are not perception."""
    withholds: frozenset[str] = frozenset()
    """Tasks that cannot be answered from this view (a crop does not show every ghost)."""


VIEWS: Registry[View] = Registry("view", "framebench.views", "framebench.views")
