"""`claude` as a text model."""

from pathlib import Path

from refl.models.client import SYSTEM, Client, json_of
from refl.models.command import Finished
from refl.models.interface import Completion

_ARGUMENTS = [
    *("-p", "--no-session-persistence", "--strict-mcp-config", "--tools", ""),
    *("--settings", '{"disableAllHooks": true}', "--system-prompt", SYSTEM),
    *("--output-format", "json"),
]
# Variables, because a version that does not know one ignores it, and would refuse a flag.
_VARIABLES = {
    "CLAUDE_CODE_SAFE_MODE": "1",  # no CLAUDE.md, skills or plugins
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # else `@path` in a transcript sends that file along
}


class Claude(Client):
    def _answer(self, script: str, folder: Path) -> Completion:
        done = self._run(_ARGUMENTS, script, folder, _VARIABLES)
        result = json_of(done.output)
        if isinstance(result, list) and result:  # with the setting `verbose`, every event
            result = result[-1]
        if not isinstance(result, dict) or result.get("type") != "result":
            return Completion(done.checked().output)
        text, usage = str(result.get("result") or ""), result.get("usage") or {}
        Finished(done.status or int(bool(result.get("is_error"))), "", text).checked()
        tokens = sum(n for key, n in usage.items() if key.endswith("put_tokens") and type(n) is int)
        return Completion(text, tokens=tokens)
