#include <array>
#include <cstdint>

#include <subtexel/subtexel.hpp>

namespace stx = subtexel;

int main() {
  std::array<std::uint8_t, 2> row{0, 100};
  std::array<std::uint8_t, 4> wider{};
  stx::Context context = stx::Context::cpu();
  stx::resize(context, stx::ImageView::interleaved(row.data(), stx::Type::uint8, {2, 1}),
              stx::ImageView::interleaved(wider.data(), stx::Type::uint8, {4, 1}),
              {.filter = stx::Filter::linear});
  return wider == std::array<std::uint8_t, 4>{0, 25, 75, 100} ? 0 : 1;
}
