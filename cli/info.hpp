// The info command.
#pragma once

#include "settings.hpp"

namespace subtexel::cli {

/// Prints what the header of each file says, or without files what this build and machine have.
/// Names those that fail, and says whether none did.
bool print_info(const Settings& settings);

}  // namespace subtexel::cli
