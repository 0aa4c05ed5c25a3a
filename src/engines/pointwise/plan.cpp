// Reshapes a job so that its rows are as long as they can be, and chooses its device.
#include "engines/pointwise/kernels.hpp"

namespace subtexel::detail {
namespace {

// Kernels index the elements of a row with an int.
constexpr std::int64_t kMaxRowElements = 1 << 28;

// Views packed rows as one channel that is `channels` times as wide, for work that treats all
// channels alike.
void merge_channels(Batch& batch) {
  batch.width *= batch.channels;
  batch.channels = 1;
  batch.pixel_stride = batch.element_size;
}

bool has_no_gaps(const Batch& batch) {
  return batch.packed_rows() && batch.row_stride == batch.row_size() &&
         std::int64_t{batch.width} * batch.height * batch.channels <= kMaxRowElements;
}

// Views each image as one long row, unless a batch has gaps between its rows or is too large.
// Batches with null data do not count.
void merge_rows_without_gaps(std::initializer_list<Batch*> batches) {
  for (const Batch* batch : batches) {
    if (batch->data != nullptr && !has_no_gaps(*batch)) return;
  }
  for (Batch* batch : batches) {
    batch->width *= batch->height;
    batch->height = 1;
    batch->row_stride = batch->row_size();
  }
}

// Copies a type that has no kernels as the supported type of the same size. An 8-byte element is
// copied as two 4-byte halves.
void copy_bits(ContextState& state, Batch source, Batch target) {
  const int size = source.element_size;
  const bool packed = source.channels == 1 || (source.packed_rows() && target.packed_rows());
  for (Batch* batch : {&source, &target}) {
    batch->type = size == 1 ? Type::uint8 : (size == 2 ? Type::uint16 : Type::float32);
    batch->element_size = size_of(batch->type);
    if (size != 8 || !packed) continue;
    batch->channels *= 2;
    batch->channel_stride = 4;
  }
  run_job(state, ConvertJob{source, target});
  if (size != 8 || packed) return;
  source.data += 4;
  target.data += 4;
  run_job(state, ConvertJob{source, target});
}

bool is_turn(const ConvertJob& job) {
  constexpr int kLeastMirroredWidth = 8;  // a few columns do not repay a tile
  const auto& [source, target, conversion] = job;
  return source.type == target.type && source.channels == target.channels && !conversion.swap &&
         source.channels <= 4 && source.channel_stride == source.element_size &&
         target.packed_rows() && !source.packed_rows() && source.height > 1 &&
         (is_transposing(source) ||
          (source.pixel_stride == -source.pixel_size() && source.width >= kLeastMirroredWidth));
}

}  // namespace

void run_job(ContextState& state, ConvertJob job) {
  auto& [source, target, conversion] = job;
  if (!traits_of(source.type).is_in(TypeSet::filter)) return copy_bits(state, source, target);
  // The sign matters only to a change of type and to luma, so other int16 work runs as uint16.
  if (source.type == Type::int16 && target.type == Type::int16 &&
      (target.channels > 1 || source.channels == 1)) {
    source.type = target.type = Type::uint16;
  }
  if (source.channels == target.channels && !conversion.swap) {
    const bool planar =
        source.pixel_stride == source.element_size && target.pixel_stride == target.element_size;
    if (source.packed_rows() && target.packed_rows() &&
        std::int64_t{source.width} * source.channels <= kMaxRowElements) {
      merge_channels(source);
      merge_channels(target);
    } else if (source.channels > 4 || (planar && source.channels > 1)) {
      source = split_channels(source);
      target = split_channels(target);
    }
  }
  if (is_turn(job)) return (state.on_gpu() ? turn_on_gpu : turn_on_cpu)(state, source, target);
  if (!state.on_gpu()) return convert_on_cpu(state, job);
  merge_rows_without_gaps({&source, &target});
  convert_on_gpu(state, job);
}

void run_job(ContextState& state, const DecodeJob& job) {
  (state.on_gpu() ? decode_on_gpu : decode_on_cpu)(state, job);
}

void run_job(ContextState& state, const EncodeJob& job) {
  const CodedBatch& target = job.target;
  const bool is_444_on_cpu = target.chroma_columns_log2 == 0 && !state.on_gpu();
  if ((target.is_usual_yuv() && !job.left_sited) || is_444_on_cpu)
    return (state.on_gpu() ? encode_on_gpu : encode_on_cpu)(state, job);
  (state.on_gpu() ? encode_any_yuv_on_gpu : encode_any_yuv_on_cpu)(state, job);
}

void run_job(ContextState& state, const RecodeJob& job) {
  if (!job.source.is_usual_yuv() || !job.target.is_usual_yuv())
    return (state.on_gpu() ? recode_any_yuv_on_gpu : recode_any_yuv_on_cpu)(state, job);
  run_job(state, ConvertJob{job.source.main, job.target.main});
  (state.on_gpu() ? copy_chroma_on_gpu : copy_chroma_on_cpu)(state, job);
}

void run_job(ContextState& state, ColourSpaceJob job) {
  if (!state.on_gpu()) return change_colour_space_on_cpu(state, job);
  merge_rows_without_gaps({&job.source, &job.target});
  change_colour_space_on_gpu(state, job);
}

void run_job(ContextState& state, const UnpackJob& job) {
  (state.on_gpu() ? unpack_on_gpu : unpack_on_cpu)(state, job);
}

void run_job(ContextState& state, StretchJob job) {
  for (Batch* batch : {&job.source, &job.target}) merge_channels(*batch);
  if (!state.on_gpu()) return stretch_on_cpu(state, job);
  merge_rows_without_gaps({&job.source, &job.target});
  stretch_on_gpu(state, job);
}

void run_job(ContextState& state, ThresholdJob job) {
  for (Batch* batch : {&job.source, &job.target, &job.base}) merge_channels(*batch);
  if (!state.on_gpu()) return threshold_on_cpu(state, job);
  merge_rows_without_gaps({&job.source, &job.target, &job.base});
  threshold_on_gpu(state, job);
}

void run_job(ContextState& state, const FillJob& job) {
  (state.on_gpu() ? fill_on_gpu : fill_on_cpu)(state, job);
}

}  // namespace subtexel::detail
