// The outcome of a host step: fine, or refused with a message for the user.
#pragma once

#include <string>
#include <utility>

namespace cannery {

class Status {
 public:
  static Status Ok() { return Status(true, std::string()); }
  static Status Refuse(std::string message) { return Status(false, std::move(message)); }

  bool ok() const { return ok_; }
  const std::string& message() const { return message_; }

 private:
  Status(bool ok, std::string message) : ok_(ok), message_(std::move(message)) {}

  bool ok_;
  std::string message_;
};

}  // namespace cannery
