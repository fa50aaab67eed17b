import gc

from rlogreg.cli.exit_status import reporting_failures

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def main() -> None:
    # Searching the libraries' objects for garbage, as they load and at the exit, would take a
    # fifth of a small command's time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    with reporting_failures():  # a broken installation fails as early as this import
        from rlogreg.cli import app
    try:
        app.main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
