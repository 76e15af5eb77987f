"""The published JSON Schemas. `python -m unitmech.evidence.schemas schemas` writes them."""

import sys
from pathlib import Path

from pydantic import BaseModel

from unitmech.evidence.ledger.records import Amendment, Lock, Names, Record, to_json
from unitmech.evidence.ledger.views import ClaimsView, ExperimentsView, Portfolio
from unitmech.evidence.measurements import Example
from unitmech.evidence.protocol.paper import Paper
from unitmech.files import write_text

PUBLISHED: dict[str, type[BaseModel]] = {
    "record": Record,
    "example": Example,
    "amendment": Amendment,
    "lock": Lock,
    "names": Names,
    "experiments": ExperimentsView,
    "claims": ClaimsView,
    "portfolio": Portfolio,
    "paper": Paper,
}


def schema_files() -> dict[str, str]:
    """The text of each schema, by file name."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        f"{name}.schema.json": to_json(dialect | model.model_json_schema())
        for name, model in PUBLISHED.items()
    }


if __name__ == "__main__":
    for file_name, text in schema_files().items():
        write_text(Path(sys.argv[1]) / file_name, text)
