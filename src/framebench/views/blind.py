"""`blind`: nothing of the frame, so that the score is the model's prior."""

from framebench.dataset.frame import Frame
from framebench.views.view import VIEWS, Shown, View, ViewOptions

NOTE = "No picture is given this time. Make your best guess, and do give an answer."


def show(frame: Frame, options: ViewOptions) -> Shown:
    return Shown(note=NOTE)


VIEWS.register("blind", View(name="blind", summary="no picture: the model's prior", show=show))
