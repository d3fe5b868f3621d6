"""Versions, specifiers and markers, against Python's `packaging` and conda's documented order."""

import itertools
import random

from packaging.requirements import Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from support.harness import BUILD, run

ROUNDS = 4000


def assert_answers(rows):
    """Each row is the words of a question, and then its answer."""
    text = "".join("\t".join(row[:-1]) + "\n" for row in rows)
    result = run(BUILD / "tests/packages/judge", input=text)
    assert result.returncode == 0, result.stderr
    answers = zip(rows, result.stdout.splitlines(), strict=True)
    assert [(row, answer) for row, answer in answers if row[-1] != answer][:5] == []


def some_version(rng):
    """Small numbers, so that two are often close; and every spelling that PEP 440 takes."""

    def segment(chance, *labels):
        glue = ["", "", ".", "-", "_"]
        words = rng.choice(glue), rng.choice(labels), rng.choice(["", "0", "1", ".2", "01"])
        return "".join(words) if rng.random() < chance else ""

    return "".join(
        [
            rng.choice([""] * 20 + ["v", "1!"]),
            ".".join(rng.choice(["0", "0", "1", "1", "10"]) for _ in range(rng.randint(1, 3))),
            segment(0.25, "a", "b", "rc", "alpha", "beta", "c", "pre", "preview", "RC"),
            rng.choice([segment(0.25, "post", "rev", "r")] * 9 + ["-1"]),
            segment(0.25, "dev"),
            rng.choice([""] * 12 + ["+cpu", "+cu124", "+CU124.1", "+1", "+1-a", "+01"]),
        ]
    )


def some_clause(rng):
    relation = rng.choice(["==", "==", "!=", "<", ">", "<=", ">=", "~=", "==="])
    return relation + rng.choice(["", " "]) + some_version(rng) + rng.choice([""] * 5 + [".*"])


def sign(left, right):
    return "<" if left < right else ">" if left > right else "="


def verdict(holds):
    return "yes" if holds else "no"


def test_versions_are_ordered():
    rng = random.Random(1)
    pairs = [(some_version(rng), some_version(rng)) for _ in range(ROUNDS)]
    assert_answers([("order", a, b, sign(Version(a), Version(b))) for a, b in pairs])


def test_what_is_no_version_is_not_judged():
    rng = random.Random(2)
    rows = []
    for _ in range(ROUNDS):
        text = some_version(rng)
        place = rng.randrange(len(text) + 1)
        text = text[:place] + rng.choice(".-+!xa1") + text[place:]
        try:
            Version(text)
        except InvalidVersion:
            rows.append(("allows", "!=77", text, "?"))
        else:
            rows.append(("allows", "!=77", text, "yes"))
    assert {row[-1] for row in rows} == {"?", "yes"}
    assert_answers(rows)


def test_specifiers_allow_the_same_versions():
    rng = random.Random(3)
    rows = []
    for _ in range(5 * ROUNDS):
        clause, version = some_clause(rng), some_version(rng)
        try:
            SpecifierSet(clause)
        except InvalidSpecifier:
            rows.append(("allows", clause, version, "?"))
            continue
        clause += rng.choice(["", "", ", !=1.0", ",>=0.1"])
        allowed = SpecifierSet(clause).contains(version, prereleases=True)
        rows.append(("allows", clause, version, verdict(allowed)))
    assert_answers(rows)


def some_comparison(rng):
    variable, relations, values = rng.choice(
        [
            ("python_version", "== != < <= > >= ~=", "3.8 3.9 3.10 3.11"),
            ("python_full_version", "== != < <= > >=", "3.9.0 3.10 3.11.4 3.12.0a1"),
            ("python_full_version", "== !=", "3.10.* 3.11.*"),
            ("python_version", "in not_in", "3.9,3.10 3.11"),
            ("sys_platform", "== != in not_in", "linux win32 linux2"),
            ("platform_system", "== !=", "Linux linux Darwin"),
            ("platform_machine", "== != in", "x86_64 aarch64 arm64,aarch64"),
            ("platform_python_implementation", "== !=", "CPython PyPy"),
            ("implementation_name", "== !=", "cpython pypy"),
            ("os_name", "== !=", "posix nt"),
            ("platform_release", ">= <", "5.4 20"),
            ("extra", "== !=", "with-cuda With_CUDA cpu"),
        ]
    )
    quote = rng.choice("'\"")
    relation = rng.choice(relations.split()).replace("_", " ")
    value = rng.choice(values.split())
    words = [variable, relation, quote + value + quote]
    if "*" not in value and rng.random() < 0.1:
        words.reverse()
    return ("" if "in" not in relation and rng.random() < 0.3 else " ").join(words)


def some_marker(rng, depth=0):
    if depth == 3 or rng.random() < 0.4:
        return some_comparison(rng)
    text = rng.choice([" and ", " or "]).join(some_marker(rng, depth + 1) for _ in range(2))
    return f"({text})" if rng.random() < 0.5 else text


def test_requirements_are_read_and_their_markers_hold_alike():
    rng = random.Random(4)
    rows = []
    for _ in range(ROUNDS // 2):
        text = "".join(
            [
                rng.choice(["torch", "Flash_Attn", "zope.interface", "a-_b"]),
                rng.choice(["", "", "[With_CUDA]", " [ a , b ]"]),
                rng.choice(["", "==1.0", " (<2,>=1.1)", " < 2 , >= 1", " @ file:///a;b.whl "]),
                rng.choice([";", " ; "]),
                some_marker(rng),
            ]
        )
        python = rng.choice(["3.8.20", "3.10.0", "3.11.9", "3.13.1"])
        machine, extra = rng.choice(["x86_64", "aarch64"]), rng.choice(["", "with-cuda"])
        parsed = Requirement(text)
        holds = parsed.marker.evaluate(
            {
                "python_full_version": python,
                "python_version": python.rpartition(".")[0],
                "platform_machine": machine,
                "platform_release": "6.8.0",
                "extra": extra,
            }
        )
        fields = [
            canonicalize_name(parsed.name),
            ",".join(sorted(map(canonicalize_name, parsed.extras))),
            str(parsed.specifier),
            parsed.url or "",
            verdict(holds),
        ]
        rows.append(("requirement", text, python, machine, extra, "|".join(fields)))
    assert_answers(rows)


def test_a_marker_that_cannot_be_settled_is_unknown():
    markers = {
        "python_full_version >= '3.11.4'": "?",
        "python_full_version >= '3.11.4' or os_name == 'posix'": "yes",
        "python_full_version >= '3.11.4' and os_name == 'nt'": "no",
        "os.name == 'posix'": "yes",
        "colour == 'blue'": "?",
        "os_name == 'posix": "?",
        "(os_name == 'posix'": "?",
        "(" * 5000: "?",
        "": "?",
    }
    assert_answers(
        [("requirement", f"a;{m}", "3.11", "x86_64", "", f"a||||{v}") for m, v in markers.items()]
    )


def test_conda_versions_are_ordered():
    rising = """0.4=0.4.0 0.4.1.rc=0.4.1.RC 0.4.1 0.5a1 0.5b3 0.5C1 0.5 0.9.6 0.960923 1.0 1.1dev1
        1.1a1 1.1.0dev1=1.1.dev1 1.1.a1 1.1.0rc1 1.1.0=1.1 1.1.0post1=1.1.post1 1.1post1
        1996.07.12 1!0.4.1 1!3.1.1.6 2!0.4.1"""
    ranked = [
        (rank, text) for rank, equal in enumerate(rising.split()) for text in equal.split("=")
    ]
    pairs = itertools.product(ranked, repeat=2)
    assert_answers([("conda-order", a, b, sign(i, j)) for (i, a), (j, b) in pairs])


def test_conda_ranges():
    rows = [
        ("pytorch", "2.5.1", "yes"),
        ("pytorch >=2.5.1,<2.6.0a0", "2.5.1", "yes"),
        ("pytorch >=2.5.1,<2.6.0a0", "2.6.0rc1", "no"),
        ("pytorch 2.5.* cuda118*", "2.5.1", "yes"),
        ("pytorch 2.1.*", "2.10.0", "no"),
        ("pytorch * cpu*", "2.7.1", "yes"),
        ("pytorch 2.4.*|2.5.*", "2.5.1", "yes"),
        ("pytorch 2.5", "2.5.1", "no"),
        ("pytorch ==2.5", "2.5.0", "yes"),
        ("pytorch =2.5", "2.5.1", "yes"),
        ("pytorch !=2.5.*", "2.5.1", "no"),
        ("pytorch ~=2.5.0", "2.6.0", "no"),
        ("openssl 1.1.1*", "1.1.1w", "yes"),
        ("cudatoolkit <0a0", "11.8.0", "no"),
        ("pytorch ^2\\.5.*$", "2.5.1", "?"),
    ]
    assert_answers([("conda-allows", *row) for row in rows])
