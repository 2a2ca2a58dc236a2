import os
import subprocess
import sys
from pathlib import Path

from publishing import drain

BOT = Path(__file__).parents[2] / "examples/service/support_bot.py"


def test_the_example_remembers_what_was_approved_for_that_customer(store, served):
    environment = os.environ | {"REFL_KEY": served.key("agent"), "NO_PROXY": "*"}

    def chat(customer, lines):
        command = [sys.executable, BOT, served.url, customer]
        return subprocess.check_output(command, input=lines, text=True, env=environment)

    chat("ana", "Where is my order?\nAlways answer me in Portuguese.\n")
    drain(store)
    assert "Portuguese" not in chat("ana", "Can I return it?\n")
    (lesson,) = store.pending(user="ana")
    store.approve(lesson.id)
    assert "Portuguese" in chat("ana", "And the refund?\n")
    assert "Portuguese" not in chat("ben", "And the refund?\n")
