"""Emits a function's statements."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence

from kin import errors, types
from kin.frontend.calls.instances import EndlessError, Request
from kin.frontend.ir import lifetimes, memory
from kin.frontend.ir.type_info import Slot, advise_on
from kin.frontend.ir.values import NONE, Value, leaves
from kin.frontend.lowering import bounds, loops
from kin.frontend.lowering.assignments import Actions
from kin.frontend.lowering.environment import Frame, Scope
from kin.frontend.lowering.expressions import Expressions
from kin.frontend.lowering.parallel import ParallelLoop
from kin.frontend.lowering.refusals import refuse
from kin.frontend.syntax import flow
from kin.frontend.syntax.flow import BREAK, CONTINUE, JUMPS, RESULT, RETURN
from kin.rules.objects.ranges import ParallelRange


class Statements:
    def __init__(
        self, frame: Frame, request: Request, liveness: Callable[[], flow.Liveness]
    ) -> None:
        self._frame = frame
        self._b = frame.b
        self._return_type = request.return_type
        self._liveness = liveness
        self._expressions = Expressions(frame, request.routine)
        self._actions = Actions(frame, self._expressions)
        self._may_be_parallel = request.routine.parallel and not request.options.kernel

    def block(self, body: Sequence[ast.stmt]) -> None:
        frame, start = self._frame, 0
        while start < len(body) and frame.falls_through:
            end = start + 1
            if jumped := frame.any_of():
                # One guard serves until the next statement that may jump.
                while end < len(body) and not flow.jumps(body[end - 1 : end]):
                    end += 1
                self._attempt(self._guard, jumped, body[start:end])
            else:
                self._attempt(self._statement, body[start])
            memory.release(self._b, keeping=frame.values.values())
            start = end

    def _attempt(self, emit: Callable[..., None], *args: object) -> None:
        before = self._frame.values
        try:
            emit(*args)
        except EndlessError:
            raise
        except errors.CompileError as error:
            self._frame.error = self._frame.error or error
            self._frame.values, self._frame.falls_through = before, True

    def _guard(self, jumped: Value, body: Sequence[ast.stmt]) -> None:
        frame = self._frame

        def skip() -> None:
            frame.falls_through = False

        def run() -> None:
            frame.forget([*JUMPS, RESULT])
            self.block(body)

        live = self._liveness().after[body[-1]]
        frame.fork(self._b.negate(jumped).ir, run, skip, live)

    def _statement(self, node: ast.stmt) -> None:
        frame, actions = self._frame, self._actions
        frame.move_to(node)
        if self._b.options.kernel and frame.scope.assigned:
            self._check_lifetimes(node)
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
                pass
            case ast.Assign() | ast.AugAssign() | ast.AnnAssign():
                actions.assign(node)
            case ast.Expr(value):
                self._expressions.evaluate(value)
            case ast.Return():
                self._return(node)
            case ast.If():
                self._if(node)
            case ast.For():
                self._for(node)
            case ast.While():
                self._while(node)
            case ast.Break():
                frame.jump(BREAK)
            case ast.Continue():
                frame.jump(CONTINUE)
            case ast.Assert():
                if __debug__:
                    actions.check(node)
            case ast.Raise():
                actions.throw(node)
            case _:
                raise refuse(self._b, node)

    def _check_lifetimes(self, node: ast.stmt) -> None:
        own: ast.stmt | ast.expr = node
        if isinstance(node, ast.If | flow.Loop):
            own = node.iter if isinstance(node, ast.For) else node.test
        for name in sorted(self._liveness().before[node]):
            if value := self._frame.values.get(name):
                lifetimes.check_not_made(own, value, f"'{name}'")

    def _return(self, node: ast.Return) -> None:
        b, instance = self._b, self._b.instance
        if self._frame.error and node.value is None:
            # Control may only seem to come here, since a `return` failed.
            return
        value = self._expressions.evaluate(node.value) if node.value else NONE
        self._frame.move_to(node)
        for leaf in leaves(value):
            if leaf.is_huge and float(leaf.constant) != leaf.constant:
                message = f"the integer {leaf.constant} does not fit in 64 bits"
                raise b.error(message, "write it as a float")
        own = Slot.of(value)
        old = instance.slot or own
        new = old._replace(counted=old.counted or own.counted)
        slot = new if self._return_type else old.merge(own)
        if slot is None or (slot.type == types.none) != (value.type == types.none):
            advice = f"return {'one type' if node.value else 'a value'} on every path"
            raise b.error(
                f"the function returns {value.type} here, but {old.type} "
                + ("by its signature" if self._return_type else "elsewhere"),
                advise_on(value.type, old.type, advice),
            )
        # Earlier returns are converted where they merge.
        self._frame.values[RESULT] = slot.convert(b, value)
        self._frame.jump(RETURN)
        instance.slot = slot

    def _if(self, node: ast.If) -> None:
        test = self._expressions.test(node.test)
        if test.constant is not None:
            self.block(node.body if test.constant else node.orelse)
            return

        def side(holds: bool) -> None:
            with bounds.assume(self._frame, node.test, holds):
                self.block(node.body if holds else node.orelse)

        self._frame.move_to(node)
        live = self._liveness().after[node]
        self._frame.fork(test.ir, lambda: side(True), lambda: side(False), live)

    def _for(self, node: ast.For) -> None:
        frame = self._frame
        iterable = self._expressions.evaluate(node.iter)
        if self._b.options.kernel:
            for statement in node.body:
                lifetimes.check_not_made(statement, iterable, "the loop over it")
        frame.move_to(node.iter)
        span = loops.span_of(self._b, iterable)
        targets = self._liveness().loops[node]

        def body(position: str) -> None:
            frame.move_to(node.iter)
            self._actions.store(node.target, span.item(position))
            self.block(node.body)

        frame.move_to(node)
        if isinstance(iterable.type, ParallelRange) and self._may_be_parallel:
            # The outermost loop already occupies every thread.
            self._may_be_parallel = False
            try:
                parallel = ParallelLoop(frame, node, targets, self._expressions)
                is_parallel = parallel.emit(span, body)
            finally:
                self._may_be_parallel = True
            if is_parallel:
                self.block(node.orelse)
                return
        loop = loops.Loop(frame, node, targets)
        loop.emit_for(span, body)
        self._after_loop(node, loop.scope)

    def _while(self, node: ast.While) -> None:
        loop = loops.Loop(self._frame, node, self._liveness().loops[node])
        loop.emit_while(
            lambda _: self._expressions.test(node.test), lambda _: self.block(node.body)
        )
        self._after_loop(node, loop.scope)

    def _after_loop(self, node: flow.Loop, scope: Scope) -> None:
        frame = self._frame
        broke = frame.values.pop(BREAK, None)
        if flow.is_endless(node):
            frame.land(BREAK, scope)
        elif broke is None:
            self.block(node.orelse)
        elif node.orelse or scope.separates:
            frame.fork(
                broke.ir,
                lambda: frame.land(BREAK, scope),
                lambda: self.block(node.orelse),
                self._liveness().after[node],
            )
