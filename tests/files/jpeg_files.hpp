// JPEGs of every kind that libjpeg can write, and the fixture of the tests that read and write
// them.
#pragma once

#include <vector>

#include "cpp/conformance.hpp"
#include "subtexel/io.hpp"

namespace subtexel::harness {

using Bytes = std::vector<std::byte>;

struct Factors {
  int across = 1;
  int down = 1;
};

struct JpegKind {
  int quality = 85;
  Factors luma = {2, 2};
  Factors chroma = {1, 1};
  bool optimised = false;
  int restart_mcus = 0;
  bool progressive = false;
  int orientation = 1;
  /// For each component, which of libjpeg's tables it has. The third pair is made by optimising.
  std::array<int, 3> tables = {0, 1, 1};

  static JpegKind any(std::mt19937& random);
  [[nodiscard]] std::string describe() const;
};

Bytes jpeg_of(const Pixels& pixels, const JpegKind& kind = {});

/// Waves and edges, with noise of up to `grain` levels.
Pixels picture(Shape shape, int grain, std::mt19937& random);

Pixels downloaded(Context& context, const ImageView& image);

/// Where the first marker of this kind starts.
std::size_t offset_of_marker(const Bytes& file, int marker);

std::vector<FileSource> sources_of(const std::vector<Bytes>& files);

class FileConformance : public Conformance {
 protected:
  /// Each file gives the pixels or the error of a plain read(). Returns how many of them the CPU
  /// decoded for a GPU.
  std::int64_t expect_as_on_host(const std::vector<Bytes>& files, const ReadOptions& options = {});
};

}  // namespace subtexel::harness

// NOLINTBEGIN(bugprone-macro-parentheses): a class name takes none.
#define FILE_SUITE(Suite)                                               \
  class Suite : public FileConformance {};                              \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(backend_names()), \
                           [](const auto& instance) { return instance.param; })
// NOLINTEND(bugprone-macro-parentheses)
