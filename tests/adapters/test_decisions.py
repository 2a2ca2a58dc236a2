import pytest

from refl.adapters.hook.decisions import decision_in


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("refl.exe --store=a\\ b \\\n  approve 12", "approve"),
        ("echo $(refl rollback --id 3); ls --list", "rollback"),
        ("refl verify --store . --sign", "verify"),
        ("refl keys add me --role reviewer", "keys"),
        ("refl keys list", None),
        ("refl capture resume", "capture"),
        ("refl config set model none", "config"),
        ("refl verify; refl capture pause; refl config model > out", None),
        ("my-refl approve; refl recall approve", None),
        ("store.approve(1)  # refl", None),
    ],
)
def test_decisions_are_told_from_other_commands(command, name):
    assert decision_in(command) == name


@pytest.mark.parametrize("piece", ["refl ", "refl --store ", "refl verify ", "refl.", " "])
def test_a_decision_is_found_after_a_megabyte_of_near_misses(piece):
    assert decision_in(f"refl --store {piece * (2**20 // len(piece))}; refl purge 1") == "purge"
