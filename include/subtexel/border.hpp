#pragma once

namespace subtexel {

/// How an image is extended beyond its edges, at any distance. The examples extend the row abc.
enum class Border {
  constant,    ///< fff|abc|fff, where f is the option `fill`
  replicate,   ///< aaa|abc|ccc
  reflect,     ///< cba|abc|cba
  reflect101,  ///< bcb|abc|bab
  wrap,        ///< abc|abc|abc
};

}  // namespace subtexel
