#!/usr/bin/env python3
"""Switches each assumption and verdict condition off and on in turn, and expects a test to fail.

A condition is a function that returns bool in one of the files below. The run takes some minutes,
so CI leaves it out. It works on a copy of the checkout, and exits 1 if a change goes unnoticed.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FILES = ["assumptions", "code", "stubs", "support", "alternatives", "optional", "standings"]
SUITES = ["verdicts", "assumptions", "real_shapes", "ignore", "corpus", "launch*", "properties"]
CONDITION = re.compile(r"^(?:static )?bool (\w+)\([^{;]*\) \{\n", re.MULTILINE)
# These only save time, so that no verdict can depend on them.
SPEED_ONLY = {"is_worth_following true", "fs_stub_may_be_meant true"}
# With one of these always true, the walk over the files would not end.
ENDLESS = {"inherit_faults true", "pass_on_counting true"}


def mutants(text: str) -> Iterator[tuple[str, str]]:
    for match in CONDITION.finditer(text):
        for value in ("false", "true"):
            name = f"{match[1]} {value}"
            if name not in SPEED_ONLY | ENDLESS:
                yield name, f"{text[: match.end()]}    return {value};\n{text[match.end() :]}"


def build(tree: Path) -> None:
    command = ["cmake", "--build", str(tree / "build"), "--parallel"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def first_failing_suite(tree: Path) -> str | None:
    for suite in SUITES:
        command = [str(tree / "build/fatscan_tests"), "--fail-fast", "--filter", f"{suite}/*"]
        if subprocess.run(command, check=False, capture_output=True).returncode:
            return suite
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a regular expression for conditions' names")
    only = re.compile(parser.parse_args().only)
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(folder) / "tree"
        shutil.copytree(ROOT, tree, symlinks=True, ignore=shutil.ignore_patterns("build*", ".git"))
        configure = ["cmake", "-S", str(tree), "-B", str(tree / "build"), "-DCMAKE_BUILD_TYPE=None"]
        subprocess.run([*configure, "-DCMAKE_C_FLAGS=-w"], check=True, stdout=subprocess.DEVNULL)
        build(tree)
        if suite := first_failing_suite(tree):
            sys.exit(f"The suite {suite} fails without any change.")
        results = []
        for path in (tree / f"src/judge/{name}.c" for name in FILES):
            original = path.read_text()
            for name, text in mutants(original):
                if not only.search(name):
                    continue
                path.write_text(text)
                build(tree)
                results.append(first_failing_suite(tree))
                print(f"{path.name}: {name}: {results[-1] or 'NOT NOTICED'}", flush=True)
            path.write_text(original)
    print(f"{sum(map(bool, results))} of {len(results)} changes fail a test.")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
