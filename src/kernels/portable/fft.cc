#include "kernels/portable/fft.h"

#include "kernels/fixed_point.h"

namespace midge::portable {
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
    const uint32_t points = table.points();
    const uint16_t* place = table.places();
    for (uint32_t i = 0; i < 2 * points; i += 2) {
      bins[*place++] = {i < count ? samples[i] : T{}, i + 1 < count ? samples[i + 1] : T{}};
    }
    RunPasses(table, bins, /*inverse=*/false);

    const Point mean = Shrink(bins[0], A::Reciprocal(2));
    bins[0] = {A::Add(mean.re, mean.im), T{}};
    bins[points] = {A::Sub(mean.re, mean.im), T{}};
    const Point* splitter = table.splitters();
    for (Point *low = bins + 1, *high = bins + points - 1; low <= high; ++low, --high) {
      const auto [even, odd] = Split(*low, *high, *splitter++);
      *low = {A::HalfSum(even.re, odd.re), A::HalfSum(even.im, odd.im)};
      *high = {A::HalfDifference(even.re, odd.re), A::HalfDifference(odd.im, even.im)};
    }
  }

  static MIDGE_INLINE void Inverse(const FftTable<T>& table, const Point* bins, Point* pairs) {
    const uint32_t points = table.points();
    const uint16_t* places = table.places();
    const T first = bins[0].re;
    const T last = bins[points].re;
    pairs[0] = Shrink({A::Add(first, last), A::Sub(first, last)}, A::Reciprocal(2));
    const Point* splitter = table.splitters();
    for (uint32_t low = 1, high = points - 1; low <= high; ++low, --high) {
      const auto [even, odd] = Split(bins[low], bins[high], *splitter++);
      pairs[places[low]] = Add(even, odd);
      pairs[places[high]] = Conjugate(Sub(even, odd));
    }
    RunPasses(table, pairs, /*inverse=*/true);
  }

 private:
  struct Parts {
    Point even;
    Point odd;
  };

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

  static MIDGE_INLINE Parts Split(Point low, Point high, Point splitter) {
    const Point a = Shrink(low, A::Reciprocal(2));
    const Point b = Shrink(Conjugate(high), A::Reciprocal(2));
    return {Add(a, b), Rotate(Sub(a, b), splitter)};
  }

  // Each Combine is a transform of a few points that lie `span` apart.

  static MIDGE_INLINE void Combine2(Point* x, uint32_t span) {
    const Point first = x[0];
    x[0] = Add(first, x[span]);
    x[span] = Sub(first, x[span]);
  }

  static MIDGE_INLINE void Combine3(Point* x, uint32_t span, Point root) {
    const Point sum = Add(x[span], x[2 * span]);
    const Point middle = Sub(x[0], {A::Half(sum.re), A::Half(sum.im)});
    x[0] = Add(x[0], sum);
    Spread(middle, Times(Sub(x[span], x[2 * span]), root.im), x[span], x[2 * span]);
  }

  static MIDGE_NOINLINE void Combine5(Point* x, uint32_t span, Point near, Point far) {
    const Point first = x[0];
    const Point outer_sum = Add(x[span], x[4 * span]);
    const Point outer_difference = Sub(x[span], x[4 * span]);
    const Point inner_sum = Add(x[2 * span], x[3 * span]);
    const Point inner_difference = Sub(x[2 * span], x[3 * span]);
    x[0] = Add(first, Add(outer_sum, inner_sum));
    for (uint32_t leg = 1; leg <= 2; ++leg) {
      const Point outer = Times(outer_difference, near.im);
      const Point inner = Times(inner_difference, far.im);
      Spread(Add(Add(first, Times(outer_sum, near.re)), Times(inner_sum, far.re)),
             leg == 1 ? Add(outer, inner) : Sub(outer, inner), x[leg * span], x[(5 - leg) * span]);
      const Point swapped = near;
      near = far;
      far = swapped;
    }
  }

  // Each pass merges `radix` transforms of `span` points into one, in place, and leaves `blocks`.

  // Most passes are of radix 4, so this one keeps its points in registers.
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

  static MIDGE_NOINLINE void RunPass(const Point* roots, Point* points, uint32_t span,
                                     uint32_t blocks, uint32_t radix) {
    const T reciprocal = A::Reciprocal(radix);
    for (uint32_t block = 0; block < blocks; ++block, points += radix * span) {
      for (uint32_t i = 0; i < span; ++i) {
        Point* x = points + i;
        for (uint32_t leg = 0; leg < radix; ++leg) {
          const Point shrunk = Shrink(x[leg * span], reciprocal);
          x[leg * span] = leg == 0 ? shrunk : Rotate(shrunk, roots[leg * i * blocks]);
        }
        if (radix == 2) {
          Combine2(x, span);
        } else if (radix == 3) {
          Combine3(x, span, roots[span * blocks]);
        } else {
          Combine5(x, span, roots[span * blocks], roots[2 * span * blocks]);
        }
      }
    }
  }

  static MIDGE_NOINLINE void RunPasses(const FftTable<T>& table, Point* points, bool inverse) {
    for (uint32_t span = 1, blocks = table.points(); blocks > 1;) {
      const uint32_t radix = NextRadix(blocks);
      blocks /= radix;
      if (radix == 4) {
        RunPass4(table.twiddles(), points, span, blocks, inverse);
      } else {
        RunPass(table.twiddles(), points, span, blocks, radix);
      }
      span *= radix;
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
    transform(params, call.operand<const uint8_t>(1),
              call.operand<const uint8_t>(0) + row * params.input_row_bytes,
              call.operand<uint8_t>(2) + row * params.output_row_bytes);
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
