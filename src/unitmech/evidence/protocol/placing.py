"""Ties each declared gate to the cells of a tier."""

from collections.abc import Collection, Iterable
from typing import Any

from unitmech.errors import InputError, suggest
from unitmech.evidence.protocol.design import Tier
from unitmech.evidence.protocol.gatespec import CheckGate, DatasetGate, Gate, LogEffectGate
from unitmech.evidence.protocol.protocolfile import Body
from unitmech.evidence.protocol.settings import at
from unitmech.schema import validate

_KINDS: dict[str, type[Gate]] = {
    "log_effect": LogEffectGate,
    "dataset": DatasetGate,
    "check": CheckGate,
}


def require(names: Iterable[object], known: Collection[object], field: str, what: str) -> None:
    for name in names:
        if name not in known:
            advice = suggest(str(name), map(str, known))
            raise InputError(f"{field}: there is no {what} {name!r}. {advice}")


def place_gates(body: Body, kept: Body, tier: Tier) -> list[Gate]:
    """`kept` is `body` narrowed to the tier. A lower tier leaves out gates whose cells it lacks."""
    gates = []
    for index, raw in enumerate(body.gates):
        with at(f"gates.{index}"):
            kind = str(raw.get("kind", ""))
            require([kind], _KINDS, "kind", "kind of gate")
            gate = validate(_KINDS[kind], {**_implied(raw, body, kept), **raw})
            _require_cells(gate, body)
            if gate.candidate in gate.rivals():
                raise InputError("candidate: it is compared with itself. Name another learner.")
        try:
            _require_cells(gate, kept)
        except InputError as lack:
            if tier == "confirmatory":
                raise InputError(f"tiers.{tier} lacks cells of gates.{index}: {lack}") from None
        else:
            gates.append(gate)
    return gates


def _implied(raw: dict[str, Any], body: Body, kept: Body) -> dict[str, Any]:
    """What a gate need not say: the tier's worlds, and an only corruption or level."""
    implied: dict[str, Any] = {}
    if raw["kind"] != "log_effect":
        implied["worlds"] = sorted(kept.worlds)
    elif len(kept.worlds) == 1:
        (implied["world"],) = kept.worlds
    if len(body.corruptions) == 1:
        (implied["corruption"],) = body.corruptions
    corruption = str(raw.get("corruption", implied.get("corruption", "")))
    if corruption:
        require([corruption], body.corruptions, "corruption", "corruption")
        if len(levels := body.corruptions[corruption].levels) == 1:
            (implied["level"],) = levels
    return implied


def _require_cells(gate: Gate, body: Body) -> None:
    require([gate.candidate], body.learners, "candidate", "learner")
    rivals = "against" if gate.kind == "check" else "baseline"
    require(gate.rivals(), body.learners, rivals, "learner")
    for world, corruption, level in gate.settings():
        require([world], body.worlds, "world", "world")
        field = "corruption" if corruption == gate.corruption else "clean"
        require([corruption], body.corruptions, field, "corruption")
        require([level], body.corruptions[corruption].levels, "level", f"{corruption} level")
