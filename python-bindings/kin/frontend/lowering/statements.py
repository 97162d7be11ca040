"""Emits a function's statements.

An error does not stop the walk, since a later statement may widen a type and so cure
it. The first one is raised if it is still there at the fixed point.
"""

import ast
import operator
from collections.abc import Callable, Sequence
from functools import partial

from kin import errors, types
from kin.frontend.calls.instances import GrowthError, InstanceKey
from kin.frontend.ir import lifetimes, memory
from kin.frontend.ir.type_info import TypeInfo, advise_on
from kin.frontend.ir.values import NONE, ParallelRangeType, Value, leaves
from kin.frontend.lowering import assignments, loops, raising
from kin.frontend.lowering.environment import Environment, LoopContext
from kin.frontend.lowering.expressions import Expressions
from kin.frontend.lowering.parallel import ParallelLoop
from kin.frontend.syntax import flow, refusals
from kin.frontend.syntax.flow import BREAK, CONTINUE, JUMPS, RESULT, RETURN
from kin.types.containers import unknown


class Statements:
    def __init__(
        self, env: Environment, key: InstanceKey, liveness: Callable[[], flow.Liveness]
    ) -> None:
        self._env = env
        self._b = env.b
        self._return_type = key.return_type
        self._liveness = liveness
        self._expressions = Expressions(env, key.routine)
        self._may_be_parallel = not (key.options.serial or key.options.kernel)
        self._is_trusted = bool(key.routine.parallel)

    def emit_block(self, body: Sequence[ast.stmt]) -> None:
        env, start = self._env, 0
        while start < len(body) and env.falls_through:
            end = start + 1
            if jumped := env.test_jumps():
                # One guard serves until the next statement that may jump.
                while end < len(body) and not flow.jumps(body[end - 1 : end]):
                    end += 1
                guarded = partial(self._emit_guarded, jumped, body[start:end])
                self._attempt(body[start], guarded)
            else:
                self._attempt(body[start], partial(self._emit_statement, body[start]))
            memory.release(self._b, keeping=env.values.values())
            start = end

    def _attempt(self, node: ast.stmt, emit: Callable[[], None]) -> None:
        before = self._env.values
        try:
            emit()
        except GrowthError:
            raise
        except errors.CompileError as error:
            self._env.error = self._env.error or error
            self._env.failures[node] = error
            self._env.values, self._env.falls_through = before, True
            if unknown in self._b.lists.items.values():
                self._look_inside(node)

    def _look_inside(self, node: ast.stmt) -> None:
        """A test may need the type of a list that only the code beneath it fills."""
        if isinstance(node, ast.If | ast.While):
            for body in (node.body, node.orelse):
                undo = self._env.checkpoint()
                with self._env.dry_run(dict(self._env.values)):
                    self.emit_block(body)
                undo()

    def _emit_guarded(self, jumped: Value, body: Sequence[ast.stmt]) -> None:
        env = self._env

        def skip() -> None:
            env.falls_through = False

        def run() -> None:
            env.kill([*JUMPS, RESULT])
            self.emit_block(body)

        live = self._liveness().live_out[body[-1]]
        env.emit_if(self._b.negate(jumped).ir, run, skip, live)

    def _emit_statement(self, node: ast.stmt) -> None:
        env, expressions = self._env, self._expressions
        env.move_to(node)
        if self._b.options.kernel and env.loop.assigned and not env.is_expansion:
            self._check_lifetimes(node)
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
                pass
            case ast.Assign() | ast.AugAssign() | ast.AnnAssign():
                assignments.emit_assignment(expressions, node)
            case ast.Expr(value):
                expressions.evaluate(value)
            case ast.Return():
                self._emit_return(node)
            case ast.If():
                self._emit_if(node)
            case ast.For():
                self._emit_for(node)
            case ast.While():
                self._emit_while(node)
            case ast.Break():
                env.take_jump(BREAK)
            case ast.Continue():
                env.take_jump(CONTINUE)
            case ast.Assert():
                if __debug__:
                    raising.emit_assert(expressions, node)
            case ast.Raise():
                raising.emit_raise(expressions, node)
            case ast.Delete([ast.Subscript(container, index)]):
                operands = expressions.evaluate_subscript(container, index)
                expressions.operate(node, operator.delitem, operands)
            case _:
                raise self._b.unsupported(*refusals.describe(node))

    def _check_lifetimes(self, node: ast.stmt) -> None:
        own: ast.stmt | ast.expr = node
        if isinstance(node, ast.If | flow.Loop):
            own = node.iter if isinstance(node, ast.For) else node.test
        for name in sorted(self._liveness().live_in[node]):
            if value := self._env.values.get(name):
                lifetimes.check_not_reallocated(own, value, f"'{name}'")

    def _emit_return(self, node: ast.Return) -> None:
        b, instance = self._b, self._env.instance
        if self._env.error and node.value is None:
            # Control may only seem to come here, since a `return` failed.
            return
        value = self._expressions.evaluate(node.value) if node.value else NONE
        self._env.move_to(node)
        for leaf in leaves(value):
            if leaf.exceeds_64_bits and float(leaf.constant) != leaf.constant:
                message = f"the integer {leaf.constant} does not fit in 64 bits"
                raise b.error(message, "write it as a float")
        own = TypeInfo.of(value)
        old = instance.returns or own
        new = old._replace(has_owners=old.has_owners or own.has_owners)
        info = new if self._return_type else old.join(own)
        is_open = info and isinstance(info.type, types.Optional)
        if info is None or not (
            is_open or (info.type == types.none) == (value.type == types.none)
        ):
            advice = f"return {'one type' if node.value else 'a value'} on every path"
            raise b.error(
                f"the function returns {value.type} here, but {old.type} "
                + ("by its signature" if self._return_type else "elsewhere"),
                advise_on(value.type, old.type, advice),
            )
        # Earlier returns are converted by the phi where they meet this one.
        self._env.values[RESULT] = info.convert(b, value)
        is_kernel = b.options.kernel and instance is b.table.stack[0]
        if is_kernel and b.region is not b.body:
            b.emit("kin.item_returns")
        self._env.take_jump(RETURN)
        instance.returns = info

    def _emit_if(self, node: ast.If) -> None:
        test = self._expressions.test(node.test)
        if test.constant is not None:
            self.emit_block(node.body if test.constant else node.orelse)
            return

        def side(holds: bool) -> None:
            self._env.narrow(node.test, holds)
            self.emit_block(node.body if holds else node.orelse)

        self._env.move_to(node)
        live = self._liveness().live_out[node]
        self._env.emit_if(test.ir, lambda: side(True), lambda: side(False), live)

    def _emit_for(self, node: ast.For) -> None:
        env = self._env
        iterable = self._expressions.evaluate(node.iter)
        if self._b.options.kernel:
            for statement in node.body:
                lifetimes.check_not_reallocated(statement, iterable, "the loop over it")
        env.move_to(node.iter)
        space = loops.find_space(self._b, iterable)
        live = self._liveness().loops[node]

        def body(position: str) -> None:
            env.move_to(node.iter)
            assignments.store(self._expressions, node.target, space.item(position))
            self.emit_block(node.body)

        env.move_to(node)
        if isinstance(iterable.type, ParallelRangeType) and self._may_be_parallel:
            # The outermost loop already occupies every thread.
            self._may_be_parallel = False
            try:
                parallel = ParallelLoop(self._expressions, node, live)
                is_parallel = parallel.emit(space, body, self._is_trusted)
            finally:
                self._may_be_parallel = True
            if is_parallel:
                self.emit_block(node.orelse)
                return
        loop = loops.SerialLoop(env, node, live)
        loop.emit_for(space, body)
        self._emit_loop_else(node, loop.context)

    def _emit_while(self, node: ast.While) -> None:
        loop = loops.SerialLoop(self._env, node, self._liveness().loops[node])

        def body(_: str) -> None:
            self._env.narrow(node.test, True)
            self.emit_block(node.body)

        loop.emit_while(lambda _: self._expressions.test(node.test), body)
        if BREAK not in self._env.values:
            self._env.narrow(node.test, False)
        self._emit_loop_else(node, loop.context)

    def _emit_loop_else(self, node: flow.Loop, context: LoopContext) -> None:
        env = self._env
        broke = env.values.pop(BREAK, None)
        if flow.is_endless(node):
            env.rejoin_ranges(BREAK, context)
        elif broke is None:
            self.emit_block(node.orelse)
        elif node.orelse or context.splits_ranges:
            env.emit_if(
                broke.ir,
                lambda: env.rejoin_ranges(BREAK, context),
                lambda: self.emit_block(node.orelse),
                self._liveness().live_out[node],
            )
