"""Checks kin-opt against model.py on random programs: check_model.py SEED COUNT."""

import random
import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass

from model import (
    ARRAYS,
    ELEMENTS,
    FLOATS,
    INTEGERS,
    SCALARS,
    Call,
    Overload,
    Signature,
    trace,
)

SEPARATOR = "\n// -----\n"
BUILT_IN = {"cpu": "generic", "gpu": "generic", "cuda": "gpu", "dpu": "gpu"}


@dataclass
class Case:
    """A module's declarations, and what the model expects of its one call."""

    declarations: list[str]
    expected: list[int] | str


def make_signature(rng: random.Random, call: Call) -> Signature:
    """Returns a signature that is likely to accept `call`, or to nearly do so."""
    form, *scalars = call
    terms = []
    for scalar in scalars:
        choices = [scalar, rng.choice("TU"), rng.choice("TUV"), rng.choice(ELEMENTS)]
        terms.append(rng.choices(choices, [8, 4, 6, 1])[0])
    bounds: list[tuple[str, str | tuple[str, ...]]] = []
    for variable in sorted(set(terms) - set(SCALARS)):
        scalar = scalars[terms.index(variable)]
        # Never a whole class, which has members that the model does not know.
        listed = tuple(sorted({scalar, rng.choice(SCALARS)}))
        kind = "float" if scalar in FLOATS else "integer"
        if rng.random() < 0.6:
            bounds.append((variable, rng.choice([listed, kind])))
    array = rng.choice([form, *list(ARRAYS)[1:]]) if form else None
    return Signature(array, tuple(terms), tuple(bounds))


def format_types(form: str | None, terms: list[str]) -> tuple[list[str], str]:
    """Returns the types of the arguments, and that of the result."""
    types = [term if term in SCALARS else f"!kin.var<{term}>" for term in terms]
    if form:
        types[0] = form.format(types[0])
    return types[:-1], types[-1]


def format_dispatch(prefix: str, types: list[str], suffix: str, result: str) -> str:
    """Returns a dispatch on the arguments %a0, %a1 and so on."""
    names = ", ".join(f"%a{n}" for n in range(len(types)))
    signature = f"({', '.join(types)}) -> {result}"
    return f"%r = kin.dispatch {prefix}@f({names}) {suffix} : {signature}"


def format_arguments(types: list[str]) -> str:
    """Returns the parameters %a0, %a1 and so on."""
    return ", ".join(f"%a{n}: {type_}" for n, type_ in enumerate(types))


def format_overload(overload: Overload) -> str:
    """Returns the overload as IR."""
    signature = overload.signature
    types, result = format_types(signature.array, list(signature.terms))
    bounds = [
        f"{name}: {bound if isinstance(bound, str) else '[' + ', '.join(bound) + ']'}"
        for name, bound in signature.bounds
    ]
    clauses = f"priority {overload.priority}"
    if bounds:
        clauses += f" where {', '.join(bounds)}"
    if overload.mode is not None:
        clauses += f" matching {{mode = {overload.mode}}}"
    guard = ""
    if overload.guard is not None:
        name = f"@guard{overload.number}"
        clauses += f" when {name}"
        guard = (
            f"kin.function {name}\n"
            f"kin.overload {name} on generic ({format_arguments(types)}) -> i1 {{\n"
            f"  %holds = arith.constant {str(overload.guard).lower()}\n"
            f"  kin.return %holds : i1\n}}\n"
        )
    last = f"%r = kin.constant 0 : {result}"
    if overload.says_next:
        last = format_dispatch("next ", types, "", result)
    return (
        f"{guard}kin.overload @f on {overload.level} ({format_arguments(types)}) "
        f"-> {result} {clauses} {{\n"
        f"  %n = arith.constant {overload.number} : i16\n  {last}\n"
        f"  kin.return %r : {result}\n}}"
    )


def make_tree(rng: random.Random) -> tuple[list[str], list[str], list[str]]:
    """Returns the targets of a random tree, its nodes, and a path to its root."""
    parents = dict(BUILT_IN)
    declarations = []
    for number in range(rng.randrange(6)):
        parent = rng.choice(["generic", *parents])
        parents[f"n{number}"] = parent
        declarations.append(f"kin.target n{number} extends {parent}")
    path = [rng.choice(list(parents))]
    while path[-1] != "generic":
        path.append(parents[path[-1]])
    return declarations, list(parents), path


def make_pattern_case(rng: random.Random) -> Case:
    """Returns ops that spell the pattern @f or nearly do, and overloads of it."""
    declarations, nodes, path = make_tree(rng)
    call = ("", "i32", "i32", "i32")
    overloads = [
        Overload(
            number,
            rng.choice([*path, rng.choice(nodes)]),
            make_signature(rng, call),
            None,
            rng.choice([0, 0, 1]),
            False,
            rng.choice([None, True, False]),
        )
        for number in range(rng.randrange(5))
    ]
    declarations += map(format_overload, overloads)
    declarations.append(
        "func.func private @f(%x: i32, %y: i32) -> i32 attributes {kin.pattern} {\n"
        "  %p = arith.muli %x, %y : i32\n  %r = arith.subi %p, %x : i32\n"
        "  return %r : i32\n}"
    )
    factors = rng.choice(["%a, %b", "%b, %a"])
    terms = rng.choices(["%p, %a", "%p, %b", "%a, %p", "%p, %c"], [4, 4, 1, 1])[0]
    returned = rng.choices(["%c", "%p"], [5, 1])[0]
    declarations.append(
        "func.func @main(%a: i32, %b: i32, %c: i32) -> (i32, i32)\n"
        f"    attributes {{kin.hardware = #kin.hardware<{path[0]}>}} {{\n"
        f"  %p = arith.muli {factors} : i32\n  %r = arith.subi {terms} : i32\n"
        f"  return %r, {returned} : i32, i32\n}}"
    )
    is_spelt = terms in ("%p, %a", "%p, %b") and returned != "%p"
    expected = trace(overloads, path, call, None, has_body=True) if is_spelt else []
    return Case(declarations, expected)


def make_case(rng: random.Random) -> Case:
    """Returns a random tree, a random call on it, and overloads around that call."""
    if rng.random() < 0.2:
        return make_pattern_case(rng)
    declarations, nodes, path = make_tree(rng)
    declarations.append("kin.function @f")
    pool = rng.sample([*FLOATS, *INTEGERS, "i1", "index"], 2)
    form = rng.choice(["", rng.choice(list(ARRAYS))])
    call = (form, *rng.choices(pool, k=rng.randint(2, 3)))
    mode = rng.choice([None, None, 1])
    overloads = []
    for number in range(rng.randrange(12)):
        signature = make_signature(rng, call)
        overloads.append(
            Overload(
                number,
                rng.choice([*path, *path, rng.choice(nodes)]),
                signature,
                rng.choices([mode, None, 2], [8, 1, 1])[0],
                rng.choice([0, 0, 0, 1, -1]),
                # A wider array would make `next` another call than this one.
                rng.random() < 0.5 and signature.array in (None, form),
                rng.choices([None, True, False], [4, 1, 1])[0],
            )
        )
    declarations += map(format_overload, overloads)

    types, result = format_types(form, list(call[1:]))
    suffix = f"on {path[0]}" + ("" if mode is None else f" {{mode = {mode}}}")
    declarations.append(
        f"func.func @main({format_arguments(types)}) {{\n"
        f"  {format_dispatch('', types, suffix, result)}\n  return\n}}"
    )
    return Case(declarations, trace(overloads, path, call, mode))


def resolve(modules: list[str]) -> subprocess.CompletedProcess[str]:
    """Runs kin-opt on all the modules at once."""
    command = ["kin-opt", "--split-input-file", "--kin-resolve"]
    command += ["--mlir-print-local-scope", "--mlir-disable-threading"]
    text = SEPARATOR.join(modules)
    return subprocess.run(
        command, input=text, capture_output=True, text=True, check=False
    )


def follow_calls(module: str) -> list[int]:
    """Returns the numbers of the overloads that @main runs through."""
    pieces = re.split(r"func\.func (?:private )?@(\w+)", module)
    bodies = dict(zip(pieces[1::2], pieces[2::2], strict=True))
    visited, name = [], "main"
    while call := re.search(r"call @(\w+)", bodies[name]):
        name = call[1]
        visited.append(int(re.findall(r"constant (\d+) : i16", bodies[name])[0]))
    return visited


def run(cases: list[Case], rng: random.Random) -> list[str]:
    """Checks the cases in a random order of declarations, and returns the output."""
    modules = [
        "\n".join(rng.sample(case.declarations, len(case.declarations)))
        for case in cases
    ]
    process = resolve(modules)
    errors = iter(re.findall(r"error: (.*)", process.stderr))
    outputs = process.stdout.split(SEPARATOR.lstrip())
    for case, module, output in zip(cases, modules, outputs, strict=True):
        actual = follow_calls(output) if output.strip() else next(errors)
        if isinstance(case.expected, str):
            agrees = isinstance(actual, str) and case.expected in actual
        else:
            agrees = actual == case.expected
        if not agrees:
            sys.exit(f"expected {case.expected}, not {actual}, from:\n{module}")
    if extra := next(errors, None):
        sys.exit(f"a call gave more than one error: {extra}")
    # These stay where they were written.
    unmoved = r" *kin\.target [^\n]*\n| *func\.func [^\n]*kin\.pattern.*?  }\n"
    return [re.sub(unmoved, "", output, flags=re.DOTALL) for output in outputs]


def main() -> None:
    """Exits with a message at the first disagreement."""
    rng = random.Random(int(sys.argv[1]))
    cases = [make_case(rng) for _ in range(int(sys.argv[2]))]
    for first, second in zip(run(cases, rng), run(cases, rng), strict=True):
        if first != second:
            sys.exit(f"the order of declarations matters:\n{first}\n{second}")

    kinds = Counter(
        case.expected if isinstance(case.expected, str) else min(len(case.expected), 2)
        for case in cases
    )
    if len(kinds) < 6 or min(kinds.values()) < len(cases) // 50:
        sys.exit(f"some outcome is hardly tested: {kinds}")


if __name__ == "__main__":
    main()
