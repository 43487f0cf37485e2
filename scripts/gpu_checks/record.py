"""Which check last ran on which GPU at which commit, and the manual's part that says so."""

import hashlib
import json
import subprocess
from dataclasses import asdict, dataclass
from fnmatch import fnmatch
from pathlib import Path

from .bench import HERE, ROOT, Result
from .catalogue import CHECKS

PROJECT_RECORD = HERE / "record.json"
MANUAL = ROOT / "docs/gpu.md"
# A bundle has no sources, but these two files, which scripts/bundle writes.
BUNDLED_CHECKSUMS, BUNDLED_COMMIT = HERE / "sources.sha256", HERE / "commit"
SOURCE_FOLDERS = ("analysis", "benchmarks", "configs", "counters", "layers", "support")
START, END = (
    "<!-- scripts/gpu_check writes this part from its record. -->",
    "<!-- End of that part. -->",
)


@dataclass
class Entry:
    """One finished check on one kind of GPU."""

    check: str
    gpu: str
    libraries: str
    commit: str
    date: str
    sources: str  # a digest of those that the check depends on
    results: list[Result]

    def has_failed(self) -> bool:
        return any(result.verdict == "FAILED" for result in self.results)


def read(file: Path) -> list[Entry]:
    try:
        return [
            Entry(**fields | {"results": [Result(**result) for result in fields["results"]]})
            for fields in json.loads(file.read_text())
        ]
    except (ValueError, TypeError, KeyError) as error:
        raise OSError(f"{file} is not a record of gpu_check's: {error}") from error


def write(file: Path, entries: list[Entry]) -> None:
    draft = file.with_suffix(".part")
    draft.write_text(json.dumps([asdict(entry) for entry in entries], indent=1) + "\n")
    draft.replace(file)


def merged(older: list[Entry], newer: list[Entry]) -> list[Entry]:
    by_date = sorted([*older, *newer], key=lambda entry: entry.date)
    latest = {(entry.gpu, entry.check): entry for entry in by_date}
    return [latest[key] for key in sorted(latest)]


def is_bundle() -> bool:
    return BUNDLED_CHECKSUMS.exists()


def source_digests() -> dict[str, str]:
    """By check."""
    if is_bundle():
        lines = (line.split(maxsplit=1) for line in BUNDLED_CHECKSUMS.read_text().splitlines())
        checksums = {name: checksum for checksum, name in lines}
    else:
        files = (file for folder in SOURCE_FOLDERS for file in (ROOT / folder).rglob("*"))
        checksums = {
            str(file.relative_to(ROOT)): hashlib.sha256(file.read_bytes()).hexdigest()
            for file in files
            if file.is_file()
        }

    def digest_of(patterns: tuple[str, ...]) -> str:
        names = sorted(name for name in checksums if any(fnmatch(name, each) for each in patterns))
        return hashlib.sha256("".join(checksums[name] for name in names).encode()).hexdigest()[:16]

    return {name: digest_of(check.sources) for name, check in CHECKS.items()}


def commit() -> str:
    if is_bundle():
        return BUNDLED_COMMIT.read_text().strip()
    command = ["git", "-C", str(ROOT), "describe", "--always", "--dirty", "--exclude=*"]
    try:
        return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).strip()
    except (OSError, subprocess.CalledProcessError):
        return "unknown"


STANDINGS = ("has never run", "has failed or changed", "has run only on other GPUs", "is unchanged")


def standing(check: str, entries: list[Entry], digest: str, gpu: str | None) -> int:
    """An index into STANDINGS."""
    own = [entry for entry in entries if entry.check == check]
    still_true = [entry for entry in own if entry.sources == digest and not entry.has_failed()]
    if not still_true:
        return 1 if own else 0
    return 3 if gpu is None or any(entry.gpu == gpu for entry in still_true) else 2


def by_need(entries: list[Entry], digests: dict[str, str], gpu: str | None) -> list[str]:
    """The main job, and then the checks whose code has not run. Changed code is as unknown as new."""
    first, *rest = CHECKS
    need = {name: max(1, standing(name, entries, digests[name], gpu)) for name in rest}
    return [first, *sorted(rest, key=lambda name: need[name])]


def table(*rows: tuple[str, ...]) -> str:
    header, *body = ([cell.replace("|", "\\|").replace("\n", " ") for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *body])


def manual_part(entries: list[Entry]) -> str:
    def last_runs(check: str) -> str:
        own = [entry for entry in entries if entry.check == check]
        return "; ".join(f"{entry.gpu}, at `{entry.commit}`" for entry in own) or "**Never**"

    checks = [(f"`{name}`", check.does, last_runs(name)) for name, check in CHECKS.items()]
    parts = [table(("Check", "What it does", "Last run"), *checks)]
    for gpu, libraries in sorted({(entry.gpu, entry.libraries) for entry in entries}):
        found = [
            (
                f"`{entry.check}`",
                result.check,
                "**Failed:** " * (result.verdict == "FAILED") + result.found,
            )
            for entry in entries
            if (entry.gpu, entry.libraries) == (gpu, libraries)
            for result in entry.results
            if result.verdict != "skipped"
        ]
        parts += [f"### {gpu}, with {libraries}", table(("Check", "Of", "Found"), *found)]
    return "\n\n".join([START, *parts, END])


def adopt(newer: list[Entry]) -> None:
    """Into the project's record and its manual. A test double's figures are made up, and stay out."""
    real = [entry for entry in newer if "test double" not in entry.gpu.lower()]
    entries = merged(read(PROJECT_RECORD), real)
    before, start, rest = MANUAL.read_text().partition(START)
    _, end, after = rest.partition(END)
    if not (start and end):
        raise OSError(f"{MANUAL} lacks the comments around the part that gpu_check writes")
    write(PROJECT_RECORD, entries)
    MANUAL.write_text(before + manual_part(entries) + after)
