import subprocess
import sys

import service_faults


def test_a_very_small_run_of_the_trial(postgres_server):
    """The fixture skips this where there is no PostgreSQL. The trial starts a server of its own."""
    sizes = ["--sessions", "40", "--users", "8", "--faults", "6"]
    command = [sys.executable, service_faults.__file__, *sizes]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "API killed 2, worker killed 2, restart 1, crash 1" in done.stdout
    assert done.stdout.count(": met") == 3
