#include "losses.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "io/channels.hpp"
#include "io/file.hpp"

namespace subtexel::cli {

using detail::warn;

void warn_of_other_pages(const Metadata& header, const Settings& settings) {
  if (header.pages > 1 && !settings.page)
    warn("only the first of its {} pages or frames is used; --page chooses one", header.pages);
}

void check_pages_survive(const Metadata& header, const Job& job) {
  if (header.pages == 1 || !job.is_in_place) return;
  detail::fail(
      ErrorCode::file,
      "{} has {} pages or frames, and replacing it would keep only one; give another output",
      io::in_quotes(job.input), header.pages);
}

void warn_of_losses(const io::FileHeader& header, const Job& job, const Settings& settings,
                    Type type, const io::FileFormat& format) {
  warn_of_other_pages(header, settings);
  std::set<std::string_view> lost = header.losses;
  if (settings.keep_metadata) {
    lost.insert(header.unread_metadata.begin(), header.unread_metadata.end());
  } else if (job.is_in_place && !(header.exif.empty() && header.xmp.empty())) {
    warn("its EXIF and XMP data are gone with the original; --keep-metadata keeps them");
  }
  if (!lost.empty()) warn("the result lacks its {}", fmt::join(lost, ", and its "));
  const int bits = type == header.type ? header.bits : 8 * size_of(type);
  const int kept = std::min(format.holds.bits, 8 * size_of(type));
  if (kept < bits) warn("its {} bits for each value are rounded to {}", bits, kept);
}

void warn_of_flattening(const Input& result, const Settings& settings,
                        const io::FileFormat& format) {
  const int shown = io::shown_channels(result.channels(), result.extra_bands);
  if (shown % 2 != 0 || format.holds.alpha || settings.background) return;
  const Image alpha = io::converted(result.sliced_channels(shown - 1), Type::uint8);
  if (std::ranges::min(io::elements_of<std::uint8_t>(alpha)) < 255)
    warn("{} has no alpha, so the image is laid on white; --background chooses the colour",
         format.name);
}

}  // namespace subtexel::cli
