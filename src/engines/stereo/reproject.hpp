// Between pixels and points in space, as pixel stages.
#pragma once

#include "engines/stereo/job.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail {

struct Reproject {
  static SUBTEXEL_SHARED Rect area(const ReprojectJob& job) {
    return {0, 0, job.target.width, job.target.height};
  }

  static SUBTEXEL_SHARED void at(const ReprojectJob& job, int x, int y) {
    const double disparity = element_at<float>(job.disparity, x, y);
    const auto row = [&](const double* q) { return q[0] * x + q[1] * y + q[3]; };
    const double w = job.q[14] * disparity + job.q[15];
    const bool is_in_front = w > 0 && fabs(disparity) < HUGE_VAL;
    const double scale = 1 / w;
    for (int c = 0; c < job.target.channels; ++c) {
      const double value = row(job.q + 4 * (3 - job.target.channels + c)) * scale;
      element_at<float>(job.target, x, y, c) =
          is_in_front ? static_cast<float>(value) : quiet_nan();
    }
  }
};

/// with_element() for depths, which may also be float64.
template <class Visitor>
inline __attribute__((always_inline)) void with_depth(Type type, const Visitor& visitor) {
  if (type == Type::float64) return visitor(double{});
  with_element(type, visitor);
}

template <class T>
struct DepthsToPoints {
  static SUBTEXEL_SHARED Rect area(const DepthJob& job) {
    return {0, 0, job.target.width, job.target.height};
  }

  static SUBTEXEL_SHARED void at(const DepthJob& job, int x, int y) {
    double z = job.scale;
    if constexpr (std::is_same_v<T, double>) {
      z *= element_at<double>(job.depth, x, y);
    } else {
      z *= to_float(element_at<T>(job.depth, x, y));
    }
    const double ray[] = {element_at<float>(job.rays, x, y, 0),
                          element_at<float>(job.rays, x, y, 1), 1};
    const bool is_seen = z > 0 && z < HUGE_VAL && fabs(ray[0]) < HUGE_VAL;
    for (int c = 0; c < 3; ++c) {
      element_at<float>(job.target, x, y, c) =
          is_seen ? static_cast<float>(ray[c] * z) : quiet_nan();
    }
  }
};

/// Projects points to pixels through a lens, or pixels to rays. Unlike the stages above, it is a
/// plain function of each pixel of a batch, since compilers cannot vectorise it anyway.
struct ThroughLens {
  SUBTEXEL_SHARED void operator()(PixelIndex at) const {
    const bool is_double = job.source.type == Type::float64;
    const auto read = [&](int c) -> double {
      return is_double ? element_at<double>(job.source, at, c)
                       : element_at<float>(job.source, at, c);
    };
    Ray result{};
    if (job.source.channels == 2) {
      result = job.lens.ray_of({read(0), read(1)});
    } else {
      const Point pixel = job.lens.pixel_of({read(0), read(1), read(2)});
      result = {pixel.x, pixel.y, 0};
    }
    for (int c = 0; c < job.target.channels; ++c) {
      const double value = c == 0 ? result.x : (c == 1 ? result.y : result.z);
      // The CPU and the GPU produce NaNs with different bits, so all are replaced with one.
      const bool is_number = fabs(value) <= HUGE_VAL;
      if (is_double) {
        element_at<double>(job.target, at, c) = is_number ? value : Lens::kNowhere;
      } else {
        element_at<float>(job.target, at, c) = is_number ? static_cast<float>(value) : quiet_nan();
      }
    }
  }

  LensJob job;
};

void reproject_on_cpu(ContextState& state, const ReprojectJob& job);
void reproject_on_gpu(ContextState& state, const ReprojectJob& job);
void scale_rays_on_cpu(ContextState& state, const DepthJob& job);
void scale_rays_on_gpu(ContextState& state, const DepthJob& job);
void pass_lens_on_gpu(ContextState& state, const LensJob& job);

}  // namespace subtexel::detail
