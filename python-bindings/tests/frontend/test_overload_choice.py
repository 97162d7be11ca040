"""Python and the resolver choose the same overloads, or both refuse.

The front end must choose before the resolver does, since it needs a call's type. So
each random case is written twice, with `kin.overload` and as MLIR, and both are
resolved. The overloads that are left in the two modules must be the same.
"""

import random
import re
from collections import Counter
from dataclasses import dataclass

import kin
import numpy as np
from kin import types

FLOATS = (types.float16, types.float32, types.float64)


@dataclass
class Candidate:
    number: int
    level: str
    accepts: frozenset
    priority: int
    #: If its body goes on to the next candidate, the type that it passes.
    next_type: types.Float | None


@dataclass
class Case:
    #: An "op" or a "function" has a meaning of its own, and a "declaration" has none.
    kind: str
    candidates: list[Candidate]
    hardware: str
    offload: str | None
    type: types.Float


def grow_tree(rng, prefix):
    """Adds nodes beneath "cpu" and "dpu". Gives the path from each node to the root."""
    paths = {"cpu": ["cpu", "generic"], "dpu": ["dpu", "gpu", "generic"]}
    for number in range(6):
        parent = rng.choice(list(paths))
        name = kin.target(f"{prefix}_{number}", extends=parent)
        paths[name] = [name, *paths[parent]]
    return paths


def make_case(rng, paths):
    kind = rng.choice(["op", "op", "function", "declaration"])
    hardware = rng.choice(list(paths))
    devices = [name for name, path in paths.items() if "dpu" in path]
    offload = None if hardware in devices else rng.choice([None, rng.choice(devices)])
    # Most candidates are where the call can see them, so that they compete.
    levels = [*paths, *3 * paths[hardware], *3 * paths.get(offload, [])]
    levels = rng.choices(levels, k=3)
    candidates = [
        Candidate(
            number,
            rng.choice(levels),
            frozenset(rng.sample(FLOATS, rng.randint(1, 3))),
            rng.randint(-1, 2),
            rng.choice([None, *FLOATS]) if kind == "op" else None,
        )
        for number in range(rng.randint(1, 7))
    ]
    # Python has no signatures to compare, so there a priority says what is narrower.
    for narrow in sorted(candidates, key=lambda each: -len(each.accepts)):
        for wide in candidates:
            if wide.level == narrow.level and narrow.accepts < wide.accepts:
                narrow.priority = max(narrow.priority, wide.priority + 1)
    return Case(kind, candidates, hardware, offload, rng.choice(FLOATS))


def declare_in_python(callee, candidate):
    next_type = candidate.next_type

    def implementation(x):
        if next_type is not None:
            callee(next_type(x))
        return x

    implementation.__name__ = f"chosen_{candidate.number}"
    kin.overload(callee, hardware=candidate.level, priority=candidate.priority)(
        lambda x: implementation if x in candidate.accepts else None
    )


def resolve_python(case):
    def declaration(x): ...

    callee = {
        "op": np.sin,
        "function": kin.jit(lambda x: x),
        "declaration": declaration,
    }[case.kind]
    for candidate in case.candidates:
        declare_in_python(callee, candidate)
    caller = kin.jit(lambda x: callee(x), hardware=case.hardware, offload=case.offload)
    return caller.inspect("resolve", (case.type,))


def declare_in_mlir(callee, candidate):
    listed = sorted(each.ir for each in candidate.accepts)
    type, where = "!kin.var<T>", f"where T: [{', '.join(listed)}]"
    if len(listed) == 1:
        type, where = listed[0], ""
    elif len(listed) == len(FLOATS):
        where = "where T: float"
    goes_on = ""
    if candidate.next_type:
        passed = candidate.next_type.ir
        goes_on = f"""%y = arith.constant 1.0 : {passed}
            kin.dispatch next {callee}(%y) : ({passed}) -> {passed}"""
    return f"""
        func.func private @chosen_{candidate.number}()
        kin.overload {callee} on {candidate.level} (%x: {type}) -> {type} {where}
            priority {candidate.priority} {{
          func.call @chosen_{candidate.number}() : () -> ()
          {goes_on}
          kin.return %x : {type}
        }}"""


def resolve_mlir(case):
    type, callee = case.type.ir, '"math.sin"' if case.kind == "op" else "@f"
    own = {
        "op": "",
        "function": f"func.func private @f(%x: {type}) -> {type} {{return %x: {type}}}",
        "declaration": "kin.function @f",
    }[case.kind]
    text = f"""{own}
        {"".join(declare_in_mlir(callee, each) for each in case.candidates)}
        func.func @main(%x: {type}) -> {type} {{
          %y = kin.dispatch {callee}(%x) : ({type}) -> {type}
          return %y : {type}
        }}"""
    passes = [f"kin-resolve{{hardware={case.hardware}}}"]
    if case.offload:
        passes.insert(0, f"kin-offload{{hardware={case.offload} host={case.hardware}}}")
    return kin.Module.parse(text).run_passes(passes).text()


def list_chosen(resolve, case):
    """The numbers of the candidates that the call runs, or why it is refused."""
    try:
        text = resolve(case)
    except kin.Error as error:
        if reason := re.search("ambiguous|no overload", error.message):
            return reason[0]
        raise
    return sorted(set(re.findall(r"call @\S*?chosen_(\d+)", text)))


def test_python_chooses_as_the_resolver_does(forget_overloads):
    outcomes = Counter()
    for seed in range(8):
        rng = random.Random(seed)
        paths = grow_tree(rng, f"choice_{seed}")
        for _ in range(80):
            case = make_case(rng, paths)
            chosen = list_chosen(resolve_mlir, case)
            assert list_chosen(resolve_python, case) == chosen, case
            forget_overloads()
            outcomes[chosen if isinstance(chosen, str) else len(chosen)] += 1
    # The cases reach both refusals, the callee's own meaning, and chains of `next`.
    assert all(outcomes[each] >= 5 for each in ("ambiguous", "no overload", 0, 1, 2, 3))
