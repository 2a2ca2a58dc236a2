def test_40_an_adopted_edit_has_the_kind_of_what_was_edited(store, refl, ship_docs, keep):
    memory = store.root / keep("Use pnpm.").paths[0]
    for file in (ship_docs, memory):
        file.write_text(file.read_text() + "Lint first.\n")
    store.adopt()
    assert len(store.pending(kind="adopt")) == 2
    (of_memory,) = store.pending(kind="memory")
    (approved,) = refl("approve", "--all", "--kind", "skill", "--json").json["approved"]
    assert approved["id"] != of_memory.id
    assert [change.id for change in store.pending()] == [of_memory.id]
