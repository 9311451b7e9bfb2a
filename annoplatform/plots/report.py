"""report.html: one file that needs no network and no server."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path

import jinja2

from annoplatform.plots import checks, statements, tables, workers
from annoplatform.plots.panels import Record, shortened
from annoplatform.plots.sections import Section, agreement_section, model_sections, present

ASSETS = Path(__file__).with_name("assets")
_MAX_TABLE_ROWS = 300


def plotly_folder() -> Path:
    """Where plotly's wheel keeps plotly.min.js. Finding it does not import plotly."""
    spec = find_spec("plotly")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("plotly")
    return Path(spec.origin).with_name("package_data")


def render_report(
    title: str,
    summary: Record,
    worker_rows: Sequence[Record],
    *,
    notes: Iterable[str] = (),
) -> str:
    """summary: the fit's findings; notes: on the input."""
    sections = present(
        Section(
            "Corpus",
            " ".join(notes),
            statements.corpus_stats(summary),
            present(checks.item_confidence(summary)),
        ),
        _workers(summary, worker_rows),
        _confusions(summary),
        agreement_section(summary),
        *model_sections(summary),
    )
    paths = (plotly_folder() / "plotly.min.js", ASSETS / "figures.js")
    scripts = [path.read_text(encoding="utf-8") for path in paths]
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS), autoescape=True, trim_blocks=True
    )
    return environment.get_template("report.html").render(
        title=title,
        subtitle=(
            f"{summary['labels']:,} labels on {summary['items']:,} items from "
            f"{summary['workers']:,} workers, scored by the model “{summary['model']}”."
        ),
        warnings=statements.warnings(summary),
        sections=sections,
        scripts=scripts,
        script_hashes=" ".join(map(_content_hash, scripts)),
    )


def _workers(summary: Record, rows: Sequence[Record]) -> Section:
    scatter = workers.sensitivity_specificity(rows, summary["pool"])
    shown = workers.busiest(rows, _MAX_TABLE_ROWS)
    caption = "The busiest come first. workers.csv has every worker, and more columns."
    return Section(
        "Workers",
        stats=statements.pool_stats(summary),
        panels=present(
            scatter or workers.accuracy_against_volume(rows),
            workers.worker_intervals(rows),
            workers.accuracy_against_speed(rows),
        ),
        tables=[tables.worker_table(shown, caption)] if shown else [],
    )


def _confusions(summary: Record) -> Section:
    return Section(
        "Confusion matrices",
        "Each row is a true class, and shows the labels that its items were given. "
        "Cells off the diagonal are the mistakes.",
        panels=[
            workers.confusion_matrix(
                "All workers"
                if entry["worker"] is None
                else f"Worker {shortened(entry['worker'], 60)}",
                f"{entry['n_labels']:,} labels",
                summary["classes"],
                entry["matrix"],
            )
            for entry in summary.get("confusions") or []
            if summary["workers"] or entry["worker"] is None
        ],
        small=len(summary["classes"]) <= 6,
    )


def _content_hash(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
