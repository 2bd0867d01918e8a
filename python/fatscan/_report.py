"""Typed views of the JSON reports. The files in schema/ describe each field."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any, Literal, TypeVar

Verdict = Literal["native", "jit", "partial", "fails", "unknown", "no-code"]
_View = TypeVar("_View", "Target", "Result", "File", "Package", "Finding")


@dataclass(frozen=True)
class Target:
    name: str
    capability: str
    driver: str
    verdict: Verdict
    min_driver: str | None
    machines: list[str]


@dataclass(frozen=True)
class Result:
    """One file or package on one target."""

    capability: str
    verdict: Verdict


@dataclass(frozen=True)
class File:
    path: str
    sass: list[str]
    ptx: list[str]
    results: list[Result]


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    results: list[Result]


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Literal["error", "warning", "note"]
    gates: bool
    path: str | None
    targets: list[Target]
    message: str
    fix: str | None
    kernels: list[str]
    functions: list[str]


def _view(kind: type[_View], record: dict[str, Any], **replaced: object) -> _View:
    values = {**record, **replaced}
    return kind(**{field.name: values[field.name] for field in fields(kind)})


def _results(record: dict[str, Any]) -> list[Result]:
    return [_view(Result, result) for result in record["results"]]


class Report:
    """The result of a check. It is true if targets were given and the check passed."""

    def __init__(self, document: dict[str, Any], text: str) -> None:
        self.json = document
        self.text = text
        self.outcome: Literal["pass", "fail", "undecided"] = document["outcome"]
        self.ok: bool = self.outcome == "pass" and not document["survey"]
        self.targets = [_view(Target, target) for target in document["targets"]]
        self.files = [_view(File, file, results=_results(file)) for file in document["files"]]
        self.packages = [
            _view(Package, package, results=_results(package)) for package in document["packages"]
        ]
        self.findings = [
            _view(
                Finding,
                finding,
                targets=[self.targets[index] for index in finding["targets"]],
            )
            for finding in document["findings"]
        ]

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        """What pytest shows after a failed `assert`. It cuts long lines, so the cause is first."""
        return f"<fatscan {self.summary}>"

    @property
    def summary(self) -> str:
        """The outcome and its first cause, in one line."""
        if self.json["survey"]:
            return "gates nothing: no targets were given"
        causes = [f for f in self.findings if f.gates or f.severity == "error"]
        if self.ok:
            return "pass"
        if not causes:
            return f"{self.outcome}: {self.text.strip().splitlines()[-1]}"
        more = f" (and {len(causes) - 1} more)" if len(causes) > 1 else ""
        return f"{self.outcome}: {causes[0].severity}[{causes[0].rule}] {causes[0].message}{more}"
