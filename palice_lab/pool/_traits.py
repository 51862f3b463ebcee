"""What a method can do. The tools ask `Traits.of`, and never inspect a method themselves."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from ..design import Design, Learner
from ..least_squares import LeastSquares
from ..whitening import Pool

_Method = TypeVar("_Method", bound=Callable[..., Design])


def _least_squares(pool: Pool) -> Learner:
    return LeastSquares(pool.whitened)


@dataclass(frozen=True)
class Traits:
    """What a pool method can do.

    Attributes
    ----------
    function : callable
    counts_measured : bool
        Whether it can add rows to those in `measured`. If one of ours cannot, it says why.
    takes_unavailable, uses_labels, takes_target, reports_progress : bool
        Whether it takes the option `unavailable`, `labels`, `target` or `progress`.
    is_weighted : bool
        Whether its weights are 1/π, and so hold only for a whole draw.
    needs_full_rank : bool
        Whether it needs as many labels as the basis has independent functions.
    takes_pool : bool
        Whether `x_pool` may be a `Pool`.
    learner : callable
        From a `Pool` to the method's learner.
    needs_labels : bool
        Whether its rule needs labels. It then warns without them, unless it gets `labels=[]`.
    required : tuple of str
        Those of `measured`, `labels` and `unavailable` for which it has no default. A function
        with `**options` may look up the first two there.
    takes_noise : bool
        Whether it takes the option `noise`.
    is_aimed_by_studies : bool
        Whether a study gives it the test inputs unasked, if it takes a `target`.
    """

    function: Callable[..., Design]
    counts_measured: bool = True
    takes_unavailable: bool = True
    uses_labels: bool = False
    takes_target: bool = False
    reports_progress: bool = False
    is_weighted: bool = False
    needs_full_rank: bool = True
    takes_pool: bool = True
    learner: Callable[[Pool], Learner] = _least_squares
    needs_labels: bool = False
    required: tuple[str, ...] = ()
    takes_noise: bool = False
    is_aimed_by_studies: bool = True

    @staticmethod
    def declare(**traits: Any) -> Callable[[_Method], _Method]:
        """A decorator that says what the names of a method's arguments cannot.

        Parameters
        ----------
        **traits
            Any of the attributes. A method that declares its traits takes a `Pool`, unless it
            says otherwise.

        Examples
        --------
        >>> from palice_lab.pool import Traits
        >>> @Traits.declare(is_weighted=True)
        ... def mine(x_pool, basis, n_train, *, rng=None): ...
        >>> Traits.of(mine).is_weighted, Traits.of(mine).counts_measured
        (True, False)
        """

        def mark(method: _Method) -> _Method:
            vars(method)["traits"] = {"takes_pool": True} | traits
            return method

        return mark

    @classmethod
    def of(cls, method: Callable[..., Design]) -> "Traits":
        """The traits of a method, or of a `functools.partial` of one.

        Parameters
        ----------
        method : callable
            It is taken at its word: it can do what its arguments are named for, and what it
            has said with `declare`.

        Examples
        --------
        >>> from functools import partial
        >>> from palice_lab import pool
        >>> from palice_lab.pool import Traits
        >>> Traits.of(partial(pool.palice, ridge=1e-10)).counts_measured
        False
        >>> Traits.of(lambda x_pool, basis, n_train, *, measured=(), rng=None: ...).counts_measured
        True
        """
        function = method
        while isinstance(function, partial):
            function = function.func
        options = inspect.signature(method).parameters
        named: dict[str, Any] = {
            "counts_measured": "measured" in options,
            "takes_unavailable": "unavailable" in options,
            "uses_labels": "labels" in options,
            "takes_target": "target" in options,
            "takes_noise": "noise" in options,
            "reports_progress": "progress" in options,
            "takes_pool": False,
            "required": _required(options),
        }
        declared = getattr(function, "traits", {})
        return cls(method, **(named | declared))


def _required(options: Mapping[str, inspect.Parameter]) -> tuple[str, ...]:
    """Those of `measured`, `labels` and `unavailable` that a caller must always pass."""
    takes_any = any(option.kind is option.VAR_KEYWORD for option in options.values())
    required = []
    for name in ("measured", "labels", "unavailable"):
        if name in options:
            is_required = options[name].default is inspect.Parameter.empty
        else:  # the method may look it up in its **options
            is_required = takes_any and name != "unavailable"
        if is_required:
            required.append(name)
    return tuple(required)
