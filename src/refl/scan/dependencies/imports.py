"""Packages that scripts import. Patterns read any version of a language, and are quick."""

import re
import sys
from collections.abc import Collection, Iterable, Iterator

from refl.scan.advisories.record import NPM, PYPI, Package, package
from refl.scan.dependencies import npm
from refl.scan.dependencies.distributions import NODE_MODULES, OTHER_PYTHONS, distributions_of
from refl.scan.dependencies.model import Dependency, Places

# Strings and comments are matched so that what they hold is passed over.
# `*+` keeps no way back, which in a long string would fill the memory.
_PYTHON = re.compile(
    r'''""".*?"""|\'\'\'.*?\'\'\'|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|\#[^\n]*
    | (?:^|[;:])[ \t]*(?:import[ \t]+(?P<modules>(?:[\w., \t]|\\\n)++)
      | from[ \t]+(?P<parent>\w[\w.]*)[ \t]+import\b[ \t(\n]*(?P<child>\w*))''',
    re.X | re.M | re.S,
)
_JAVASCRIPT = re.compile(
    rf"""/\*.*?(?:\*/|\Z)|//[^\n]*|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`(?:[^`\\]|\\.)*+`?
    | \b(?:from|import|(?:require|import)\s*\()\s*["'](?P<name>{npm.NAME})(?:/[^"'\n]*)?["']""",
    re.X | re.S,
)


def own_modules(paths: Iterable[str]) -> set[str]:
    """Scripts change `sys.path` freely, so a module anywhere in the skill counts as its own."""
    modules = (path for path in paths if path.endswith((".py", ".pyi", ".pyx", ".so", ".pyd")))
    return {part.partition(".")[0] for path in modules for part in path.split("/")}


def python_imports(
    path: str, text: str, own: Collection[str], declared: Collection[Package]
) -> Iterator[Dependency]:
    places = Places(path, text)
    for match in _PYTHON.finditer(text):
        if match["modules"]:
            listed = match["modules"].replace("\\\n", " ").split(",")
            modules = [each.split()[0] for each in listed if each.strip()]
        else:
            modules = [f"{match['parent']}.{match['child']}"] if match["parent"] else []
        for module in modules:
            top = module.partition(".")[0]
            is_standard = top in sys.stdlib_module_names or top in OTHER_PYTHONS
            if is_standard or top in own or not re.fullmatch(r"[A-Za-z]\w*", top, re.A):
                continue
            choices = [package(PYPI, name) for name in distributions_of(module)]
            if not any(each in declared for each in choices):
                yield _inferred(choices[0], places, match)


def javascript_imports(path: str, text: str, declared: Collection[Package]) -> Iterator[Dependency]:
    places = Places(path, text)
    for match in _JAVASCRIPT.finditer(text):
        name = match["name"]
        if name and name not in NODE_MODULES and Package(NPM, name) not in declared:
            yield _inferred(Package(NPM, name), places, match)


def _inferred(imported: Package, places: Places, match: re.Match[str]) -> Dependency:
    return Dependency(imported, "", "import", places.at(match.start()), inferred=True)
