#!/usr/bin/env python3
"""Builds generated host programs, runs them under the mock CUDA runtime, and asks fatscan.

The property is that a kernel which was launched is never avoided or unused. The exit status is 1
if it breaks. Each program stays in FOLDER/SEED with its source, and is not built or run again.
"""

import argparse
import json
import platform
import subprocess
import sys
from collections import Counter
from pathlib import Path

from programs import Program, draw_program

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parents[2] / "bench"))
from referee import Launch, answers_for, is_violation, launches_of  # noqa: E402


def compile_in(folder: Path, compiler: str, *arguments: str | Path) -> None:
    subprocess.run([compiler, "-std=c++17", "-w", "-I", HERE, *arguments], cwd=folder, check=True)


def prepare(folder: Path, build: Path) -> None:
    """Makes what all programs share. The name of the runtime tells fatscan its version."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "libcudart.so.13").unlink(missing_ok=True)
    (folder / "libcudart.so.13").symlink_to((build / "tests/libmock_cuda.so").resolve(strict=True))
    compile_in(folder, "g++", "-shared", "-fPIC", HERE / "outside.cc", "-o", "liboutside.so")
    (folder / "main.cc").write_text("int run(); int main() { return run(); }\n")
    compile_in(folder, "g++", "-c", "main.cc", HERE.parent / "samples/padding.cc")


def build_and_run(folder: Path, program: Program, compiler: str) -> list[tuple[str, str]]:
    """Gives each kernel that some input launches, with the capability."""
    folder.mkdir(exist_ok=True)
    (folder / "source.cc").write_text(program.source)
    libraries = ["-L..", "-l:libcudart.so.13", "-loutside", "-pthread"]
    compile_in(folder, compiler, *program.flags, "source.cc", "-o", "subject", *libraries)
    if program.is_library:
        compile_in(folder, "g++", "../main.o", "-o", "app", "-L.", "-l:subject", *libraries)
    executable = folder / ("app" if program.is_library else "subject")
    environment = {"LD_LIBRARY_PATH": ".:..", "MOCK_CUDA_WRITES": "1"}
    read_bits = sum(1 << bit for bit in (0, 1) if f"input({bit})" in program.source)
    return sorted(
        {
            (launch.kernel, launch.capability)
            for digit in {str(bits & read_bits) for bits in range(4)}
            for launch in launches_of(executable, environment | {"INPUT": digit}, seconds=60)
        }
    )


def try_seed(seed: int, arguments: argparse.Namespace, counts: Counter[str]) -> None:
    program = draw_program(seed, platform.machine() == "x86_64", arguments.scene)
    compiler = arguments.compilers[seed % len(arguments.compilers)]
    folder = arguments.folder / (f"{seed}.{arguments.scene}" if arguments.scene else str(seed))
    if arguments.large:
        folder = folder.with_name(f"{folder.name}.large")
        program.flags.append("../padding.o")
    record = folder / "launches.json"
    if not record.exists():
        record.write_text(json.dumps(build_and_run(folder, program, compiler)))
    subject = folder / "subject"
    launches = {Launch(subject, *launch) for launch in json.loads(record.read_text())}
    answers = answers_for(arguments.build / "fatscan", subject)
    counts.update(answer for launch, answer in answers.items() if launch not in launches)
    counts.update(f"launched and {answers[launch]}" for launch in launches)
    broken = [launch for launch in sorted(launches) if is_violation(answers[launch])]
    counts["programs that break the property"] += bool(broken)
    for kernel, launch in {launch.kernel: launch for launch in broken}.items():
        print(
            f"seed {seed}: {kernel} is launched on {launch.capability}, but {answers[launch]}:",
            f"{program.recipes[kernel]}; {compiler} {' '.join(program.flags)}",
            flush=True,
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--build", type=Path, default=Path("build-test"), help="a build with tests")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--compilers", nargs="+", default=["g++"], help="these take turns")
    parser.add_argument("--scene", type=int, help="keep only this scene; kernel205 is in scene 2")
    parser.add_argument("--large", action="store_true", help="add thousands of idle functions")
    arguments = parser.parse_args()
    prepare(arguments.folder, arguments.build)
    counts: Counter[str] = Counter()
    for seed in range(arguments.first, arguments.first + arguments.count):
        try_seed(seed, arguments, counts)
    print(json.dumps(dict(sorted(counts.items())), indent=2))
    return int(counts["programs that break the property"] > 0)


if __name__ == "__main__":
    sys.exit(main())
