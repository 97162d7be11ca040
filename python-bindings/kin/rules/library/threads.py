"""What compiled code can ask of the thread pool."""

from kin import types
from kin.frontend.definitions import rules
from kin.frontend.ir import origins
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value, with_origin
from kin.rules.library.native import call_c, need_host
from kin.runtime import threads


@rules.function(threads.get_num_threads)
def _count(b: Builder) -> Value:
    need_host(b, "get_num_threads")
    return with_origin(call_c(b, "kinPythonGetNumThreads", types.int64), origins.PYTHON)


@rules.function(threads.get_thread_id)
def _identify(b: Builder) -> Value:
    need_host(b, "get_thread_id")
    return with_origin(call_c(b, "kinPythonGetThreadId", types.int64), origins.PYTHON)
