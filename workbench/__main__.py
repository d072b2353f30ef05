"""The ``graftwork`` program."""

import sys


def run() -> None:
    if sys.argv[1:2] in ([], ["serve"]):
        from workbench.memory import restart_with_c_allocator

        restart_with_c_allocator()

    from workbench.cli import main

    main(prog_name="graftwork")


if __name__ == "__main__":
    run()
