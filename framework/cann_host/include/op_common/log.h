// CANN's logging macros for operators.
#pragma once

#include "cann/system_log.h"

constexpr int32_t OP_MODULE_ID = OP;

namespace cannery {
namespace host {

template <class Operator, class... Facts>
void LogFacts(const char* file, int line, const char* fault, const Operator&, const Facts&... facts) {
  std::ostringstream text;
  (void)std::initializer_list<int>{(text << "; " << facts, 0)...};
  LogAt(file, line, "%s%s", fault, text.str().c_str());
}

}  // namespace host
}  // namespace cannery

namespace Ops {
namespace Base {

inline const char* GetSafeStr(const char* text) { return text; }
inline const char* GetSafeStr(const std::string& text) { return text.c_str(); }
inline const char* GetOpInfo(const char* name) { return name == nullptr ? "nil" : name; }
inline const std::string& GetOpInfo(const std::string& name) { return name; }
template <class Context>
auto GetOpInfo(const Context* context) -> decltype(std::string(context->GetNodeType())) {
  return context == nullptr ? "nil" : context->GetNodeType();
}
inline uint64_t GetTid() { return static_cast<uint64_t>(getpid()); }

inline std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }
inline std::string ToString(const gert::Shape& shape) {
  std::string sizes;
  for (int64_t size : shape.ToVector()) sizes += (sizes.empty() ? "" : ", ") + std::to_string(size);
  return "[" + sizes + "]";
}
inline std::string ToString(const std::vector<const gert::Shape*>& shapes) {
  std::string list;
  for (const gert::Shape* shape : shapes) list += (list.empty() ? "" : ", ") + ToString(*shape);
  return "[" + list + "]";
}

}  // namespace Base
}  // namespace Ops

#ifndef likely
#define likely(condition) __builtin_expect((condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect((condition), 0)
#endif

#define OpLogSub(module, level, op, ...) DlogRecord(module, level, __VA_ARGS__)
#define OpLogErrSub(module, level, op, ...) DlogRecord(module, level, __VA_ARGS__)
#define D_OP_LOGD(op, ...) CANNERY_LOG(false, __VA_ARGS__)
#define D_OP_LOGI(op, ...) CANNERY_LOG(false, __VA_ARGS__)
#define D_OP_LOGW(op, ...) CANNERY_LOG(false, __VA_ARGS__)
#define D_OP_LOGE(op, ...) CANNERY_LOG(true, __VA_ARGS__)
#define OP_LOGD(op, ...) CANNERY_LOG(false, __VA_ARGS__)
#define OP_LOGI(op, ...) CANNERY_LOG(false, __VA_ARGS__)
#define OP_LOGW(op, ...) CANNERY_LOG(false, __VA_ARGS__)
#define OP_LOGE(op, ...) CANNERY_LOG(true, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT(op, ...) CANNERY_LOG(true, __VA_ARGS__)
#define OP_LOGE_LIBOPAPI_REPORT(op, ...) CANNERY_LOG(true, __VA_ARGS__)

#define OP_CHECK_IF(condition, log, action) \
  do {                                      \
    if (condition) {                        \
      log;                                  \
      action;                               \
    }                                       \
  } while (0)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
  OP_CHECK_IF((pointer) == nullptr, CANNERY_LOG(true, "%s is null", #pointer), return ge::GRAPH_FAILED)

// Each takes the operator, and then some of: a parameter, what came, what is allowed, and a reason.
#define CANNERY_LOG_FACTS(...) ::cannery::host::LogFacts(__FILE__, __LINE__, __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(...) CANNERY_LOG_FACTS("invalid input shape", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR(...) CANNERY_LOG_FACTS("invalid attr", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(...) CANNERY_LOG_FACTS("invalid attr size", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT(...) CANNERY_LOG_FACTS("invalid input", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(...) CANNERY_LOG_FACTS("invalid input shapesize", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT(...) CANNERY_LOG_FACTS("invalid input format", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(...) CANNERY_LOG_FACTS("invalid input dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(...) CANNERY_LOG_FACTS("invalid shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(...) CANNERY_LOG_FACTS("invalid shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(...) CANNERY_LOG_FACTS("invalid shapes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(...) CANNERY_LOG_FACTS("invalid shapedim", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(...) CANNERY_LOG_FACTS("invalid shapedim", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(...) CANNERY_LOG_FACTS("invalid shapedims", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(...) CANNERY_LOG_FACTS("invalid shapesize", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(...) CANNERY_LOG_FACTS("invalid shapesize", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(...) CANNERY_LOG_FACTS("invalid shapesizes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(...) CANNERY_LOG_FACTS("invalid format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(...) CANNERY_LOG_FACTS("invalid format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(...) CANNERY_LOG_FACTS("invalid formats", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(...) CANNERY_LOG_FACTS("invalid dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(...) CANNERY_LOG_FACTS("invalid dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(...) CANNERY_LOG_FACTS("invalid dtypes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(...) CANNERY_LOG_FACTS("invalid tensornum", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(...) CANNERY_LOG_FACTS("invalid tensornums", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(...) CANNERY_LOG_FACTS("invalid value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(...) CANNERY_LOG_FACTS("invalid listsize", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(...) CANNERY_LOG_FACTS("invalid value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(...) CANNERY_LOG_FACTS("invalid values", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(...) CANNERY_LOG_FACTS("invalid stride", __VA_ARGS__)
#define OP_LOGE_FOR_FILE_PATH(...) CANNERY_LOG_FACTS("file path", __VA_ARGS__)
#define OP_LOGE_FOR_FILE_OPEN(...) CANNERY_LOG_FACTS("file open", __VA_ARGS__)
#define OP_LOGE_FOR_FILE_PARSE(...) CANNERY_LOG_FACTS("file parse", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG(...) CANNERY_LOG_FACTS("invalid config", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON(...) CANNERY_LOG_FACTS("invalid config", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIGS_WITH_REASON(...) CANNERY_LOG_FACTS("invalid configs", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_GRAPH_NODE(...) CANNERY_LOG_FACTS("invalid graph node", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(...) CANNERY_LOG_FACTS("invalid argument", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(...) CANNERY_LOG_FACTS("invalid listsize", __VA_ARGS__)
