subtexel_require(JPEG)
subtexel_require(PNG)
subtexel_require(PkgConfig)
subtexel_require(pugixml CONFIG)
set(modules libexif lcms2 libtiff-4>=4.5 libwebpdemux libwebpmux yaml-cpp)
subtexel_require_modules(subtexel_codecs ${modules})
list(JOIN modules " " modules)
set(SUBTEXEL_CODEC_MODULES ${modules} PARENT_SCOPE)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(subtexel_io STATIC ${sources})
add_library(subtexel::io ALIAS subtexel_io)
subtexel_precompile(subtexel_io filesystem fmt/format.h)
target_link_libraries(subtexel_io
  PUBLIC subtexel
  PRIVATE $<BUILD_INTERFACE:subtexel_internal> fmt::fmt JPEG::JPEG PNG::PNG
          PkgConfig::subtexel_codecs pugixml::pugixml)
