"""Problems and data, repeated trials, comparison tables, and the papers' experiments.

.. py:data:: DELVE_LAMBDAS

   The values of λ that KS try on the DELVE tables: 0, 0.1, ..., 2 (Eq. 16).
"""

from . import datasets, metrics
from ._comparison import Comparison, compare
from ._curves import curve_area, labels_saved
from ._problems import FunctionProblem, TableProblem, Trial
from ._ranking import Ranking, rank
from ._reproduction import Reproduction, reproduce, stored
from ._rounds import Rounds
from ._runner import run
from ._setups import DELVE_LAMBDAS, delve, paper_methods, toy
from ._shift import split_with_shift
from ._suite import suite

__all__ = [
    "DELVE_LAMBDAS",
    "Comparison",
    "FunctionProblem",
    "Ranking",
    "Reproduction",
    "Rounds",
    "TableProblem",
    "Trial",
    "compare",
    "curve_area",
    "datasets",
    "delve",
    "labels_saved",
    "metrics",
    "paper_methods",
    "rank",
    "reproduce",
    "run",
    "split_with_shift",
    "stored",
    "suite",
    "toy",
]
