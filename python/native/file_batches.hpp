// Many files at once, on any device. A file's failure is not raised here, but listed for Python.
#pragma once

#include "arguments.hpp"
#include "gil.hpp"
#include "io/batch_reader.hpp"

namespace subtexel::python {

using AnyList = nb::typed<nb::list, nb::any>;

/// Each entry is a path as text, bytes, or a contiguous memoryview. No other code has the list.
std::vector<FileSource> sources_in(const AnyList& files);

class Failures {
 public:
  explicit Failures(bool goes_on) : goes_on_(goes_on) {}

  void add(std::size_t index, const io::Failure& failure) {
    failures_.emplace_back(index, failure);
    if (!goes_on_) throw Stop();
  }

  /// Runs `step` without the GIL, and gives (index, errno, cause) for each failure that it added.
  template <class Step>
  AnyList during(const Step& step) {
    without_gil([&] {
      try {
        step();
      } catch (const Stop&) {
        return;
      }
    });
    nb::list found;
    for (const auto& [index, failure] : failures_) {
      found.append(nb::make_tuple(index, failure.system_number,
                                  checked(PyUnicode_DecodeFSDefault(failure.error.what()))));
    }
    return found;
  }

 private:
  struct Stop {};

  bool goes_on_;
  std::vector<std::pair<std::size_t, io::Failure>> failures_;
};

}  // namespace subtexel::python
