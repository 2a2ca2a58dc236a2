"""Whether a rule that someone else wrote for a lesson keeps to what the lesson names."""

import re

from refl.claims.words import GRAMMAR, stem
from refl.enforce.patterns import Stage, choices_in, stages_of
from refl.enforce.rule import Rule
from refl.enforce.wildcards import spelled_out
from refl.enforce.wording import files
from refl.enforce.wording.knowledge import listed, mentioned, parted, table

_WORD = re.compile(r"[A-Za-z][A-Za-z0-9]*")
_LOOKS_TYPED = re.compile(r"`|\w[/_(]|\w\.\w|(?<!\S)[-.@/]-?\w|[a-z][A-Z]")
_OFTEN_UNSAID = ("git", "gh", "npm", "pnpm", "yarn")  # "never stash" names `git stash`
_MOST_WORDS = 1000


class Basis:
    def __init__(self, said: str) -> None:
        """`said` is the lesson and its quotes."""
        words = re.findall(r"[\w.@+#*!-]*[\w+#*!]", said)[:_MOST_WORDS]
        self._said = said
        self._words = {word.lower() for word in words}
        self._stems = _stems(said)
        named = (
            each
            for part in ("operations", "habits")
            for each in mentioned("operations", part, words)
        )
        self._commands = [pattern for each in named for pattern in parted(each)[0]]
        checks = mentioned("operations", "checks", words)
        self._commands += [pattern for each in checks for pattern in choices_in(each)]
        self._globs = [glob for each in mentioned("files", "kinds", words) for glob in each]
        self._globs += [f"*.{e}" for each in mentioned("files", "languages", words) for e in each]
        forms = (each.values() for each in mentioned("code", "constructs", words))
        self._code = {text for each in forms for texts in each for text in texts}

    @property
    def names_anything(self) -> bool:
        """If not, no rule could have a basis, and none is worth asking for."""
        packages = " ".join(table("code")["packages"].values()).split()
        is_named = not self._words.isdisjoint([*listed("programs", "names"), *packages])
        is_known = self._commands or self._globs or self._code
        return bool(is_named or is_known or _LOOKS_TYPED.search(self._said))

    def unfounded(self, rule: Rule) -> list[str]:
        """The rule's programs, paths and code that the lesson gives no ground for."""
        # To name the files of a language only narrows a rule about code.
        may_be_any = rule.kind == "content"
        return [
            *(each for each in rule.commands if not self._has_command(each)),
            *(each for each in rule.first if not all(map(self._has_command, choices_in(each)))),
            *(each for each in rule.text if not self._has_code(each)),
            *(each for each in rule.files if not self._has_files(each, may_be_any)),
        ]

    def has_words_of(self, text: str) -> bool:
        signs = set(re.findall(r"[|;&$<>]|://", text))
        return _stems(text) <= self._stems and all(sign in self._said for sign in signs)

    def _has_command(self, pattern: str) -> bool:
        """Its program is named, or is what a named operation takes, and so is its subcommand."""
        return all(map(self._has_stage, stages_of(pattern)))

    def _has_stage(self, stage: Stage) -> bool:
        is_described = any(map(self._names, (word for choices in stage.words for word in choices)))
        known = [each for pattern in self._commands for each in stages_of(pattern)]
        for program in stage.programs:
            is_implied = any(
                program in each.programs and each.words[:1] == stage.words[:1] for each in known
            )
            is_named = self._names(program) or program in self._rivals()
            is_named |= program in _OFTEN_UNSAID and is_described
            is_named |= program == "*" and all(word[0].startswith("-") for word in stage.words)
            if not is_implied and not (is_named and (is_described or not stage.words)):
                return False
        return True

    def _names(self, word: str) -> bool:
        return word in self._words or (bool(_stems(word)) and _stems(word) <= self._stems)

    def _rivals(self) -> set[str]:
        families = (each["members"].split() for each in table("programs")["families"])
        return {name for each in families if self._words.intersection(each) for name in each}

    def _has_code(self, text: str) -> bool:
        names = _stems(text) - _stems("import from require use")
        return text in self._code or text in self._said or (bool(names) and names <= self._stems)

    def _has_files(self, glob: str, may_be_any: bool) -> bool:
        return all(self._has_path(each, may_be_any) for each in spelled_out(glob))

    def _has_path(self, glob: str, may_be_any: bool) -> bool:
        bare = glob.rpartition(".")[0] if files.is_a_file_name(glob) else glob
        names = _stems(bare)
        if glob in self._globs or glob in self._said or glob.removeprefix("**/") in self._globs:
            return True
        return names <= self._stems if names else may_be_any


def _stems(text: str) -> set[str]:
    return {stem(word) for word in _WORD.findall(text.lower()) if word not in GRAMMAR}
