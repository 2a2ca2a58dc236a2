import logging
import signal
import socket
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

import httpx2
import pytest

from postgres import PASSWORD
from refl.cli.serve import _warn
from refl.errors import BadInput, Failed
from refl.notices import notify
from refl.serve import require_extra, running
from refl.serve.app import create_app
from refl.serve.guard import router_for
from refl.serve.keys import Keys
from refl.serve.log import Lines
from service import as_command, in_thread, ok


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_the_command_logs_no_words_and_finishes_its_requests(store, tmp_path, stop):
    log = tmp_path / "log"
    with log.open("w") as file, as_command(store.root, stderr=file) as served:
        key = served.key("agent", name="Zelda")
        ok(served.client(key).post("/v1/memories", json={"text": "Zebra.", "user": "zoe"}))
        ok(served.reviewer().get("/v1/changes/zebra?user=zoe"), 422)
        ok(served.client("zulu").get("/zebra"), 404)

        body, url = b'{"query": "zebra"}', httpx2.URL(served.url)
        head = f"Authorization: Bearer {key}\r\nContent-Length: {len(body)}\r\nExpect: 100-continue"
        with socket.create_connection((url.host, url.port), 60) as connection:
            connection.sendall(f"POST /v1/recall HTTP/1.1\r\nHost: a\r\n{head}\r\n\r\n".encode())
            assert b"100 Continue" in connection.recv(999)
            served.process.send_signal(stop)
            connection.sendall(body)
            assert b"200 OK" in connection.recv(999)
        assert served.process.wait() == 0

    first, *lines = log.read_text().splitlines()
    assert "no keys yet" in first
    assert [" ".join(line.split()[2:5]) for line in lines if " request=" in line] == [
        "POST /v1/memories 200",
        "GET /v1/changes/{id} 422",
        "GET unknown 404",
        "POST /v1/recall 200",
    ]
    assert not any(word in log.read_text().lower() for word in ("zebra", "zoe", "zelda", "zulu"))
    assert key not in log.read_text()


def test_a_failure_reaches_the_log_and_an_agent_without_its_words(store, caplog):
    router = router_for("either")
    errors = {
        "crash": KeyError("zebra"),
        "disk": OSError(28, "No space left on device", "/srv/zebra"),
        "failed": Failed("git said zebra", "Try again."),
        "damaged": BadInput(f"{store.root}/zebra is damaged", "Delete it."),
        "theirs": BadInput("memories/users/zebra/1.md has a hand edit", "Undo it."),
    }

    @router.get("/fail/{kind}")
    def fail(kind: str):
        notify("zebra is odd")
        logging.getLogger("library").error("zebra %s", "zebra")
        raise errors[kind] from ValueError("zebra")

    with in_thread(store, routers=[router]) as served:
        answers = [served.agent("ann").get(f"/fail/{kind}") for kind in errors]
        assert "zebra" in ok(served.reviewer().get("/fail/damaged"), 503)["message"]
    assert [each.status_code for each in answers] == [500, 503, 503, 503, 422]
    assert not any("zebra" in each.text for each in answers)

    log = "\n".join(map(Lines().format, caplog.records))
    assert "zebra" not in log
    assert answers[0].headers["x-request-id"] in log
    for kept in ("KeyError", "ValueError", "No space left", "test_operating.py", "in fail"):
        assert kept in log
    assert "git said zebra" in "\n".join(map(Lines(with_text=True).format, caplog.records))


def test_warnings_and_threads_failures_lose_their_words_too():
    script = """
import threading, warnings
from refl.serve import log
log.set_up()
warnings.warn("zebra")
thread = threading.Thread(target=int, args=["zebra"])
thread.start(), thread.join()
int("zebra")
"""
    log = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "zebra" not in log
    assert (log.count("WARNING"), log.count("ValueError")) == (1, 2)


def test_metrics_count_by_template_and_show_the_queues(backend, store, served, reviewer):
    store.remember("Likes tea.", user="zoe")
    for id in ("one", "two"):
        reviewer.get(f"/v1/changes/{id}")
    text = served.client().get("/metrics").text
    assert 'refl_requests_total{method="GET",route="/v1/changes/{id}",status="404"} 2.0' in text
    assert "refl_pending_changes 1.0" in text
    assert 'refl_jobs{status="queued"} 0.0' in text


def test_a_process_without_its_store_is_live_and_not_ready(store, served):
    client = served.client()
    ok(client.get("/health/ready"))
    (store.root / "refl.yaml").write_text("[")
    ok(client.get("/health"))
    assert str(store.root) not in ok(client.get("/health/ready"), 503)["message"]


def test_a_process_is_ready_again_when_its_database_is(on_postgres, postgres_server, served, agent):
    ok(agent.get("/health/ready"))
    with postgres_server.down():
        ok(agent.get("/health/ready"), 503)
        refused = agent.post("/v1/memories", json={"text": "Likes tea."})
        assert "postgres" not in ok(refused, 503)["message"]
        assert refused.headers["retry-after"]
        assert "refl_requests_total" in agent.get("/metrics").text
    ok(agent.get("/health/ready"))


def test_what_keeps_it_from_starting_is_one_line(store, refl, tmp_path):
    with running.listening("127.0.0.1", 0) as taken:
        for options, cause in [
            (("--port", taken.getsockname()[1]), "is in use"),
            (("--database", "mysql://me:zebra@127.0.0.1/db"), "not a PostgreSQL URL"),
            (("--tls-cert", tmp_path / "none.pem"), "No such file"),
        ]:
            (line,) = refl("serve", *options, code=2).err.splitlines()
            assert cause in line
            assert "zebra" not in line


def test_a_wrong_password_is_not_printed(store, refl, database):
    err = refl("serve", "--database", database.replace(PASSWORD, "zebra"), code=2).err
    assert "authentication failed" in err
    assert "zebra" not in err


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(BadInput, match=r"uvicorn.*pip install.*\[serve\]"):
        require_extra()


def test_a_part_that_cannot_start_stops_the_service_with_its_own_error(store):
    @asynccontextmanager
    async def lifespan(_):
        raise BadInput("No queue", "Make one.")
        yield

    app = create_app(store, routers=[router_for("anyone", lifespan=lifespan)])
    with running.listening("127.0.0.1", 0) as listener, pytest.raises(BadInput, match="No queue"):
        running.Server(app).run([listener])


def test_a_stop_answers_a_publisher_who_is_waiting_for_a_job(store):
    body = {"user_id": "ana", "session_id": "s", "interaction_data_list": [{"content": "Hello"}]}
    with as_command(store.root, "--workers", "0") as served, ThreadPoolExecutor() as pool:
        agent, reviewer = served.agent(), served.reviewer()
        waiting = pool.submit(agent.post, "/api/publish_interaction?wait_for_response=1", json=body)
        while not (ok(reviewer.get("/v1/sessions")) or waiting.done()):
            pass
        served.process.terminate()
        assert ok(waiting.result())["learning_status"] == "deferred"


def test_it_serves_https(store, tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    options = "-x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", "req", *options.split(), "-out", cert, "-keyout", key], check=True)
    with as_command(store.root, "--tls-cert", cert, "--tls-key", key) as served:
        assert served.url.startswith("https://")
        trust = ssl.create_default_context(cafile=cert)
        ok(httpx2.get(f"{served.url}/health", verify=trust, trust_env=False))


def test_it_warns_of_no_tls_beyond_this_machine_and_of_no_git_identity(store, home, capsys):
    Keys(store.root).add("bot", "agent")
    _warn(store, is_exposed=False)
    assert capsys.readouterr().err == ""
    (home / ".gitconfig").unlink()
    _warn(store, is_exposed=True)
    exposed, identity = capsys.readouterr().err.splitlines()
    assert "--tls-cert" in exposed
    assert "git identity" in identity
