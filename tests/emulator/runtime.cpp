// gpu/runtime.hpp for one emulated GPU, whose work is finished when its call returns.
#include "gpu/queue.hpp"

#include <cstring>

#include "base/fail.hpp"
#include "emulator/allocations.hpp"
#include "emulator/block.hpp"

namespace subtexel::gpu {
namespace {

class EmulatedQueue final : public Queue {
 public:
  [[nodiscard]] const Limits& limits() const override { return limits_; }
  void set_stream(Stream /*stream*/) override {}
  void synchronize() override {}
  bool capturing() override { return false; }

  void launch(const void* kernel, const LaunchShape& shape, const void* params) override {
    if (shape.shared_bytes > limits_.shared_per_block) {
      throw emulator::Fault("a launch asks for more shared memory than a block has");
    }
    emulator::run_grid(reinterpret_cast<void (*)(const void*)>(const_cast<void*>(kernel)), shape,
                       params);
  }

  void copy(const RowCopy& rows) override {
    for (std::int64_t y = 0; y < rows.rows; ++y) {
      std::memcpy(static_cast<std::byte*>(rows.target) + y * rows.target_pitch,
                  static_cast<const std::byte*>(rows.source) + y * rows.source_pitch,
                  static_cast<std::size_t>(rows.row_bytes));
    }
  }

  void* allocate_scratch(std::size_t bytes) override { return emulator::allocate(bytes); }
  void release_scratch(void* memory) noexcept override { emulator::release(memory); }
  void keep_scratch(std::size_t /*bytes*/) override {}

  const void* upload_table(std::span<const std::byte> bytes) override {
    return std::memcpy(emulator::allocate(bytes.size()), bytes.data(), bytes.size());
  }
  void mark_tables_used() override {}
  void release_table(const void* table) noexcept override { emulator::release(table); }

  std::uint64_t create_texture(const TextureShape& texture) override {
    return reinterpret_cast<std::uint64_t>(new TextureShape(texture));
  }
  void release_texture(std::uint64_t texture) noexcept override {
    delete reinterpret_cast<TextureShape*>(texture);
  }
  void run_aside(const std::function<void()>& work) override { work(); }

 private:
  // Turing's shared memory, the least of any supported GPU; and so few multiprocessors that a
  // small image still has long bands.
  Limits limits_{
      .multiprocessors = 2, .shared_per_block = 64 << 10, .shared_per_multiprocessor = 64 << 10};
};

}  // namespace

bool built_with_cuda() { return true; }
std::vector<GpuInfo> list_gpus() { return {{.name = "emulator"}}; }

std::unique_ptr<Queue> open_queue(int device, Stream /*stream*/) {
  if (device != 0) detail::fail(ErrorCode::device, "there is no GPU {}; give 0", device);
  return std::make_unique<EmulatedQueue>();
}

std::optional<Device> locate(const void* pointer) {
  return emulator::is_allocated(pointer, 1) ? Device::cuda(0) : Device::cpu();
}

void* allocate(int /*device*/, std::size_t bytes) { return emulator::allocate(bytes); }
void release(int /*device*/, void* memory) noexcept { emulator::release(memory); }

}  // namespace subtexel::gpu
