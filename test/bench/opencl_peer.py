"""Runs OpenCL C on the first device of the implementation that the loader finds."""

import ctypes
import time
from ctypes import byref, c_char_p, c_int32, c_size_t, c_uint64, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

DEVICE_TYPE_ALL = c_uint64(0xFFFFFFFF)
MEM_COPY_HOST_PTR = c_uint64(1 << 5)


class Kernel:
    """A kernel whose arguments are copies of `arrays`. The last is its output."""

    def __init__(
        self, source: str, name: str, arrays: list[NDArray[np.float32]]
    ) -> None:
        self.library = ctypes.CDLL("libOpenCL.so.1")
        platform, device = c_void_p(), c_void_p()
        self.call("clGetPlatformIDs", 1, byref(platform), None)
        self.call("clGetDeviceIDs", platform, DEVICE_TYPE_ALL, 1, byref(device), None)
        self.context = self.create("Context", None, 1, byref(device), None, None)
        self.queue = self.create("CommandQueue", self.context, device, c_uint64(0))
        text = c_char_p(source.encode())
        program = self.create("ProgramWithSource", self.context, 1, byref(text), None)
        self.call("clBuildProgram", program, 1, byref(device), b"", None, None)
        self.kernel = self.create("Kernel", program, name.encode())

        self.output = arrays[-1].copy()
        self.buffers = [self.upload(array) for array in arrays]
        for position, buffer in enumerate(self.buffers):
            size = c_size_t(ctypes.sizeof(buffer))
            self.call("clSetKernelArg", self.kernel, position, size, byref(buffer))

    def call(self, name: str, *arguments: object) -> None:
        if status := self.library[name](*arguments):
            raise RuntimeError(f"{name} failed with status {status}")

    def create(self, kind: str, *arguments: object) -> c_void_p:
        function: Any = self.library[f"clCreate{kind}"]
        function.restype = c_void_p
        status = c_int32()
        handle = c_void_p(function(*arguments, byref(status)))
        if status.value:
            raise RuntimeError(f"clCreate{kind} failed with status {status.value}")
        return handle

    def upload(self, array: NDArray[np.float32]) -> c_void_p:
        size, data = c_size_t(array.nbytes), c_void_p(array.ctypes.data)
        return self.create("Buffer", self.context, MEM_COPY_HOST_PTR, size, data)

    def run(self, shape: list[int], local: list[int], *, reads: bool) -> float:
        """The seconds of a launch. If it `reads`, that includes filling `output`."""
        sizes = [(c_size_t * len(shape))(*numbers) for numbers in (shape, local)]
        no_events = 0, None, None
        launch = self.queue, self.kernel, len(shape), None, *sizes, *no_events
        size, data = c_size_t(self.output.nbytes), c_void_p(self.output.ctypes.data)
        read = self.queue, self.buffers[-1], 1, c_size_t(0), size, data, *no_events

        start = time.perf_counter()
        self.call("clEnqueueNDRangeKernel", *launch)
        if reads:
            self.call("clEnqueueReadBuffer", *read)
        else:
            self.call("clFinish", self.queue)
        return time.perf_counter() - start
