// One file's warnings, which wait until its name is known or the calling thread can pass them on.
#pragma once

#include <string>
#include <vector>

#include "base/warn.hpp"
#include "subtexel/warning.hpp"

namespace subtexel::io {

class Warnings {
 public:
  /// Runs `step`, and keeps its warnings instead of passing them on. Any thread may call this.
  template <class Step>
  auto collect(const Step& step) {
    const WarningScope scope([this](std::string_view message) { messages_.emplace_back(message); });
    return step();
  }

  [[nodiscard]] bool empty() const { return messages_.empty(); }

  /// Issues the kept warnings, each with `subject`, which names the file, in front.
  void pass_on(std::string_view subject) const {
    for (const std::string& message : messages_) detail::warn("{}: {}", subject, message);
  }

 private:
  std::vector<std::string> messages_;
};

}  // namespace subtexel::io
