"""OSV's API. It is told the names and pinned versions of the packages, and nothing else."""

import os
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

import requests

from refl import http
from refl.scan.advisories.lookup import WAIT, Data, Lookup, Query
from refl.scan.advisories.record import Advisory, Package, read_record

_ADDRESS = "https://api.osv.dev"
_BATCH = 1000  # the API's limit
_MOST_PAGES = 100
_ERRORS = (requests.RequestException, ValueError, LookupError, TypeError, AttributeError)


def look_up(queries: Collection[Query]) -> Lookup:
    address = (os.environ.get("REFL_OSV_API") or _ADDRESS).rstrip("/")
    result, failures = Lookup(), list[Exception]()

    def fetch(id: str) -> list[Advisory] | None:
        if len(failures) > 8:  # the service is down: do not wait for each of the rest
            return None
        try:
            record = _json(session.get(f"{address}/v1/vulns/{quote(id, '')}", timeout=WAIT))
            if record["id"] != id:
                raise ValueError("another record")
            return read_record(record)
        except _ERRORS as error:
            failures.append(error)
            return None

    with http.session(address, retries=2) as session, ThreadPoolExecutor(8) as pool:
        try:
            ids = _ids(session, address, queries)
        except _ERRORS as error:
            failures.append(error)
        else:
            every = sorted({id for each in ids.values() for id in each})
            records = dict(zip(every, pool.map(fetch, every), strict=True))
            for found in records.values():
                result.add([each for each in found or () if each.package in ids])
            result.complete = {p for p in ids if all(records[id] is not None for id in ids[p])}
            result.data = Data(http.without_credentials(address), datetime.now(UTC).date())
    if failures:
        result.problems.append(
            f"The OSV API failed at {http.explain(address, failures[0])}. "
            "Try again, or give --advisories DIR."
        )
    return result


def _ids(
    session: requests.Session, address: str, queries: Collection[Query]
) -> dict[Package, set[str]]:
    ids: dict[Package, set[str]] = {query.package: set() for query in queries}
    waiting: list[tuple[Package, dict[str, Any]]] = [
        (package, {"package": package._asdict()} | ({"version": version} if version else {}))
        for package, version in sorted(queries, key=str)
    ]
    for _ in range(_MOST_PAGES + len(waiting) // _BATCH):
        batch, waiting = waiting[:_BATCH], waiting[_BATCH:]
        body = {"queries": [query for _, query in batch]}
        answer = _json(session.post(f"{address}/v1/querybatch", json=body, timeout=WAIT))
        for (package, query), page in zip(batch, answer["results"], strict=True):
            ids[package].update(each["id"].strip() for each in page.get("vulns") or ())
            if token := page.get("next_page_token"):
                waiting.append((package, query | {"page_token": token}))
        if not waiting:
            return ids
    raise ValueError("the pages never end")


def _json(answer: requests.Response) -> Any:
    answer.raise_for_status()
    return answer.json()
