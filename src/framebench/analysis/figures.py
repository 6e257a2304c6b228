"""Numbers as a reader sees them. Rounding never makes a score perfect, or a flaw vanish."""

from framebench.analysis.intervals import Difference, Estimate

ABSENT = "-"


def hundredths(share: float, digits: int = 1) -> str:
    """A share times 100. It reads 0 or 100 only if it is."""
    if share < 1e-12 or share > 1 - 1e-12:
        return f"{abs(share) * 100:.{digits}f}"
    step = 10.0**-digits
    return f"{min(max(share * 100, step), 100 - step):.{digits}f}"


def percent(share: float | None, digits: int = 1) -> str:
    return ABSENT if share is None else f"{hundredths(share, digits)}%"


def points(gap: float) -> str:
    text = f"{gap * 100:+.1f}"
    return "0.0" if text[1:] == "0.0" else text


def interval(found: Estimate | None) -> str:
    if found is None:
        return ABSENT
    if isinstance(found, Difference):
        return f"{points(found.low)} to {points(found.high)}"
    return f"{hundredths(found.low)}-{hundredths(found.high)}"


def value(found: Estimate | None) -> str:
    if isinstance(found, Difference):
        return points(found.value)
    return percent(found.value if found else None)


def with_interval(found: Estimate | None) -> str:
    """As in a sentence: `61.2% (58.0-64.3)` or `+4.1 points (+1.0 to +7.2)`."""
    if found is None:
        return ABSENT
    unit = " points" if isinstance(found, Difference) else ""
    return f"{value(found)}{unit} ({interval(found)})"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"
