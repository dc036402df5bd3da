// Mel filter banks, and the steps that follow one channel by channel.
#pragma once

#include "kernels/call.h"

namespace midge::portable {

struct FilterBankParams {
  uint32_t channels;
  uint32_t bins;
  uint32_t weight_count;
};

// The spectrum is cut into channels + 1 bands. A channel is the sum of one band under its falling
// weights and the next band under its rising ones.
struct FilterBankTables {
  const int16_t* rising;
  const int16_t* falling;
  const int16_t* first_bins;
  const int16_t* first_weights;
  const int16_t* widths;
};

struct StrayIndex {
  bool is_bin;  // Or else it is a weight's.
  int32_t index;
  uint32_t band;
};

// Finds a band that leaves the weights or the spectrum. Bands are padded to whole blocks, so one
// may pass the spectrum's end where its weights are zero.
bool FindStrayIndex(const FilterBankParams& params, const FilterBankTables& tables,
                    StrayIndex& stray);

// The five tables follow the first input.
Outcome FilterBank(Call& call);

struct FilterBankSquareRootParams {
  uint32_t channels;
};

// The second input is the number of bits to shift each root down by.
Outcome FilterBankSquareRoot(Call& call);

struct FilterBankLogParams {
  uint32_t channels;
  uint32_t input_shift;
  uint32_t output_scale;
};

Outcome FilterBankLog(Call& call);

struct SpectralSubtractionParams {
  struct Smoothing {
    uint32_t signal_share;
    uint32_t noise_share;
  };

  uint32_t channels;
  Smoothing smoothing[2];  // For even and odd channels.
  uint32_t least_share;    // Of the signal that remains.
  uint32_t share_bits;     // The fraction bits of each share.
  uint32_t noise_bits;     // Those of the noise estimate.
  uint32_t clamps_noise;   // Whether the estimate may never exceed the signal.
};

// The noise estimate is both its memory and its second output.
Outcome SpectralSubtraction(Call& call);

struct PcanParams {
  uint32_t channels;
  uint32_t snr_shift;
};

// The noise estimate and the gain curve follow the first input.
Outcome Pcan(Call& call);

}  // namespace midge::portable
