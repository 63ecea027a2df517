// Packs the arguments of a template kernel into its tiling key. The simulator's file of this name has the
// declarations that host code shares with the kernel.
#pragma once

#include_next <ascendc/host_api/tiling/template_argument.h>

#ifndef __CCE_AICORE__

#include "register/op_def_registry.h"

namespace cannery {
namespace host {

struct TemplateParameter {
  // The key holds the value itself for `number` and `type`, and its position among the declared values for
  // `index`.
  enum Kind { number, type, index };

  // -1 if the parameter cannot have the value.
  int64_t Encode(uint64_t value) const {
    if (kind != index) return static_cast<int64_t>(value);
    const size_t ranges = declared.at(0) == ASCENDC_TPL_UI_LIST ? 0 : declared.at(1);
    size_t at = declared[0] == ASCENDC_TPL_UI_LIST ? 1 : 2;
    for (uint64_t before = 0, range = 0; at < declared.size(); ++range) {
      const uint64_t low = declared[at++], high = range < ranges ? declared.at(at++) : low;
      if (low <= value && value <= high) return static_cast<int64_t>(before + value - low);
      before += high - low + 1;
    }
    return -1;
  }

  Kind kind;
  const char* name;
  uint32_t bits;
  std::vector<uint64_t> declared;
};

// The first parameter takes the lowest bits.
inline uint64_t PackTilingKey(const std::vector<TemplateParameter>& parameters,
                              std::initializer_list<uint64_t> values) {
  uint64_t key = 0;
  uint32_t bits = 0;
  for (size_t at = 0; at < std::min(parameters.size(), values.size()); bits += parameters[at++].bits) {
    const int64_t field = parameters[at].Encode(values.begin()[at]);
    if (field < 0 || bits + parameters[at].bits > 64) return INVALID_TILING_KEY;
    key |= static_cast<uint64_t>(field) << bits;
  }
  return key;
}

}  // namespace host
}  // namespace cannery

#define CANNERY_TPL_PARAMETER(kind, name, bits, ...)                       \
  ::cannery::host::TemplateParameter {                                     \
    ::cannery::host::TemplateParameter::kind, #name, bits, { __VA_ARGS__ } \
  }
#define ASCENDC_TPL_ARGS_DECL(op_type, ...) \
  static const std::vector<::cannery::host::TemplateParameter> g_tilingDeclareParams { __VA_ARGS__ }
#define ASCENDC_TPL_SEL(...)
#define GET_TPL_TILING_KEY(...) ::cannery::host::PackTilingKey(g_tilingDeclareParams, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))

#endif
