"""Pictures: def-use graphs, highlighted text and diffs, memory and casts. The maps of bugs are in `maps`."""

from irkit.draw.casts import explain_cast
from irkit.draw.diffs import diff
from irkit.draw.evidence import real_builds
from irkit.draw.graph import show_graph
from irkit.draw.text import show
