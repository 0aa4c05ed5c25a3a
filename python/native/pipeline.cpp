// The stages of a Pipeline. Each takes its numbers for the whole batch as one table, which
// subtexel/_pipeline/batch.py makes.
#include <nanobind/stl/array.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "base/checks.hpp"
#include "base/fill.hpp"
#include "bindings.hpp"
#include "call/augmenting.hpp"
#include "call/padding.hpp"
#include "file_batches.hpp"
#include "io/codecs/jpeg.hpp"
#include "io/file.hpp"
#include "io/orientation.hpp"
#include "work.hpp"

namespace subtexel::python {
namespace {

using detail::ContextState;
using detail::Views;

template <class T, int Columns>
using Table =
    nb::ndarray<nb::numpy, const T, nb::shape<-1, Columns>, nb::c_contig, nb::device::cpu>;

/// A row has the crop, the size that it is scaled to, its corner in the target, and a flip.
using Placements = Table<std::int32_t, 9>;

class TableFramer final : public detail::Framer {
 public:
  TableFramer(const Placements& table, Views targets) : table_(table.data()), targets_(targets) {}

  [[nodiscard]] Views targets_of(std::size_t index) const override {
    return targets_.subspan(index, 1);
  }

  void frame(std::size_t index, const detail::CodedBatch& source,
             std::vector<detail::Resizing>& images) const override {
    const std::int32_t* row = table_ + 9 * index;
    const Rect crop{row[0], row[1], row[2], row[3]};
    detail::check_rect("Pipeline: the crop", crop, {source.main.width, source.main.height});
    const Box whole{0, 0, double(crop.right - crop.left), double(crop.bottom - crop.top)};
    detail::Batch target = detail::batch_of(targets_[index]);
    if ((row[8] & 2) != 0) {
      target.data += (target.height - 1) * target.row_stride;
      target.row_stride = -target.row_stride;
    }
    images.push_back({source, target,
                      detail::geometry_of({crop, whole, {row[4], row[5]}, row[6], row[7]},
                                          targets_[index].shape()),
                      (row[8] & 1) != 0});
  }

 private:
  const std::int32_t* table_;
  Views targets_;
};

void place_images(const Work& work, const Images& sources, const Images& targets,
                  const Placements& table, const PreprocessOptions& options) {
  without_gil([&] {
    const TableFramer framer(table, targets.views);
    std::vector<detail::Resizing> images;
    images.reserve(sources.views.size());
    for (const ImageView& source : sources.views)
      framer.frame(images.size(), {detail::batch_of(source)}, images);
    detail::Preprocessing(options, Type::uint8, targets.views.front().type())
        .run(ContextState::of(work.context()), images);
  });
}

AnyList place_files(const Work& work, const AnyList& files, const Images& targets,
                    const Placements& table, const PreprocessOptions& options, bool goes_on) {
  const std::vector<FileSource> sources = sources_in(files);
  Failures failures(goes_on);
  return failures.during([&] {
    io::preprocess_files(work.context(), sources, TableFramer(table, targets.views),
                         {options, Type::uint8, targets.views.front().type()},
                         {.orient = false, .target = Format::rgb, .type = Type::uint8},
                         std::bind_front(&Failures::add, &failures), true);
  });
}

// Gives three numbers for each file: its stored width and height, or zeros if it cannot be read,
// and 1 if its kind alone shows that Pillow's RGB is the same as ours.
std::vector<int> survey_files(Context& context, const AnyList& files) {
  const std::vector<FileSource> sources = sources_in(files);
  std::vector<int> found(3 * sources.size());
  const auto survey = [&](std::size_t index) {
    const auto* path = std::get_if<std::filesystem::path>(&sources[index]);
    const io::Bytes loaded = path != nullptr ? io::load_image_file(*path) : io::Bytes();
    const io::ByteSpan file = path != nullptr ? loaded : std::get<io::ByteSpan>(sources[index]);
    const auto note = [&](Shape shape, bool is_plain) {
      std::ranges::copy(std::array{shape.width, shape.height, int{is_plain}}, &found[3 * index]);
    };
    if (const auto baseline = io::baseline_header(file)) return note(baseline->shape, true);
    const Metadata header = read_metadata(file);
    note(io::upright(header.shape, header.orientation),
         header.type == Type::uint8 && (header.format == "png" || header.format == "webp"));
  };
  without_gil([&] {
    ContextState::of(context).pool().for_each(sources.size(), [&](std::size_t index) {
      std::ignore = io::failure_of([&] { survey(index); });
    });
  });
  return found;
}

// A row has the image's index, and then the fields of a Step.
void take_steps(const Work& work, const Images& sources, const Images& targets,
                const Table<double, 13>& table) {
  without_gil([&] {
    std::vector<std::vector<Step>> steps(sources.views.size());
    for (std::size_t index = 0; index < table.shape(0); ++index) {
      const double* row = &table(index, 0);
      Step& step = steps.at(static_cast<std::size_t>(row[0]))
                       .emplace_back(Step{static_cast<StepKind>(row[1]), row[2]});
      if (step.kind != StepKind::affine) continue;
      std::copy_n(row + 3, 6, step.coefficients.begin());
      step.filter = static_cast<Filter>(row[9]);
      step.fill = {row[10], row[11], row[12]};
    }
    detail::augment_images(ContextState::of(work.context()), sources.views, targets.views, steps);
  });
}

// A row has the image's index and a rectangle.
void fill_rectangles(const Work& work, const Images& images, const Table<std::int32_t, 5>& table,
                     const std::vector<double>& values) {
  without_gil([&] {
    std::vector<detail::Batch> areas;
    for (std::size_t index = 0; index < table.shape(0); ++index) {
      const std::int32_t* row = &table(index, 0);
      const ImageView& image = images.views.at(static_cast<std::size_t>(row[0]));
      areas.push_back(detail::batch_of(image.cropped({row[1], row[2], row[3], row[4]})));
    }
    detail::fill_bars(ContextState::of(work.context()), areas, [&](int channel) {
      return detail::wide_element_bits(areas.front().type, values.at(std::size_t(channel)));
    });
  });
}

// RGB images of these widths and heights, one after the other in a flat array.
Images packed_images(const Array& memory, const Table<std::int32_t, 2>& sizes) {
  Images images{};
  std::byte* next = memory.data;
  for (std::size_t index = 0; index < sizes.shape(0); ++index) {
    const Shape shape{sizes(index, 0), sizes(index, 1), 3};
    images.views.push_back(ImageView::interleaved(next, memory.type, shape)
                               .on(memory.gpu ? Device::cuda(*memory.gpu) : Device::cpu()));
    next += images.views.back().strides().row * shape.height;
  }
  return images;
}

}  // namespace

void bind_pipeline(nb::module_& module) {
  module.def("step_kinds", [] { return detail::kSpellings<StepKind>; });
  module.def("filters", [] { return detail::kSpellings<Filter>; });
  module.def("place_images", place_images);
  module.def("place_files", place_files);
  module.def("survey_files", survey_files);
  module.def("take_steps", take_steps);
  module.def("fill_rectangles", fill_rectangles);
  module.def("packed_images", packed_images);
}

}  // namespace subtexel::python
