"""A fit's findings, with its classes under other names."""

from collections.abc import Mapping

from annoplatform.analysis.results import Row

# These have the names within sentences and headings, so they wait for the next fit.
_IN_WORDS: Row = {
    "fit_check": None,
    "convergence": None,
    "draws": None,
    "details": {},
    "warnings": [],
}


def renamed_findings(found: Row, names: Mapping[str, str]) -> Row:
    """`names` has a name of its own for each of the fit's classes."""
    if not found or all(old == new for old, new in names.items()):
        return found
    renamed = found | {key: empty for key, empty in _IN_WORDS.items() if found.get(key)}
    renamed["classes"] = [names[name] for name in found["classes"]]
    renamed["positive"] = names.get(found["positive"])
    renamed["prevalence"] = {names[name]: share for name, share in found["prevalence"].items()}
    if gold := found.get("gold"):
        rows = [
            row | {key: names.get(row[key], row[key]) for key in ("gold", "label")}
            for row in gold["suspect"]
        ]
        renamed["gold"] = gold | {"suspect": rows}
    return renamed
