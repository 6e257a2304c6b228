"""Places given by measure ("70% of the way down", "just left of centre"), as plain place words."""

import re

_FRACTIONS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5}
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4}
_MEASURE = re.compile(
    r"(?:(?P<percent>\d{1,3}) ?(?:%|percent)|(?P<above>\d)/(?P<below>[1-9])|(?:half|mid)-?way"
    rf"|(?P<count>{'|'.join(_COUNTS)})[ -](?P<part>{'|'.join(_FRACTIONS)})s?)(?: of the way)? "
    r"(?:(?P<way>across|down|up)\b(?: the (?:screen|scenery))?(?: from the (?P<origin>left|right"
    r"|top|bottom)(?: edge)?)?|from (?:the )?(?P<edge>left|right|top|bottom)(?: edge)?)"
)
_OFF_CENTRE = re.compile(
    r"(?P<barely>(?:just|slightly|a (?:little|bit)) )?(?:to the )?"
    r"(?:(?P<side>left|right) of|(?P<level>above|below)) (?:the )?(?:cent(?:re|er)|middle)\b"
)
_NUDGE = re.compile(r"((?:cent(?:re|er)|middle)),? slightly (?:to the )?(?:left|right)(?=$|,)")
_ACROSS = ("left", "horizontally central", "right")
_DOWN = ("top", "vertically central", "bottom")
# Midway through the stretches that two place words share.
_LOW, _HIGH = 0.365, 0.635


def as_place_words(text: str) -> str:
    return _NUDGE.sub(r"\1", _OFF_CENTRE.sub(_off_centre, _MEASURE.sub(_measured, text)))


def _measured(found: re.Match[str]) -> str:
    share = 0.5
    if found["percent"]:
        share = int(found["percent"]) / 100
    elif found["above"]:
        share = int(found["above"]) / int(found["below"])
    elif found["count"]:
        share = _COUNTS[found["count"]] / _FRACTIONS[found["part"]]
    start = found["edge"] or found["origin"] or found["way"]
    if start in ("right", "bottom", "up"):
        share = 1 - share
    words = _ACROSS if start in ("across", "left", "right") else _DOWN
    return words[(share >= _LOW) + (share > _HIGH)]


def _off_centre(found: re.Match[str]) -> str:
    words = _ACROSS if found["side"] else _DOWN
    if found["barely"]:
        return words[1]
    return words[0] if (found["side"] or found["level"]) in ("left", "above") else words[2]
