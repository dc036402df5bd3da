/* Audio features for speech models: window, FFT, mel filter bank, noise reduction, gain control and
 * logarithm, with the bits of TFLM's front end. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

struct WindowConfig {
  size_t size_ms;
  size_t step_size_ms;
};

struct FilterbankConfig {
  int num_channels;
  float upper_band_limit;
  float lower_band_limit;
  int output_scale_shift; /* Unused, as in TFLM. */
};

struct NoiseReductionConfig {
  int smoothing_bits;
  float even_smoothing;
  float odd_smoothing;
  float min_signal_remaining;
};

struct PcanGainControlConfig {
  int enable_pcan;
  float strength;
  float offset;
  int gain_bits;
};

struct LogScaleConfig {
  int enable_log;
  int scale_shift;
};

struct FrontendConfig {
  struct WindowConfig window;
  struct FilterbankConfig filterbank;
  struct NoiseReductionConfig noise_reduction;
  struct PcanGainControlConfig pcan_gain_control;
  struct LogScaleConfig log_scale;
};

struct FrontendState {
  struct {
    size_t size;
    size_t step;
    size_t input_used;
    int16_t* coefficients;
    int16_t* input;
    int16_t* output;
  } window;
  struct {
    size_t fft_size;
    void* table;
    void* spectrum;
  } fft;
  struct {
    int num_channels;
    uint16_t* band_starts; /* Of num_channels + 1 bands, and then the last one's end. */
    int16_t* weights;      /* Two for each bin. */
    uint16_t* features;
  } filterbank;
  struct {
    int smoothing_bits;
    uint16_t even_smoothing;
    uint16_t odd_smoothing;
    uint16_t min_signal_remaining;
    uint32_t* estimate;
  } noise_reduction;
  struct {
    int enable_pcan;
    int snr_shift;
    int16_t* gain_lut;
  } pcan_gain_control;
  struct LogScaleConfig log_scale;
  void* heap_memory;
};

struct FrontendOutput {
  const uint16_t* values; /* NULL until a window is full; valid until the next call. */
  size_t size;
};

void FrontendFillConfigWithDefaults(struct FrontendConfig* config);

/* Takes samples up to the end of the next window. */
struct FrontendOutput FrontendProcessSamples(struct FrontendState* state, const int16_t* samples,
                                             size_t num_samples, size_t* num_samples_read);
void FrontendReset(struct FrontendState* state);

/* For a firmware with no heap. The first gives the size of the memory that the second needs,
 * aligned to 4 bytes. Both give 0, with a message, for a configuration that cannot work. */
size_t MidgeFrontendBytes(const struct FrontendConfig* config, int sample_rate);
int MidgeFrontendPopulateState(const struct FrontendConfig* config, struct FrontendState* state,
                               int sample_rate, void* memory, size_t size);

/* TFLM's API implies a heap. These two are inline so that only their callers link one. */
static inline int FrontendPopulateState(const struct FrontendConfig* config,
                                        struct FrontendState* state, int sample_rate) {
  const size_t size = MidgeFrontendBytes(config, sample_rate);
  void* memory = size != 0 ? malloc(size) : NULL;
  const int ready = MidgeFrontendPopulateState(config, state, sample_rate, memory, size);
  if (ready) {
    state->heap_memory = memory;
  } else {
    free(memory);
  }
  return ready;
}

static inline void FrontendFreeStateContents(struct FrontendState* state) {
  free(state->heap_memory);
  state->heap_memory = NULL;
}

#ifdef __cplusplus
}
#endif
