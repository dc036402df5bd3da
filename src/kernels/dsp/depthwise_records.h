// Makes the records of depthwise_filter.h in a tiled kernel's scratch, from the model's filter.
#pragma once

#include <stdint.h>

#include "kernels/call.h"
#include "kernels/dsp/depthwise_filter.h"

namespace midge::dsp {

// Writes what all channels share: the links, and zeros for the taps that segments leave over.
void LinkRecords(const Call& call);

// Copies the taps of `count` channels into linked records.
using StageTaps = void (*)(const Call& call, uint32_t channel, uint32_t count, uint8_t* records);

void StageInt8Taps3x3(const Call& call, uint32_t channel, uint32_t count, uint8_t* records);
void StageAnyTaps(const Call& call, uint32_t channel, uint32_t count, uint8_t* records);

// Gives the whole records of `count` channels.
using Stage = const uint8_t* (*)(const Call& call, uint32_t channel, uint32_t count,
                                 StageTaps taps);

const uint8_t* StageForBytes(const Call& call, uint32_t channel, uint32_t count, StageTaps taps);
const uint8_t* StageForInt16(const Call& call, uint32_t channel, uint32_t count, StageTaps taps);
const uint8_t* FindPacked(const Call& call, uint32_t channel, uint32_t count, StageTaps taps);

// Returns false if the channel's bias is too large for a header.
bool MakeInt16Header(const Call& call, uint32_t channel, RecordHeader& header);

}  // namespace midge::dsp
