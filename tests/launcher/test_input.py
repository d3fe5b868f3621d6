"""Traces as people hand them over: piped, packed, or a folder that several jobs wrote to."""

import gzip
import lzma
import resource
import shutil

import pytest
import zstandard

from support.harness import CUDATRACE, cudatrace, record, report, run, trace_text

FIRST_LINE = b'{"cudatrace_format":1}\n'


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))


@pytest.fixture
def recorded(trace):
    record(trace, "ls")
    return trace


@pytest.mark.parametrize(
    "script",
    [
        '"$0" report --json <(cat "$1")',
        'cat "$1" | "$0" report --json -',
        '"$0" report --json - <"$1"',
        'gzip <"$1" | "$0" report --json /dev/stdin',
        'gzip "$1"; "$0" report --json "$1.gz"',
        'gzip "$1"; "$0" report --json "${1%/*}"',
    ],
)
def test_a_piped_or_gzipped_trace_reads_the_same(recorded, script):
    expected = cudatrace("report", "--json", recorded).stdout
    assert run("bash", "-c", script, CUDATRACE, recorded).stdout == expected


def test_pipes_can_be_merged(recorded):
    result = run("bash", "-c", '"$0" report <(cat "$1") - <"$1"', CUDATRACE, recorded)
    assert (result.returncode, result.stderr) == (0, "")
    assert "All 2 runs" in result.stdout


def test_a_cut_gzip_file_reads_as_a_cut_trace(recorded):
    packed = gzip.compress(trace_text(recorded).encode())
    recorded.write_bytes(packed[:-100])
    assert report(recorded)["gaps"] == ["the trace file is cut short"]


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "xz"])
def test_an_archive_is_named_with_a_command_that_unpacks_it(tmp_path, recorded, kind):
    (inbox := tmp_path / "inbox").mkdir()
    if kind == "xz":
        (packed := inbox / "run.trace.xz").write_bytes(lzma.compress(recorded.read_bytes()))
    else:
        packed = shutil.make_archive(inbox / "my run", kind, tmp_path, recorded.name)
    result = cudatrace("report", packed)
    assert result.returncode == 2
    command = result.stderr.split("`")[1]
    if not shutil.which(command.split()[0]):
        pytest.skip(f"{command.split()[0]} is not installed")
    run("sh", "-c", command, cwd=inbox, check=True)
    assert report(inbox / recorded.name) == report(recorded)


@pytest.mark.parametrize(
    ("start", "repeated"),
    [
        (b"", b'{"processes":{}}\n'),
        (b"", b"\n"),
        (b"", b'{"gaps":{"detail":"' + b"x" * 100_000 + b'"}}\n'),
        (b'{"run":{"command":[', b'"",'),
        (b'{"run":{"environment":[', b"{},"),
    ],
    ids=["records", "blank-lines", "long-strings", "items", "objects"],
)
@pytest.mark.parametrize("pack", [zstandard.compress, gzip.compress], ids=["zstd", "gzip"])
def test_a_small_file_that_expands_without_bound_is_refused(trace, start, repeated, pack):
    part = repeated * ((20 << 20) // len(repeated))
    first = pack(FIRST_LINE + start + part + b"0]}}\n" * bool(start))
    trace.write_bytes(first + pack(part) * 50)
    result = cudatrace("report", trace, preexec_fn=cap_memory)
    assert result.returncode == 2
    assert "times its size" in result.stderr or "gunzip" in result.stderr


def test_a_real_trace_that_repeats_itself_opens(trace):
    script = "words=$(yes a | head -10000); for each in $(seq 200); do /bin/true $words; done"
    record(trace, "sh", "-c", script)
    assert len(trace_text(trace)) > 300 * trace.stat().st_size
    assert cudatrace("check", trace).returncode == 0


def test_an_endless_pipe_is_refused():
    result = run("sh", "-c", 'yes | "$0" report -', CUDATRACE, preexec_fn=cap_memory)
    assert result.returncode == 2
    assert "limit of 128 MiB" in result.stderr


def run_job(pattern, ranks, size, job, step=0):
    for rank in ranks:
        seat = {"SLURM_PROCID": rank, "SLURM_STEP_NUM_TASKS": size}
        record(pattern, "true", env={**seat, "SLURM_JOB_ID": job, "SLURM_STEP_ID": step})


@pytest.mark.parametrize(("present", "missing"), [([0, 1, 3], "rank 2"), ([1], "ranks 0, 2, 3")])
def test_a_rank_that_left_no_trace_is_named(tmp_path, present, missing):
    run_job(tmp_path / "%r.trace", present, 4, job=7)
    assert report(tmp_path)["gaps"] == [f"there is no trace of {missing} of job 7.0 with 4 ranks"]
    assert cudatrace("check", tmp_path).returncode == 1
    assert cudatrace("check", tmp_path / "1.trace").returncode == 0


def test_what_an_earlier_job_left_is_named_and_not_counted(tmp_path):
    run_job(tmp_path / "%r.trace", range(3), 3, job=7)
    run_job(tmp_path / "%r.trace", range(2), 2, job=8)
    merged = report(tmp_path)
    assert "All 2 ranks" in merged["verdict"]
    assert ["job 7.0" in gap and "2.trace" in gap for gap in merged["gaps"]] == [True]


def test_an_earlier_steps_trace_does_not_stand_in_for_a_missing_rank(tmp_path):
    run_job(tmp_path / "%r.trace", range(3), 3, job=7, step=0)
    run_job(tmp_path / "%r.trace", range(2), 3, job=7, step=1)
    assert "there is no trace of rank 2 of job 7.1" in report(tmp_path)["gaps"][0]


def test_two_whole_jobs_are_a_mixture_only_in_one_folder(tmp_path):
    for job in 7, 8:
        run_job(tmp_path / f"{job}/%r.trace", range(2), 2, job)
        run_job(tmp_path / "both/%p.trace", range(2), 2, job)
    assert report(tmp_path / "7", tmp_path / "8")["complete"]
    assert "mixes job 8.0" in report(tmp_path / "both")["gaps"][0]


def test_a_job_array_and_a_job_in_several_folders_are_whole(tmp_path):
    for job in 7, 8:
        run_job(tmp_path / "array/%p.trace", [0], 1, job)
    run_job(tmp_path / "host%r/a.trace", range(2), 2, job=9)
    assert report(tmp_path / "array", tmp_path / "host0", tmp_path / "host1")["complete"]
