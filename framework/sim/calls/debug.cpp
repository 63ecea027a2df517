// printf, assert and DumpTensor. The text goes to the launch's caller, and takes no modelled time.
#include <cstdio>
#include <cstring>

#include "calls/expansion.h"

namespace cannery::sim {
namespace {

constexpr uint64_t kMaxDumpedBytes = 30 * 1024;
constexpr const char* kDumpedTypeNames[] = {"int8",  "uint8",  "int16",   "uint16",   "int32",  "uint32",
                                            "int64", "uint64", "float16", "bfloat16", "float32"};

void ReportFormat(const std::string& message) {
  if (Core::IsRunning()) Core::Current().findings.Report(Rule::kParameter, message);
}

// `flags` is the conversion up to its length, as "%-8.3". The device prints all 64 bits of an integer.
std::string Converted(const std::string& flags, bool is_long, char letter, const Printable& value) {
  const bool wants_real = strchr("fFeEgGaA", letter), wants_text = letter == 's';
  if (value.kind == Printable::kNothing || wants_real != (value.kind == Printable::kReal) ||
      (wants_text && value.kind != Printable::kPointer) || !strchr("fFeEgGaAspcdiuxXo", letter)) {
    ReportFormat(Format("the format's %%%c has no value of its type", letter));
    return "?";
  }
  if (wants_real) return Format((flags + letter).c_str(), value.real);
  if (wants_text || letter == 'p')
    return Format((flags + letter).c_str(), reinterpret_cast<const char*>(value.bits));
  const bool is_wide = letter != 'c' && (is_long || Core::IsRunning());
  return is_wide ? Format((flags + 'l' + letter).c_str(), value.bits)
                 : Format((flags + letter).c_str(), static_cast<uint32_t>(value.bits));
}

std::string Formatted(const char* format, const Printable* values) {
  const auto next = [&]() -> const Printable& {
    return values->kind == Printable::kNothing ? *values : *values++;
  };
  std::string text;
  for (; *format; ++format) {
    if (*format != '%' || format[1] == '%') {
      text += *format;
      format += *format == '%';
      continue;
    }
    std::string flags = "%";
    for (++format; *format && strchr("-+ #0123456789.*", *format); ++format)
      flags += *format == '*' ? std::to_string(static_cast<int>(next().bits)) : std::string(1, *format);
    const size_t length = strspn(format, "hlLjzt");
    const bool is_long = length != 0 && *format != 'h';
    if (!*(format += length)) break;
    text += Converted(flags, is_long, *format, next());
  }
  return text;
}

std::string ElementText(Values place, Type type) {
  const Element element = ElementAt(place, type);
  const Number number = NumberOf({Operand::kImmediate, type, {}, 0, 0, element.bits});
  return element.undefined ? "unwritten" : Format(IsFloat(type) ? "%Lf" : "%.0Lf", number);
}

// Takes the elements from `next` on. Those beyond `count` show as dashes.
std::string Nested(Values values, Type type, uint64_t count, const GivenShape& shape, int axis,
                   uint64_t& next) {
  if (axis == shape.rank) return next < count ? ElementText(values + next++ * BytesOf(type), type) : "-";
  std::string text = "[";
  for (uint32_t i = 0; i < shape.sizes[axis]; ++i)
    text += (i == 0                   ? ""
             : axis + 1 == shape.rank ? ", "
                                      : ",\n") +
            Nested(values, type, count, shape, axis + 1, next);
  return text + "]";
}

}  // namespace

bool IsInKernel() { return Core::IsRunning(); }

int Print(const char* format, const Printable* values) {
  Core* core = IsInKernel() ? &Core::Enter("printf") : nullptr;
  const std::string text = Formatted(format, values);
  core ? void(core->launch.printed += text) : void(fwrite(text.data(), 1, text.size(), stdout));
  return text.size();
}

void FailAssertion(const char* condition, const char* format, const Printable* values) {
  Core* core = IsInKernel() ? &Core::Enter("assert") : nullptr;
  std::string message =
      Format("assert(%s) failed%s", condition, *format ? ": " : "") + Formatted(format, values);
  message.erase(message.find_last_not_of('\n') + 1);
  if (core) core->findings.Fail(Rule::kScalarFault, message);
  fprintf(stderr, "%s\n", message.c_str());
  abort();
}

// As on the device, it waits for all pipes. So a dump can hide a hazard.
void Dump(const Operand& tensor, const void* gm, uint32_t label, uint32_t count, const GivenShape& given) {
  Core& core = Core::Enter("DumpTensor");
  core.Barrier(kPipeCount);
  uint64_t bytes = uint64_t{count} * BytesOf(tensor.type), address = tensor.ref.address;
  if (bytes > kMaxDumpedBytes)
    core.findings.Report(Rule::kParameter,
                         Format("the device prints nothing of more than %lu bytes", kMaxDumpedBytes));
  Values values;
  const bool is_in_ub = tensor.kind == Operand::kTensor;
  if (is_in_ub) {
    values = core.ub.At(core.ub.Checked("the tensor", tensor.ref, address, bytes).begin);
  } else {
    const uint64_t begin = core.launch.gm.AddressOf(gm);
    const GmSpan inside = core.launch.gm.Checked({begin, begin + bytes});
    bytes = inside.end - inside.begin, address = reinterpret_cast<uintptr_t>(gm);
    core.launch.gm.Load(values = core.Scratch(bytes), inside);
  }
  const GivenShape shape = given.rank ? given : GivenShape{1, 1, 0, {count}};
  core.CheckRange("the rank of the shape", shape.rank, 1, GivenShape::kMaxAxes);
  double elements = 1;
  for (int axis = 0; axis < shape.rank; ++axis) elements *= std::max(shape.sizes[axis], 1u);
  core.CheckRange("the size of the shape", std::min(elements, 1e18), 0,
                  std::max<uint64_t>(count, core.ub.size()));
  uint64_t next = 0;
  core.launch.printed +=
      Format("DumpTensor: desc=%u, addr=0x%lx, data_type=%s, position=%s, dump_size=%u\n", label, address,
             kDumpedTypeNames[static_cast<int>(tensor.type)], is_in_ub ? "UB" : "GM", count) +
      Nested(values, tensor.type, bytes / BytesOf(tensor.type), shape, 0, next) + "\n";
}

}  // namespace cannery::sim
