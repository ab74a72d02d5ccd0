"""Puts the calc program, and the licences of all that is in it, into the wheel.

The program is compiled from the clone around this folder, unless $CALC_WHEEL_BINARY names one that
is already built, which may be for another platform. The wheel's tag is read from the program.
"""

import os
import re
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

CLONE = Path(__file__).resolve().parent.parent

# What wheels call each of Go's platforms.
MACHINES = {
    "linux/amd64": "x86_64",
    "linux/arm64": "aarch64",
    "darwin/amd64": "x86_64",
    "darwin/arm64": "arm64",
    "windows/amd64": "amd64",
    "windows/arm64": "arm64",
}


class Hook(BuildHookInterface):  # type: ignore[misc]
    """The build hook that pyproject.toml names."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Add the program and the licences to the files of the wheel."""
        self.scratch = tempfile.TemporaryDirectory()
        if version == "editable":
            compile_into(CLONE / "python/src/calc/bin")
            return
        built = os.environ.get("CALC_WHEEL_BINARY")
        program = Path(built) if built else compile_into(Path(self.scratch.name))
        facts = go("version", "-m", str(program))
        settings = dict(re.findall(r"^\tbuild\t(\w+)=(.*)", facts, re.MULTILINE))
        modules = re.findall(r"^\tdep\t(\S+)", facts, re.MULTILINE)

        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + platform_tag(
            program, settings["GOOS"], settings["GOARCH"]
        )
        files = build_data["force_include"]
        files[str(program)] = f"calc/bin/calc{'.exe' if settings['GOOS'] == 'windows' else ''}"
        for name, file in licences(modules).items():
            files[str(file)] = f"calc_engine-{self.metadata.version}.dist-info/licenses/{name}"

    def finalize(self, *_: object) -> None:
        """Remove the compiled program, now that the wheel has it."""
        self.scratch.cleanup()


def go(*args: str) -> str:
    """Run Go in the clone, and return its output."""
    if not (CLONE / "cmd/calc").is_dir():
        raise SystemExit("calc-engine builds only in a whole clone: run 'pip wheel ./python' there")
    if not shutil.which("go"):
        raise SystemExit(
            "building calc-engine needs Go (https://go.dev/dl), and there is no 'go' on the PATH; "
            "install Go, or install a wheel that was built elsewhere"
        )
    done = subprocess.run(["go", *args], cwd=CLONE, stdout=subprocess.PIPE, encoding="utf-8")
    if done.returncode != 0:
        raise SystemExit(f"'go {args[0]}' failed, as it says above")
    return done.stdout


def compile_into(folder: Path) -> Path:
    """Build the program as scripts/release does, and return its path."""
    program = folder / ("calc" + go("env", "GOEXE").strip())
    tags = "-tags=sqlite_fts5,sqlite_math_functions"
    go("build", tags, "-trimpath", "-ldflags=-s -w", "-o", str(program), "./cmd/calc")
    return program


def licences(modules: list[str]) -> dict[str, Path]:
    """Return the licences of calc, Go and the modules, by their names in the wheel."""
    listing = go("list", "-m", "-f", "{{.Path}} {{.Dir}}", *modules)
    folders = dict(line.split(" ", 1) for line in listing.splitlines())
    folders["go"] = go("env", "GOROOT").strip()
    return {"LICENSE": CLONE / "LICENSE", "licences.md": CLONE / "docs/licences.md"} | {
        f"{module}/{file.name}": file
        for module, folder in folders.items()
        for file in Path(folder).iterdir()
        if file.is_file() and file.name.upper().startswith(("LICEN", "COPYING", "NOTICE"))
    }


def platform_tag(program: Path, system: str, arch: str) -> str:
    """Return the tag of the oldest system that runs the program."""
    machine = MACHINES.get(f"{system}/{arch}")
    if machine is None:
        raise SystemExit(f"calc-engine builds for {', '.join(MACHINES)}, not {system}/{arch}")
    if system == "windows":
        return f"win_{machine}"
    if system == "darwin":
        return f"macosx_{oldest_macos(program)}_0_{machine}"
    glibc = oldest_glibc(program)
    return f"manylinux_2_{glibc}_{machine}" if glibc else f"linux_{machine}"


def oldest_glibc(program: Path) -> int | None:
    """Return N if the program needs glibc 2.N, or None if it uses another loader, as on Alpine."""
    with program.open("rb") as file:
        elf = ELFFile(file)
        for segment in elf.iter_segments("PT_INTERP"):
            if not re.match(r"/lib(64)?/ld-linux", segment.get_interp_name()):
                return None
        needs = [
            version.name.replace("GLIBC_ABI_DT_RELR", "GLIBC_2.36")  # the release that added it
            for section in elf.iter_sections("SHT_GNU_verneed")
            for _, versions in section.iter_versions()
            for version in versions
        ]
    minors = [int(need.split(".")[1]) for need in needs if need.startswith("GLIBC_2.")]
    return max([17, *minors])  # pip knows no older tag for arm64


def oldest_macos(program: Path) -> int:
    """Return the major version in the Mach-O file's LC_BUILD_VERSION command."""
    data = program.read_bytes()
    offset = 32  # past the header
    while True:
        command, size, _, version = struct.unpack_from("<4I", data, offset)
        if command == 0x32:
            return int(version >> 16)
        offset += size
