#include "kernels/dsp/svdf.h"

#include "kernels/dsp/any_scale.h"

namespace midge::dsp {
namespace {

using namespace svdf_operand;

// These two move each filter's memory on by its feature, and replace that by the weighted sum.

MIDGE_NOINLINE void Remember16(const SvdfIntegerParams& params, int16_t* memory,
                               const int16_t* weights, int32_t* features) {
  const AnyScale scale(params.to_state);
  const uint32_t older = params.shape.memory - 1;
  const int32_t* const end = features + params.shape.units * params.shape.rank;
  do {
    const int32_t newest = Ssat16(scale.Apply(*features));
    int32_t sum = 0;
    if (uint32_t quads = older / 4; quads != 0) {
      do {
        const int32_t low = LoadWord(memory + 1);
        const int32_t high = LoadWord(memory + 3);
        sum = Smlad(high, LoadWord(weights + 2), Smlad(low, LoadWord(weights), sum));
        StoreWord(memory, low);
        StoreWord(memory + 2, high);
        memory += 4;
        weights += 4;
      } while (--quads != 0);
    }
    if ((older & 2) != 0) {
      const int32_t pair = LoadWord(memory + 1);
      sum = Smlad(pair, LoadWord(weights), sum);
      StoreWord(memory, pair);
      memory += 2;
      weights += 2;
    }
    if ((older & 1) != 0) {
      *memory = memory[1];
      sum = Smlabb(*memory++, *weights++, sum);
    }
    *memory++ = static_cast<int16_t>(newest);
    *features = Smlabb(newest, *weights++, sum);
  } while (++features != end);
}

MIDGE_NOINLINE void Remember8(const SvdfIntegerParams& params, int8_t* memory,
                              const int8_t* weights, int32_t* features) {
  const AnyScale scale(params.to_state);
  const int32_t offsets = BothHalves(-params.state_zero_point);
  const int32_t* const end = features + params.shape.units * params.shape.rank;
  do {
    int32_t sum = 0;
    uint32_t left = params.shape.memory;
    for (; left > 4; left -= 4, memory += 4, weights += 4) {
      const int32_t quad = LoadWord(memory + 1);
      const int32_t word = LoadWord(weights);
      StoreWord(memory, quad);
      sum = Smlad(Sxtab16(offsets, quad), Sxtb16(word), sum);
      sum = Smlad(Sxtab16Ror8(offsets, quad), Sxtb16Ror8(word), sum);
    }
    while (--left != 0) {
      *memory = memory[1];
      sum = Smlabb(*memory++ + Bottom(offsets), *weights++, sum);
    }
    *memory = static_cast<int8_t>(Ssat8(scale.Apply(*features)) - Bottom(offsets));
    *features = Smlabb(*memory++ + Bottom(offsets), *weights++, sum);
  } while (++features != end);
}

MIDGE_NOINLINE void StoreUnits(const SvdfIntegerParams& params, const int32_t* sums,
                               const int32_t* bias, int8_t* output) {
  const AnyScale scale(params.to_output);
  const uint32_t rank = params.shape.rank;
  const int32_t zero_point = params.output_zero_point;
  const int8_t* const end = output + params.shape.units;
  do {
    int32_t sum = bias != nullptr ? *bias++ : 0;
    uint32_t left = rank;
    do {
      sum = AddWrapping(sum, *sums++);
    } while (--left != 0);
    *output = static_cast<int8_t>(Ssat8(AddWrapping(scale.Apply(sum), zero_point)));
  } while (++output != end);
}

}  // namespace

Outcome SvdfInt8(Call& call) {
  const auto& params = call.params<SvdfIntegerParams>();
  const SvdfShape& shape = params.shape;
  const uint32_t filters = shape.units * shape.rank;
  auto* features = call.operand<int32_t>(kScratch);
  int32_t* widened = features + filters;
  for (uint32_t batch = 0; batch < shape.batches; ++batch) {
    WidenInt8(call.operand<const int8_t>(kInput) + batch * shape.depth, shape.depth,
              params.input_zero_point, widened);
    SumRows(widened, call.operand<const int8_t>(kFeatureWeights), shape.depth, filters, features);
    const uint32_t start = batch * filters * shape.memory;
    if (params.state_bytes == 1) {
      Remember8(params, call.operand<int8_t>(kState) + start,
                call.operand<const int8_t>(kTimeWeights), features);
    } else {
      Remember16(params, call.operand<int16_t>(kState) + start,
                 call.operand<const int16_t>(kTimeWeights), features);
    }
    StoreUnits(params, features, call.operand<const int32_t>(kBias),
               call.operand<int8_t>(kOutput) + batch * shape.units);
  }
  return Outcome::kDone;
}

}  // namespace midge::dsp
