"""A project's tabs: each section's pages, by title and route name."""

PROJECT = {
    "Overview": {"Overview": "project", "Model": "model"},
    "Items": {
        "Items": "items",
        "Adjudication": "adjudication",
        "Random sample": "sample",
    },
    "Workers": {
        "Workers": "workers",
        "Invitations": "invitations",
        "Decisions": "decisions",
    },
    "Pay": {
        "Pay": "pay",
    },
    "Results": {
        "Export": "exports",
        "Training data": "training",
        "Evaluate": "evaluate",
        "Audit": "audit",
        "Data card": "data-card",
    },
    "Set-up": {
        "Checklist": "setup",
        "Upload": "upload",
        "Task": "task-settings",
        "Labels and reward": "work-settings",
        "Quality": "quality",
        "Planner": "planner",
        "Versions": "instruction-versions",
    },
}
