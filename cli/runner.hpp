#pragma once

#include "command.hpp"
#include "settings.hpp"

namespace subtexel::cli {

/// Takes each input file through the command. Names those that fail, and says whether none did.
bool process_files(const Command& command, const Settings& settings);

}  // namespace subtexel::cli
