// What preprocess() of images and of files share. Each function throws Error.
#pragma once

#include "call/geometry.hpp"
#include "call/resizing.hpp"
#include "subtexel/error.hpp"
#include "subtexel/preprocess.hpp"

namespace subtexel::detail {

/// Says what becomes of each source, once its size is known.
class Framer {
 public:
  virtual ~Framer() = default;

  [[nodiscard]] virtual Views targets_of(std::size_t index) const = 0;
  /// Appends an entry for each of those.
  virtual void frame(std::size_t index, const CodedBatch& source,
                     std::vector<Resizing>& images) const = 0;
};

/// Follows the options of preprocess(). The constructor checks all but the sources themselves.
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
  std::vector<std::size_t> first_targets_;  // of each source, if there are boxes
};

/// Checks the options that choose the pictures, for that many sources.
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
