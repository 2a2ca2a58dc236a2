"""Runs under Reflexio's Python: makes one call of its client for each line of standard input."""

import asyncio
import inspect
import json
import sys

import requests
from reflexio import ReflexioClient

for line in sys.stdin:
    url, key, method, arguments = json.loads(line)
    assert url.startswith("http://127.0.0.1:")  # with no address, it calls its makers' service
    try:
        result = getattr(ReflexioClient(api_key=key, url_endpoint=url), method)(**arguments)
        result = asyncio.run(result) if inspect.iscoroutine(result) else result
        answer = result if isinstance(result, str) else result.model_dump(mode="json")
    except requests.HTTPError as error:
        answer = {"http": error.response.status_code, **error.response.json()}
    print(json.dumps(answer), flush=True)
