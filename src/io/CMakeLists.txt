subtexel_require(JPEG)
subtexel_require(PNG)
subtexel_require(PkgConfig)
subtexel_require(pugixml CONFIG)
subtexel_require_module(exif libexif)
subtexel_require_module(lcms lcms2)
subtexel_require_module(tiff libtiff-4>=4.5)
subtexel_require_module(webp_in libwebpdemux)
subtexel_require_module(webp_out libwebpmux)
subtexel_require_module(yaml yaml-cpp)

add_library(subtexel_io STATIC
  calibration.cpp calibration_fields.cpp cube.cpp exif.cpp file.cpp flatten.cpp formats.cpp jpeg.cpp
  pfm.cpp ply.cpp png.cpp pnm.cpp profile.cpp read.cpp tiff.cpp tiff_file.cpp tiff_samples.cpp
  webp.cpp write.cpp)
add_library(subtexel::io ALIAS subtexel_io)
target_link_libraries(subtexel_io
  PUBLIC subtexel
  PRIVATE subtexel_internal JPEG::JPEG PNG::PNG PkgConfig::exif PkgConfig::lcms PkgConfig::tiff
          PkgConfig::webp_in PkgConfig::webp_out PkgConfig::yaml pugixml::pugixml)
