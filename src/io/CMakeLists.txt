subtexel_require(GIF 5.2)
subtexel_require(JPEG)
subtexel_require(PNG)
subtexel_require(PkgConfig)
subtexel_require(pugixml CONFIG)
set(modules lcms2 libavif>=0.11 libtiff-4>=4.5 libwebp libwebpdemux libwebpmux yaml-cpp zlib)
subtexel_require_modules(subtexel_codecs ${modules})
# Only their headers are used here. The libraries are opened when the first HEIC file is read.
subtexel_require_modules(subtexel_heif libheif>=1.15 libde265)
list(JOIN modules " " modules)
set(SUBTEXEL_CODEC_MODULES ${modules} PARENT_SCOPE)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
set(libraries fmt::fmt GIF::GIF JPEG::JPEG PNG::PNG PkgConfig::subtexel_codecs pugixml::pugixml
  ${CMAKE_DL_LIBS})
# The tests also link these objects with the emulator.
add_library(subtexel_io_objects OBJECT ${sources})
subtexel_precompile(subtexel_io_objects filesystem fmt/format.h)
target_include_directories(subtexel_io_objects SYSTEM PRIVATE ${subtexel_heif_INCLUDE_DIRS})
target_link_libraries(subtexel_io_objects PUBLIC subtexel_internal ${libraries})

add_library(subtexel_io STATIC $<TARGET_OBJECTS:subtexel_io_objects>)
add_library(subtexel::io ALIAS subtexel_io)
target_link_libraries(subtexel_io PUBLIC subtexel PRIVATE ${libraries})
