"""`raw`: the frame as the emulator drew it."""

from framebench.dataset.frame import Frame
from framebench.pictures import decode, encode_png
from framebench.views.png import open_palette, palette_png
from framebench.views.view import VIEWS, CannotShowError, Shown, View, ViewOptions


def show(frame: Frame, options: ViewOptions) -> Shown:
    pngs = (*earlier(frame, options), frame.image)
    return Shown(tuple(enlarge(png, options.scale) for png in pngs), history_note(options))


def earlier(frame: Frame, options: ViewOptions) -> tuple[bytes, ...]:
    """The PNGs that go before the frame's own, oldest first."""
    if len(frame.history) < options.history:
        raise CannotShowError(
            f"Frame {frame.id} holds {len(frame.history)} earlier frames, "
            f"and {options.history} were asked for. Lower --history."
        )
    return frame.history[len(frame.history) - options.history :]


def history_note(options: ViewOptions) -> str:
    if not options.history:
        return ""
    return (
        f"The {options.history + 1} pictures were taken moments apart, oldest first. "
        "Answer about the last one."
    )


def enlarge(png: bytes, scale: int) -> bytes:
    """The PNG with each pixel repeated. A palette picture is never expanded to RGB."""
    if stored := open_palette(png):
        return palette_png(*stored, scale)
    return encode_png(decode(png, "A frame's picture"), scale)


VIEWS.register("raw", View(name="raw", summary="the frame, enlarged: the real score", show=show))
