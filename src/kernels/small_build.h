// MIDGE_SMALL trades speed for flash: only the kernels that int8 convolutional networks spend their
// time in stay tuned. Integer results are the same.
#pragma once

namespace midge {

#if defined(MIDGE_SMALL)
inline constexpr bool kSmallBuild = true;
#else
inline constexpr bool kSmallBuild = false;
#endif

}  // namespace midge
