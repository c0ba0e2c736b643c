"""The one way to save a figure."""

from pathlib import Path

from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import NullFormatter

from latentext.storage.files import atomic_path


def write_figure(path: Path, figure: Figure) -> None:
    for axis in figure.findobj(Axis):
        if axis.get_scale() != "linear":  # whose usual labels are formulas
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter(NullFormatter())
    for text in figure.findobj(Text):
        text.set_parse_math(False)  # a dollar sign in a name is text
    with atomic_path(path) as temporary:
        figure.savefig(temporary, dpi=110)
