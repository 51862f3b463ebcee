"""Turn what users pass into arrays, or say what is wrong with it and how to mend it."""

import inspect
import numbers
import sys
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Any, ParamSpec, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Names: TypeAlias = tuple[str, ...] | None  # of the columns, if they have any
Seed: TypeAlias = (
    int | Sequence[int] | np.random.SeedSequence | np.random.BitGenerator | np.random.Generator
) | None
# The standard deviation of the labels' noise: one number, one for each point, or a function of x.
Noise: TypeAlias = ArrayLike | Callable[[Any], ArrayLike]

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

MAX_NOISE_RATIO = 1e6  # beyond it, the noisiest labels are lost in the rounding of the others
# Whitening costs the square of the number of rows or of functions, whichever is smaller. So a pool
# of at most MAX_FUNCTIONS rows may have many more functions than a larger one.
MAX_FUNCTIONS = 2_000
MAX_FUNCTIONS_FOR_FEW_ROWS = 50_000
MAX_FEATURE_VALUES = 500_000_000  # rows × functions: 4 GB


class UndeterminedError(ValueError):
    """A method found no rows within its budget that determine the model."""


def as_numbers(values: ArrayLike, name: str, *, may_have_gaps: bool = False) -> Floats:
    """A finite float array of any shape. It may share memory with `values`: never write to it.

    If it may have gaps, those are NaN in the result.
    """
    array = as_floats(values, name, may_have_gaps=may_have_gaps)
    is_wrong = np.isinf(array) if may_have_gaps else ~np.isfinite(array)
    if is_wrong.any():
        position = np.unravel_index(np.argmax(is_wrong), array.shape)
        found = "NaN" if np.isnan(array[position]) else f"infinity ({array[position]})"
        raise ValueError(
            f"{name} holds {found}{_where(values, position)} ({is_wrong.sum()} of {array.size} "
            "values are not finite). Replace such values with finite numbers, or remove them."
        )
    return array


def as_floats(values: ArrayLike, name: str, *, may_have_gaps: bool = False) -> Floats:
    """The same, but NaN and infinity pass. A gap is None, NaN, pandas's NA, or a masked value."""
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(float), np.nan)
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(
            f"{name} has rows of different lengths. Give every row the same number of values."
        ) from None
    if array.dtype.kind in "biuf":
        return array.astype(np.float64, copy=False)

    # As objects, the numbers beside a stray word stay numbers, so the word can be named.
    cells = array if array.dtype.kind in "Mm" else np.array(values, dtype=object)
    for position, cell in np.ndenumerate(cells):
        if _is_real(cell):
            continue
        if not (may_have_gaps and _is_gap(cell)):
            raise ValueError(
                f"{name} holds {cell!r}{_where(values, position)}, which is not a real number. "
                "Convert text to numbers (a category to 0/1 columns), and fill in or remove "
                "missing values."
            )
        cells[position] = np.nan
    return cells.astype(np.float64)


def _is_gap(cell: Any) -> bool:
    pandas = sys.modules.get("pandas")  # unless the user has loaded it, no cell can be its NA
    if pandas and (cell is pandas.NA or cell is pandas.NaT):
        return True
    return cell is None or cell is np.ma.masked


def _is_real(cell: Any) -> bool:
    if isinstance(cell, complex | np.complexfloating | np.timedelta64):
        return False
    return isinstance(cell, numbers.Number | np.bool_)


def _where(values: Any, position: Sequence[Any]) -> str:
    if len(position) != 2:
        return f" at row {position[0]}" if position else ""
    row, column = position
    names = column_names(values)
    return f" at row {row}, column {column}" + (f" ({names[column]!r})" if names else "")


def column_names(values: Any) -> Names:
    """The column names of a DataFrame, or None for anything else."""
    return tuple(map(str, values.columns)) if hasattr(values, "columns") else None


def as_inputs(x: ArrayLike, name: str) -> Floats:
    """Input points as an (n, d) array; a flat list is n points with one input each."""
    array = as_numbers(x, name)
    if array.ndim not in (1, 2):
        raise ValueError(
            f"{name} has shape {array.shape}. Pass one row per point: shape (n, d), or (n,) for "
            "a single input."
        )
    if array.size == 0:
        raise ValueError(f"{name} is empty (shape {array.shape}). Pass at least one point.")
    return array.reshape(len(array), -1)


def as_vector(
    values: ArrayLike, name: str, length: int | None = None, *, may_have_gaps: bool = False
) -> Floats:
    """One number per point, shape (n,). A single column is accepted too."""
    array = as_numbers(values, name, may_have_gaps=may_have_gaps)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1 or array.size == 0:
        raise ValueError(
            f"{name} has shape {array.shape}. Pass a flat list of numbers that is not empty."
        )
    if length is not None and len(array) != length:
        raise ValueError(
            f"{name} has {len(array)} values for {length} points. Pass one value per point, "
            "in the order of the points."
        )
    return array


def row_names(values: Any) -> Any:
    """The index of a DataFrame or a Series, or None for anything else."""
    return values.index if hasattr(values, "iloc") else None


def as_labels(y: ArrayLike, name: str, x: ArrayLike, length: int) -> Floats:
    """One label for each row of x. If both are pandas objects, their indexes pair them."""
    if row_names(x) is None:
        return as_vector(y, name, length)
    return labels_of_rows(y, name, np.arange(length), row_names(x))


def labels_of_rows(
    y: ArrayLike, name: str, rows: Indices, pool_index: Any, *, may_have_gaps: bool = False
) -> Floats:
    """The labels of these rows of a pool, in their order, whatever the order of a Series.

    The index of a Series may name the rows as the pool's index does, or by their positions. An
    index that does neither is ignored, unless it looks like an attempt at the first.
    """
    values = as_vector(y, name, len(rows), may_have_gaps=may_have_gaps)
    index = row_names(y)
    if index is None:
        return values
    given = list(index)
    default_index = list(range(len(rows)))
    positions = rows.tolist()
    as_in_pool = positions if pool_index is None else list(pool_index[rows])
    remedy = f"Index {name} as the pool is, or pass {name}.to_numpy() in the order of the points."
    if given == as_in_pool:
        return values

    for wanted in (as_in_pool, positions):
        if set(given) != set(wanted):
            continue
        is_shuffled_default = set(given) == set(default_index) and given != default_index
        if wanted is positions and is_shuffled_default:
            # A shuffled table keeps such an index, and then it does not give the pool's positions.
            return values
        has_repeats = len(set(given)) < len(given)
        if given != wanted and (given == default_index or has_repeats):
            raise ValueError(f"The index of {name} fits the rows in more than one way. {remedy}")
        place = {row: position for position, row in enumerate(given)}
        return values[[place[row] for row in wanted]]

    if pool_index is not None and given != default_index and index.isin(pool_index).any():
        strays = index.difference(as_in_pool, sort=False)
        stray = next(iter(strays), given[0])
        problem = f"The index of {name} does not match the rows that were chosen (see {stray!r})."
        is_mostly_right = index.isin(as_in_pool).mean() > 0.5
        if index.isin(pool_index).all() and is_mostly_right:
            raise ValueError(f"{problem} {remedy}")
        warn(f"{problem} The labels are taken by position. {remedy}", UserWarning)
    return values


def as_weights(values: ArrayLike, name: str, length: int | None = None) -> Floats:
    """A vector with no negative entry and at least one positive entry."""
    array = as_vector(values, name, length)
    if array.min() < 0:
        row = int(np.argmax(array < 0))
        raise ValueError(
            f"{name} is negative ({array[row]:g}) at row {row}. Pass values that are 0 or more."
        )
    if array.max() == 0:
        raise ValueError(f"{name} is 0 everywhere. Make some of its values positive.")
    return array


def noise_at(noise: Noise, x: Any) -> Floats:
    """σ at each point of x, 0 or more, as a new array. A Series is paired with x by its index."""
    name = "noise(x)" if callable(noise) else "noise"
    values: Any = noise(x.copy()) if callable(noise) else noise
    if np.ndim(values) == 0:
        return np.full(len(x), as_positive(np.asarray(values).item(), name, or_zero=True))
    std = as_labels(values, name, x, len(x))
    if std.min() < 0:
        raise ValueError(
            f"{name} is negative ({std.min():g}) at row {std.argmin()}. Pass standard deviations."
        )
    return std.copy()


def check_noise_ratio(std: Floats) -> None:
    """Refuse a σ that cannot give the weights 1/σ²."""
    if std.min() < 1e-150 or std.max() > min(MAX_NOISE_RATIO * std.min(), 1e150):
        raise ValueError(
            f"noise runs from {std.min():g} (row {std.argmin()}) to {std.max():g} (row "
            f"{std.argmax()}). Pass standard deviations above 0, within a factor of "
            f"{MAX_NOISE_RATIO:,.0f} of each other. Give an exact label a small one, and a "
            "useless one a large one."
        )


def as_count(value: Any, name: str, minimum: int = 1) -> int:
    """A whole number of at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < minimum:
        raise ValueError(f"{name} is {value!r}. Pass an integer of at least {minimum}.")
    return int(value)


def as_number(value: Any, name: str) -> float:
    if not isinstance(value, numbers.Real) or not np.isfinite(float(value)):
        raise ValueError(f"{name} is {value!r}. Pass a finite number.")
    return float(value)


def as_positive(value: Any, name: str, *, or_zero: bool = False) -> float:
    """A finite number above 0, or 0 itself if that is allowed."""
    number = float(value) if isinstance(value, numbers.Real) else np.nan
    if not (0 < number < np.inf or (or_zero and number == 0)):
        bound = "of at least 0" if or_zero else "above 0"
        raise ValueError(f"{name} is {value!r}. Pass a finite number {bound}.")
    return number


def as_level(level: Any) -> float:
    """The chance with which an interval should hold."""
    if not (isinstance(level, numbers.Real) and 0 < float(level) < 1):
        raise ValueError(f"level is {level!r}. Pass a number between 0 and 1, such as 0.9.")
    return float(level)


def as_choice(value: Any, name: str, choices: Collection[str]) -> str:
    """One of a few names."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} is {value!r}. Pass one of {list(choices)}.")
    return value


def as_bounds(bounds: Any, y: Floats) -> tuple[float, float]:
    """The least and the greatest that the labels y can be. None stands for no bound."""
    try:
        lower, upper = bounds
        lower = float(-np.inf if lower is None else lower)
        upper = float(np.inf if upper is None else upper)
    except (TypeError, ValueError):
        lower = upper = np.nan
    if not lower < upper:
        raise ValueError(f"bounds is {bounds!r}. Pass a lower and an upper one, such as (0, 100).")
    if np.mean((y < lower) | (y > upper)) > 0.25:  # noise may take a few across
        raise ValueError(
            f"The bounds are {lower:g} and {upper:g}, but the labels run from {y.min():g} to "
            f"{y.max():g}. Give the bounds in the labels' units."
        )
    return lower, upper


def as_rows(values: ArrayLike, name: str, n_pool: int, *, may_repeat: bool = False) -> Indices:
    """Row positions in a pool of `n_pool` rows, as a new array. May be empty."""
    array = np.asarray(values)
    if array.dtype == object and all(isinstance(cell, numbers.Integral) for cell in array.flat):
        array = np.array(array.tolist())  # so that NumPy finds their type
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise ValueError(
            f"{name} has shape {array.shape} and type {array.dtype}. Pass a flat list of integer "
            "row positions (np.flatnonzero turns a mask into one)."
        )
    rows = np.sort(array)  # one sort serves both checks, which a study makes in every round
    if rows.size and (rows[0] < 0 or rows[-1] >= n_pool):
        outside = array[(array < 0) | (array >= n_pool)]
        raise ValueError(f"{name} holds {outside[0]}. Pass positions from 0 to {n_pool - 1}.")
    repeated = rows[1:][rows[1:] == rows[:-1]]
    if repeated.size and not may_repeat:
        raise ValueError(f"{name} holds row {repeated[0]} more than once. List it once.")
    return array.astype(np.intp)


def as_log_bias(bias: ArrayLike, n_train: int) -> Floats:
    """log b, for a resampling bias from which `n_train` distinct rows can be drawn."""
    array = as_weights(bias, "bias")
    check_budget(n_train, len(array))
    n_positive = np.count_nonzero(array)
    if n_positive < n_train:
        raise ValueError(
            f"bias has only {n_positive} positive values, but n_train is {n_train}, and a row with "
            f"bias 0 is never drawn. Lower n_train to {n_positive}, or make more values positive."
        )
    with np.errstate(divide="ignore"):
        return np.log(array)


def check_budget(n_train: int, n_pool: int) -> None:
    """Refuse a budget that the pool cannot fill."""
    if as_count(n_train, "n_train") > n_pool:
        raise ValueError(
            f"n_train is {n_train}, but the pool has only {n_pool} rows, and no row is measured "
            f"twice. Lower n_train to at most {n_pool}."
        )


def check_rank(n_train: int, n_measured: int, rank: int) -> None:
    """Refuse a budget that, with the labels that exist already, cannot determine the model."""
    if n_train + n_measured < rank:
        raise ValueError(
            f"n_train is {n_train}, but the model has rank {rank}: fewer labels cannot determine "
            f"it. Raise n_train to at least {rank - n_measured}, or use a smaller basis."
        )


def check_size(n_rows: int, n_functions: int) -> None:
    if min(n_rows, n_functions) > MAX_FUNCTIONS or n_functions > MAX_FUNCTIONS_FOR_FEW_ROWS:
        raise ValueError(
            f"basis has {n_functions:,} functions, above the limit of {MAX_FUNCTIONS:,} "
            f"({MAX_FUNCTIONS_FOR_FEW_ROWS:,} for at most {MAX_FUNCTIONS:,} rows). "
            "Lower the degree, or use fewer inputs or centers."
        )
    if n_rows * n_functions > MAX_FEATURE_VALUES:
        raise ValueError(
            f"{n_rows:,} rows × {n_functions:,} basis functions is above the limit of "
            f"{MAX_FEATURE_VALUES:,} values. Use a random part of the rows, or a smaller basis."
        )


def refuses_goal_and_prices(method: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """A decorator for a pool method. Given a goal or prices, it names the method that takes them.

    Python's own error would only say that the argument is unexpected.
    """
    refused = {"goal", "cost", "max_cost"} - inspect.signature(method).parameters.keys()

    @wraps(method)
    def checked(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        if refused & options.keys():
            raise ValueError(
                f"{method.__name__} cannot heed a goal or prices. Use pool.kernel_eisd."
            )
        return method(*arguments, **options)

    return checked


@contextmanager
def seeded_globally(rng: Seed) -> Iterator[None]:
    """Seed NumPy's global generator for a while: scikit-learn's `random_state=None` uses it."""
    before = np.random.get_state(legacy=False)  # noqa: NPY002
    np.random.seed(np.random.default_rng(rng).integers(2**32))  # noqa: NPY002
    try:
        yield
    finally:
        np.random.set_state(before)  # noqa: NPY002


def warn(message: str, category: type[Warning]) -> None:
    """Warn at the user's own line, however deep in the library the cause was found."""
    frame = inspect.currentframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == __package__:
        frame = frame.f_back
        level += 1
    warning = category(message)
    vars(warning)["package"] = __package__
    warnings.warn(warning, stacklevel=level)


def is_our_warning(warning: object) -> bool:
    """Whether `warn` gave it, and not another library."""
    return getattr(warning, "package", None) == __package__


def matching_inputs(x: ArrayLike, n_inputs: int, input_names: Names, name: str = "x") -> Floats:
    """x as an (n, d) array, if it has the columns that a model was made for."""
    if input_names and hasattr(input_names, "without_text"):  # a `_frames.FrameColumns`
        x = input_names.without_text(x, name)
    names = column_names(x)
    if names and input_names and names != input_names:
        raise ValueError(
            f"{name} has the columns {list(names)}, but the model's are {list(input_names)}. "
            "Pass the same columns in the same order."
        )
    x = as_inputs(x, name)
    if x.shape[1] != n_inputs:
        raise ValueError(
            f"{name} has {x.shape[1]} columns, but the model has {n_inputs} inputs. "
            f"Pass shape (n, {n_inputs}); a single point is [[...]]."
        )
    return x
