"""Loads the program as a library, and answers its calls."""

import ctypes
import os
import signal
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .bound import BoundFunction
from .functions import Function, load
from .interface import (
    DECLINED,
    FAILED,
    OK,
    VERSION,
    Call,
    Host,
    KernelError,
    Open,
    OwnMemory,
    Step,
    UserKernel,
)

functions: list[Function] = []  # a Call's context counts them from 1
bound: dict[int, BoundFunction] = {}  # by the address of the Call
latest_message = ctypes.create_string_buffer(4096)


def address_of_message(error: BaseException) -> int:
    """One line, with the first place that is in the user's code."""
    text = str(error)
    if not isinstance(error, KernelError):
        text = f"{type(error).__name__}: {text}"
        for frame in traceback.extract_tb(error.__traceback__):
            if (
                Path(frame.filename).parent != Path(__file__).parent
                and frame.filename[:7] != "<frozen"
            ):
                text += f" ({frame.filename}:{frame.lineno})"
                break
    latest_message.value = " ".join(text.split()).encode(errors="replace")[:4000]
    return ctypes.addressof(latest_message)


def step(action: Callable[[int], int | None]) -> Any:
    """No exception may pass through C. PyTorch's says that it has no kernel for a dtype."""

    def guarded(address: int) -> int:
        try:
            return action(address) or OK
        except BaseException as error:  # noqa: BLE001
            Call.from_address(address).message = address_of_message(error)
            return DECLINED if isinstance(error, NotImplementedError) else FAILED

    return Step(guarded)


@step
def accept(address: int) -> int:
    call = Call.from_address(address)
    function = functions[call.context - 1]
    if not all(map(function.arrays.can_hold, call.input_tensors() + call.output_tensors())):
        return DECLINED
    if function.channels_last is not None:
        call.channels_last = function.channels_last
    call.is_transform = function.is_transform
    return OK if function.accepts(call.layer(), call.input_tensors()) else DECLINED


@step
def set_up(address: int) -> None:
    call = Call.from_address(address)
    bound[address] = BoundFunction(functions[call.context - 1], call)


@step
def tear_down(address: int) -> None:
    del bound[address]


launch = step(lambda address: bound[address].launch())
launch_nothing = step(lambda address: bound[address].launch_nothing())
deliver = step(lambda address: bound[address].deliver())


def own_memory(address: int, index: int, size: Any) -> int | None:
    own = bound[address]
    if index == 0:
        own.evicted = own.memory_to_evict()
    if index >= len(own.evicted):
        return None
    start, size[0] = own.evicted[index]
    return start


def open_kernel(source: bytes, address: int) -> int | None:
    try:
        functions.append(load(os.fsdecode(source)))
    except BaseException as error:  # noqa: BLE001
        return address_of_message(error)
    kernel = UserKernel.from_address(address)
    kernel.version, kernel.context = VERSION, len(functions)
    kernel.accept, kernel.set_up, kernel.launch, kernel.tear_down = (
        accept,
        set_up,
        launch,
        tear_down,
    )
    return None


def main() -> None:
    library, *words = sys.argv[1:]
    del sys.argv[1:]  # a kernel's file may parse them
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.stdout = sys.stderr
    # Global, and before PyTorch, so that it sees every OpenMP region: see team_activity.cpp.
    program = ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
    host = Host(Open(open_kernel), deliver, OwnMemory(own_memory), launch_nothing)
    arguments = (ctypes.c_char_p * len(words))(*map(os.fsencode, words))
    status = program.layer_bench_main(len(words), arguments, ctypes.byref(host))
    sys.stderr.flush()
    os._exit(status)  # PyTorch's destructors would use a stream that is gone
