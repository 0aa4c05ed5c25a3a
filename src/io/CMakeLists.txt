subtexel_require(JPEG)
subtexel_require(PNG)
subtexel_require(PkgConfig)
subtexel_require(pugixml CONFIG)
set(modules libexif lcms2 libtiff-4>=4.5 libwebpdemux libwebpmux yaml-cpp)
subtexel_require_modules(subtexel_codecs ${modules})
list(JOIN modules " " modules)
set(SUBTEXEL_CODEC_MODULES ${modules} PARENT_SCOPE)

add_library(subtexel_io STATIC
  calibration.cpp calibration_fields.cpp cube.cpp exif.cpp file.cpp flatten.cpp formats.cpp jpeg.cpp
  pfm.cpp ply.cpp png.cpp pnm.cpp profile.cpp read.cpp tiff.cpp tiff_exif.cpp tiff_file.cpp
  tiff_samples.cpp webp.cpp write.cpp)
add_library(subtexel::io ALIAS subtexel_io)
target_link_libraries(subtexel_io
  PUBLIC subtexel
  PRIVATE $<BUILD_INTERFACE:subtexel_internal> fmt::fmt JPEG::JPEG PNG::PNG
          PkgConfig::subtexel_codecs pugixml::pugixml)
