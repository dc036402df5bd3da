#include "kernels/portable/gelu.h"

#include "kernels/compiler.h"

namespace midge::portable {

float Gelu(float x, bool approximate, float (*exp)(float)) {
  if (approximate) {
    // (1 + tanh u) / 2 is the sigmoid of 2u, where u = sqrt(2 / pi) (x + 0.044715 x^3).
    return x / (1 + exp(-1.59576912F * x * (1 + Unfused(0.044715F * x * x))));
  }
  // The normal distribution's tail, to within 7.5e-8: Abramowitz and Stegun, formula 26.2.17.
  static constexpr float kTerms[] = {1.330274429F, -1.821255978F, 1.781477937F, -0.356563782F,
                                     0.319381530F};
  const float t = 1 / (1 + Unfused(0.2316419F * (x < 0 ? -x : x)));
  float series = 0;
  for (const float term : kTerms) series = Unfused((series + term) * t);
  const float tail = Unfused(0.398942280F * exp(-0.5F * x * x) * series);
  return x * (x < 0 ? tail : 1 - tail);
}

}  // namespace midge::portable
