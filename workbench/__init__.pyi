from .library.files import read_library as read_library
from .notebook import Workbench as Workbench
from .plots.fits import plot_fit as plot_fit
from .plots.graphs import plot_graph as plot_graph
from .plots.matrices import plot_confusion as plot_confusion
from .plots.matrices import plot_correspondence as plot_correspondence
from .plots.sizes import plot_sizes as plot_sizes
