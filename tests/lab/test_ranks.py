"""Real jobs of four ranks, one of which loads another library: it is named first."""

import re
import shlex

import pytest

from lab.case import Case
from lab.expectations import report_text
from support.harness import CUDATRACE

pytestmark = pytest.mark.lab

TORCHRUN = Case(
    "torchrun",
    "torchrun --nproc-per-node 4 --rdzv-backend c10d --rdzv-endpoint 127.0.0.1:0"
    " --local-addr 127.0.0.1 --no-python ./odd_rank.sh $EACH_RANK python all_reduce.py",
    symptom="ranks 4",
    env="pip-cu124",
    also={"cuda-12.9": "nvjitlink-12.9"},
    bashrc="export GLOO_SOCKET_IFNAME=lo ODD_FOLDER=~/cuda-12.9/nvidia/nvjitlink/lib",
    names=["nvJitLink", "12.9"],
)
MPIRUN = Case(
    "mpirun",
    "~/mpi/bin/mpirun --allow-run-as-root --oversubscribe -n 4 ./odd_rank.sh $EACH_RANK ./app",
    symptom="runtime 12090",
    also={"mpi": "openmpi", "cuda-12.4": "cudart-12.4", "cuda-12.9": "cudart-dev-12.9"},
    history="cc mpi_rank.c mpi/lib/libmpi.so cuda-12.9/lib/libcudart.so -o app"
    " -Wl,-rpath,$HOME/mpi/lib",
    bashrc="export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,sm ODD_FOLDER=~/cuda-12.9/lib"
    " LD_LIBRARY_PATH=~/cuda-12.4/nvidia/cuda_runtime/lib",
    names=["cudart", "12.9"],
)


def run_inside(home, traces):
    each_rank = f"{CUDATRACE} -q -o {traces}/%r.trace"
    return home.run(before=[f"EACH_RANK={shlex.quote(each_rank)}"])


def run_outside(home, traces):
    return home.record(traces / "job.trace")


@pytest.mark.parametrize("run_job", [run_inside, run_outside])
@pytest.mark.parametrize("case", [TORCHRUN, MPIRUN], ids=lambda case: case.name)
def test_the_odd_rank_is_named_first(case, run_job, set_up, tmp_path):
    result = run_job(set_up(case), tmp_path)
    assert result.returncode == 0, result.stderr
    assert case.symptom in result.stdout

    text = report_text(tmp_path)
    opening = text.partition("\n\n")[0]
    assert re.search(r"\brank 2\b", opening, re.IGNORECASE), text
    assert all(name in opening for name in case.names), text
