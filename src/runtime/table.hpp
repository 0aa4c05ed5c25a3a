// What a plan can hold on the GPU. Each is freed with its plan, once every stream that leased the
// plan has passed its mark.
#pragma once

#include "gpu/queue.hpp"
#include "runtime/packed_arrays.hpp"

namespace subtexel::detail {

/// A plan's arrays, which any stream may read once they are uploaded.
class Table : public PackedArrays {
 public:
  explicit Table(gpu::Queue& queue) : queue_(queue) {}
  ~Table() {
    if (block_.data != nullptr) queue_.release_table(block_);
  }

  void upload() {
    block_ = queue_.upload_table(staged_);
    on_device_ = block_.data;
    staged_ = std::vector<std::byte>();
  }

  [[nodiscard]] std::size_t bytes() const { return block_.bytes; }

 private:
  gpu::Queue& queue_;
  gpu::Block block_;
};

/// A texture object over an image's own memory.
class Texture {
 public:
  Texture(gpu::Queue& queue, const gpu::TextureShape& shape)
      : queue_(queue), handle_(queue.create_texture(shape)) {}
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  ~Texture() { queue_.release_texture(handle_); }

  [[nodiscard]] std::uint64_t handle() const { return handle_; }

 private:
  gpu::Queue& queue_;
  std::uint64_t handle_;
};

}  // namespace subtexel::detail
