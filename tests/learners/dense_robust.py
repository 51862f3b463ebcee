"""The model of robust EISD and of its learner, written with dense N × N matrices."""

import numpy as np

from palice_lab import Polynomial

X = np.random.default_rng(0).lognormal(sigma=0.5, size=(40, 2))
LINE = Polynomial(1)


def dense_kernel(x, length):
    scaled = x / x.std(axis=0)
    squared = np.sum((scaled[:, None] - scaled) ** 2, axis=2)
    return 1 / (1 + squared / squared.mean() / length**2)


def projector(x):
    return LINE(x) @ np.linalg.pinv(LINE(x))
