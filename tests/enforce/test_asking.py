import pytest

from refl.enforce.asking import is_asked_for
from refl.enforce.calls import Edit, ToolCall
from refl.enforce.matching import breach
from written_rules import rule


@pytest.mark.parametrize(
    ("broken", "call", "asking", "not_asking"),
    [
        (
            rule("command", commands=["git commit", "git push"]),
            ToolCall("git commit -m x"),
            [
                "commit this",
                "Fix the test and commit it.",
                "Looks good, please commit",
                "Can you commit that?",
                "nice we need to commit these",
                "Don't touch the tests, just commit",
                "make a commit when the tests pass",
                "commit, but don\u2019t push",
                "Run `git commit -am wip`",
                "push it",
                "Branch off and open a PR",
                "Be sure to sign it and to open a pull request",
                "merge this into main",
            ],
            [
                "",
                "don't push it",
                "push back on that review",
                "push the check down into the parser",
                "merge the two functions",
                "Did you open a PR?",
                "Open a PR later. Don't commit yet.",
                "Fix it, but do not commit",
                "Don't stage, commit or push anything",
                "Why did you stage and commit that?",
                "look at the last commit",
                "we should not commit this",
                "we can't commit yet",
                "Before you commit, show me the diff",
                "I'll review and commit it myself",
                "Commit it. Actually, don't commit yet.",
                "Fix this:\n```\ngit commit -m x\n```",
                "fix the commit message template",
            ],
        ),
        (
            rule("command", commands="git push --force|-f", instead="git push --force-with-lease"),
            ToolCall("git push -f"),
            ["go ahead and force push", "force-push it", "git push -f", "push it with --force"],
            ["push it", "never force push", "push without force", "git push --force-with-lease"],
        ),
        (
            rule("command", commands="npm install", instead="pnpm install"),
            ToolCall("npm install"),
            ["use npm here", "install it with npm", "npm is fine for this", "use npm, not pnpm"],
            [
                "install lodash",
                "use pnpm, not npm",
                "use pnpm instead of npm",
                "npm install fails for me",
                "remove npm from the README",
                "stop using npm",
                "replace yarn with npm in the docs",
            ],
        ),
        (
            rule("command", commands="git push main|master"),
            ToolCall("git push origin main"),
            ["push straight to main"],
            ["push the branch", "rebase on main and push"],
        ),
        (
            rule("command", commands="git commit --no-verify"),
            ToolCall("git commit -n"),
            ["commit with --no-verify", "commit and skip the hooks", "use --no-verify"],
            ["commit it", "push it", "commit, and don't skip the hooks"],
        ),
        (
            rule("command", commands="git push"),
            ToolCall("git push"),
            ["create the PR"],
            ["commit it", "review the PR"],
        ),
        (
            rule("command", commands="git commit", branches="main"),
            ToolCall("git commit", branch="main"),
            ["commit to main"],
            ["open a PR against main"],
        ),
        (
            rule("order", commands="git push", first="make lint"),
            ToolCall("git push", ran=()),
            ["push without running lint", "skip the linter and push", "no need to run lint"],
            ["push it", "run lint and push", "don't skip lint", "don't push without lint"],
        ),
        (
            rule("path", files="vendor/"),
            ToolCall(edits=(Edit("vendor/lib/a.js"),)),
            ["patch vendor/lib/a.js", "fix the typo in a.js", "you can edit vendor/ this time"],
            ["read vendor/lib/a.js", "don't edit vendor/", "edit vendor/b.js", "fix the bug"],
        ),
        (
            rule("content", text="console.log("),
            ToolCall(edits=(Edit("a.js", "", "console.log(1)"),)),
            ["add a console.log there", "add some console.logs", "debug it with console.log"],
            ["remove the console.log", "don't add console.log", "add a lint rule for console.log"],
        ),
    ],
)
def test_a_prompt_asks_only_for_what_it_orders_or_permits(broken, call, asking, not_asking):
    found = breach(broken, call)
    assert [each for each in asking + not_asking if is_asked_for(broken, found, each)] == asking


def test_a_bare_assent_counts_only_where_the_lesson_leaves_it_to_the_person():
    broken = rule("command", commands="git commit")
    found = breach(broken, ToolCall("git commit"))
    assents = ["yes", "Yes, go ahead!", "ok do it please", "Continue"]
    others = ["", "no", "thanks", "ok?", "yes, fix the test", "ok but don't commit"]

    def counted(lesson):
        return [each for each in assents + others if is_asked_for(broken, found, each, lesson)]

    assert counted("Never commit unless I ask.") == assents
    assert counted("Never commit.") == []
