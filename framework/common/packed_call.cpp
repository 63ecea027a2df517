#include "framework/common/packed_call.h"

std::string& cannery::LastError() {
  static thread_local std::string message;
  return message;
}

CANNERY_EXPORT const char* cannery_last_error() { return cannery::LastError().c_str(); }
