import random
import subprocess
from contextlib import suppress

import pytest

from refl.propose.merge import Clash, merge
from refl.review.diff import diff_text
from refl.store.change import Change
from refl.store.files import EXECUTABLE, Content


def lines(letters):
    return Content("".join(f"{letter}\n" for letter in letters).encode())


@pytest.mark.parametrize(
    ("current", "wanted", "merged"),
    [
        ("abcX", "abcY", "abcXY"),
        ("Xbc", "aYc", "XYc"),
        ("aXbc", "aYc", "aXYc"),
        ("abcX", "abcXY", "abcXY"),
        ("aXcZ", "aXc", "aXcZ"),
        ("bc", "abcY", "bcY"),
    ],
)
def test_edits_that_do_not_overlap_both_survive(current, wanted, merged):
    assert merge(lines("abc"), lines(current), lines(wanted)) == lines(merged)


@pytest.mark.parametrize(("current", "wanted"), [("aXc", "aYc"), ("ac", "aYc"), ("Xc", "aYbc")])
def test_overlapping_edits_clash(current, wanted):
    with pytest.raises(Clash):
        merge(lines("abc"), lines(current), lines(wanted))


def test_two_additions_to_a_file_without_a_final_newline():
    merged = merge(Content(b"a\r\nb"), Content(b"a\r\nb\r\nX"), Content(b"a\r\nb\r\nY"))
    assert merged.data == b"a\r\nb\r\nX\r\nY"


def test_mode_and_text_merge_separately():
    merged = merge(Content(b"a"), Content(b"a", EXECUTABLE), Content(b"b"))
    assert merged == Content(b"b", EXECUTABLE)


def test_binary_files_do_not_merge():
    with pytest.raises(Clash):
        merge(Content(b"\0\na\n"), Content(b"X\n\0\na\n"), Content(b"\0\na\nY\n"))


def test_git_applies_our_diffs_to_the_same_result(tmp_path):
    generator = random.Random(1)
    for _ in range(40):
        old = generator.choices("abcdefgh", k=generator.randrange(1, 40))
        new = [generator.choice(["X", "", "YZ"]) if generator.random() < 0.2 else x for x in old]
        before, after = lines(old), Content(lines("".join(new)).data + b"end")
        change = Change(kind="skill", summary="", author="").with_edits({"f": (before, after)})
        (tmp_path / "f").write_bytes(before.data)
        subprocess.run(["git", "apply"], input=diff_text(change), text=True, check=True)
        assert (tmp_path / "f").read_bytes() == after.data


def markdown(*texts):
    return merge(*(Content(text.encode()) for text in texts), "a.md").data.decode()


def test_an_added_line_stays_under_its_heading():
    base, links = "## Pitfalls\n- a\n", "\n## Links\n- url\n"
    assert markdown(base, base + links, base + "- b\n") == base + "- b\n" + links
    assert markdown(base, "## Traps\n- a\n", base + "- b\n") == "## Traps\n- a\n- b\n"


def test_a_line_whose_heading_is_removed_clashes():
    safe, never = "## Safe\n- ls\n", "## Never run\n- rm\n"
    for sides in ((safe + never + "- drop db\n", safe), (safe, safe + never + "- drop db\n")):
        with pytest.raises(Clash):
            markdown(safe + never, *sides)


def test_a_merge_keeps_exactly_the_lines_that_either_side_wants():
    generator, base = random.Random(2), ["# A", "a", "b", "# B", "c", "d"]

    def edited(mark):
        result = [line for line in base if generator.random() > 0.15]
        for number in range(generator.randrange(3)):
            line = generator.choice(["", "# "]) + f"{mark}{number}"
            result.insert(generator.randrange(len(result) + 1), line)
        return result

    merges = 0
    for _ in range(2000):
        ours, theirs = edited("x"), edited("y")
        with suppress(Clash):
            merged = merge(lines(base), lines(ours), lines(theirs), "a.md").data.decode()
            wanted = {x for x in ours + theirs if x not in base or (x in ours and x in theirs)}
            assert sorted(merged.splitlines()) == sorted(wanted)
            merges += 1
    assert merges > 1000
