"""What the commands give."""

import html
import io
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .options import FilePath, flags_of
from .program import PREFIX, call, output_of

if TYPE_CHECKING:
    import pandas

Row = dict[str, Any]

# A module may be named "0" or "NA".
TEXT_COLUMNS = ("layer_name", "module", "network", "kernel", "engine", "point")


class Run:
    """A run file in memory. docs/results.md explains its fields."""

    def __init__(self, json_text: str, csv_text: str) -> None:
        self._json = json_text
        self._csv = csv_text
        file = json.loads(json_text)
        self.context: Row = file["context"]
        self.rows: list[Row] = file["benchmarks"]

    @property
    def errors(self) -> dict[str, str]:
        """The message of each case that failed."""
        failed = [row for row in self.rows if row.get("error_occurred")]
        return {row["layer"]["case"]: row["error_message"] for row in failed}

    def to_pandas(self) -> "pandas.DataFrame":
        """With the columns of the CSV."""
        import pandas

        types = dict.fromkeys(TEXT_COLUMNS, str)
        text = io.StringIO(self._csv)
        frame = pandas.read_csv(text, dtype=types, keep_default_na=False, na_values=[""])
        return frame[frame["run_type"] != "view"]

    def save(self, file: FilePath, *, force: bool = False) -> None:
        """As JSON, or in the format that the file's extension names."""
        with self._as_file() as own:
            finished = call("merge", own, *flags_of({"output": file, "force": force}))
        # Its status is also 1 for a run with error rows.
        if finished.status != 0 and not finished.said.startswith(f"{PREFIX}{file} has "):
            raise finished.error()

    def html(self, file: FilePath, *, force: bool = False) -> None:
        with self._as_file() as own:
            output_of("report", own, *flags_of({"html": file, "force": force}))

    def __repr__(self) -> str:
        with self._as_file() as own:
            return output_of("report", own)

    def _repr_html_(self) -> str:
        """In a frame, which keeps the page's style from the notebook."""
        with self._as_file() as own:
            self.html(own.with_suffix(".html"))
            page = html.escape(own.with_suffix(".html").read_text("utf-8"))
        style = "width: 100%; height: 700px; border: 0"
        return f'<iframe sandbox="allow-scripts allow-downloads" style="{style}" srcdoc="{page}"></iframe>'

    @contextmanager
    def _as_file(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="layer_bench.") as folder:
            file = Path(folder, "run.json")
            file.write_text(self._json, "utf-8")
            yield file


class Table:
    """What a command prints under --format json."""

    def __init__(self, json_text: str) -> None:
        self.data: Row = json.loads(json_text)
        self.rows: list[Row] = self.data["rows"]
        self.totals: Row = self.data.get("totals", {})

    def __repr__(self) -> str:
        return f"<Table of {len(self.rows)} rows, with the totals {self.totals}>"

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(self.rows)


class Comparison(Table):
    @property
    def gate(self) -> str:
        return str(self.data["gate"])

    @property
    def passed(self) -> bool:
        """False if anything regressed or failed, and also if the gate is undecided."""
        return self.gate == "passed"

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        doubts = [
            f"{row['case']}: {row['verdict']}" for row in self.rows if row["verdict"] != "same"
        ]
        return f"<Comparison {self.gate}{''.join('; ' + each for each in doubts[:10])}>"
