#pragma once

namespace subtexel {

/// What lies outside an image, at any distance. For the row abc:
enum class Border {
  constant,    ///< `fill`
  replicate,   ///< aaa|abc|ccc
  reflect,     ///< cba|abc|cba
  reflect101,  ///< bcb|abc|bab
  wrap,        ///< abc|abc|abc
};

}  // namespace subtexel
