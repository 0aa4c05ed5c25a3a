// Warnings about what a result loses of its input, beyond those that the library gives when it
// writes.
#pragma once

#include "command.hpp"
#include "io/formats.hpp"
#include "jobs.hpp"

namespace subtexel::cli {

/// Warns that only the first of several pages is used, unless the user chose one with --page.
void warn_of_other_pages(const Metadata& header, const Settings& settings);

/// Throws Error if the job would replace an input of several pages with a result of one.
void check_pages_survive(const Metadata& header, const Job& job);

/// Warns of the pages, the metadata and the depth that a result of `type` loses in `format`.
void warn_of_losses(const io::FileHeader& header, const Job& job, const Settings& settings,
                    Type type, const io::FileFormat& format);

/// Warns if a host image's alpha will go onto a background that the user did not choose.
void warn_of_flattening(const Input& result, const Settings& settings,
                        const io::FileFormat& format);

}  // namespace subtexel::cli
