"""numba pipelines that shorten the wait for a first run.

numba optimises every function and turns it into machine code, and then does both again inside each
of its callers, all the way up. A function that only kernels call needs neither, because the kernel
that it is linked into gets both. Skipping them relies on numba's internals, so `compiled` imports
this file only under the versions tried. Others take the ordinary route, to the same numbers.
"""

import gc
from typing import Any

from llvmlite import binding, ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _LinkOnlyLibrary(JITCodeLibrary):
    """Hands its code to callers as it is, and gives the execution engine none of it."""

    _final_module: Any

    def _optimize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # numba keeps this copy for the callers.
        self._finalized = False
        self._final_module = self._environments_only()

    def _environments_only(self) -> Any:
        """numba writes to each function's environment pointer, so the engine must hold those."""
        module, pointer = self.create_ir_module("environments"), ir.IntType(8).as_pointer()
        for variable in self._final_module.global_variables:
            if "NumbaEnv" in variable.name:
                slot = ir.GlobalVariable(module, pointer, variable.name)
                slot.linkage, slot.initializer = "common", pointer(None)
        return binding.parse_assembly(str(module))


class LinkOnlyCompiler(Compiler):
    """The quickest way to compile a function that Python never calls."""

    def define_pipelines(self) -> Any:
        name = self.state.func_id.func_qualname
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), name)
        return super().define_pipelines()


class KernelCompiler(Compiler):
    """Pauses the garbage collector, whose sweeps over a compiler's many objects cost seconds."""

    def compile_extra(self, func: Any) -> Any:
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(func)
        finally:
            if was_enabled:
                gc.enable()
