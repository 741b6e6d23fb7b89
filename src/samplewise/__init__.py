"""Will more data help my model, and if not, why?"""

import copyreg
import sys
from importlib import import_module

import lazy_loader

from samplewise.core import notebook
from samplewise.core.version import VERSION

__version__ = VERSION

# The public names are those of `__init__.pyi`. They load on first use, so `--help` need not wait for scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
# The loader gives this module a class of its own, and pickle must know it to send workers a function that names `sw`.
copyreg.pickle(type(sys.modules[__name__]), lambda module: (import_module, (module.__name__,)))
notebook.render = lambda result: import_module("samplewise.show.report").notebook_html(result)
