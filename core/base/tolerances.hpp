// Every tolerance of the visibility kernel, with its reason. All else there is exact.
#pragma once

namespace planecut::tolerance {

// How far rounding may have moved a face. base/precision.hpp tells which of these a face has suffered.

// Per unit of a coordinate: eight roundings to float64, or to float32.
constexpr double kDoubleError = 0x1p-50, kSingleError = 0x1p-21;
// Larger numbers are map coordinates, which nobody keeps in float32 unless their own digits show it.
constexpr double kLargestSingle = 0x1p15;
// Turning a face in float32 brings one axis the error of another, for a radius of up to this many face sizes.
constexpr double kTurningRadius = 16;
// Six printed decimals. In a model too small for them, no more than a part of its coordinates.
constexpr double kDecimalError = 7e-7, kDecimalOfReach = 0x1p-11;
// Per unit of a face's size: what a long calculation in float64 leaves, with room for thin faces.
constexpr double kArithmeticError = 0x1p-31;
// Per unit of a face's size: rounding that a move has hidden, before planecut saw the numbers.
constexpr double kUnknownError = 0x1p-18;
// No error counts for more than this part of the face's size, so that fine detail keeps its depth.
constexpr double kSlackOfFace = 0x1p-8;
// A line of no face may have been rounded without trace. It lies on a face that it misses by this part of the
// picture, or of this many widths of the face.
constexpr double kLineOfPicture = 0x1p-19, kLineOfFace = 8;
// Faces at a larger angle (its sine) cross, however small they are.
constexpr double kLargestTilt = 0.25;

// A distance this small beside the coordinates it came from is float64 rounding, with room for thin faces.
constexpr double kRounding = 0x1p-44;

// Snapping moves a vertex and an edge by 0.71 grid steps each, so it opens a T-junction by less than this.
constexpr double kCrackSteps = 2;
// Pieces thinner than this many grid steps are cracks, such as float32 leaves at a T-junction...
constexpr double kSliverSteps = 24;
// ...unless that would move a boundary by more than this many pixels.
constexpr double kSliverPixels = 0.0007;
// Computed corners are rounded to this part of a step, so that a point has one value whichever lines gave it.
constexpr double kCornerSteps = 0x1p-16;
// A corner this close to a line is on it.
constexpr double kOnLineSteps = 8 * kCornerSteps;

// What gets less light than this through the translucent faces before it cannot change an 8-bit colour.
constexpr double kLeastTransmittance = 0x1p-10;

}  // namespace planecut::tolerance
