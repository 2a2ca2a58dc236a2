import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from refl.api import Store
from refl.cli.printing.output import complain
from refl.cli.shared import options
from refl.text import count


def sbom(
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="By default, stdout.")
    ] = None,
    advisories: options.Advisories = None,
    online: options.Online = False,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Write a CycloneDX bill of materials for the approved skills.

    It is CycloneDX 1.6 JSON. The same store, advisories and refl version give the same bytes.
    Without advisory data it warns, sets `refl:vulnerability-check` to `incomplete`, and still exits
    0.

    A skill has its changes' `refl:author`, `refl:evaluator`, `refl:reviewer` and `refl:receipt`,
    and the hash that `git ls-files -z | xargs -0 sha256sum | sha256sum` gives in its folder. Its
    packages have `refl:specifier`, `refl:found-at`, `refl:inferred` and `refl:status`. One that is
    only possibly affected is `unknown`. Licences and edges between packages are not recorded.

    Example: `refl sbom --advisories osv/ -o sbom.cdx.json`
    """
    document = Store.open(store).sbom(advisories=advisories, online=online)
    text = json.dumps(document, indent=2, sort_keys=True) + "\n"
    if output == "-":
        output = None
    if output:
        Path(output).parent.mkdir(parents=True, exist_ok=True)
        Path(output).write_bytes(text.encode())
        complain(f"Wrote {count(len(document.get('components', ())), 'skill')} to {output}.")
    if as_json or output is None:
        sys.stdout.write(text)
