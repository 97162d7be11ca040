"""Chooses among a call's overloads, and declares them for the resolver.

The caller needs the result's type at once, and an implementation has none until it has
been compiled. So Python cannot wait for `--kin-resolve`, and repeats its search: the
nearest level that accepts, and there the highest rank. Only that one is compiled, and
if it has a guard, then the next too.

    @overload(f)                    kin.function @py.f
    @overload(f, hardware="gpu")    kin.overload @py.f on gpu (%x: f64) -> f64 { ... }
    f(x)  # on dpu                  %y = kin.dispatch @py.f(%x) : (f64) -> f64

The level's other offers are declared with empty bodies, so the resolver reports a tie.
test_overload_choice.py checks that the two searches agree.
"""

import inspect
import operator
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from types import FunctionType

from kin import errors, types
from kin.errors import Note
from kin.frontend.calls import routines
from kin.frontend.calls.instances import FunctionBuilder, Instance
from kin.frontend.definitions import rules, scopes, signatures
from kin.frontend.definitions.options import FunctionOptions
from kin.frontend.definitions.registry import Member, Overload, Routine
from kin.frontend.ir.builder import class_of, name_of
from kin.frontend.ir.type_info import TypeInfo
from kin.frontend.ir.values import Value, describe
from kin.frontend.ir.writer import format_location
from kin.frontend.syntax import source
from kin.frontend.syntax.bytecode import walk_code
from kin.mlir import hardware

Arguments = Sequence[Value]
Keywords = Mapping[str, Value]
#: Emits a call of an implementation, or of the callee's own meaning if that is None.
_Invoke = Callable[[FunctionBuilder, object, Arguments, Keywords], Value | None]
#: The code of each chosen overload, or of the callee's own meaning, and its result.
_Bodies = dict[Overload | None, tuple[FunctionBuilder, Value]]

OPERATOR_FUNCTIONS = frozenset(filter(inspect.isbuiltin, vars(operator).values()))


class NoOverloadError(errors.TypingError):
    """Nothing that the hardware can see accepts a call."""


def find_rules(callee: object, args: Arguments) -> list[rules.Rule]:
    if isinstance(callee, Member):
        return rules.for_class(callee.kind, class_of(args[0]), callee.name)
    return rules.for_function(callee)


def _search_path(name: str, overloads: Sequence[Overload]) -> list[str]:
    """When code is run, a family such as `cuda` means the device that is present."""
    node = hardware.lookup(name)
    if node.driver and any(
        node.name in hardware.lookup(each.hardware).path[1:] for each in overloads
    ):
        for device in hardware.list_devices(node.driver)[0]:
            if device.family == node.name and device.hardware:
                return hardware.lookup(device.hardware).path
    return node.path


def _check_settings(overload: Overload, implementation: object) -> None:
    """A setting that callees do not inherit needs a plain function to apply to."""
    location, settings = source.locate(overload.choose), overload.settings
    if not isinstance(implementation, FunctionType):
        for name in sorted(settings.keys() - FunctionOptions._fields):
            problem = f"this overload's {name}= cannot apply to {implementation!r}"
            raise errors.CompileError(problem, location)
        return
    # A variable may belong to another of its implementations.
    codes = [implementation.__code__, getattr(overload.choose, "__code__", None)]
    known = {
        n for code in codes if code for c in walk_code(code) for n in c.co_varnames
    }
    for name in sorted(dict(settings.get("locals", ())).keys() - known):
        problem = f"locals names {name!r}, which is no variable of this overload"
        raise errors.CompileError(problem, location)


@dataclass
class CallSite:
    """One call of something that has overloads."""

    b: FunctionBuilder
    callee: object
    overloads: Sequence[Overload]
    args: Arguments
    kwargs: Keywords
    invoke: _Invoke
    #: If the call means `kin.dispatch next`, the overload that it is in.
    after: Overload | None

    def __post_init__(self) -> None:
        callee = self.callee
        self.name = callee.name if isinstance(callee, Member) else name_of(callee)
        self.values = [*self.args, *self.kwargs.values()]
        self._types = tuple(value.type for value in self.values), tuple(self.kwargs)
        self._path = _search_path(self.b.options.hardware, self.overloads)
        self._is_scalar_operator = callee in OPERATOR_FUNCTIONS and (
            callee in (operator.getitem, operator.setitem)
            or not any(isinstance(each.type, types.Array) for each in self.values)
        )

    def emit(self) -> Value | None:
        """The call's result, or None if no overload accepts it."""
        if not (found := self.find()):
            return None
        return routines.emit_call(self.b, found, self.values, found.call_op)

    def find(self) -> Instance | None:
        """What the call dispatches to, or None if no overload accepts it."""
        b, table = self.b, self.b.table
        call = self.callee, self._types, self.after
        key, cycle = (*call, b.options), (*call, b.options.hardware)
        if key in table.known:
            return None
        if cycle in table.open_operations:
            raise b.error(
                f"an overload of {self.name} for {describe(self.values)} needs itself",
                "use a kin.intrinsic, whose operators are taken literally",
            )
        if has_rule := bool(find_rules(self.callee, self.args)):
            table.open_operations.add(cycle)
        try:
            parameters = routines.infer_parameters(self.values)
            instance = self._get_instance(key, parameters)
            if instance is None:
                table.known[key] = None
                return None
            table.overloaded_operations += has_rule
            return routines.instantiate(
                self.values,
                parameters,
                lambda infos: self._get_instance(key, infos) or instance,
            )
        finally:
            table.open_operations.discard(cycle)

    def refuse(self) -> errors.CompileError:
        notes = []
        for overload in self.overloads:
            verdict = f"cannot be seen from {self._path[0]}"
            if overload.hardware in self._path:
                answer = self._ask(overload)
                verdict = answer if isinstance(answer, str) else "is not next in rank"
            location = source.locate(inspect.unwrap(overload.choose))
            notes.append(Note(f"candidate on {overload.hardware} {verdict}", location))
        return NoOverloadError(
            f"no overload of '{self.name}' accepts {describe(self.values)}; "
            f"searched {', '.join(self._path)}",
            self.b.location,
            notes,
        )

    def _ask(self, overload: Overload) -> object:
        """Its implementation, or a string that says why it offers none."""
        table, key = self.b.table, (overload, self._types)
        # A chooser makes a new function each time, and recursion needs the same.
        if key not in table.frozen.answers:
            table.frozen.answers[key] = self._run_chooser(overload)
        if isinstance(answer := table.frozen.answers[key], str):
            text = f"candidate for '{self.name}' on {overload.hardware} {answer}"
            table.remarks[Note(text, source.locate(overload.choose))] = None
        return answer

    def _accepts(self, overload: Overload) -> bool:
        return not isinstance(self._ask(overload), str)

    def _run_chooser(self, overload: Overload) -> object:
        args = [value.type for value in self.args]
        kwargs = {name: value.type for name, value in self.kwargs.items()}
        try:
            found = overload.choose(*args, **kwargs)
        except errors.TypingError as error:
            return f"declined: {error.message}"
        except Exception as error:
            if signatures.is_arity_error(error):
                return f"takes other arguments: {error}"
            raise errors.CompileError(
                f"an overload of '{self.name}' raised {type(error).__name__}: {error}",
                self.b.location,
                [Note("the overload is here", source.locate(overload.choose))],
            ) from error
        if found is None:
            return f"declined {describe(self.values)}"
        _check_settings(overload, found)
        if isinstance(found, FunctionType):
            return Routine(found, overload=overload, **overload.settings)
        is_callable = callable(found) or rules.for_class("call", type(found))
        if not (is_callable or isinstance(found, Routine)):
            raise errors.CompileError(
                f"an overload of '{self.name}' returned {found!r}",
                source.locate(overload.choose),
                hint="return the function to compile, or None to decline",
            )
        return found

    def _search(self, levels: Sequence[str]) -> list[Overload]:
        """Those that accept, best first, up to a level where one has no guard."""
        after = self.after
        if after and after.hardware in levels:
            levels = levels[levels.index(after.hardware) :]
        offers: list[Overload] = []
        for level in levels:
            asked = [each for each in self.overloads if each.hardware == level]
            if after and after.hardware == level:
                asked = [each for each in asked if each.rank < after.rank]
            accepting = filter(self._accepts, asked)
            offers += sorted(accepting, key=lambda each: each.rank, reverse=True)
            if not all(each.when for each in offers):
                break
        return offers

    def _get_instance(
        self, key: Hashable, infos: tuple[TypeInfo, ...]
    ) -> Instance | None:
        known = self.b.table.known
        found = known.get((key, infos))
        if isinstance(found, Instance):
            return found
        if made := self._declare(infos):
            # Recursion may have declared the same call meanwhile.
            known[made if (key, infos) in known else (key, infos)] = made
        return made

    def _list_offload_levels(self) -> list[str]:
        """The levels that the offload's hardware sees and the host does not."""
        target = self.b.options.offload
        may_move = not self.after and (
            self.b.options.offload_loops or not self._is_scalar_operator
        )
        if not (target and may_move and "cpu" in self._path):
            return []
        path = _search_path(target, self.overloads)
        return [level for level in path if level not in self._path]

    def _declare(self, infos: tuple[TypeInfo, ...]) -> Instance | None:
        b, options = self.b, self.b.options
        here = self._search(self._path)
        there = self._search(self._list_offload_levels())
        if not here and not there:
            return None
        symbol = b.symbols.fresh(self.name)
        instance = Instance(
            symbol, infos, b.location, options.recursive, "kin.dispatch"
        )
        bodies = self._compile_chain(instance, here, options)
        if there and not self._compile_moved(instance, there, bodies):
            there = []
        if not bodies:
            return None
        instance.returns = self._join_results(bodies)
        declared = here + there
        if options.explain:
            declared += self._list_losers(declared)
        instance.text = self._write(instance, declared, bodies)
        return instance

    def _compile_moved(
        self, instance: Instance, offers: list[Overload], bodies: _Bodies
    ) -> bool:
        """Adds to the host's `bodies`. What does not resolve on the target stays."""
        options = self.b.options
        is_operator = self._is_scalar_operator
        if is_operator and not bodies:
            return False
        moved = options._replace(hardware=str(options.offload), offload=None)
        obstacle = errors.TypingError if is_operator else NoOverloadError
        try:
            found = self._compile_chain(instance, offers, moved, ends_in_default=False)
            results = {result.type for _, result in (bodies | found).values()}
            if is_operator and len(results) > 1:
                raise self.b.error(f"it has another type on {options.offload}")
        except obstacle as error:
            stays = Note(f"'{self.name}' stays: {error.message}", self.b.location)
            self.b.table.remarks[stays] = None
            # On the target it would mean something else, so no loop may take it there.
            instance.placement = f" on {options.hardware}"
            return False
        # An operator is not worth a move by itself, but goes with a loop around it.
        instance.placement = " {kin.stays}" * is_operator
        bodies |= found
        return True

    def _compile_chain(
        self,
        instance: Instance,
        offers: list[Overload],
        options: FunctionOptions,
        *,
        ends_in_default: bool = True,
    ) -> _Bodies:
        """Compiles all that the call may reach. Resolve reports a tie."""
        bodies: _Bodies = {}
        for offer in offers:
            bodies |= self._compile(instance, offer, options)
            if not offer.when:
                return bodies
        if ends_in_default:
            bodies |= self._compile(instance, None, options)
        return bodies

    def _compile(
        self, instance: Instance, best: Overload | None, options: FunctionOptions
    ) -> _Bodies:
        """With no overload, compiles the callee's own meaning."""
        if best:
            # The implementation inherits its settings, even if that is a jit function.
            inherited = {k: v for k, v in best.settings.items() if k in options._fields}
            visible = scopes.join(options.scopes, best.scopes)
            options = options._replace(**inherited, scopes=visible)
        body = FunctionBuilder(self.b.table, instance, options)
        result = self._invoke_in(body, best and self._ask(best))
        return {best: (body, result)} if result else {}

    def _invoke_in(self, body: FunctionBuilder, implementation: object) -> Value | None:
        count = len(self.args)
        kwargs = dict(zip(self.kwargs, body.arguments[count:], strict=True))
        return self.invoke(body, implementation, body.arguments[:count], kwargs)

    def _write_guard(
        self, guarded: Instance, overload: Overload, *, may_run: bool
    ) -> Instance:
        b, guard = self.b, overload.when
        assert guard is not None
        symbol = b.symbols.fresh(f"{self.name}_when")
        location = source.locate(guard.function)
        instance = Instance(symbol, guarded.parameters, location, guarded.counts_depth)
        visible = scopes.join(b.options.scopes, overload.scopes)
        options = b.options._replace(offload=None, scopes=visible)
        body = FunctionBuilder(b.table, instance, options)
        result = self._invoke_in(body, guard) if may_run else body.boolean(True)
        assert result is not None
        instance.returns = TypeInfo(types.boolean)
        instance.text = body.finish(f"func.func private {symbol}", body.truth(result))
        return instance

    def _join_results(self, bodies: _Bodies) -> TypeInfo:
        def place(body: FunctionBuilder) -> str:
            is_host = body.options.hardware == self.b.options.hardware
            return "the host" if is_host else body.options.hardware

        (first_body, first), *rest = bodies.values()
        info = TypeInfo.of(first)
        for body, result in rest:
            if joined := info.join(TypeInfo.of(result)):
                info = joined
            elif place(body) == place(first_body):
                raise self.b.error(
                    f"'{self.name}' returns {first.type} if a guard holds, "
                    f"but {result.type} if it does not",
                    "all that a guarded call may reach must return one type",
                )
            else:
                raise self.b.error(
                    f"'{self.name}' returns {first.type} on the host, "
                    f"but {result.type} on {place(body)}",
                    "a call that may be offloaded needs one type for both",
                )
        return info

    def _list_losers(self, declared: Sequence[Overload]) -> list[Overload]:
        """The overloads whose declaration changes nothing that is chosen or moved."""
        target = self.b.options.offload
        seen_there = _search_path(target, self.overloads) if target else []
        return [
            overload
            for overload in self.overloads
            if overload not in declared and not self.after
            if (
                self._accepts(overload)
                if overload.hardware in self._path
                else overload.hardware not in seen_there
            )
        ]

    def _write(
        self, instance: Instance, declared: list[Overload], bodies: _Bodies
    ) -> str:
        texts = [f"kin.function {instance.symbol} {format_location(instance.location)}"]
        if None in bodies:
            body, value = bodies[None]
            texts = [body.finish(f"func.func private {instance.symbol}", value)]
        for overload in declared:
            # One that cannot win needs no code.
            unused = FunctionBuilder(self.b.table, instance, self.b.options), None
            body, result = bodies.get(overload, unused)
            head = f"kin.overload {instance.symbol} on {overload.hardware} "
            tail = f" priority {overload.priority}" if overload.priority else ""
            if overload.when:
                guard = self._write_guard(
                    instance, overload, may_run=overload in bodies
                )
                texts.append(guard.text)
                tail += f" when {guard.symbol}"
            location = source.locate(inspect.unwrap(overload.choose))
            texts.append(body.finish(head, result, tail, "kin.return", location))
        return "\n".join(texts)
