#include "kernels/dsp/lstm.h"

#include "kernels/dsp/any_scale.h"
#include "kernels/portable/copy.h"

namespace midge::dsp {
namespace {

using namespace lstm_operand;

struct Workspace {
  MIDGE_INLINE Workspace(const Call& call, uint32_t cells)
      : gates(call.operand<int16_t>(kScratch)),
        sums(call.operand<int32_t>(kScratch) + 2 * cells),
        widened(sums + cells) {
    portable::FillBytes(gates, 0, 2 * kLstmGates * cells);
  }

  int16_t* gates;
  int32_t* sums;
  int32_t* widened;
};

MIDGE_INLINE void AddToGate(int16_t& gate, int32_t part) {
  gate = static_cast<int16_t>(Qadd16(gate, Ssat16(part)));
}

MIDGE_NOINLINE void AddSums(int16_t* gate, const int32_t* sums, const int32_t* offsets,
                            uint32_t count, int32_t surplus, const Scale& scale) {
  const AnyScale factor(scale);
  do {
    AddToGate(*gate++, factor.Apply(WrappingSub(WrappingAdd(*sums++, *offsets++), surplus)));
  } while (--count != 0);
}

MIDGE_NOINLINE void AddWideSums(int16_t* gate, const int32_t* sums, const uint64_t* bias,
                                uint32_t count, const Scale& scale) {
  const Scale factor = scale;
  do {
    auto sum = static_cast<uint64_t>(*sums++);
    if (bias != nullptr) sum += *bias++;
    AddToGate(*gate++, RequantizeWide(static_cast<int64_t>(sum), factor));
  } while (--count != 0);
}

}  // namespace

Outcome LstmInt8(Call& call) {
  const auto& params = call.params<LstmIntegerParams>();
  const LstmShape& shape = params.shape;
  const uint32_t cells = shape.cells;
  for (uint32_t unit = call.begin; unit < call.end; ++unit) {
    const Workspace work(call, cells);
    uint32_t depth = shape.depth;
    int32_t surplus = WidenInt8(call.operand<const int8_t>(kInput) + shape.RowOf(unit) * depth,
                                depth, params.input_zero_point, work.widened);
    for (uint32_t matrix = 0; matrix < kLstmMatrices; ++matrix) {
      if (matrix == kLstmGates) {
        depth = cells;
        surplus = WidenInt8(call.operand<const int8_t>(kHidden) + shape.StateOf(unit), depth,
                            params.hidden_zero_point, work.widened);
      }
      SumRowsPaired(work.widened, call.operand<const int8_t>(kMatrices + matrix), depth, cells,
                    work.sums);
      AddSums(work.gates + matrix % kLstmGates * cells, work.sums,
              call.operand<const int32_t>(kTable) + matrix * cells, cells, surplus,
              params.matrix_scales[matrix]);
    }
    portable::FinishLstmUnit(call, unit, sizeof(int8_t));
  }
  return Outcome::kDone;
}

Outcome LstmInt16(Call& call) {
  const auto& params = call.params<LstmIntegerParams>();
  const LstmShape& shape = params.shape;
  const uint32_t cells = shape.cells;
  for (uint32_t unit = call.begin; unit < call.end; ++unit) {
    const Workspace work(call, cells);
    uint32_t depth = shape.depth;
    WidenInt16(call.operand<const int16_t>(kInput) + shape.RowOf(unit) * depth, depth,
               work.widened);
    for (uint32_t matrix = 0; matrix < kLstmMatrices; ++matrix) {
      if (matrix == kLstmGates) {
        depth = cells;
        WidenInt16(call.operand<const int16_t>(kHidden) + shape.StateOf(unit), depth, work.widened);
      }
      SumRows(work.widened, call.operand<const int8_t>(kMatrices + matrix), depth, cells,
              work.sums);
      AddWideSums(work.gates + matrix % kLstmGates * cells, work.sums,
                  matrix < kLstmGates ? call.operand<const uint64_t>(kBiases + matrix) : nullptr,
                  cells, params.matrix_scales[matrix]);
    }
    portable::FinishLstmUnit(call, unit, sizeof(int16_t));
  }
  return Outcome::kDone;
}

}  // namespace midge::dsp
