// What preprocess() of images and of files share. Each function throws Error.
#pragma once

#include "call/geometry.hpp"
#include "call/resizing.hpp"
#include "subtexel/error.hpp"
#include "subtexel/preprocess.hpp"

namespace subtexel::detail {

/// Decides each source's targets, and how it is cropped, scaled and placed in them once its size is
/// known.
class Framer {
 public:
  virtual ~Framer() = default;

  [[nodiscard]] virtual Views targets_of(std::size_t index) const = 0;
  /// Appends to `images` an entry for each of targets_of(index).
  virtual void frame(std::size_t index, const CodedBatch& source,
                     std::vector<Resizing>& images) const = 0;
};

/// The Framer that follows PreprocessOptions. Its constructor checks the options and the targets,
/// but not the sources.
class OptionsFramer final : public Framer {
 public:
  OptionsFramer(const ContextState& state, std::size_t sources, Views targets,
                const PreprocessOptions& options);

  [[nodiscard]] Views targets_of(std::size_t index) const override;
  void frame(std::size_t index, const CodedBatch& source,
             std::vector<Resizing>& images) const override;

 private:
  Views targets_;
  const PreprocessOptions& options_;
  std::vector<std::size_t> first_targets_;  // each source's first target, if there are boxes
};

/// Checks the options that crop, scale and place the pictures, for a call with `sources` images.
void check_framing(const PreprocessOptions& options, std::size_t sources);

Framing framing_of(const PreprocessOptions& options, std::size_t index, std::size_t box);

/// All that resize_images() needs to preprocess sources of one type.
struct Preprocessing {
  Preprocessing(const PreprocessOptions& options, Type source, Type target);

  void run(ContextState& state, std::span<const Resizing> images) const {
    if (!images.empty()) resize_images(state, images, resizing, conversions);
  }

  ResizeOptions resizing;
  LoadAndStore conversions;
};

/// Puts the image's index into a message that starts with an operation's name.
[[noreturn]] void blame_image(std::size_t index, const Error& error);

}  // namespace subtexel::detail
