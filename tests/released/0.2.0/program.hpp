// A user's program, written against what release 0.2.0 added. It must build and pass without any
// edit. Its files include those of the first release for their helpers, since that record is fixed.
#pragma once

#include "../8f897d2/program.hpp"

void check_added_enumerators();
void check_added_structs();
void check_added_files(subtexel::Context& context);
void check_added_operations(subtexel::Context& context);
