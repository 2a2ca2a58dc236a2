"""`codex` as a text model."""

import json
import re
import threading
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from refl.errors import Failed
from refl.models.client import SYSTEM, Client, json_of
from refl.models.interface import Completion, Prompt
from refl.notices import notify

_ARGUMENTS = ["exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"]
_VARIABLES = {"CODEX_EXEC_SERVER_URL": "none"}  # no machine to run anything on
_FEATURES = (
    *("hooks", "plugins", "apps", "memories", "multi_agent", "multi_agent_v2", "shell_tool"),
    *("view_image", "image_generation", "goals", "sleep_tool", "tool_suggest", "code_mode"),
    *("code_mode_only", "request_permissions_tool", "standalone_web_search", "token_budget"),
    *("current_time_reminder", "send_message_to_user_async", "context_management", "config_tools"),
    *("agent_message_board", "artifact", "deferred_executor", "shell_snapshot"),
)
_OVERRIDES = [
    'web_search="disabled"',
    "notify=[]",
    'developer_instructions=""',
    "skills.include_instructions=false",
    "tools.experimental_request_user_input.enabled=false",
    "tools.update_plan.enabled=false",
    "project_doc_max_bytes=0",
    "include_environment_context=false",
    "include_permissions_instructions=false",
    "include_collaboration_mode_instructions=false",
]
# Codex's catalog gives each model tools of its own, which no setting turns off.
_NO_TOOLS: dict[str, Any] = {
    "tool_mode": None,
    "multi_agent_version": None,
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}


class CodexExec(Client):
    def __init__(self, home: Path, settings: Mapping[str, Any]) -> None:
        super().__init__("codex", settings)
        self._home = home
        self._set_up: tuple[list[str], str | None] | None = None
        self._looking = threading.Lock()

    def complete(self, prompt: Prompt, inputs: Sequence[str]) -> list[Completion]:
        """`$name` would attach that skill. A reply that copies JSON's escape has the `$` again."""
        escaped = [re.sub(r"\$(?=[A-Za-z])", r"\\u0024", text) for text in inputs]
        return super().complete(prompt, escaped)

    def _answer(self, script: str, folder: Path) -> Completion:
        with self._looking:
            self._set_up = self._set_up or (self._all_off(folder), self._catalog(folder))
        all_off, catalog = self._set_up
        arguments = [*_ARGUMENTS, *all_off]
        files = {"model_instructions_file": SYSTEM, "model_catalog_json": catalog}
        for key, text in files.items():
            if text:
                (folder / key).write_text(text, "utf-8")
                arguments += ["-c", f"{key}={_toml(str(folder / key))}"]
        done = self._run([*arguments, "-"], script, folder, _VARIABLES).checked()
        used = re.findall(r"(?m)^tokens used\n(.+)", done.errors)
        return Completion(done.output, tokens=int("0" + re.sub(r"\D", "", "".join(used[-1:]))))

    def _all_off(self, folder: Path) -> list[str]:
        """Codex refuses the name of a feature that its version lacks, so it is asked for them."""
        known = self._run(["features", "list"], "", folder).checked().output.split()
        features = _each_after("--disable", [name for name in _FEATURES if name in known])
        # An empty table would only be merged with the person's, so each server is named.
        servers = sorted(self._servers(folder, features))
        off = ", ".join(f"{_toml(name)}={{enabled=false}}" for name in servers)
        return features + _each_after("-c", [*_OVERRIDES, f"mcp_servers={{{off}}}"])

    def _servers(self, folder: Path, flags: list[str]) -> set[str]:
        """Codex is asked, since it also knows the servers that an administrator set up."""
        arguments = ["mcp", "list", "--json", *flags]
        listed = json_of(self._run(arguments, "", folder).checked().output)
        if isinstance(listed, list):
            return {str(each["name"]) for each in listed}
        file = self._home / "config.toml"
        try:
            return set(tomllib.loads(file.read_text("utf-8")).get("mcp_servers", ()))
        except FileNotFoundError:
            return set()
        except (OSError, ValueError):
            raise Failed(f"{file} cannot be read", "Correct it.") from None

    def _catalog(self, folder: Path) -> str | None:
        listed = json_of(self._run(["debug", "models"], "", folder).output)
        with suppress(LookupError, TypeError):
            return json.dumps({"models": [model | _NO_TOOLS for model in listed["models"]]})
        notify("`codex debug models` lists no models, so Codex may keep some of its own tools.")
        return None


def _toml(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _each_after(flag: str, values: list[str]) -> list[str]:
    return [word for each in values for word in (flag, each)]
