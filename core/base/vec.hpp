// Points and directions in the plane and in space.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <type_traits>

namespace planecut {

// `lesser` and `greater` are one instruction and no branch. For scalars, Arm needs fmin for that, which on
// x86-64 is a call. Both forms give `a` if `b` is not a number.
#ifdef __aarch64__
template <std::floating_point Real>
Real lesser(Real a, std::type_identity_t<Real> b) {
    return std::fmin(a, b);
}
template <std::floating_point Real>
Real greater(Real a, std::type_identity_t<Real> b) {
    return std::fmax(a, b);
}
#else
template <std::floating_point Real>
Real lesser(Real a, std::type_identity_t<Real> b) {
    return b < a ? b : a;
}
template <std::floating_point Real>
Real greater(Real a, std::type_identity_t<Real> b) {
    return b > a ? b : a;
}
#endif

struct Vec2 {
    double x, y;

    bool operator==(const Vec2&) const = default;
    double operator[](int axis) const { return axis == 0 ? x : y; }
};

inline Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
inline Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
inline Vec2 operator*(Vec2 a, double factor) { return {a.x * factor, a.y * factor}; }
inline double dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
inline double cross(Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; }
inline double length(Vec2 a) { return std::sqrt(dot(a, a)); }
inline Vec2 min(Vec2 a, Vec2 b) { return {lesser(a.x, b.x), lesser(a.y, b.y)}; }
inline Vec2 max(Vec2 a, Vec2 b) { return {greater(a.x, b.x), greater(a.y, b.y)}; }

struct Vec3 {
    double x, y, z;

    bool operator==(const Vec3&) const = default;
    double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
};

inline Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator*(Vec3 a, double factor) { return {a.x * factor, a.y * factor, a.z * factor}; }
inline double dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Vec3 cross(Vec3 a, Vec3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline double length(Vec3 a) { return std::sqrt(dot(a, a)); }
inline Vec3 min(Vec3 a, Vec3 b) { return {lesser(a.x, b.x), lesser(a.y, b.y), lesser(a.z, b.z)}; }
inline Vec3 max(Vec3 a, Vec3 b) { return {greater(a.x, b.x), greater(a.y, b.y), greater(a.z, b.z)}; }
inline Vec3 abs(Vec3 a) { return {std::abs(a.x), std::abs(a.y), std::abs(a.z)}; }
inline double largest(Vec3 a) { return greater(greater(a.x, a.y), a.z); }

// a * b - c * d to within two roundings of the result, however much cancels (Kahan).
inline double difference_of_products(double a, double b, double c, double d) {
    const double rounded = c * d;
    return std::fma(a, b, -rounded) + std::fma(-c, d, rounded);
}

}  // namespace planecut
