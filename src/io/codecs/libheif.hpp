// The system's libheif, which is opened when it is first needed. Its HEVC codecs bring patents and
// the GPL with them, so subtexel neither links nor bundles it.
#pragma once

#include <libheif/heif.h>

namespace subtexel::io {

#define SUBTEXEL_HEIF_FUNCTIONS(EACH)               \
  EACH(context_alloc)                               \
  EACH(context_free)                                \
  EACH(context_get_image_handle)                    \
  EACH(context_get_list_of_top_level_image_IDs)     \
  EACH(context_get_number_of_top_level_images)      \
  EACH(context_get_primary_image_ID)                \
  EACH(context_read_from_memory_without_copy)       \
  EACH(context_set_max_decoding_threads)            \
  EACH(context_set_maximum_image_size_limit)        \
  EACH(decode_image)                                \
  EACH(decoding_options_alloc)                      \
  EACH(decoding_options_free)                       \
  EACH(image_get_bits_per_pixel_range)              \
  EACH(image_get_decoding_warnings)                 \
  EACH(image_get_height)                            \
  EACH(image_get_plane_readonly)                    \
  EACH(image_get_width)                             \
  EACH(image_handle_get_list_of_metadata_block_IDs) \
  EACH(image_handle_get_luma_bits_per_pixel)        \
  EACH(image_handle_get_metadata)                   \
  EACH(image_handle_get_metadata_content_type)      \
  EACH(image_handle_get_metadata_size)              \
  EACH(image_handle_get_metadata_type)              \
  EACH(image_handle_get_number_of_auxiliary_images) \
  EACH(image_handle_get_number_of_metadata_blocks)  \
  EACH(image_handle_get_raw_color_profile)          \
  EACH(image_handle_get_raw_color_profile_size)     \
  EACH(image_handle_has_alpha_channel)              \
  EACH(image_handle_is_premultiplied_alpha)         \
  EACH(image_handle_release)                        \
  EACH(image_release)                               \
  EACH(init)

/// Pointers to libheif's functions, which are named without the prefix `heif_`.
struct Libheif {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define SUBTEXEL_DECLARE(name) decltype(&heif_##name) name;
  SUBTEXEL_HEIF_FUNCTIONS(SUBTEXEL_DECLARE)
#undef SUBTEXEL_DECLARE
};

/// Loads libheif on first use. If it is missing or too old, throws an Error that names its package.
const Libheif& libheif();

}  // namespace subtexel::io
