// What every operation does around its kernel: find the device and stream, and make the result.
// In Python, this would take longer than a small launch.
#pragma once

#include "arrays.hpp"

namespace subtexel::python {

/// For a binding that is given a Work object.
Context& context_of(nb::handle work);

/// Checks the work's `out`, or allocates its result.
const Array& result_of(nb::handle work, const Numbers& shape, std::string_view dtype);

}  // namespace subtexel::python
