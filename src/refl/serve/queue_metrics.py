"""What waits for a worker or for a reviewer. Every process of a service gives the same figures."""

import logging
from collections.abc import Iterator
from datetime import UTC, datetime

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from refl.learn.jobs import open_queue
from refl.propose.workspace import Workspace
from refl.serve.log import described
from refl.store.inbox import Wanted
from refl.store.layout import Layout

_log = logging.getLogger(__name__)


class QueueMetrics(Collector):
    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    def collect(self) -> Iterator[Metric]:
        try:
            found = self._read()
        except Exception as error:  # the requests' metrics are wanted most when something is down
            _log.warning("The queues could not be counted: %s", described(error))
            found = []
        yield GaugeMetricFamily("refl_queues_up", "Whether the queues could be read.", bool(found))
        yield from found

    def _read(self) -> list[Metric]:
        with open_queue(self._layout) as queue:
            counts, oldest = queue.counts(), queue.page("queued", None, most=1)
        with Workspace(self._layout) as workspace:
            pending = workspace.inbox.count(Wanted())
        jobs = GaugeMetricFamily("refl_jobs", "Published sessions.", labels=["status"])
        for status, count in counts.items():
            jobs.add_metric([status], count)
        now = datetime.now(UTC)
        waited = now - (datetime.fromisoformat(oldest[0].received) if oldest else now)
        return [
            jobs,
            GaugeMetricFamily(
                "refl_oldest_job_seconds", "The age of the oldest queued.", waited.total_seconds()
            ),
            GaugeMetricFamily("refl_pending_changes", "Changes that await review.", pending),
        ]
