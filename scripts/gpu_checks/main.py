"""Runs the checks within a time limit, and prints one table."""

import argparse
import json
import math
import sys
import time
from datetime import datetime, timezone
from pathlib import Path

from . import record
from .bench import LAUNCHER, Bench, CheckError, MissingToolError, OutOfTimeError, Result
from .catalogue import CHECKS

SPARE_SECONDS = 10  # for the table, and for a process that is slow to die


def run_check(name: str, folder: Path, deadline: float, sources: str) -> tuple[list[Result], bool]:
    """Also says whether it came to its end, and so need not run again."""
    check = CHECKS[name]
    start = time.monotonic()
    own_deadline = start + check.most_seconds
    results: list[Result] = []
    try:
        for result in check.run(Bench(folder, min(deadline, own_deadline), sources)):
            results.append(result)  # noqa: PERF402 - those before an error are kept
    except MissingToolError as error:
        return [*results, Result(name, "skipped", str(error))], False
    except OutOfTimeError as error:
        if deadline < own_deadline:
            return [*results, Result(name, "skipped", "there was no time for it")], False
        results.append(Result(name, "FAILED", f"it did not end in {check.most_seconds} s; {error}"))
    except CheckError as error:
        results.append(Result(name, "FAILED", str(error)))
    except Exception as error:  # noqa: BLE001 - another tool's output may be anything
        results.append(Result(name, "FAILED", repr(error)))
    print(f"gpu_check: {name} took {time.monotonic() - start:.0f} s", file=sys.stderr, flush=True)
    return results, True


def table_of(results: list[Result]) -> str:
    lines = [("Check", "Verdict", "Goal", "Found")]
    lines += [(result.check, result.verdict, result.goal, result.found) for result in results]
    widths = [max(len(line[column]) for line in lines) for column in range(3)]
    return "\n".join("  ".join([*map(str.ljust, line, widths), line[3]]) for line in lines)


def identify_gpu(folder: Path) -> tuple[str, str]:
    """Its name and its libraries. In a checkout this builds, which has no time limit."""
    command = [LAUNCHER, "--device=cuda", "--layer={op: relu, input: [8]}", "--counters=off"]
    command += ["--benchmark_dry_run", "--benchmark_format=json"]
    context = json.loads(Bench(folder, math.inf).output_of("gpu", command))["context"]
    libraries = ", ".join(f"{name} {version}" for name, version in context["versions"].items())
    return context["device"]["name"], libraries


def run_checks(wanted: list[str], folder: Path, minutes: float) -> list[Result]:
    """Goes on from what the folder holds. Checks that are named run again."""
    own_record = folder / "record.json"
    if not own_record.exists():
        if any(folder.iterdir()):
            raise OSError(f"{folder} holds other files than gpu_check's; give another --out")
        record.write(own_record, [])
    done = record.read(own_record)
    gpu, libraries = identify_gpu(folder)
    digests = record.source_digests()
    commit = record.commit()
    same = {
        entry.check: entry
        for entry in done
        if (entry.gpu, entry.libraries, entry.sources) == (gpu, libraries, digests.get(entry.check))
    }
    deadline = time.monotonic() + 60 * minutes - SPARE_SECONDS
    results: list[Result] = []
    try:
        for name in record.by_need(record.read(record.PROJECT_RECORD), digests, gpu):
            if wanted and name not in wanted:
                continue
            if name in same and not wanted:
                results += same[name].results
                continue
            found, has_ended = run_check(name, folder, deadline, digests[name])
            results += found
            if has_ended:
                now = datetime.now(timezone.utc).isoformat(timespec="seconds")
                entry = record.Entry(name, gpu, libraries, commit, now, digests[name], found)
                done = record.merged(done, [entry])
                record.write(own_record, done)
    except KeyboardInterrupt:
        results.append(Result("the rest", "skipped", "interrupted"))
    if not record.is_bundle():
        record.adopt(done)
    return results


def print_standings() -> None:
    entries, digests = record.read(record.PROJECT_RECORD), record.source_digests()
    for name in record.by_need(entries, digests, None):
        print(f"{name:12} {record.STANDINGS[record.standing(name, entries, digests[name], None)]}")


def parse_arguments(parser: argparse.ArgumentParser) -> argparse.Namespace:
    parser.add_argument("checks", nargs="*", metavar="CHECK", help=f"of {', '.join(CHECKS)} [all]")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("gpu_check_results"),
        metavar="DIR",
        help="for logs and records; a second run goes on from there [%(default)s]",
    )
    parser.add_argument("--minutes", type=float, default=8, help="the time limit [%(default)s]")
    parser.add_argument(
        "--list", action="store_true", help="print the checks in order, and what is known of each"
    )
    parser.add_argument(
        "--adopt", type=Path, metavar="DIR", help="add a bundle's results to this checkout's record"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.checks) - set(CHECKS):
        parser.error(f"no check is called {', '.join(sorted(unknown))}")
    if not arguments.minutes >= 0:
        parser.error("--minutes takes a number from 0 up")
    if arguments.adopt and record.is_bundle():
        parser.error("--adopt is for a checkout, and this is a bundle")
    return arguments


def main() -> int:
    parser = argparse.ArgumentParser(
        description="Checks layer_bench on this GPU: the main job, and then what is least known. "
        "It changes no setting of the GPU.",
        epilog="Exit status: 0 if nothing FAILED, though goals may be missed; else 1.",
    )
    arguments = parse_arguments(parser)
    try:
        if arguments.adopt:
            record.adopt(record.read(arguments.adopt / "record.json"))
        if arguments.list:
            print_standings()
        if arguments.adopt or arguments.list:
            return 0
        folder = arguments.out.resolve()
        folder.mkdir(parents=True, exist_ok=True)
        results = run_checks(arguments.checks, folder, arguments.minutes)
    except OSError as error:
        parser.error(str(error))
    except CheckError as error:
        results = [Result("gpu", "FAILED", str(error))]
    (folder / "table.txt").write_text(table_of(results) + "\n")
    print(f"{table_of(results)}\n\nThe logs and records are in {arguments.out}.")
    if any(result.verdict == "skipped" for result in results):
        print("The same command goes on with the checks that were skipped.")
    return int(any(result.verdict == "FAILED" for result in results))
