from hosting import claude_transcript, event, hermes_entries, over_mcp, wait_for_worker
from support import SHIP_DOCS, said


def test_every_tool_through_the_real_client(store, keep, ship_docs):
    keep("Deploy to us-west-2.")
    keep("Deploy on Fridays only.", user="bo")
    store.record(said("The staging password rotates on Mondays."))

    async def job(call, client):
        names = {tool.name for tool in (await client.list_tools()).tools}
        assert names == {
            *("recall", "context", "search_sessions", "list_skills", "read_skill", "remember"),
            *("log_learning", "propose_skill", "patch_skill", "proposal_status"),
        }
        assert [h["text"] for h in (await call("recall", query="deploy"))["hits"]] == [
            "Deploy to us-west-2."
        ]
        assert "us-west-2" in await call("context", query="deploy")
        (turn,) = (await call("search_sessions", query="staging rotates"))["hits"]
        assert not turn["reviewed"] and (await call("search_sessions", around=turn["id"]))["hits"]
        assert (await call("list_skills"))["skills"][0]["files"] == ["SKILL.md"]
        assert await call("read_skill", name="ship-docs") == SHIP_DOCS
        assert "does not exist" in await call(
            "read_skill", name="ship-docs", file="../../refl.yaml"
        )
        assert "refused" in await call(
            "propose_skill", name="x", content=SHIP_DOCS, files={"../y": ""}
        )
        assert "not found" in await call(
            "patch_skill", name="ship-docs", old_string="?", new_string=""
        )
        proposed = [
            await call("remember", text="Logs are kept for a month.", quote="keep them a month"),
            await call("log_learning", summary="dot: not found", type="error", fix="Install it."),
            await call("propose_skill", name="other", content=SHIP_DOCS),
            await call("patch_skill", name="ship-docs", old_string="stale", new_string="old"),
        ]
        ids = [each["staged"][0]["id"] for each in proposed]
        assert not (await call("recall", query="logs month"))["hits"]
        assert "No approved skill" in await call("read_skill", name="other")
        edited = store.approve(store.edit(ids[0], "Logs are kept for 30 days.").staged[0].id)[0]
        store.reject(ids[1], reason="too vague")
        assert [await call("proposal_status", id=id) for id in ids[:3]] == [
            {"id": edited.id, "state": "approved", "reason": None},
            {"id": ids[1], "state": "rejected", "reason": "too vague"},
            {"id": ids[2], "state": "pending", "reason": None},
        ]

    over_mcp(job, "--author", "codex")
    assert {change.author for change in store.pending()} == {"codex"}


def test_a_correction_reaches_three_agents_and_its_undo_does_too(store, refl, project, tmp_path):
    for host in ("claude-code", "hermes"):
        refl("connect", host)
    turns = "Add lodash.", "I ran npm install lodash.", "No, we use pnpm, not npm."
    file = claude_transcript(tmp_path / "s1.jsonl", *turns, cwd=project)
    refl("hook", "claude-code", stdin=event("SessionEnd", transcript_path=str(file)))
    wait_for_worker(store)
    (change,) = refl("pending", "--json").json

    async def job(call, _):
        async def served():
            asked = event("UserPromptSubmit", prompt="install it with npm")
            prompt = refl("hook", "claude-code", stdin=asked).out
            start = refl("hook", "claude-code", stdin=event("SessionStart")).out
            through_mcp = await call("recall", query="npm"), await call("context", query="npm")
            return ["pnpm" in str(each) for each in (prompt, start, hermes_entries(), *through_mcp)]

        assert not any(await served())
        refl("approve", change["id"])
        assert all(await served())
        refl("rollback", "--id", change["id"])
        assert not any(await served())

    over_mcp(job)
    refl("verify")


def test_26_another_users_id_is_as_if_it_did_not_exist(store, keep):
    approved = keep("I am on leave until January 15.", user="alice")
    (pending,) = store.remember("I have a hearing on Monday.", "alice").staged

    async def job(call, _):
        async def answers(id):
            superseding = await call("remember", text="I am back.", supersedes=id)
            status = await call("proposal_status", id=id)
            return [each.replace(id, "ID") for each in (superseding, status)]

        for_no_id = await answers("0123abcd")
        assert all("has the id 'ID'" in each for each in for_no_id)
        assert await answers(approved.id[:8]) == await answers(pending.id[:8]) == for_no_id

    over_mcp(job, "--user", "bob")
    assert [each.id for each in store.pending()] == [pending.id]


def test_27_all_that_a_users_server_remembers_is_theirs(store):
    async def job(call, _):
        await call("remember", text="The locker code is 4471.")
        await call("log_learning", summary="The locker jams in winter.")

    over_mcp(job, "--user", "alice")
    assert [each.entry.user for each in store.approve_each(None).approved] == ["alice"] * 2
    assert len(store.recall("locker", user="alice")) == 2
    assert not store.recall("locker") and not store.recall("locker", user="bob")


def test_40_a_skill_of_too_many_files_is_refused(store):
    async def job(call, _):
        files = {f"references/{number}.md": "x" for number in range(2001)}
        return await call("propose_skill", name="ship-docs", content=SHIP_DOCS, files=files)

    assert "over 2000 files" in over_mcp(job) and not store.pending()
