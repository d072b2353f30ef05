"""The ``graftwork`` program."""


def run() -> None:
    from workbench.cli import main  # Worker processes import this module too, and need no commands.

    main(prog_name="graftwork")


if __name__ == "__main__":
    run()
