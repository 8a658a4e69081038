"""Compile a driver with its harness for one data model, and have CBMC check one function."""

import json
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bluespec.regmap import WINDOW_BYTES
from evidence import Unknown
from evidence.bugs import Bug, c_function
from formal import cbmc
from formal.driver.subjects import Driver, Method

OPTIONS = [
    *cbmc.UNDEFINED_BEHAVIOUR,
    "--unsigned-overflow-check",
    # A loop with no contract is unrolled, and must be shown to have ended by then. CBMC would
    # otherwise take an empty endless loop for a path that does not exist.
    *("--unwinding-assertions", "--no-self-loops-to-assumptions"),
    *("--drop-unused-functions", "--slice-formula"),
]
# CBMC keeps an object's number in a pointer's top bits, and fails if there are too few.
OBJECT_BITS = 10
# One more than the turns of a loop over the slots, or over the words of a number.
UNWIND = 9
# In CBMC's description of the property that a loop with a contract ends.
ENDS = "decreases clause"


@dataclass(frozen=True)
class DataModel:
    name: str
    clang_target: str
    goto_cc_option: str
    pointer_bits: int


ARM = DataModel("arm32", "armv7a-none-eabi", "-mcpu=cortex-a9", 32)
HOST = DataModel("x86_64", "x86_64-unknown-none", "-march=x86-64", 64)
MODELS = [ARM, HOST]


class ToolError(Unknown):
    """A source does not compile, or a harness or a contract does not fit it."""


def _tool(folder: Path, *command: str) -> str:
    done = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, timeout=cbmc.TIMEOUT_SECONDS
    )
    if done.returncode:
        raise ToolError(f"{command[0]} fails in {folder}:\n{done.stdout[-500:]}{done.stderr}")
    return done.stdout


class Program:
    """A copy of a driver and its harness, with `bug` planted if there is one."""

    def __init__(
        self, driver: Driver, model: DataModel, folder: Path, bug: Bug | None = None
    ) -> None:
        self.driver, self.model, self.folder = driver, model, folder
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for path in driver.files:
            shutil.copy(path, folder)
        if bug:
            bug.plant_in(folder)
        self._clang = ["clang", f"--target={model.clang_target}", "-std=c99", "-ffreestanding"]
        macros = {
            "POINTER_BITS": model.pointer_bits,
            "OBJECT_BITS": OBJECT_BITS,
            "WINDOW_BYTES": f"{WINDOW_BYTES}u",
        }
        defines = [f"-D{name}={value}" for name, value in macros.items()]
        # Clang preprocesses, because it has every target's headers and the host's GCC does not.
        units = sorted(
            {path.name for path in driver.files if path.match("*.c")} - {*driver.included}
        )
        for unit in units:
            _tool(folder, *self._clang, *defines, "-E", unit, "-o", f"{unit}.i")
        self._units = [f"{unit}.i" for unit in units]

    def public_functions(self) -> list[str]:
        """As clang reads the header."""
        dump = ["-fsyntax-only", "-Xclang", "-ast-dump=json", self.driver.header]
        declarations = json.loads(_tool(self.folder, *self._clang, *dump))["inner"]
        functions, file = [], None
        for node in declarations:
            file = node["loc"].get("expansionLoc", node["loc"]).get("file", file)
            if node["kind"] == "FunctionDecl" and file == self.driver.header:
                functions.append(node["name"])
        return functions

    def check(self, function: str) -> dict[str, str]:
        """The status of each property, when the harness's `prove_FUNCTION` runs."""
        self._require_harness(function)
        method = self.driver.method(function)
        folder = self.folder / function
        folder.mkdir()
        entry = ["--function", f"prove_{function}", "-o", f"{function}/program"]
        _tool(self.folder, "goto-cc", self.model.goto_cc_option, *self._units, *entry)
        for options in _instrumentation(method):
            _tool(folder, "goto-instrument", *options, "program", "program")
        bounds = [
            *("--object-bits", str(OBJECT_BITS), "--unwind", str(UNWIND)),
            *_unwindset(self.driver.long_loops),
        ]
        properties = cbmc.run(["program", *OPTIONS, *bounds], folder)
        # With an invariant alone, CBMC would pass a loop that never ends.
        if method.loop_contract and properties and not any(ENDS in name for name in properties):
            raise ToolError(f"{method.loop_contract} does not show that its loop ends")
        return properties

    def _require_harness(self, function: str) -> None:
        harness = (self.folder / f"{self.driver.harness}.i").read_text(encoding="utf-8")
        proof = re.search(c_function(f"prove_{function}"), harness, re.S)
        if not proof or not re.search(rf"\b{function}\(", proof[0]):
            raise ToolError(f"{self.driver.harness} needs a prove_{function} that calls {function}")


def _instrumentation(method: Method) -> list[list[str]]:
    steps = [["--replace-calls", f"{name}:stand_in_{name}"] for name in method.stand_ins]
    if method.loop_contract:
        # CBMC takes a macro's `do ... while (0)` for a loop, and allows none inside a contract.
        unroll = _unwindset(dict.fromkeys(method.macro_loops, 1))
        steps.append(["--drop-unused-functions", "--unwinding-assertions", *unroll])
        contract = f"../{method.loop_contract}"
        steps.append(["--apply-loop-contracts", "--loop-contracts-file", contract])
    return steps


def _unwindset(bounds: dict[str, int]) -> list[str]:
    listed = ",".join(f"{loop}:{bound}" for loop, bound in bounds.items())
    return ["--unwindset", listed] if bounds else []
