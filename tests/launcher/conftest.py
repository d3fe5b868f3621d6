import contextlib
import os
import signal
import subprocess

import pytest

from support.harness import CUDATRACE, environment


@pytest.fixture
def trace(tmp_path):
    return tmp_path / "run.trace"


@pytest.fixture
def start(trace):
    """Starts a traced command as a job of its own, and returns once it has printed a line."""
    jobs = []

    def start_job(*command, env=None):
        job = subprocess.Popen(
            [CUDATRACE, "-q", "-o", trace, *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=environment(env),
            preexec_fn=os.setpgrp,
        )
        jobs.append(job)
        job.first_line = job.stdout.readline().strip()
        return job

    yield start_job
    for job in jobs:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(job.pid, signal.SIGKILL)
        job.wait()
