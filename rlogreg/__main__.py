from rlogreg.cli.exit_status import reporting_failures


def main() -> None:
    with reporting_failures():  # a broken installation fails as early as this import
        from rlogreg.cli import app
    app.main()


if __name__ == "__main__":
    main()
