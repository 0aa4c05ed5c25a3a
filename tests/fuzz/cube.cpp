#include "harness.hpp"

void try_file(std::span<const std::byte> file) { subtexel::read_lut(file); }
