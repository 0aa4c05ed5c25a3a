#include "ops/cameras/framing.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "ops/cameras/lens.hpp"

namespace subtexel::detail {
namespace {

/// The edges of a camera's image, as its rectified view shows them.
class Outline {
 public:
  explicit Outline(const CameraParameters& camera)
      : lens_(lens_of(camera)),
        to_view_(times(left_columns(camera.P.value()), camera.R.value_or(kIdentity))),
        centre_{camera.K[2], camera.K[5]},
        last_{camera.width.value() - 1.0, camera.height.value() - 1.0} {}

  [[nodiscard]] Point last_pixel() const { return last_; }

  /// Where the view shows the camera's pixel at the fractions (across, down) of its image. If the
  /// view cannot show that pixel, bisection finds the furthest one that it can show on the line
  /// from the principal point.
  [[nodiscard]] Point at(double across, double down) const {
    Point found{NAN, NAN};
    double share = 0;
    double step = 1;
    for (int halving = 0; halving < 24 && share < 1; ++halving, step /= 2) {
      const auto toward = [&](double from, double to) {
        return from + (to - from) * (share + step);
      };
      if (const auto shown =
              in_view({toward(centre_.x, across * last_.x), toward(centre_.y, down * last_.y)})) {
        found = *shown;
        share += step;
      }
    }
    return found;
  }

 private:
  [[nodiscard]] std::optional<Point> in_view(Point pixel) const {
    constexpr double kLeastCosine = 0.17;  // cos(80 degrees); at 90 the projection is infinite
    const Ray ray = lens_.ray_of(pixel);
    const Vector3 own{ray.x, ray.y, ray.z};
    const Vector3 seen = times(to_view_, own);
    if (!(seen[2] > kLeastCosine * length_of(own))) return std::nullopt;
    return Point{seen[0] / seen[2], seen[1] / seen[2]};
  }

  Lens lens_;
  Matrix to_view_;
  Point centre_;
  Point last_;
};

void recentre(std::array<CameraParameters, 2>& pair) {
  Point move;
  for (const CameraParameters& camera : pair) {
    const Outline outline(camera);
    for (const int corner : {0, 1, 2, 3}) {
      const Point shown = outline.at(corner & 1, corner >> 1);
      move.x += (outline.last_pixel().x / 2 - shown.x) / 8;
      move.y += (outline.last_pixel().y / 2 - shown.y) / 8;
    }
  }
  for (CameraParameters& camera : pair) {
    camera.P.value()[2] += move.x;
    camera.P.value()[6] += move.y;
  }
}

// For each point along the outline, the zoom about the principal point that puts it on the same
// edge of the view.
void add_zooms(const CameraParameters& camera, std::vector<double>& zooms) {
  constexpr int kSteps = 64;
  const Outline outline(camera);
  const Point centre{camera.P.value()[2], camera.P.value()[6]};
  for (const int end : {0, 1}) {
    for (int step = 0; step <= kSteps; ++step) {
      const double along = static_cast<double>(step) / kSteps;
      zooms.push_back((end * outline.last_pixel().x - centre.x) /
                      (outline.at(end, along).x - centre.x));
      zooms.push_back((end * outline.last_pixel().y - centre.y) /
                      (outline.at(along, end).y - centre.y));
    }
  }
}

}  // namespace

void frame_views(std::array<CameraParameters, 2>& pair, double alpha, bool recentres) {
  if (!(alpha >= 0 && alpha <= 1)) reject("Rig: alpha={} is out of range; give 0 to 1", alpha);
  if (!std::ranges::all_of(pair, [](const auto& it) { return it.width && it.height; }))
    reject("Rig: alpha needs the size of the images; give the cameras a width and a height");
  if (recentres) recentre(pair);
  std::vector<double> zooms;
  for (const CameraParameters& camera : pair) add_zooms(camera, zooms);
  if (!std::ranges::all_of(zooms, [](double it) { return it > 0 && std::isfinite(it); }))
    reject("Rig: alpha cannot frame views whose principal points lie outside them; leave it out");
  const auto [showing_all, filling_all] = std::ranges::minmax(zooms);
  const double zoom = filling_all + alpha * (showing_all - filling_all);
  for (CameraParameters& camera : pair) {
    Projection& p = camera.P.value();
    for (const std::size_t focal : {0U, 1U, 5U}) p[focal] *= zoom;
    p[3] += (zoom - 1) * (p[3] - p[2] * p[11]);
    p[7] += (zoom - 1) * (p[7] - p[6] * p[11]);
  }
}

}  // namespace subtexel::detail
