"""Generates random scalar functions, with branches, loops and checks."""

INTEGERS = ["i8", "i16", "i32", "i64"]
FLOATS = ["f16", "f32", "f64"]
COMPLEXES = ["complex<f32>", "complex<f64>"]
TYPES = ["i1", *INTEGERS, *FLOATS, *COMPLEXES]

INTEGER_OPS = ["addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxui"]
DIVISIONS = ["divsi", "divui", "remsi", "remui", "floordivsi", "ceildivsi"]
FLOAT_OPS = ["addf", "subf", "mulf", "divf", "maximumf", "minimumf"]
FUNCTIONS = ["sin", "exp", "log1p", "erf", "tanh", "sqrt", "absf", "floor"]


class Body:
    """The text of a function's body. `scope` lists the (name, type)s in sight."""

    def __init__(self, rng, arguments, can_fail):
        self.rng = rng
        self.scope = list(arguments)
        self.can_fail = can_fail
        self.lines = []
        self.count = 0

    def fresh(self):
        self.count += 1
        return f"%v{self.count}"

    def define(self, text, type_):
        name = self.fresh()
        self.lines.append(f"{name} = {text}")
        self.scope.append((name, type_))
        return name

    def constant(self, value, type_):
        name = self.fresh()
        self.lines.append(f"{name} = arith.constant {value} : {type_}")
        return name

    def pick(self, type_):
        """A value of `type_`, often a recent one, converted if need be."""
        same = [name for name, t in self.scope if t == type_]
        if same and self.rng.random() < 0.8:
            return self.rng.choice(same[-4:])
        return self.convert(*self.rng.choice(self.scope), type_)

    def convert(self, name, source, target):
        if source == target:
            return name
        if source in COMPLEXES:
            part = self.rng.choice(["re", "im"])
            real = self.define(f"complex.{part} {name} : {source}", source[8:-1])
            return self.convert(real, source[8:-1], target)
        if target in COMPLEXES:
            real = self.convert(name, source, target[8:-1])
            imaginary = self.pick(target[8:-1])
            text = f"complex.create {real}, {imaginary} : {target}"
            return self.define(text, target)
        if source in FLOATS and target not in FLOATS:
            # Converting NaN or a large number would be undefined.
            wide = self.convert(name, source, "f64")
            low, high = self.constant(-100.0, "f64"), self.constant(100.0, "f64")
            wide = self.define(f"arith.maxnumf {wide}, {low} : f64", "f64")
            wide = self.define(f"arith.minnumf {wide}, {high} : f64", "f64")
            whole = self.define(f"arith.fptosi {wide} : f64 to i32", "i32")
            return self.convert(whole, "i32", target)
        widens = int(source[1:]) < int(target[1:])
        if source in FLOATS:
            op = "extf" if widens else "truncf"
        elif target in FLOATS:
            op = "sitofp"
        else:
            op = "extsi" if widens else "trunci"
        return self.define(f"arith.{op} {name} : {source} to {target}", target)

    def condition(self):
        type_ = self.rng.choice(INTEGERS + FLOATS)
        a, b = self.pick(type_), self.pick(type_)
        if type_ in FLOATS:
            op = "cmpf " + self.rng.choice(["olt", "uge", "one"])
        else:
            op = "cmpi " + self.rng.choice(["slt", "uge", "ne"])
        return self.define(f"arith.{op}, {a}, {b} : {type_}", "i1")

    def small(self, limit):
        """An i32 from 0 to `limit`, which is one less than a power of two."""
        value, mask = self.pick("i32"), self.constant(limit, "i32")
        return self.define(f"arith.andi {value}, {mask} : i32", "i32")

    def region(self, depth, types, arguments=()):
        """Fills a region, and returns the text that yields values of `types`."""
        outer = len(self.scope)
        self.scope += arguments
        self.statements(self.rng.randint(1, 3), depth + 1)
        results = [self.pick(type_) for type_ in types]
        del self.scope[outer:]
        return f"{', '.join(results)} : {', '.join(types)}"

    def results(self, types):
        return [(self.fresh(), type_) for type_ in types]

    def arithmetic(self, depth):
        type_ = self.rng.choice(TYPES[1:])
        a, b = self.pick(type_), self.pick(type_)
        if type_ in COMPLEXES:
            op = self.rng.choice(["add", "sub", "mul"])
            self.define(f"complex.{op} {a}, {b} : {type_}", type_)
        elif self.rng.random() < 0.2:
            self.define(f"arith.select {self.condition()}, {a}, {b} : {type_}", type_)
        elif type_ in FLOATS and self.rng.random() < 0.3:
            self.define(f"math.{self.rng.choice(FUNCTIONS)} {a} : {type_}", type_)
        else:
            op = self.rng.choice(FLOAT_OPS if type_ in FLOATS else INTEGER_OPS)
            self.define(f"arith.{op} {a}, {b} : {type_}", type_)

    def division(self, depth):
        """Lanes that the guard turns away would trap."""
        type_ = self.rng.choice(INTEGERS)
        a, b, zero = self.pick(type_), self.pick(type_), self.constant(0, type_)
        guard = self.define(f"arith.cmpi sgt, {b}, {zero} : {type_}", "i1")
        inner, op = self.fresh(), self.rng.choice(DIVISIONS)
        self.define(
            f"scf.if {guard} -> {type_} {{\n"
            f"{inner} = arith.{op} {a}, {b} : {type_}\n"
            f"scf.yield {inner} : {type_}\n}} else {{\nscf.yield {a} : {type_}\n}}",
            type_,
        )

    def check(self, depth):
        """Fails for some elements, and shows a value."""
        limit = self.rng.choice([15, 127])
        value = self.small(limit)
        bad = self.constant(self.rng.randint(0, limit), "i32")
        holds = self.define(f"arith.cmpi ne, {value}, {bad} : i32", "i1")
        shown = self.pick("i64")
        self.lines.append(
            f'kin.check assertion {holds}, "check {self.count}: {{0}}"({shown} : i64)'
        )

    def branch(self, depth):
        types = self.rng.choices(TYPES, k=self.rng.randint(1, 2))
        condition, results = self.condition(), self.results(types)
        names = ", ".join(name for name, _ in results)
        self.lines.append(f"{names} = scf.if {condition} -> ({', '.join(types)}) {{")
        self.lines.append(f"scf.yield {self.region(depth, types)}\n}} else {{")
        self.lines.append(f"scf.yield {self.region(depth, types)}\n}}")
        self.scope += results

    def for_loop(self, depth):
        type_ = self.rng.choice(TYPES)
        begin, end = (
            self.small(limit)
            if self.rng.random() < 0.5
            else self.constant(limit, "i32")
            for limit in (1, 7)
        )
        step, initial = self.constant(self.rng.randint(1, 3), "i32"), self.pick(type_)
        result, i, carried = self.fresh(), self.fresh(), self.fresh()
        self.lines.append(
            f"{result} = scf.for {i} = {begin} to {end} step {step} "
            f"iter_args({carried} = {initial}) -> ({type_}) : i32 {{"
        )
        yielded = self.region(depth, [type_], [(i, "i32"), (carried, type_)])
        self.lines.append(f"scf.yield {yielded}\n}}")
        self.scope.append((result, type_))

    def while_loop(self, depth):
        type_ = self.rng.choice(TYPES)
        zero, one = self.constant(0, "i32"), self.constant(1, "i32")
        limit, initial = self.small(7), self.pick(type_)
        trips, result, n, x, m, y, following = (self.fresh() for _ in range(7))
        self.lines.append(
            f"{trips}, {result} = scf.while ({n} = {zero}, {x} = {initial}) "
            f": (i32, {type_}) -> (i32, {type_}) {{"
        )
        outer = len(self.scope)
        self.scope += [(n, "i32"), (x, type_)]
        self.statements(self.rng.randint(0, 2), depth + 1)
        more = self.define(f"arith.cmpi slt, {n}, {limit} : i32", "i1")
        if self.rng.random() < 0.5:
            more = self.define(f"arith.andi {more}, {self.condition()} : i1", "i1")
        forwarded = self.pick(type_)
        del self.scope[outer:]
        self.lines.append(
            f"scf.condition({more}) {n}, {forwarded} : i32, {type_}\n}} do {{\n"
            f"^bb0({m}: i32, {y}: {type_}):\n"
            f"{following} = arith.addi {m}, {one} : i32"
        )
        value = self.region(depth, [type_], [(m, "i32"), (y, type_)]).split(" : ")[0]
        self.lines.append(f"scf.yield {following}, {value} : i32, {type_}\n}}")
        self.scope += [(trips, "i32"), (result, type_)]

    def private_array(self, depth):
        type_ = self.rng.choice(TYPES)
        array, memref = self.fresh(), f"memref<2x{type_}>"
        self.lines.append(f"{array} = memref.alloca() : {memref}")
        indices = [self.constant(0, "index"), self.constant(1, "index")]
        for _ in range(2):
            position, index = self.small(1), self.fresh()
            self.lines.append(f"{index} = arith.index_cast {position} : i32 to index")
            indices.append(index)
        for index in indices[:3]:
            value = self.pick(type_)
            self.lines.append(f"memref.store {value}, {array}[{index}] : {memref}")
        self.define(f"memref.load {array}[{indices[3]}] : {memref}", type_)

    def statements(self, count, depth=0):
        kinds = [self.arithmetic] * 6 + [self.division, self.private_array]
        if depth < 3:
            kinds += [self.branch, self.branch, self.for_loop, self.while_loop]
        if self.can_fail:
            kinds += [self.check] * 4
        for _ in range(count):
            self.rng.choice(kinds)(depth)

    def summary(self, type_):
        """A value of `type_` that depends on the last few in scope."""
        values = [self.convert(*entry, type_) for entry in self.scope[-5:]]
        if type_ in COMPLEXES:
            op = "complex.add"
        else:
            op = "arith.addf" if type_ in FLOATS else "arith.xori"
        total = values[0]
        for value in values[1:]:
            total = self.define(f"{op} {total}, {value} : {type_}", type_)
        return total


def random_function(rng, inputs, outputs, can_fail):
    """The text of a function `@f` from the types `inputs` to `outputs`."""
    arguments = [(f"%x{i}", type_) for i, type_ in enumerate(inputs)]
    body = Body(rng, arguments, can_fail)
    body.statements(rng.randint(3, 8))
    if can_fail:
        body.check(0)
    results = [body.summary(type_) for type_ in outputs]
    signature = ", ".join(f"{name}: {type_}" for name, type_ in arguments)
    return "\n".join(
        [
            f"func.func private @f({signature}) -> ({', '.join(outputs)}) {{",
            *body.lines,
            f"return {', '.join(results)} : {', '.join(outputs)}\n}}\n",
        ]
    )
