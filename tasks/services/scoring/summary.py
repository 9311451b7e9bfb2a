"""What a run keeps for the dashboards, as JSON."""

from typing import Any

from annoplatform.engine import Fit
from tasks.models import Project
from tasks.services.scoring.evidence import Evidence


def summarise(project: Project, evidence: Evidence, result: Fit) -> dict[str, Any]:
    return {"converged": result.converged, "warnings": list(result.warnings)}
