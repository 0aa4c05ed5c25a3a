#include "subtexel/frame.hpp"

#include "call/formats.hpp"

namespace subtexel {

int channels_of(Format format) { return detail::channels_in(format); }

}  // namespace subtexel
