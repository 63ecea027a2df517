"""CANN's element types and formats, as kernels, NumPy and torch spell them."""

from typing import NamedTuple

from cannery._spec.spec import ELEMENT_TYPES


class ElementType(NamedTuple):
    name: str  # In NumPy and torch.
    code: int
    enumerator: str
    in_kernel: str


_ALL = [
    *(ElementType(name, each.code, each.graph, each.kernel) for name, each in ELEMENT_TYPES.items()),
    # These serve other people's operators only.
    ElementType("uint16", 7, "DT_UINT16", "uint16_t"),
    ElementType("uint32", 8, "DT_UINT32", "uint32_t"),
    ElementType("uint64", 10, "DT_UINT64", "uint64_t"),
    ElementType("complex64", 16, "DT_COMPLEX64", "complex64"),
    ElementType("int4", 29, "DT_INT4", "int4b_t"),
    ElementType("complex32", 33, "DT_COMPLEX32", "complex32"),
]
BY_NAME = {each.name: each for each in _ALL}
BY_CODE = {each.code: each for each in _ALL}
BY_ENUMERATOR = {each.enumerator: each for each in _ALL}

FORMAT_ND = 2


def tensor_macros(name: str, code: int, format_code: int = FORMAT_ND) -> dict[str, object]:
    """What CANN defines for one of a kernel's tensors."""
    element = BY_CODE[code].in_kernel if code in BY_CODE else "unknown"
    name = name.upper()
    return {f"DTYPE_{name}": element, f"ORIG_DTYPE_{name}": code, f"FORMAT_{name}": format_code}
