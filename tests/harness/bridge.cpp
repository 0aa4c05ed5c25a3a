// C functions through which the Python tests reach every back end, the emulator included.
#include <cstring>
#include <exception>

#include <fmt/ranges.h>

#include "harness/placed.hpp"
#include "harness/platform.hpp"
#include "subtexel/subtexel.hpp"

using namespace subtexel;
using namespace subtexel::harness;

#pragma GCC visibility push(default)

/// The back ends that can run here, with spaces between them.
extern "C" const char* present_backends() {
  static const std::string joined = [] {
    std::vector<std::string> names = backend_names();
    std::erase_if(names, [](const std::string& name) { return !Backend::is_present(name); });
    return fmt::format("{}", fmt::join(names, " "));
  }();
  return joined.c_str();
}

/// Resizes packed pixels. Returns null, or an error's message.
extern "C" const char* resize_on(const char* backend_name, const char* type, const char* filter,
                                 const void* source, Shape source_shape, void* target,
                                 Shape target_shape) {
  static std::string message;
  try {
    Backend backend(backend_name);
    Pixels input(from_name<Type>("type", type), source_shape);
    std::memcpy(input.bytes.data(), source, input.bytes.size());
    const Placed output(backend, Pixels(input.type, target_shape));
    const Placed placed(backend, input);
    resize(backend.context(), placed, output, {.filter = from_name<Filter>("filter", filter)});
    const Pixels result = output.read();
    std::memcpy(target, result.bytes.data(), result.bytes.size());
    return nullptr;
  } catch (const std::exception& error) {
    message = error.what();
    return message.c_str();
  }
}

#pragma GCC visibility pop
