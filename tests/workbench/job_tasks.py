"""Tasks for the job tests. Workers import them by name."""

import itertools
import os
import time

from core.errors import InputError
from workbench.jobs.worker import stage


def count_from(first, end=None):
    yield from itertools.islice(itertools.count(), first, end)


def work_for_ever():
    stage("waiting")
    yield os.getpid()
    time.sleep(600)


def refuse():
    raise InputError("no good", source="f.grammar", line=3)


def crash():
    os._exit(1)


def hoard():
    held = b"x" * (400 * 2**20)
    time.sleep(600)
    return len(held)
