#include "kernels/dsp/threes.h"

#include "kernels/fixed_point.h"

namespace midge::dsp {

uint32_t NextPiece(Piece& piece, uint32_t end_unit, uint32_t triples, uint32_t channels) {
  const uint32_t parts = PartsOf(channels);
  const uint32_t bundle = piece.next_unit / parts;
  const uint32_t part = piece.next_unit % parts;
  const uint32_t end_part = Min(end_unit - bundle * parts, parts);
  const bool whole = part == 0 && end_part == parts;
  uint32_t bundles = whole ? end_unit / parts - bundle : 1;
  if (bundle < triples) bundles = Min(bundles, triples - bundle);

  piece.next_unit = (bundle + bundles - 1) * parts + end_part;
  piece.pixel = bundle + 2 * Min(bundle, triples);
  piece.pixels = bundle < triples ? 3 * bundles : bundles;
  piece.channel = part * kPartChannels;
  return (end_part == parts ? channels : end_part * kPartChannels) - piece.channel;
}

}  // namespace midge::dsp
