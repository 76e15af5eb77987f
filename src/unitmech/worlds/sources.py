"""The exact copy behind a catalogued data set, named without the network."""

from unitmech.tables.catalogue import find_dataset
from unitmech.worlds.base import Source


def catalogued(name: str) -> Source:
    dataset = find_dataset(name)
    return Source(name=name, sha256=dataset.sha256, citation=dataset.citation, note=dataset.note)
