#include "screen/path_text.hpp"

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>

namespace planecut {
namespace {

constexpr size_t kMostBytesPerPoint = 48;

}  // namespace

PathText::PathText(bool relative, int decimals)
    : relative_(relative), decimals_(decimals), scale_(std::pow(10.0, decimals)) {}

void PathText::add(std::span<const Vec2> points, bool closed) {
    const size_t needed = used_ + (points.size() + 2) * kMostBytesPerPoint;
    if (text_.size() < needed) text_.resize(2 * needed);
    char* out = text_.data() + used_;
    const auto rounded = [&](Vec2 point) {
        return Rounded{std::llrint(point.x * scale_), std::llrint(point.y * scale_)};
    };
    const auto step_to = [&](Rounded point, char command) {
        out = write(out, relative_ ? point.x - pen_.x : point.x);
        out = write(out, relative_ ? point.y - pen_.y : point.y);
        if (!relative_) {
            *out++ = command;
            *out++ = ' ';
        }
        pen_ = point;
    };

    const Rounded start = rounded(points[0]);
    if (relative_) *out++ = 'm';
    after_command_ = true;
    step_to(start, 'm');
    bool moved = false;
    for (const Vec2 point : points.subspan(1)) {
        const Rounded next = rounded(point);
        if (next == pen_) continue;
        step_to(next, 'l');
        moved = true;
    }
    if (closed) {
        *out++ = relative_ ? 'z' : 'h';
        if (!relative_) *out++ = '\n';
        pen_ = start;
    } else if (!moved) {
        step_to(start, 'l');  // With round caps, this is a dot.
    }
    used_ = out - text_.data();
}

void PathText::add_steps(std::span<const Step> steps, bool closed) {
    add_command('m', {steps[0].end});
    const Rounded start = pen_;
    for (size_t i = 1; i < steps.size(); ++i) {
        const Step& step = steps[i];
        if (step.verb == Verb::kArc) {
            add_arc(steps[i - 1].end, step);
        } else if (step.verb == Verb::kCubic) {
            add_command('c', {step.first, step.second, step.end});
        } else if (!closed || i + 1 < steps.size() || step.end != steps[0].end) {
            add_command('l', {step.end});
        }
    }
    if (!closed) return;
    add_command(relative_ ? 'z' : 'h', {});
    pen_ = start;
}

// In parts so short that a cubic is true to the last digit, since many viewers draw an arc as one.
void PathText::add_arc(Vec2 from, const Step& arc) {
    constexpr double kQuarterError =
        2.8e-4;  // Of a cubic on the unit circle. It falls as the angle's sixth power.
    Vec2 spoke = from - arc.first;
    const double radius = length(spoke), quarters = std::abs(arc.sweep) / (std::numbers::pi / 2);
    const double fineness = greater(1.0, std::pow(kQuarterError * radius * scale_, 1.0 / 6));
    const int parts = static_cast<int>(std::clamp(std::ceil(quarters * fineness), 1.0, 1e4));
    const double turn = arc.sweep / parts, handle = 4 * std::tan(turn / 4) / 3;
    // The radius of a flat arc matters little, so it keeps only the digits that move the arc's middle.
    const double sensitivity = 1 / std::cos(turn / 2) - 1;
    double rounded = radius;
    for (int dropped = 1; relative_ && dropped <= decimals_; ++dropped) {
        const double unit = std::pow(10, dropped) / scale_;
        const double tried = std::round(radius / unit) * unit, change = std::abs(tried - radius);
        if (change * sensitivity * scale_ <= 0.25 && 10 * change <= radius) rounded = tried;
    }
    const auto across = [](Vec2 way) { return Vec2{-way.y, way.x}; };
    for (int part = 1; part <= parts; ++part) {
        const Vec2 next = spoke * std::cos(turn) + across(spoke) * std::sin(turn);
        const Vec2 end = part == parts ? arc.end : arc.first + next;
        if (relative_) {
            add_command('a', {end}, {rounded, rounded, 0, 0, turn > 0 ? 1.0 : 0.0});
        } else {
            add_command('c', {arc.first + spoke + across(spoke) * handle, end - across(next) * handle, end});
        }
        spoke = next;
    }
}

void PathText::add_command(char command, std::initializer_list<Vec2> points,
                           std::initializer_list<double> numbers) {
    const size_t needed = used_ + (points.size() + numbers.size() + 1) * kMostBytesPerPoint;
    if (text_.size() < needed) text_.resize(2 * needed);
    char* out = text_.data() + used_;
    if (relative_ && (command == 'm' || command != implied_)) {
        *out++ = command;
        after_command_ = true;
    }
    implied_ = command == 'm' ? 'l' : command;
    for (const double number : numbers) out = write(out, std::llrint(number * scale_));
    const Rounded origin = relative_ ? pen_ : Rounded{0, 0};
    for (const Vec2 point : points) {
        pen_ = {std::llrint(point.x * scale_), std::llrint(point.y * scale_)};
        out = write(write(out, pen_.x - origin.x), pen_.y - origin.y);
    }
    if (!relative_) {
        *out++ = command;
        *out++ = points.size() == 0 ? '\n' : ' ';
    }
    used_ = out - text_.data();
}

std::string PathText::take() {
    pen_ = {0, 0};
    return text_.substr(0, std::exchange(used_, 0));
}

// No zeros lead or trail, and relative text has a space only where the next number could not start without.
char* PathText::write(char* out, int64_t number) {
    std::array<char, 24> reversed;
    size_t size = 0;
    auto rest = static_cast<uint64_t>(std::abs(number));
    for (int place = 0; place < decimals_; ++place, rest /= 10) {
        reversed[size] = static_cast<char>('0' + rest % 10);
        size += size > 0 || rest % 10 != 0 ? 1 : 0;
    }
    const bool fraction = size > 0, whole = rest > 0 || !fraction;
    if (fraction) reversed[size++] = '.';
    if (whole) {
        do reversed[size++] = static_cast<char>('0' + rest % 10);
        while ((rest /= 10) > 0);
    }
    if (number < 0) {
        *out++ = '-';
    } else if (relative_ && !after_command_ && (whole || !after_fraction_)) {
        *out++ = ' ';
    }
    while (size > 0) *out++ = reversed[--size];
    if (!relative_) *out++ = ' ';
    after_command_ = false;
    after_fraction_ = fraction;
    return out;
}

}  // namespace planecut
