#include "kernels/portable/unary_float.h"

#include "kernels/portable/elementary.h"
#include "kernels/portable/float_math.h"
#include "kernels/portable/gelu.h"
#include "kernels/portable/map.h"

namespace midge::portable {
namespace {

template <typename Function>
MIDGE_INLINE Outcome Inline(Call& call, Function function) {
  const auto* input = FirstInRange<const float>(call, 0);
  auto* output = FirstInRange<float>(call, 1);
  const float* const end = output + CountInRange(call);
  do {
    *output++ = function(*input++);
  } while (output != end);
  return Outcome::kDone;
}

// One loop for the functions that cost much more than a call.
MIDGE_NOINLINE Outcome Apply(Call& call, float (*function)(float)) {
  return Inline(call, function);
}

MIDGE_NOINLINE Outcome ChangeSign(Call& call, uint32_t kept, uint32_t flipped) {
  return Inline(call, [=](float x) { return FloatFromBits((FloatBits(x) & kept) ^ flipped); });
}

MIDGE_INLINE bool Negative(float x) { return (FloatBits(x) & kSignBit) != 0; }

}  // namespace

Outcome AbsFloat32(Call& call) { return ChangeSign(call, ~kSignBit, 0); }
Outcome NegFloat32(Call& call) { return ChangeSign(call, UINT32_MAX, kSignBit); }
Outcome SqrtFloat32(Call& call) { return Apply(call, SquareRoot); }
Outcome FloorFloat32(Call& call) { return Apply(call, Floor); }
Outcome RoundFloat32(Call& call) { return Apply(call, RoundToEven); }
Outcome SinFloat32(Call& call) { return Apply(call, Sine); }
Outcome CosFloat32(Call& call) { return Apply(call, Cosine); }
Outcome LogFloat32(Call& call) { return Apply(call, Log); }
Outcome ExpFloat32(Call& call) { return Apply(call, Exp); }
Outcome LogisticFloat32(Call& call) { return Apply(call, Sigmoid); }
Outcome TanhFloat32(Call& call) { return Apply(call, Tanh); }

Outcome SquareFloat32(Call& call) {
  return Inline(call, [](float x) { return x * x; });
}

Outcome RsqrtFloat32(Call& call) {
  return Apply(call, [](float x) { return 1 / SquareRoot(x); });
}

Outcome CeilFloat32(Call& call) {
  return Apply(call, [](float x) { return -Floor(-x); });
}

Outcome EluFloat32(Call& call) {
  return Apply(call, [](float x) { return Negative(x) ? ExpMinusOne(x) : x; });
}

Outcome GeluFloat32(Call& call) {
  return Apply(call, [](float x) { return Gelu(x, false, Exp); });
}

Outcome ApproximateGeluFloat32(Call& call) {
  return Apply(call, [](float x) { return Gelu(x, true, Exp); });
}

Outcome HardSwishFloat32(Call& call) {
  return Inline(call, [](float x) {
    if (Within(x, 3)) return x * (x + 3) * (1.0F / 6);
    return Negative(x) ? x * 0 : x;
  });
}

Outcome ReluFloat32(Call& call) {
  const auto& params = call.params<ReluParams>();
  ClampFloats(FirstInRange<const float>(call, 0), FirstInRange<float>(call, 1), CountInRange(call),
              params.min, params.max);
  return Outcome::kDone;
}

Outcome LeakyReluFloat32(Call& call) {
  const float alpha = call.params<LeakyReluParams>().alpha;
  return Inline(call, [alpha](float x) { return Negative(x) ? x * alpha : x; });
}

}  // namespace midge::portable
