"""The identity of real data. Apart from the worlds, since ledgers are read without numpy."""

from unitmech.schema import Schema


class Source(Schema):
    """The exact copy of a real data set. `note` says how it differs from the publisher's."""

    name: str
    sha256: str
    citation: str = ""
    note: str = ""
