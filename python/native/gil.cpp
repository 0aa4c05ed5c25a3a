#include "gil.hpp"

namespace subtexel::python {

void issue_warnings(const std::vector<std::string>& messages) {
  for (const std::string& message : messages) {
    // A message may quote a file's name, which need not be UTF-8.
    const nb::object text =
        checked(PyUnicode_DecodeUTF8(message.data(), std::ssize(message), "replace"));
    call_function(nb::module_::import_("subtexel._warnings").attr("warn_caller"), text);
  }
}

}  // namespace subtexel::python
