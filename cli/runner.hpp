#pragma once

#include "command.hpp"
#include "settings.hpp"

namespace subtexel::cli {

/// Runs the command on each input file, and prints an error for each that fails. Returns true if
/// there was at least one file and none failed.
bool process_files(const Command& command, const Settings& settings);

}  // namespace subtexel::cli
