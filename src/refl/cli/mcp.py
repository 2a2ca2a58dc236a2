from pathlib import Path

from refl.api import Store
from refl.api.proposer_pair import opened_for_agent
from refl.cli.shared import options


def mcp(
    user: options.AgentUser = None, author: options.Author = None, store: options.StoreDir = None
) -> None:
    """Serve recall and proposing over MCP, on stdio. No tool can approve, reject or roll back.

    It reads with `recall`, `context`, `search_sessions` (unreviewed turns), `list_skills`,
    `read_skill` and `proposal_status`, which follows your edits and gives a rejection's reason. It
    proposes with `remember`, `log_learning`, `propose_skill` and `patch_skill`. With `--user`, all
    its memories are that user's.

    Example: `refl mcp --user alice --author my-agent`
    """
    from refl.adapters.mcp import build  # loads the MCP library

    build(opened_for_agent(Store.open(store).root, Path.cwd()), user, author).run()
