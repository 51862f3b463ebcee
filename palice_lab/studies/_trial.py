"""One trial of a study: every method at every budget, on the same pool and the same noise."""

import inspect
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import lru_cache, partial
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from .._checks import seeded_globally
from ..design import Design
from ..pool import KernelLearner
from ._picking import Picker
from ._problems import Problem, Trial
from ._rounds import Method, Rounds
from ._steps import Step, Stream, stream
from .metrics import Fitted, Metric

ROWS = "rows"
OWN = ""  # the name of the learner in a study that crosses nothing

# Warning filters and BLAS limits belong to the whole process, so its threads must take turns.
_PROCESS_STATE = threading.RLock()


class Study(NamedTuple):
    problem: Problem
    methods: Mapping[str, Method | Rounds]
    learners: Mapping[str, Any]
    weighted: bool | None
    seed: int
    metrics: Mapping[str, Metric]
    keep_rows: bool

    @property
    def further(self) -> list[str]:
        """The columns that were asked for."""
        return [*self.metrics, ROWS] if self.keep_rows else list(self.metrics)


class Case(NamedTuple):
    """Which run this is: it names one row of the results."""

    trial: int
    n_train: int
    method: str
    learner: str


class RunRecord(NamedTuple):
    case: Case
    columns: dict[str, Any]  # of its row in the results. One that is left out stays empty.
    may_improve: bool = False  # whether another release may rightly give another error


def one_thread() -> Any:
    """A context in which BLAS and OpenMP use one thread."""
    return _thread_pools(len(sys.modules)).limit(limits=1)


@lru_cache(maxsize=1)
def _thread_pools(n_modules: int) -> ThreadpoolController:
    """The thread pools of the loaded libraries. `n_modules` is only the key of the cache.

    Finding them takes as long as a cheap trial, so it is done again only after an import.
    """
    return ThreadpoolController()


def run_cases(study: Study, cases: Iterable[Case]) -> list[RunRecord]:
    """The outcome of each case, which depends on that case and the seed alone."""
    outcomes: list[RunRecord] = []
    with _PROCESS_STATE, one_thread():
        in_order = sorted(cases, key=attrgetter("trial", "method"))
        for number, of_trial in groupby(in_order, attrgetter("trial")):
            outcomes += _run_trial(study, number, of_trial)
    return outcomes


def _run_trial(study: Study, number: int, cases: Iterable[Case]) -> Iterator[RunRecord]:
    # The pool has the stream (0,), a method (n_train,), and its learner (n_train, 1).
    streams = partial(stream, study.seed, number)
    drawn = Step().then(study.problem.draw, streams(0))
    drawn = drawn._replace(seconds=0)  # drawing the pool is no part of a method's time
    if drawn.failure:
        yield from (RunRecord(case, {"failure": drawn.failure}) for case in cases)
        return
    trial = drawn.value
    learners = {name: Step().then(_made, each, trial) for name, each in study.learners.items()}
    for method, of_method in groupby(cases, attrgetter("method")):
        picker = Picker(study.methods[method], trial, streams)
        for case in of_method:
            picked = picker.design(case.n_train)
            learner = learners[case.learner]
            fit = partial(_fit, trial, learner.value, study, partial(streams, case.n_train, 1))
            done = drawn.followed_by(picked).followed_by(learner).then(fit, picked.value)
            columns = {"failure": done.failure, "warning": done.warning, "seconds": done.seconds}
            columns |= done.value or {}
            may_improve = _may_improve(learner.value, picked.value, columns)
            yield RunRecord(case, columns, may_improve)


def _may_improve(learner: Any, design: Design | None, columns: dict[str, Any]) -> bool:
    """Whether the error rests on a numerical search, which a release may refine.

    The kernel learner searches for its kernel. On a known function, adaptive quadrature gives the
    error of a model such as a tree, and with several inputs that of any model.
    """
    learners = [learner, getattr(design, "learner", None)]
    is_kernel = any(isinstance(each, KernelLearner) for each in learners)
    has_several_inputs = design is not None and np.size(design.x) > len(design.x)
    is_integrated = "model_error" in columns and ("variance" not in columns or has_several_inputs)
    return is_kernel or is_integrated


def _made(learner: Any, trial: Trial) -> Any:
    """A learner as it is, or the one that a function makes for this pool."""
    if learner is None or hasattr(learner, "fit"):
        return learner
    made = learner(trial.x_pool.copy(), trial.basis)
    if not hasattr(made, "fit"):
        raise ValueError(f"The function in learners returned {made!r}. Return a learner.")
    return made


def _fit(trial: Trial, learner: Any, study: Study, stream: Stream, design: Design) -> dict:
    """The scores and the further columns."""
    design = replace(design, x=np.copy(design.x))  # a learner may work in place
    if learner is not None:
        design = design.with_learner(learner, weighted=study.weighted)
    rows = np.array(design.indices)
    is_linear = hasattr(design.learner, "matrix")
    with nullcontext() if is_linear else seeded_globally(stream()):
        model = design.fit(trial.y_pool[rows])
        columns: dict[str, Any] = trial._score(design, model)
    if not np.isfinite(columns["error"]):
        raise ValueError(f"The fitted model has an error of {columns['error']}.")
    if study.keep_rows:
        columns[ROWS] = tuple(rows.tolist())
    predicted = trial._predicted(model) if study.metrics else np.empty(0)
    for name, metric in study.metrics.items():
        takes_fitted = "fitted" in inspect.signature(metric).parameters
        more = {"fitted": Fitted(trial, rows, model)} if takes_fitted else {}
        columns[name] = float(metric(trial.y_test.copy(), predicted.copy(), **more))
    return columns
