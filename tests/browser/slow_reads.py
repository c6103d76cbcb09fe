"""The `efs` command, with each reading of the data drawn out to a second or two."""

import random
import runpy
import time

from efs.ui.data import loading

checked = loading._checked
pauses = random.Random(0)


def slowly(workspace, job, origin, read):
    for _ in range(pauses.randrange(10, 40)):
        time.sleep(0.05)
        job.report(0.1)
    return checked(workspace, job, origin, read)


if __name__ == "__main__":
    loading._checked = slowly
    runpy.run_module("efs", run_name="__main__")
