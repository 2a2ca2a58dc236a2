import hashlib
import json

from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator

from advisories import advisory, folder_of
from support import SHIP_DOCS, git

FILES = {
    "requirements.lock": f"acme-grid==2.1 --hash=sha256:{'ab' * 32}\n",
    "requirements.txt": "acme-grid>=2\nraw @ https://host.invalid/raw.zip\n",
    "package.json": '{"dependencies": {"@acme/ui": "^1.0.0"}}',
}


def properties(holder):
    return {each["name"].removeprefix("refl:"): each["value"] for each in holder["properties"]}


def test_an_sbom_is_valid_and_the_same_in_a_clone(store, land, refl, tmp_path):
    change = land(files=FILES, author="an-agent")
    osv = folder_of(
        tmp_path, advisory(aliases=["CVE-1"]), advisory("fixed 1.2.0", "@acme/ui", "npm", id="T-2")
    )
    text = refl("sbom", "--advisories", osv).out
    assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(text) is None
    git(tmp_path, "clone", store.root, "elsewhere")
    refl("sbom", "--store", tmp_path / "elsewhere", "--advisories", osv, "-o", tmp_path / "b.json")
    assert (tmp_path / "b.json").read_text() == text

    document = json.loads(text)
    (skill,) = document["components"]
    assert {
        "author": "an-agent",
        "evaluator": "none",
        "reviewer": change.reviewer,
        "receipt": change.id,
    } == properties(skill)
    packages = {each["name"]: each for each in skill["components"]}
    assert len(skill["components"]) == 3
    assert packages["acme-grid"]["purl"] == "pkg:pypi/acme-grid@2.1"
    assert packages["acme-grid"]["hashes"] == [{"alg": "SHA-256", "content": "ab" * 32}]
    edges = {each["ref"]: each.get("dependsOn") for each in document["dependencies"]}
    assert set(edges[skill["bom-ref"]]) == {each["bom-ref"] for each in packages.values()}
    affects = {each["id"]: each["affects"][0] for each in document["vulnerabilities"]}
    assert affects["TEST-1"]["ref"] == packages["acme-grid"]["bom-ref"]
    assert affects["TEST-1"]["versions"] == [{"version": "2.1", "status": "affected"}]
    assert affects["T-2"]["versions"][0]["status"] == "unknown"


def test_only_approved_bytes_count(store, ship_docs, propose):
    propose(files=FILES)
    ship_docs.write_text(SHIP_DOCS + "pip install stranger\n")
    (skill,) = store.sbom()["components"]
    listing = f"{hashlib.sha256(SHIP_DOCS.encode()).hexdigest()}  SKILL.md\n"
    assert skill["hashes"][0]["content"] == hashlib.sha256(listing.encode()).hexdigest()
    assert "components" not in skill


def test_without_advisories_it_says_so(store, land, refl):
    assert refl("sbom", "--json").json["bomFormat"] == "CycloneDX"
    land(files=FILES)
    result = refl("sbom")
    assert "Not checked" in result.err
    assert properties(result.json["metadata"])["vulnerability-check"] == "incomplete"
