// The JPEG engine: a baseline codec for the GPU that gives libjpeg-turbo's bytes. On the CPU it
// only parses markers, since src/io has libjpeg-turbo itself.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/batch.hpp"
#include "engines/jpeg/header.hpp"
#include "runtime/pinned.hpp"
#include "runtime/scratch.hpp"

namespace subtexel::detail::jpeg {

struct DecodeJob {
  const Header* header;
  int reduction;  ///< the image is decoded at 1/reduction of its size: 1, 2, 4 or 8
  Rect region;    ///< the pixels that are wanted, in the reduced image
};

/// Packed rows of 1, 3 or 4 bytes a pixel, of a job's whole reduced size.
struct DecodeTarget {
  Batch pixels;
  bool blue_first;
};

struct Picture;
struct Status;

/// Decodes a group of files together, whatever their sizes, tables and sampling factors. The steps
/// are separate calls, so that the host can do other work while the GPU runs.
class Decoding {
 public:
  /// Uploads the scans, and queues every kernel but the last, which alone needs the targets. `jobs`
  /// is not read afterwards.
  Decoding(ContextState& state, std::span<const DecodeJob> jobs);
  Decoding(const Decoding&) = delete;
  Decoding& operator=(const Decoding&) = delete;
  ~Decoding();

  /// Queues the kernel that writes each job's region. It also writes up to 7 columns to the left of
  /// the region, since it starts at a multiple of 8.
  void write(std::span<const DecodeTarget> targets);

  /// Waits for the files' statuses. Returns false if this job's scan has an error, an overflow, or
  /// something so unusual that libjpeg must decode it. Its target is then undefined.
  [[nodiscard]] bool succeeded(std::size_t job);

 private:
  [[nodiscard]] Status* results() const;

  ContextState& state_;
  std::optional<Pinned> pinned_;
  std::optional<Workspace> workspace_;
  std::vector<Picture> pictures_;
  std::size_t results_offset_ = 0;  // in the pinned memory, behind the files
};

/// Grey or RGB bytes, with any strides and sizes, which are encoded together.
class Encoding {
 public:
  /// The most blocks that one image may have. Each takes 208 bytes of working memory.
  static constexpr std::int64_t kMostBlocks = 1 << 23;

  static std::int64_t blocks_in(Shape image, const Header& coding);

  /// Queues the work. All images get the components and the tables of `coding`.
  Encoding(ContextState& state, std::span<const Batch> images, const Header& coding);
  Encoding(const Encoding&) = delete;
  Encoding& operator=(const Encoding&) = delete;
  ~Encoding();

  /// Waits for the GPU, and returns each image's entropy-coded scan. The bytes are in host memory
  /// that this object owns.
  [[nodiscard]] std::vector<std::span<const std::byte>> scans();

 private:
  struct Queued;

  ContextState& state_;
  std::unique_ptr<Queued> queued_;
};

}  // namespace subtexel::detail::jpeg
