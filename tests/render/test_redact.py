import itertools
import shlex
import sys

import pytest

from support.harness import cudatrace, cudatrace_json, record
from support.sketch import torch_run

TOKEN = "hf_Zq81xKpW40"
FORMS = ["text", "json", "markdown", "html"]


def everything_redacted(trace, other):
    commands = [
        ["report", trace],
        ["report", trace, other],
        ["why", "cudart", trace],
        ["check", "--require", "cudart=1", trace],
        ["diff", trace, other],
    ]
    outputs = [
        cudatrace(*command, "--redact", "--format", form, *verbose)
        for command, form, verbose in itertools.product(commands, FORMS, [[], ["-v"]])
    ]
    assert all(output.stdout for output in outputs)
    return "".join(output.stdout + output.stderr for output in outputs)


@pytest.mark.parametrize(
    "arguments",
    [
        ["--token", TOKEN],
        [f"--token={TOKEN}"],
        [f"-t{TOKEN}"],
        [f"TOKEN={TOKEN}"],
        [f"https://ada:{TOKEN}@hub.example/model"],
        ["-c", f"login('{TOKEN}')"],
        ["-H", f"Authorization: Bearer {TOKEN}"],
        ["--config", f'{{"key": "{TOKEN}"}}'],
    ],
)
def test_a_token_on_the_command_line_reaches_no_report(tmp_path, arguments):
    sketch = torch_run(command=["python", *arguments])
    sketch.cuda("cudart", "12.1.105", f"/cache/{TOKEN}")
    sketch.fail("RuntimeError", f"CUDA says {'x' * 665}{TOKEN}is wrong")
    trace = sketch.write(tmp_path / "a")
    assert TOKEN in cudatrace("report", "-v", trace).stdout
    assert TOKEN[3:7] not in everything_redacted(trace, torch_run().write(tmp_path / "b"))


def test_a_childs_argument_is_hidden_where_python_echoes_it(tmp_path):
    script = tmp_path / "job.sh"
    script.write_text(
        f"{shlex.quote(sys.executable)} -c 'import ctypes, sys; ctypes.CDLL(sys.argv[1])' {TOKEN}"
    )
    record(trace := tmp_path / "a", "sh", script)
    assert TOKEN in cudatrace("report", "--json", trace).stdout
    assert TOKEN not in everything_redacted(trace, trace)
    live = cudatrace("--redact", "sh", "-c", f"exit 3 # {TOKEN}")
    assert "exit status 3" in live.stderr and TOKEN not in live.stderr


def test_user_host_and_home_are_hidden(tmp_path):
    names = {"user": "lovelace", "host": "gpu17.lab.example", "home": "/users/lovelace"}
    sketch = torch_run(prefix="/users/lovelace/env", rank=1, **names)
    sketch.cuda("cudart", "12.1.105", "/scratch/gpu17/inductor_lovelace")
    other = torch_run(rank=0, host="gpu18.lab.example").write(tmp_path / "b")
    text = everything_redacted(sketch.write(tmp_path / "a"), other)
    assert not [
        word for word in ("lovelace", "gpu17", "gpu18", "lab.example", "/users") if word in text
    ]
    assert "~/env/lib/libcudart.so.12" in text


def test_option_names_stay_and_short_values_go_where_they_are_echoed(trace):
    sketch = torch_run(command=["python", "--pin=4711", "--fp16", "-v", "tiger"])
    sketch.fail("ValueError", "pin 4711 is wrong for tiger")
    result = cudatrace_json("report", "--redact", sketch.write(trace))
    assert result["command"] == ["python", "--pin=<redacted>", "--fp16", "-v", "<redacted>"]
    assert result["exception"]["message"] == "pin <redacted> is wrong for <redacted>"


def test_a_short_value_goes_from_a_message_that_is_quoted_in_part(trace, shown):
    sketch = torch_run(command=["python", "4711"])
    sketch.fail("RuntimeError", "CUDA refused the pin 4711 today. Try another.")
    sketch.add("gaps", detail="it said: refused the pin 4711")
    assert "4711" not in shown("report", "--redact", sketch.write(trace)).replace(str(trace), "")


def test_a_short_value_goes_where_it_was_the_name_of_a_library(project, trace, shown):
    text = shown("report", "--redact", "-v", project.trace(trace, "tiger"))
    assert "<redacted>" in text.splitlines()[0] and "tiger" not in text


def test_everyday_values_mangle_nothing(trace, shown):
    values = [
        "1",
        "12",
        "12.4",
        "0",
        "cuda",
        "torch",
        "lib",
        "a",
        "the",
        "RPATH",
        "libcudart.so.12",
    ]
    torch_run(command=["python", *values], prefix="/opt/env", user="root").write(trace)
    plain, redacted = shown("report", trace), shown("report", "--redact", trace)
    assert redacted.splitlines()[:-1] == plain.splitlines()[:-1]
    libraries = cudatrace_json("report", "--redact", trace)["libraries"]
    assert libraries == cudatrace_json("report", trace)["libraries"]


@pytest.mark.parametrize(
    ("argument", "echo", "secret"),
    [
        ("https://ada:swordfish@hub.example/x", "wrong password swordfish", "swordfish"),
        ("ada:tiger", "wrong password tiger", "tiger"),
        ("X-Api-Key: Token walrus", "refused walrus", "walrus"),
        ("--keys=alpha,bravo", "bravo has expired", "bravo"),
        ("back\\slash", repr(["back\\slash"]), "slash"),
        ("p@ss w/ord!9", "GET /?p=p%40ss%20w%2Ford%219", "ord%21"),
        ("hf_abcdefghijklmnopqrstuvwxyz", "bad token hf_abcdefgh...", "abcdefgh"),
        ("AbCdEf1234", "bad token abcdef1234", "abcdef"),
    ],
)
def test_a_value_goes_in_whatever_form_it_is_echoed(trace, shown, argument, echo, secret):
    sketch = torch_run(command=["python", argument])
    sketch.fail("RuntimeError", echo)
    assert secret in shown("report", "--json", sketch.write(trace))
    assert secret not in shown("report", "--json", "--redact", trace).replace(str(trace), "")


def test_a_home_that_is_a_link_is_hidden_under_its_real_path(other_project, trace, shown):
    (home := trace.with_name("home")).symlink_to(other_project.root)
    text = shown("report", "--redact", "-v", other_project.trace(trace, env={"HOME": home}))
    assert "~/new" in text and str(other_project.root) not in text


def test_an_argument_never_changes_an_id_or_a_rule_in_json(project, trace):
    project.trace(trace, "libcudart.so.12", "library-missing", "library_path")
    result = cudatrace_json("report", "--redact", trace)
    assert result["findings"][0]["id"] == "library-missing"
    assert "ld_library_path" in [library["found_by"] for library in result["libraries"]]


# Put together here, so that no scanner takes this file for a leak.
BODY = "Zq81xKpW40" * 4


@pytest.mark.parametrize(
    ("echo", "secret"),
    [
        ("cannot reach postgres://bob:{}@db/x", "s3cret"),
        ("cannot reach redis://:{}@db:6379", "p@ss:w0rd"),
        ("git+https://{}@git.example/a.git failed", BODY),
        ("https://conda.example/t/{}/channel", "ab-01234567-89ab-cdef-0123-456789abcdef"),
        ("GET /a?X-Amz-Signature={}&b=1", BODY),
        ("Invalid header value b'Bearer {}\\r'", BODY),
        ("{{'Authorization': 'Basic {}'}}", BODY),
        ("{{'wandb_api_key': '{}'}}", BODY),
        ("Config(password='{}')", "correct-horse"),
        *[("refused\\n{}.", prefix + BODY) for prefix in ["hf_", "ghp_", "sk-proj-", "nvapi-"]],
        ("{}", "AKIA" + "IOSFODNN7EXAMPLE"),
        ("{}", f"eyJ{BODY}.eyJ{BODY}.{BODY}"),
        ("-----BEGIN PRIVATE " + "KEY-----\n{}\n-----END", BODY),
    ],
)
def test_a_credential_goes_wherever_it_came_from(trace, shown, echo, secret):
    sketch = torch_run()
    sketch.fail("RuntimeError", echo.format(secret))
    assert secret in shown("report", "--json", sketch.write(trace))
    assert secret[-6:] not in shown("report", "--json", "--redact", trace).replace(str(trace), "")


def test_a_credential_goes_from_what_is_no_message_in_every_format(tmp_path):
    sketch = torch_run()
    sketch.cuda("cudart", "12.1.105", f"/cache/hf_{BODY}")
    sketch.add("gaps", detail=f"https://ada:{BODY}@index.example/torch.whl was not read")
    trace = sketch.write(tmp_path / "a")
    assert cudatrace("report", "-v", trace).stdout.count(BODY) >= 2
    assert BODY not in everything_redacted(trace, torch_run().write(tmp_path / "b"))


def test_a_password_that_a_url_gave_away_goes_where_it_stands_alone(trace, shown):
    sketch = torch_run()
    sketch.fail("OSError", "wrong password swordfish")
    cause = {"type": "OSError", "message": "no route to amqp://ada:swordfish@queue"}
    sketch.interpreter["exception"]["causes"] = [cause]
    assert "swordfish" not in shown("report", "--json", "--redact", sketch.write(trace))


@pytest.mark.parametrize(
    "message",
    [
        "see https://pytorch.org:443/get-started/ or ssh://git@host/a",
        "No module named 'hf_transfer'; pad_token=None, eos_token='<|endoftext|>'",
        "task-0123456789abcdef0123456789 lost its token: expected a bearer token",
        "401 for token=$HF_TOKEN",
    ],
)
def test_what_only_looks_like_a_credential_stays(trace, message):
    sketch = torch_run()
    sketch.fail("RuntimeError", message)
    result = cudatrace_json("report", "--redact", sketch.write(trace))
    assert result["exception"]["message"] == message
