# ruff: noqa: F821
def farthest_row__hint(x, chosen):
    return np.argmax(cdist(x, x[chosen]).min(axis=1))


def farthest_row__with_loops(x, chosen):
    return max(range(len(x)), key=lambda i: min(np.linalg.norm(x[i] - x[j]) for j in chosen))


def farthest_row__on_average(x, chosen):
    """nearest chosen row"""
    return cdist(x, x[chosen]).mean(axis=1).argmax()


def mean_ranks__hint(errors):
    return np.mean(np.argsort(np.argsort(errors, axis=1), axis=1) + 1, axis=0)


def mean_ranks__with_pandas(errors):
    import pandas as pd

    return pd.DataFrame(errors).rank(axis=1).mean()


def mean_ranks__by_counting(errors):
    return np.mean([[sum(row <= error) for error in row] for row in errors], axis=0)


def mean_ranks__from_zero(errors):
    """start at 0"""
    return errors.argsort().argsort().mean(axis=0)


def tables_needed__hint(gap, q, k):
    return q**2 * k * (k + 1) / (6 * gap**2)


def tables_needed__from_one_table(gap, q, k):
    return (q * np.sqrt(k * (k + 1) / 6) / gap) ** 2
