// The info command.
#pragma once

#include "settings.hpp"

namespace subtexel::cli {

/// Prints what the header of each file says, or without files what this build and machine have.
/// Prints an error for each file that fails, and returns true if none did.
bool print_info(const Settings& settings);

}  // namespace subtexel::cli
