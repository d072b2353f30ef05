"""Atoms' labels, such as ``C``, ``N+`` and ``NH``, as chemists write them."""

import re
from functools import lru_cache
from typing import NamedTuple

_ELEMENTS = frozenset(
    re.findall(
        "[A-Z][a-z]?",
        "HHeLiBeBCNOFNeNaMgAlSiPSClArKCaScTiVCrMnFeCoNiCuZnGaGeAsSeBrKrRbSrYZrNbMoTcRuRhPdAgCdInSnSbTeIXe"
        "CsBaLaCePrNdPmSmEuGdTbDyHoErTmYbLuHfTaWReOsIrPtAuHgTlPbBiPoAtRnFrRaAcThPaUNpPuAmCmBkCfEsFmMdNoLr",
    )
)
_LABEL = re.compile(r"([A-Z][a-z]?|\*)(H\d?)?(?:([+-])(\d?))?", re.ASCII)
_VALENCES = {"C": 4, "N": 3, "O": 2, "S": 2, "P": 3, "Se": 2}
_ABOVE = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")
_BELOW = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class ChemicalAtom(NamedTuple):
    """``hydrogens`` is None unless the label counts them."""

    element: str
    charge: int = 0
    hydrogens: int | None = None

    @property
    def symbol(self) -> str:
        sign = f"{abs(self.charge) if abs(self.charge) > 1 else ''}{'+' if self.charge > 0 else '-'}"
        return self.element + sign.translate(_ABOVE) * bool(self.charge)

    def hydrogens_beside(self, bond_orders: float) -> int:
        """How many hydrogens fill the usual valence that these bonds leave."""
        if self.hydrogens is not None:
            return self.hydrogens
        if self.element not in _VALENCES:
            return 0
        change = -abs(self.charge) if self.element == "C" else self.charge
        return max(0, int(_VALENCES[self.element] + change - bond_orders))


@lru_cache(maxsize=1024)
def read_atom(label: str) -> ChemicalAtom | None:
    match = _LABEL.fullmatch(label)
    if not match or not (match[1] in _ELEMENTS or match[1] == "*"):
        return None
    charge = int(match[3] + (match[4] or "1")) if match[3] else 0
    return ChemicalAtom(match[1], charge, int(match[2][1:] or 1) if match[2] else None)


def hydrogen_text(count: int) -> str:
    return "" if count == 0 else "H" + str(count).translate(_BELOW) * (count > 1)
