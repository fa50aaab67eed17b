"""python -m benchmarks.interrupts [COUNT]: stop fits at random moments, and see that none hangs.

It also fails if a thread outlives its fit, or if a later fit gives other bits.
"""

import _thread
import faulthandler
import signal
import sys
import time
import warnings
from functools import partial

import numpy as np

import rlogreg

PATIENCE = 20  # seconds


def main(count: int) -> None:
    warnings.simplefilter("ignore")
    random = np.random.default_rng(0)
    X, y = random.normal(size=(31_000, 14)), random.integers(3, size=31_000)
    fit = partial(rlogreg.OneVsAllFunction, Lambda=1, verbose=False)
    jobs = [
        lambda: fit(X[:300], y[:300]).Theta.to_numpy(),  # a thread per class
        lambda: fit(X[:11_000], y[:11_000]).Theta.to_numpy(),  # and threads that help
        lambda: rlogreg.TrainLogisticReg(X[:11_000], y[:11_000] > 0, 1, verbose=False),
        lambda: fit(X[:8000], y[:8000], solver="converged").Theta.to_numpy(),
        lambda: rlogreg.GradFunction(X, y > 0, np.full(14, 0.1), 1),
    ]
    expected = [job() for job in jobs]
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    stopped = longest = 0
    while stopped < count:
        faulthandler.dump_traceback_later(PATIENCE, exit=True)
        k = random.integers(len(jobs))
        start = time.perf_counter()
        assert np.array_equal(jobs[k](), expected[k]), "an interrupt changed a later result"
        delay = random.uniform(1e-6, time.perf_counter() - start)
        try:
            start = time.perf_counter()
            signal.setitimer(signal.ITIMER_REAL, delay)
            jobs[k]()
            signal.setitimer(signal.ITIMER_REAL, 0)
            time.sleep(1e-4)  # a signal may be on its way
        except KeyboardInterrupt:
            stopped, longest = stopped + 1, max(longest, time.perf_counter() - start - delay)
        while _thread._count():
            time.sleep(1e-4)
    faulthandler.cancel_dump_traceback_later()
    print(f"{stopped:,} interrupts, no hang; the slowest took {longest * 1000:.0f} ms to stop")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
