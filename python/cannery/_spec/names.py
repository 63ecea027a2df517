"""Which names a package, an operator and the entries of a spec may have."""

import keyword
import re

# CANN turns op types back into snake case, so a word may not start with a digit.
NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z][a-z0-9]*)*")
NAME_RULE = "must be lower-case words joined by _, and no reserved word"

# Generated Python and C++, CANN's included, use names as they are.
_CPP_WORDS = """alignas alignof and_eq asm auto bitand bitor bool case catch char compl const const_cast
constexpr decltype default delete do double dynamic_cast enum explicit export extern false float friend goto
inline int int64_t long mutable namespace new noexcept not_eq nullptr operator or_eq private protected public
register reinterpret_cast short signed sizeof static static_assert static_cast struct switch template this
thread_local throw true typedef typeid typename union unsigned using virtual void volatile
wchar_t xor xor_eq"""
_GENERATED_WORDS = "arg attr options os re result rules src tiling visitor workspace"
_RESERVED = {*keyword.kwlist, *_CPP_WORDS.split(), *_GENERATED_WORDS.split()}


def is_valid_name(name: str) -> bool:
    return NAME.fullmatch(name) is not None and name not in _RESERVED
