from service import ok


def test_a_memory_is_recalled_only_between_its_approval_and_its_undo(agent, reviewer):
    def recalled():
        return [hit["text"] for hit in ok(agent.post("/v1/recall", json=asked))]

    asked, text = {"query": "window seats", "user": "ann"}, "Prefers window seats."
    (staged,) = ok(agent.post("/v1/memories", json={"text": text, "user": "ann"}))["staged"]
    assert recalled() == []
    (listed,) = ok(reviewer.get("/v1/changes"))
    assert (listed["id"], listed["author"]) == (staged["id"], "bot")

    at = f"/v1/changes/{listed['id']}"
    shown = ok(reviewer.get(at))
    assert f"+{text}" in shown["diff"]
    ok(reviewer.post(f"{at}/approve"), 409)
    ok(reviewer.post(f"{at}/approve", json={"sha256": shown["sha256"]}))
    assert ok(reviewer.get(at))["reviewer"] == "Rae"
    assert recalled() == [text]
    assert text in ok(agent.post("/v1/context", json=asked))["context"]

    ok(reviewer.post(f"{at}/rollback"))
    assert recalled() == []
