import gc
import os

from rlogreg.cli.exit_status import reporting_failures

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def main() -> None:
    # Searching the libraries' objects for garbage, as they load and at the exit, would take a
    # fifth of a small command's time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # OpenBLAS's idle threads spin for 2**this many cycles. Its own 28 keeps them busy from NumPy's
    # import until a small command ends.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "22")
    with reporting_failures():  # a broken installation fails as early as this import
        from rlogreg.cli import app
    try:
        app.main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
