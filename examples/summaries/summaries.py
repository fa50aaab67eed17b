"""A port of R's `sd`, and of `group_mean` in summaries.R."""

import numpy as np


def sd(x):
    return np.std(x, ddof=1) if len(x) > 1 else np.nan


def group_mean(data):
    return data.groupby("group")["value"].mean()
