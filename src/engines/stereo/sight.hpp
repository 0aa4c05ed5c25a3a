// Which pixels show the scene. Rectification leaves black borders, whose edges would match each
// other as a wall of near points.
//
// A border is a run of pure black that goes inward from the image's edge, starting where a long
// enough stretch of that edge is black. dark_in_rows has the left image's DarkEnds in column 0 and
// the right image's in column 1, and dark_in_columns has them in rows 0 and 1. Neither plane is
// mirrored.
#pragma once

#include "engines/stereo/levels.hpp"

namespace subtexel::detail::matching {

/// A shorter stretch of black along an edge is taken for a part of the scene.
inline constexpr int kLeastDarkStretch = 16;

/// NaN counts as black.
template <class T>
SUBTEXEL_SHARED bool is_black(const Batch& image, int x, int y) {
  bool is_lit = false;
  for (int c = 0; c < colour_channels(image); ++c)
    is_lit |= fabsf(to_float(element_at<T>(image, x, y, c))) > 0;
  return !is_lit;
}

/// How many pixels at one end of row y are dark: the black border, plus the pixels whose windows
/// touch it.
template <class T>
SUBTEXEL_SHARED int dark_reach(const MatchJob& job, const Batch& image, int y, bool from_right) {
  const int edge = from_right ? image.width - 1 : 0;
  if (!is_black<T>(image, edge, y)) return 0;
  const int least = lesser(kLeastDarkStretch, image.height);
  int stretch = 1;
  for (int step = -1; step <= 1; step += 2) {
    for (int row = y + step;
         stretch < least && unsigned(row) < unsigned(image.height) && is_black<T>(image, edge, row);
         row += step) {
      ++stretch;
    }
  }
  if (stretch < least) return 0;
  int run = 1;
  while (run < image.width && is_black<T>(image, from_right ? edge - run : run, y)) ++run;
  return run + job.radius + 2;
}

template <class T>
struct DarkInRows {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return {0, 0, 4, job.height}; }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int end, int y) {
    DarkEnds& ends = job.dark_in_rows(end / 2, y);
    (end % 2 == 0 ? ends.first : ends.last) =
        dark_reach<T>(job, (end < 2 ? job.left : job.right).image, y, end % 2 == 1);
  }
};

template <class T>
struct DarkInColumns {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return {0, 0, job.width, 4}; }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int x, int end) {
    DarkEnds& ends = job.dark_in_columns(x, end / 2);
    (end % 2 == 0 ? ends.first : ends.last) =
        dark_reach<T>(job, transposed((end < 2 ? job.left : job.right).image), x, end % 2 == 1);
  }
};

SUBTEXEL_SHARED bool is_hidden(const Eye& eye, int x, int y) {
  if (eye.mask.images.data != nullptr && !eye.mask.is_set({x, y, 0})) return true;
  if (eye.sensor_points.data == nullptr) return false;
  const auto is_on_sensor = [&](int axis, int size) {
    constexpr float kRounding = 1.0F / kSubpixels;
    const float place = element_at<float>(eye.sensor_points, x, y, axis);
    return place >= -kRounding && place <= static_cast<float>(size - 1) + kRounding;
  };
  return !is_on_sensor(0, eye.image.width) || !is_on_sensor(1, eye.image.height);
}

template <bool IsRight>
SUBTEXEL_SHARED Sight sight_at(const MatchJob& job, int u, int y) {
  const Eye& eye = IsRight ? job.right : job.left;
  const int x = job.width - 1 - u;
  const int row = clamped_index(y + ((row_offset_of(job, eye) + kSubpixels / 2) >> 6), job.height);
  const DarkEnds across = job.dark_in_rows(IsRight ? 1 : 0, row);
  const DarkEnds down = job.dark_in_columns(x, IsRight ? 1 : 0);
  const bool is_dark = (x < across.first) | (u < across.last) | (row < down.first) |
                       (job.height - 1 - row < down.last);
  if (is_hidden(eye, x, row)) return Sight::hidden;
  return is_dark ? Sight::dark : Sight::seen;
}

struct LeftSight {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return job.image(); }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    job.left_sight(u, y) = sight_at<false>(job, u, y);
  }
};

struct RightSight {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return job.right_area(); }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    const int column = u + job.first_disparity;
    job.right_sight(u, y) =
        unsigned(column) < unsigned(job.width) ? sight_at<true>(job, column, y) : Sight::beyond;
  }
};

}  // namespace subtexel::detail::matching
