"""A bundle's description, as a Workflow Run RO-Crate with no authors."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from rocrate.model import ContextEntity
from rocrate.rocrate import ROCrate

from unitmech.evidence.ledger.ledger import Ledger, Run
from unitmech.files import sha256

_TERMS = "https://w3id.org/ro/terms/workflow-run/context"
_PROFILES = {"process": "Process Run Crate", "workflow": "Workflow Run Crate"}
_PROFILE_VERSION = "0.6"
_FORMATS = {"json": "application/json", "csv": "text/csv", "yaml": "application/yaml"}


def describe_crate(
    files: Mapping[str, bytes], ledgers: list[Ledger], licence: str | None
) -> dict[str, Any]:
    """`licence` names one of the files."""
    crate = ROCrate(version="1.3")
    crate.metadata.extra_contexts.append(_TERMS)
    crate.name = f"Evidence for {', '.join(ledger.paper for ledger in ledgers)}"
    crate.description = "Protocols, locks and ledgers, packed for anonymous review."
    # The time of day, with its zone, would hint at where the author works.
    crate.datePublished = crate.datePublished.date().isoformat()
    entities = {}
    for name, data in sorted(files.items()):
        properties = {
            "name": name,
            "contentSize": str(len(data)),
            "sha256": sha256(data),
            "encodingFormat": _FORMATS.get(name.rpartition(".")[2], "text/plain"),
        }
        if name == "Snakefile":
            language = {"lang": "snakemake", "lang_version": version("snakemake")}
            entities[name] = crate.add_workflow(
                None, name, main=True, properties=properties, **language
            )
        else:
            entities[name] = crate.add_file(None, name, properties=properties)
    crate.license = entities[licence] if licence else "For peer review. All rights are reserved."
    for profile, title in _PROFILES.items():
        address = f"https://w3id.org/ro/wfrun/{profile}/{_PROFILE_VERSION}"
        about = {"@type": ["CreativeWork", "Profile"], "name": title, "version": _PROFILE_VERSION}
        crate.root_dataset.append_to("conformsTo", crate.add(ContextEntity(crate, address, about)))
    for ledger in ledgers:
        for run in ledger.runs:
            _add_run(crate, run, entities)
    described: dict[str, Any] = crate.metadata.generate()
    return described


def _add_run(crate: ROCrate, run: Run, entities: Mapping[str, Any]) -> None:
    record = run.record
    protocol = f"config/papers/{record.paper}/{record.experiment}"
    inputs = [f"{protocol}.yaml", *([f"{protocol}.lock.json"] if record.lock else [])]
    folder = f"ledgers/{record.paper}/runs/{run.id}"
    verdicts = "; ".join(f"{gate.claim}: {gate.verdict}" for gate in record.gates)
    action = crate.add_action(
        entities["Snakefile"],
        identifier=f"#{record.paper}-{run.id}",
        object=[entities[name] for name in inputs if name in entities],
        result=[entities[f"{folder}/{name}"] for name in ("record.json", *record.digests)],
        properties={
            "name": f"{record.design.name}, {record.tier} tier",
            "description": verdicts or "A descriptive run, with no gate.",
            "actionStatus": {"@id": "http://schema.org/CompletedActionStatus"},
        },
    )
    crate.root_dataset.append_to("mentions", action)
