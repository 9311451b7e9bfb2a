"""The queries behind dashboards and exports."""
