#include "placement.h"

namespace midge::tflm {

uint32_t Placement::FindObstacle(const Buffer& buffer, Ref place) {
  const Buffers buffers = lowering_.arena.buffers();
  if (budget_ < buffers.size()) return kMaxOffset;
  budget_ -= buffers.size();
  const auto start = static_cast<uint32_t>(place);
  for (uint32_t i = 0; i < buffers.size(); ++i) {
    const Buffer& other = buffers[i];
    if (other.offset != 0 && other.first <= buffer.last && buffer.first <= other.last &&
        other.offset < start + buffer.bytes && start < other.offset + other.bytes) {
      return OffsetOf(static_cast<Ref>(other.offset)) + other.bytes;
    }
  }
  return 0;
}

bool Placement::PlaceAt(Buffer& buffer, uint8_t space, uint32_t offset, uint32_t limit) {
  if (buffer.offset != 0 || offset % kArenaAlignment != 0 || offset + buffer.bytes > limit ||
      FindObstacle(buffer, MakeRef(space, offset)) != 0) {
    return false;
  }
  buffer.offset = static_cast<uint32_t>(MakeRef(space, offset));
  return true;
}

bool Placement::PlaceLowest(Buffer& buffer, uint8_t space, uint32_t limit) {
  for (uint32_t offset = 0; buffer.offset == 0 && offset + buffer.bytes <= limit;) {
    const uint32_t end = FindObstacle(buffer, MakeRef(space, offset));
    if (end == 0) {
      buffer.offset = static_cast<uint32_t>(MakeRef(space, offset));
      return true;
    }
    offset = end;
  }
  return false;
}

void Placement::Commit() {
  const Buffers buffers = lowering_.arena.buffers();
  for (uint32_t i = 0; i < buffers.size(); ++i) {
    Buffer& buffer = buffers[i];
    if (buffer.offset != 0) buffer.bytes = 0;
  }
}

}  // namespace midge::tflm
