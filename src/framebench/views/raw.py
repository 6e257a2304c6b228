"""`raw`: the frame as the emulator drew it."""

from framebench.dataset.frame import Frame
from framebench.pictures import decode, encode_png
from framebench.views.png import open_palette, palette_png
from framebench.views.view import VIEWS, CannotShowError, Shown, View, ViewOptions


def show(frame: Frame, options: ViewOptions) -> Shown:
    before = earlier(frame, options)
    images = tuple(enlarge(png, options.scale) for png in (*before, frame.image))
    return Shown(images, history_note(len(before)))


def earlier(frame: Frame, options: ViewOptions) -> tuple[bytes, ...]:
    """The PNGs that go before the frame's own, oldest first.

    A frame of a game that keeps none is shown alone, so that one run can cover a mix of games.
    """
    if 0 < len(frame.history) < options.history:
        raise CannotShowError(
            f"Frame {frame.id} holds {len(frame.history)} earlier frames, "
            f"and {options.history} were asked for. Lower --history."
        )
    return frame.history[len(frame.history) - options.history :]


def history_note(earlier_frames: int) -> str:
    if not earlier_frames:
        return ""
    return (
        f"The {earlier_frames + 1} pictures were taken moments apart, oldest first. "
        "Answer about the last one."
    )


def enlarge(png: bytes, scale: int) -> bytes:
    """The PNG with each pixel repeated. A palette picture is never expanded to RGB."""
    if stored := open_palette(png):
        return palette_png(*stored, scale)
    return encode_png(decode(png, "A frame's picture"), scale)


VIEWS.register("raw", View(name="raw", summary="the frame, enlarged: the real score", show=show))
