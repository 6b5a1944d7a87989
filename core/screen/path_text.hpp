// Coordinates as text: the inner loop of the SVG and PDF writers.
#pragma once

#include <initializer_list>
#include <span>
#include <string>

#include "base/vec.hpp"
#include "geometry/curve_fit.hpp"

namespace planecut {

// Writes subpaths one after another. Points are rounded first, so relative steps never drift.
class PathText {
  public:
    // Relative: "m1 2 3-4z", where a command is implied by the one before. Otherwise: "1 2 m 4 -2 l h".
    PathText(bool relative, int decimals);

    void add(std::span<const Vec2> points, bool closed);
    // Arcs become cubics where the text is not relative.
    void add_steps(std::span<const Step> steps, bool closed);
    std::string take();

  private:
    struct Rounded {
        int64_t x, y;

        bool operator==(const Rounded&) const = default;
    };

    void add_arc(Vec2 from, const Step& arc);
    void add_command(char command, std::initializer_list<Vec2> points,
                     std::initializer_list<double> numbers = {});
    char* write(char* out, int64_t number);

    bool relative_;
    int decimals_;
    double scale_;
    std::string text_;
    size_t used_ = 0;
    Rounded pen_{0, 0};
    char implied_ = 0;  // The command that relative text need not repeat.
    bool after_command_ = true, after_fraction_ = false;
};

}  // namespace planecut
