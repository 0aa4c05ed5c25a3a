// The memory of a torch tensor through DLPack's table of C functions, which torch has from 2.10 on.
// Reading the same from its attributes takes about as long as a launch.
#pragma once

#include "arrays.hpp"

namespace subtexel::python {

class TensorReader {
 public:
  /// `capsule` is torch.Tensor.__dlpack_c_exchange_api__, or None. `note_changes` takes a tuple of
  /// tensors that are about to be written.
  TensorReader(nb::handle capsule, nb::object note_changes);

  /// None for any tensor that is not plain, so that the caller can say why.
  [[nodiscard]] std::optional<Array> read(nb::handle tensor) const;
  /// The same into memory that can serve a whole list.
  bool read_into(nb::handle tensor, Array& array) const;
  /// The same for a tensor that will be written.
  [[nodiscard]] std::optional<Array> read_output(nb::handle tensor) const;

 private:
  [[nodiscard]] bool fits_storage(nb::handle tensor, nb::handle storage, const Array& array) const;

  int (*describe_)(void* object, nb::dlpack::dltensor* tensor) = nullptr;
  nb::object note_changes_;
  nb::object is_neg_ = interned("is_neg");
  nb::object requires_grad_ = interned("requires_grad");
  nb::object storage_offset_ = interned("storage_offset");
  nb::object untyped_storage_ = interned("untyped_storage");
  nb::object resizable_ = interned("resizable");
};

}  // namespace subtexel::python
