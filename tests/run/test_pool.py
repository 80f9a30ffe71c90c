import os
import time

import psutil
import pytest

from twite import TwiteError
from twite.base.processes import process_pool


def test_a_job_that_fails_or_kills_its_worker_leaves_the_pool_working():
    with process_pool(1) as pool:
        first = pool.submit(os.getpid).result()
        with pytest.raises(ValueError, match="invalid literal"):
            pool.submit(int, "x").result()
        assert pool.submit(os.getpid).result() == first != os.getpid()
        with pytest.raises(TwiteError, match="worker process died"):
            pool.submit(os._exit, 1).result()
        assert pool.submit(os.getpid).result() != first


def test_leaving_the_pool_ends_its_long_jobs():
    with process_pool(1) as pool:
        worker = pool.submit(os.getpid).result()
        for _ in range(3):
            pool.submit(time.sleep, 3600)
    assert not psutil.pid_exists(worker)
