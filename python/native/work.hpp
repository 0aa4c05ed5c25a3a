// What every operation does around its kernel: find the device and stream, and make the result.
// In Python, this would take longer than a small launch.
#pragma once

#include <utility>

#include "arrays.hpp"
#include "tensors.hpp"

namespace subtexel::python {

/// One operation. Its leading array decides the device, the stream and the result's kind.
class Work {
 public:
  Work(nb::handle name, nb::handle leader, nb::handle given_out, nb::handle stream);

  /// Another input, which may be on the host wherever the work is.
  Typed<Array> parameter(nb::handle name, nb::handle value);
  /// Another image, on the leader's device.
  Images images(nb::handle name, nb::handle value, nb::handle layout);
  /// The same for a list of single images, whose shapes may differ.
  Images each_image(nb::handle values, nb::handle layout);

  /// Checks `out`, or allocates the result.
  Typed<Array> result(const Numbers& shape, std::string_view dtype);
  /// Allocates one more result, whatever `out` is.
  Typed<Array> second_result(const Numbers& shape, std::string_view dtype);
  /// Checks an array that was given for that result.
  Typed<Array> second_out(nb::handle value, const Numbers& shape, std::string_view dtype);
  /// The result, or the pair of them, once the work has been done or queued.
  Typed<nb::any> finish();

  /// Of this thread and the work's device. It may be used without the GIL.
  [[nodiscard]] Context& context() const { return *context_; }

  Typed<Array> array;
  Typed<std::optional<Array>> out = nb::object(nb::none());

 private:
  [[nodiscard]] nb::object library_for(nb::handle name, nb::handle value) const;
  nb::object allocate(const Numbers& shape, std::string_view dtype, nb::object& value);
  nb::object describe(nb::handle name, nb::handle value, bool may_be_on_host);
  void use(nb::handle name, const nb::object& library, nb::handle value, nb::handle memory);
  void keep(const nb::object& library, nb::handle value, const Array& memory);
  std::optional<ImageView> plain_tensor(nb::handle value, nb::handle layout, Array& memory);
  ImageView entry_of_list(std::size_t index, nb::handle value, nb::handle layout);

  nb::object leader_;
  nb::object library_;
  const TensorReader* tensors_ = nullptr;  // the library's, if it has one
  nb::object stream_;                      // the handle of the one that was given, or None
  nb::object result_;
  nb::object second_result_;
  nb::object handle_ = nb::int_(0);
  nb::object context_owner_;
  Context* context_ = nullptr;
  std::optional<int> gpu_;
  nb::object torch_;  // its library, if there are any of the next
  std::vector<nb::object> allocated_by_torch_;
  std::vector<nb::object> arrays_;                       // some own a copy of their pixels
  std::vector<std::pair<nb::object, nb::list>> on_gpu_;  // a library, and its arrays
};

using Size = std::pair<std::int64_t, std::int64_t>;  // width, height

/// Throws unless an image of a list has a result of the same size as the first.
void check_one_size(std::size_t index, Shape own, Shape first);

/// Work that an image or a batch leads, or with `takes_lists` the first image of a list.
class Call : public Work {
 public:
  Call(nb::handle image, nb::handle layout, nb::handle given_out, nb::handle stream,
       nb::handle name, bool takes_lists);

  [[nodiscard]] std::optional<Size> size_of_out() const;
  [[nodiscard]] std::optional<std::string_view> dtype_of_out() const;

  /// The result, as images. What is not given is as in the image.
  Images target(std::optional<Size> size = {}, std::optional<int> channels = {},
                std::optional<std::string_view> dtype = {});

  bool is_list;
  std::string_view axes;  ///< of the leader
  Images source;

 private:
  nb::object layout_;
};

}  // namespace subtexel::python
