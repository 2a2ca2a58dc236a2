"""The round trip with Hermes itself, which `make test-hermes` installs apart from refl."""

import json
import subprocess
from pathlib import Path

import pytest

from support import SHIP_DOCS, texts

PYTHON = Path(__file__).parents[2] / ".venv/hermes/bin/python"
PRELUDE = """
import json
from tools.memory_tool import MemoryStore, memory_tool
from tools.skill_manager_tool import skill_manage
from tools.skills_tool import skills_list, skill_view
memories = MemoryStore()
memories.load_from_disk()
def memory(action, **fields):
    assert json.loads(memory_tool(action, store=memories, **fields))["success"]
def skill(action, name, **fields):
    assert json.loads(skill_manage(action, name, **fields))["success"]
"""
pytestmark = pytest.mark.skipif(not PYTHON.exists(), reason="`make test-hermes` installs Hermes")


def hermes(code):
    script = f"{PRELUDE}\nresult = None\n{code}\nprint(json.dumps(result))"
    done = subprocess.run([PYTHON, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_what_hermes_wrote_is_reviewed_and_served_back(store, keep, home):
    hermes(f"""
memory("add", content="The API is on port 7010.")
memory("add", target="user", content="Ana likes tabs.")
skill("create", "ship-docs", category="docs", content={SHIP_DOCS!r})""")
    store.approve(*[change.id for change in store.import_host("hermes").staged])
    assert not store.connect("hermes").staged
    kept = keep("Use pnpm.\n\nNever npm.")
    assert "Never npm." in hermes("result = memories.format_for_system_prompt('memory')")
    hermes("""
memory("replace", old_text="7010", content="The API is on port 7444.")
skill("patch", "ship-docs", old_string="make docs", new_string="make havoc")""")
    skill, memory = store.sync().staged
    store.approve(memory.id)
    store.reject(skill.id)
    store.rollback(kept.id)
    entries, text = hermes("result = memories.memory_entries, skill_view('ship-docs')")
    assert entries == texts(store.recall("API")) == ["The API is on port 7444."]
    assert "make docs" in text and not list(home.glob(".hermes/memories/*.bak*"))


def test_hermess_own_gate_and_its_mcp_client(store, ship_docs, home):
    (home / ".hermes").mkdir()
    gates = "memory: {write_approval: true}\nskills: {write_approval: true}\n"
    (home / ".hermes/config.yaml").write_text(gates)
    store.connect("hermes")
    tools = hermes("""
memory("add", content="Use pnpm.")
skill("patch", "ship-docs", old_string="stale", new_string="old")
from tools import mcp_tool
result = mcp_tool.discover_mcp_tools()
mcp_tool.shutdown_mcp_servers()""")
    assert any(name.endswith("recall") for name in tools)
    store.approve(*[change.id for change in store.sync().staged])
    entries, text = hermes("result = memories.memory_entries, skill_view('ship-docs')")
    assert entries == ["Use pnpm."] and "can be old" in text
    assert not list(home.glob(".hermes/pending/*/*.json"))
