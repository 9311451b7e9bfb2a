from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from tasks.api.access import AdminView
from tasks.reports import metrics


@extend_schema(exclude=True)
class MetricsView(AdminView):
    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(metrics.exposition(), "text/plain; version=0.0.4; charset=utf-8")
