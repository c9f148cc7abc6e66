"""Mean curves with 95% bands, and the look that every figure shares."""

from typing import TYPE_CHECKING, NamedTuple

from numpy.typing import ArrayLike

from rankfb_envs.intervals import mean_and_margin

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#000000", "#e69f00", "#56b4e9")
_DASHES = ((), (5, 1.5), (1.2, 1.2), (5, 1.2, 1.2, 1.2))


class Style(NamedTuple):
    """A line's colour, and the lengths of its dashes and gaps in line widths."""

    colour: str
    dashes: tuple[float, ...] = ()


def style(index: int) -> Style:
    """The style of a figure's line. The first 28 all differ, and neighbours differ in grey too."""
    return Style(COLOURS[index % len(COLOURS)], _DASHES[index % len(_DASHES)])


def draw_band(axes: "Axes", rounds: ArrayLike, curves: ArrayLike, label: str | None = None) -> None:
    """Draw the mean of `curves`, one for each seed, with its 95% Student band.

    Args:
        axes: The Matplotlib axes. Each band on them gets the next colour and dashes.
        rounds: The rounds at which the curves were sampled, such as a result's `rounds`.
        curves: A row for each seed, such as the results' `regret_curve`s.
        label: The line's name in a legend.
    """
    mean, margin = mean_and_margin(curves)
    colour, dashes = style(len(axes.lines))
    axes.plot(rounds, mean, label=label, color=colour, dashes=dashes)
    axes.fill_between(rounds, mean - margin, mean + margin, color=colour, alpha=0.15, lw=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(True, alpha=0.25)
