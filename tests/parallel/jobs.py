"""Work for the pool's tests, in a module that worker processes can import."""

import os
import sys
import time

from stenella import StenellaError


def crash_on_three(batch):
    if 3 in batch:
        os._exit(70)
    return [-number for number in batch]


def refuse(batch):
    raise StenellaError("the disk has gone")


def imported(modules):
    return [module in sys.modules for module in modules]


def slow_process_id(batch):
    time.sleep(0.02)
    return [os.getpid()]


class Counter:
    """Counts its calls, so it starts again from 1 whenever it is sent again."""

    calls = 0

    def __call__(self, batch):
        self.calls += 1
        return [self.calls]
