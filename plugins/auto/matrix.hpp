// The matrix operations that the rankers and the encoder need.
#pragma once

#include "kernels/matrix.hpp"

namespace footpath::blend {

using kernels::kColumnStep;
using kernels::kRowStep;
using kernels::multiply_add;
using kernels::round_up;
using kernels::transpose_into;

}  // namespace footpath::blend
