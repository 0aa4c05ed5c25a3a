// Takes libFuzzer's place for check.py. Standard input holds files, each after its size as 32 bits.
// A byte goes to standard output for each file that passes, so their count finds one that crashed.
#include <cstdint>
#include <cstdio>
#include <vector>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main() {
  for (std::uint32_t size = 0; std::fread(&size, sizeof size, 1, stdin) == 1;) {
    // Each file has an allocation of exactly its size, so that ASan sees a read past its end.
    std::vector<std::uint8_t> file(size);
    if (size > 0 && std::fread(file.data(), size, 1, stdin) != 1) return 1;
    LLVMFuzzerTestOneInput(file.data(), file.size());
    std::putchar('.');
    std::fflush(stdout);
  }
  return 0;
}
