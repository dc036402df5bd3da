#include "kernels/portable/fft.h"

#include "kernels/fixed_point.h"
#include "kernels/signal_operands.h"
#include "kernels/small_build.h"

namespace midge::portable {

using namespace signal_operand;

namespace {

// Fixed-point sums wrap, and products round to nearest.
template <typename T, typename Wide>
struct FixedArithmetic {
  static constexpr int kBits = 8 * sizeof(T) - 1;
  static constexpr bool kShrinks = true;

  static MIDGE_INLINE T Add(T a, T b) { return static_cast<T>(WrappingAdd(a, b)); }
  static MIDGE_INLINE T Sub(T a, T b) { return static_cast<T>(WrappingSub(a, b)); }
  static MIDGE_INLINE T Half(T a) { return static_cast<T>(a >> 1); }
  static MIDGE_INLINE T HalfSum(T a, T b) { return static_cast<T>(WrappingAdd(a, b) >> 1); }
  static MIDGE_INLINE T HalfDifference(T a, T b) { return static_cast<T>(WrappingSub(a, b) >> 1); }
  static MIDGE_INLINE Wide Product(T a, T b) { return Wide{a} * b; }
  static MIDGE_INLINE T Round(Wide a) { return static_cast<T>((a + (1 << (kBits - 1))) >> kBits); }
  static MIDGE_INLINE T Reciprocal(uint32_t n) { return static_cast<T>(((1U << kBits) - 1) / n); }
};

template <typename T>
struct Arithmetic;
template <>
struct Arithmetic<int16_t> : FixedArithmetic<int16_t, int32_t> {};
template <>
struct Arithmetic<int32_t> : FixedArithmetic<int32_t, int64_t> {};

template <>
struct Arithmetic<float> {
  static constexpr bool kShrinks = false;

  static MIDGE_INLINE float Add(float a, float b) { return a + b; }
  static MIDGE_INLINE float Sub(float a, float b) { return a - b; }
  static MIDGE_INLINE float Half(float a) { return a * 0.5F; }
  static MIDGE_INLINE float HalfSum(float a, float b) { return Half(a + b); }
  static MIDGE_INLINE float HalfDifference(float a, float b) { return Half(a - b); }
  static MIDGE_INLINE float Product(float a, float b) { return Unfused(a * b); }
  static MIDGE_INLINE float Round(float a) { return a; }
  static MIDGE_INLINE float Reciprocal(uint32_t /*n*/) { return 1; }
};

template <typename T>
class Transform {
  using A = Arithmetic<T>;
  using Point = Complex<T>;

 public:
  static MIDGE_INLINE void Forward(const FftTable<T>& table, const T* samples, uint32_t count,
                                   Point* bins) {
    const uint16_t* places = table.places();
    for (uint32_t i = 0; i < 2 * table.points(); i += 2) {
      bins[*places++] = {i < count ? samples[i] : T{}, i + 1 < count ? samples[i + 1] : T{}};
    }
    RunPasses(table, bins, /*inverse=*/false);
    const Point mean = Shrink(bins[0], A::Reciprocal(2));
    bins[0] = {A::Add(mean.re, mean.im), T{}};
    bins[table.points()] = {A::Sub(mean.re, mean.im), T{}};
    MixMirroredBins(table, bins, bins);
  }

  static MIDGE_INLINE void Inverse(const FftTable<T>& table, const Point* bins, Point* pairs) {
    const T first = bins[0].re;
    const T last = bins[table.points()].re;
    pairs[0] = Shrink({A::Add(first, last), A::Sub(first, last)}, A::Reciprocal(2));
    MixMirroredBins(table, bins, pairs);
    RunPasses(table, pairs, /*inverse=*/true);
  }

 private:
  // A faster pass of radix 4 costs 500 bytes of flash, and int32 transforms are rare.
  static constexpr bool kHasPass4 = !kSmallBuild && (sizeof(T) == 2 || !A::kShrinks);

  static MIDGE_INLINE Point Add(Point a, Point b) {
    return {A::Add(a.re, b.re), A::Add(a.im, b.im)};
  }
  static MIDGE_INLINE Point Sub(Point a, Point b) {
    return {A::Sub(a.re, b.re), A::Sub(a.im, b.im)};
  }
  static MIDGE_INLINE Point Conjugate(Point a) { return {a.re, A::Sub(T{}, a.im)}; }
  static MIDGE_INLINE Point Times(Point a, T factor) {
    return {A::Round(A::Product(a.re, factor)), A::Round(A::Product(a.im, factor))};
  }
  static MIDGE_INLINE Point Rotate(Point a, Point root) {
    return {A::Round(A::Product(a.re, root.re) - A::Product(a.im, root.im)),
            A::Round(A::Product(a.re, root.im) + A::Product(a.im, root.re))};
  }
  // Keeps fixed-point sums in range.
  static MIDGE_INLINE Point Shrink(Point a, T reciprocal) {
    return A::kShrinks ? Times(a, reciprocal) : a;
  }
  // middle + i * offset, and middle - i * offset.
  static MIDGE_INLINE void Spread(Point middle, Point offset, Point& plus, Point& minus) {
    plus = {A::Sub(middle.re, offset.im), A::Add(middle.im, offset.re)};
    minus = {A::Add(middle.re, offset.im), A::Sub(middle.im, offset.re)};
  }

  // Goes between the transform of pairs of samples and that of the samples, for all bins but the
  // two ends. Forwards it works in place; backwards it scatters the points for the first pass.
  static MIDGE_NOINLINE void MixMirroredBins(const FftTable<T>& table, const Point* from,
                                             Point* to) {
    const Point* splitter = table.splitters();
    for (uint32_t low = 1, high = table.points() - 1; low <= high; ++low, --high) {
      const Point a = Shrink(from[low], A::Reciprocal(2));
      const Point b = Shrink(Conjugate(from[high]), A::Reciprocal(2));
      const Point even = Add(a, b);
      const Point odd = Rotate(Sub(a, b), *splitter++);
      if (from == to) {
        to[low] = {A::HalfSum(even.re, odd.re), A::HalfSum(even.im, odd.im)};
        to[high] = {A::HalfDifference(even.re, odd.re), A::HalfDifference(odd.im, even.im)};
      } else {
        to[table.places()[low]] = Add(even, odd);
        to[table.places()[high]] = Conjugate(Sub(even, odd));
      }
    }
  }

  // (a, b) becomes (a + b, a - b).
  static MIDGE_NOINLINE void Combine2(Point& a, Point& b) {
    const Point first = a;
    const Point second = b;
    a = Add(first, second);
    b = Sub(first, second);
  }

  // (a, b) becomes (a + ib, a - ib).
  static MIDGE_NOINLINE void CombineTurned(Point& a, Point& b) { Spread(a, b, a, b); }

  static MIDGE_NOINLINE void AddTimes(Point& sum, const Point& a, T factor, bool subtract) {
    const Point term = Times(a, factor);
    sum = subtract ? Sub(sum, term) : Add(sum, term);
  }

  // These transform a few points in place, given the first powers of the radix's root of unity.

  static MIDGE_INLINE void Combine4(Point* x, bool inverse) {
    Combine2(x[0], x[2]);
    Combine2(x[1], x[3]);
    Combine2(x[0], x[1]);
    CombineTurned(x[2], x[3]);
    const Point middle = x[1];
    x[1] = x[inverse ? 2 : 3];
    if (!inverse) x[3] = x[2];
    x[2] = middle;
  }

  static MIDGE_INLINE void Combine3(Point* x, const Point& root) {
    Combine2(x[1], x[2]);
    const Point sum = x[1];
    const Point difference = x[2];
    x[1] = Sub(x[0], {A::Half(sum.re), A::Half(sum.im)});
    x[0] = Add(x[0], sum);
    x[2] = {};
    AddTimes(x[2], difference, root.im, false);
    CombineTurned(x[1], x[2]);
  }

  static MIDGE_INLINE void Combine5(Point* x, const Point& near, const Point& far) {
    Combine2(x[1], x[4]);
    Combine2(x[2], x[3]);
    const Point mixed[5] = {x[0], x[1], x[2], x[3], x[4]};
    x[0] = Add(x[0], Add(x[1], x[2]));
    for (uint32_t leg = 1; leg <= 2; ++leg) {
      x[leg] = mixed[0];
      x[5 - leg] = {};
      for (uint32_t pair = 1; pair <= 2; ++pair) {
        const Point& root = leg == pair ? near : far;
        AddTimes(x[leg], mixed[pair], root.re, false);
        AddTimes(x[5 - leg], mixed[5 - pair], root.im, leg * pair == 4);
      }
      CombineTurned(x[leg], x[5 - leg]);
    }
  }

  // Each pass merges `radix` transforms of `span` points into one, in place, and leaves `blocks`.

  static MIDGE_NOINLINE void RunPass4(const Point* roots, Point* points, uint32_t span,
                                      uint32_t blocks, bool inverse) {
    const T quarter = A::Reciprocal(4);
    const uint32_t ahead = inverse ? span : 3 * span;
    for (uint32_t root = 0; root != span * blocks; root += blocks, ++points) {
      uint32_t left = blocks;
      for (Point* x = points;; x += 4 * span) {
        const Point first = Shrink(x[0], quarter);
        const Point third = Rotate(Shrink(x[2 * span], quarter), roots[2 * root]);
        const Point even_sum = Add(first, third);
        const Point even_difference = Sub(first, third);
        const Point second = Rotate(Shrink(x[span], quarter), roots[root]);
        const Point fourth = Rotate(Shrink(x[3 * span], quarter), roots[3 * root]);
        const Point odd_sum = Add(second, fourth);
        x[0] = Add(even_sum, odd_sum);
        x[2 * span] = Sub(even_sum, odd_sum);
        Spread(even_difference, Sub(second, fourth), x[ahead], x[4 * span - ahead]);
        if (--left == 0) break;
      }
    }
  }

  static MIDGE_NOINLINE void RunPasses(const FftTable<T>& table, Point* points, bool inverse) {
    const Point* roots = table.twiddles();
    for (uint32_t span = 1, blocks = table.points(), radix = 0; blocks > 1; span *= radix) {
      radix = NextRadix(blocks);
      blocks /= radix;
      if constexpr (kHasPass4) {
        if (radix == 4) {
          RunPass4(roots, points, span, blocks, inverse);
          continue;
        }
      }
      const T reciprocal = A::Reciprocal(radix);
      const uint32_t groups = span * blocks;
      for (uint32_t group = 0; group < groups; ++group) {
        const uint32_t i = group % span;
        Point* legs = points + (group - i) * radix + i;
        Point x[5];
        for (uint32_t leg = 0; leg < radix; ++leg) {
          const Point shrunk = Shrink(legs[leg * span], reciprocal);
          x[leg] = leg == 0 ? shrunk : Rotate(shrunk, roots[leg * i * blocks]);
        }
        if (radix == 2) {
          Combine2(x[0], x[1]);
        } else if (radix == 3) {
          Combine3(x, roots[groups]);
        } else if (radix == 5) {
          Combine5(x, roots[groups], roots[2 * groups]);
        } else if (!kHasPass4) {
          Combine4(x, inverse);
        }
        for (uint32_t leg = 0; leg < radix; ++leg) legs[leg * span] = x[leg];
      }
    }
  }
};

using TransformRow = void (*)(const FftParams&, const void* table, const void* input, void* output);

template <typename T>
void ForwardRow(const FftParams& params, const void* table, const void* input, void* output) {
  RealFft(FftTable<T>(table, params.length), static_cast<const T*>(input), params.samples,
          static_cast<Complex<T>*>(output));
}

template <typename T>
void InverseRow(const FftParams& params, const void* table, const void* input, void* output) {
  InverseRealFft(FftTable<T>(table, params.length), static_cast<const Complex<T>*>(input),
                 static_cast<T*>(output));
}

MIDGE_NOINLINE Outcome TransformRows(Call& call, TransformRow transform) {
  const auto& params = call.params<FftParams>();
  for (uint32_t row = call.begin; row < call.end; ++row) {
    transform(params, call.operand<const uint8_t>(kMemory),
              call.operand<const uint8_t>(kInput) + row * params.input_row_bytes,
              call.operand<uint8_t>(kOutput) + row * params.output_row_bytes);
  }
  return Outcome::kDone;
}

}  // namespace

template <typename T>
MIDGE_NOINLINE void RealFft(const FftTable<T>& table, const T* samples, uint32_t count,
                            Complex<T>* spectrum) {
  Transform<T>::Forward(table, samples, count, spectrum);
}

template <typename T>
MIDGE_NOINLINE void InverseRealFft(const FftTable<T>& table, const Complex<T>* spectrum,
                                   T* samples) {
  Transform<T>::Inverse(table, spectrum, reinterpret_cast<Complex<T>*>(samples));
  if constexpr (!Arithmetic<T>::kShrinks) {
    const uint32_t length = 2 * table.points();
    for (uint32_t i = 0; i < length; ++i) samples[i] /= static_cast<T>(length);
  }
}

template void RealFft(const FftTable<int16_t>&, const int16_t*, uint32_t, Complex<int16_t>*);
template void RealFft(const FftTable<int32_t>&, const int32_t*, uint32_t, Complex<int32_t>*);
template void RealFft(const FftTable<float>&, const float*, uint32_t, Complex<float>*);
template void InverseRealFft(const FftTable<int16_t>&, const Complex<int16_t>*, int16_t*);
template void InverseRealFft(const FftTable<int32_t>&, const Complex<int32_t>*, int32_t*);
template void InverseRealFft(const FftTable<float>&, const Complex<float>*, float*);

Outcome RfftInt16(Call& call) { return TransformRows(call, ForwardRow<int16_t>); }
Outcome RfftInt32(Call& call) { return TransformRows(call, ForwardRow<int32_t>); }
Outcome RfftFloat32(Call& call) { return TransformRows(call, ForwardRow<float>); }
Outcome IrfftInt16(Call& call) { return TransformRows(call, InverseRow<int16_t>); }
Outcome IrfftInt32(Call& call) { return TransformRows(call, InverseRow<int32_t>); }
Outcome IrfftFloat32(Call& call) { return TransformRows(call, InverseRow<float>); }

}  // namespace midge::portable
