#pragma once

#include <string_view>

namespace subtexel::cli {

/// Prints an error or a warning as one line on standard error. A message may quote an argument or
/// a file's name, so control characters become '?', and the middle of a very long one is left out.
void print_message(std::string_view message);

}  // namespace subtexel::cli
