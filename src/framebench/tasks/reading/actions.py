"""The words for directions and other actions, and the places where they mean something else."""

import re
from collections.abc import Mapping, Sequence

from framebench.tasks.reading.claims import any_of

USUAL = {
    "up": ("up", "upward", "upwards", "north", "northward", "northwards", "arrow up"),
    "down": ("down", "downward", "downwards", "south", "southward", "southwards", "arrow down"),
    "left": ("left", "leftward", "leftwards", "west", "westward", "westwards", "arrow left"),
    "right": ("right", "rightward", "rightwards", "east", "eastward", "eastwards", "arrow right"),
    "fire": ("fire", "shoot", "firing", "shooting"),
    "noop": (
        *("noop", "no op", "no operation", "no action", "no move", "do nothing", "doing nothing"),
        *("stay still", "stay put", "stay in place", "stay", "staying still", "staying put"),
        *("stand still", "hold still", "hold position", "remain still", "remain stationary"),
        *("keep still", "idle", "wait"),
    ),
}

_OTHER_SENSE = re.compile(
    r"""\b(?:
    (?!pick(?:s|ed|ing)?\ (?:down|up(?=$|,|\ (?:because|since|as|here|to)\b|\ [(-])))
    (?:(?:pick|eat|gobbl|end|set|sett|open|free|clear|clean|line|lin|catch|speed|sum|mop|scoop
        |rack|giv|show|follow|back|power|com|us|mess|slow|track|hunt|chas|narrow|break|calm|shut
        |shoot|keep|knock|upside)
        (?:e|s|es|ed|ing)?[ -](?:(?:it|them|her|this)\ )?)(?P<particle>up|down)
    |(?:(?:pellets?|dots?|lives|life|ghosts?|eggs?|time|nothing|none|bricks?)\ (?:(?:that|which)
        \ )?(?:are\ |still\ )*|(?:only|one|no|last|few|two|three)\ (?:\w+\ )?(?:moves?|options?
        |ways?|choices?|directions?|paths?|routes?|exits?)\ |(?:has|have|had|been|what's)\ )
        (?P<remaining>left)(?!\ (?:of|and\ right|or\ right))
    |(?<!the\ )(?<!her\ )(?P<adverb>right)(?=\ (?:now|away(?!\ from)|here|there|next\ to|beside
        |behind|above|below|under|in\ front|after|before|ahead|by|on\ top|back)\b)
    |(?<=.)(?<!the\ )(?<!her\ )(?<!go\ )(?<!move\ )(?<!head\ )(?<!turn\ )(?<!moving\ )
        (?P<straight>right)(?=\ (?:into|through|past)\b)
    |(?P<headlong>right)(?=\ (?:into|through|past)\ (?:\w+\ ){0,2}(?:ghost|wall|danger|it\b))
    |(?P<proper>right)(?=\ (?:answer|choice|thing|call|decision|moment|time|move)\b)
    |(?:that's|that\ is|all|you're|you\ are|looks|sounds)\ (?P<correct>right)(?=$|,)
    |the\ (?P<fitting>right)(?=\ (?:way|direction|one|action|option|path|route)\b)
    |stay(?=\ (?!still|put|in\ place|where|here|and|because|since|for\ now)[a-z])
    |(?P<along>up|down)(?=\ (?:against\b|to\ (?:you|her)(?:$|,|\ (?:to|wh\w+)\b)))
    |(?<!go\ )(?<!move\ )(?P<limit>up|down)(?=\ to\ \d)
    )\b""",
    re.X,
)
_SENSE_HINT = re.compile(r"\w[ -](?:up|down|left|right)\b|right |up |stay ")


class Vocabulary:
    """Marks each action in a text as "@name", whichever synonym stood there."""

    def __init__(self, synonyms: Mapping[str, Sequence[str]]) -> None:
        self._names = list(synonyms)
        groups = (f"({any_of((name, *USUAL.get(name, ()), *synonyms[name]))})" for name in synonyms)
        self._word = re.compile(rf"\b(?:{'|'.join(groups)})\b(?!~)")

    def marked(self, text: str) -> str:
        text = text.replace("@", " ")
        if not self._word.search(text):
            return text
        if _SENSE_HINT.search(text):
            text = _OTHER_SENSE.sub(_spoil, text)
        return self._word.sub(lambda word: f"@{self._names[(word.lastindex or 1) - 1]}", text)


def _spoil(found: re.Match[str]) -> str:
    """The phrase with its direction word flagged, so that it is not marked."""
    return f"{found[0]}~"
