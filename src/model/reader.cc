#include "model/reader.h"

namespace midge {

// Set-up spends most of its time here, so the checks are inline and only the failure is a call.

MIDGE_NOINLINE uint32_t Reader::Damage(uint32_t position, uint32_t bytes) {
  const uint32_t end = position + bytes;
  if (damage_ == 0) damage_ = end > position ? end : UINT32_MAX;
  return 0;
}

bool Reader::Contains(uint32_t position, uint32_t bytes) {
  return (position <= size_ && bytes <= size_ - position) || Damage(position, bytes) != 0;
}

MIDGE_INLINE bool Reader::HoldsWord(uint32_t position) const {
  return position < (size_ & ~3U) && position % 4 == 0;
}

Table Reader::Follow(uint32_t position) {
  const uint32_t table = position + Word(position);
  if (!HoldsWord(table)) return static_cast<Table>(Damage(table, 4));
  const uint32_t vtable = table - Word(table);
  if (vtable >= (size_ & ~1U) || vtable % 2 != 0) return static_cast<Table>(Damage(vtable, 2));
  const uint32_t vtable_bytes = *reinterpret_cast<const uint16_t*>(data_ + vtable);
  return static_cast<Table>(vtable + vtable_bytes <= size_ ? table : Damage(vtable, vtable_bytes));
}

MIDGE_INLINE uint32_t Reader::InlineField(Table table, uint32_t field, uint32_t bytes) {
  const auto start = static_cast<uint32_t>(table);
  if (start == 0) return 0;
  const auto* vtable = reinterpret_cast<const uint16_t*>(data_ + (start - Word(start)));
  if (field + 2 >= vtable[0] / 2U) return 0;
  const uint32_t offset = vtable[field + 2];
  if (offset == 0) return 0;
  const uint32_t position = start + offset;
  const bool sound = position + bytes <= size_ && (position & (bytes - 1) & 3) == 0;
  return sound ? position : Damage(position, bytes);
}

const void* Reader::Field(Table table, uint32_t field, uint32_t bytes) {
  const uint32_t position = InlineField(table, field, bytes);
  return position != 0 ? static_cast<const void*>(data_ + position) : kEmptyVector;
}

Table Reader::Root() { return size_ >= 4 ? Follow(0) : Table::kAbsent; }

Table Reader::Child(Table table, uint32_t field) {
  const void* offset = Field(table, field, 4);
  return offset != kEmptyVector ? Follow(PositionOf(offset)) : Table::kAbsent;
}

Table Reader::At(Tables tables, uint32_t index) {
  return index < tables.size() ? Follow(PositionOf(&tables[index])) : Table::kAbsent;
}

const uint32_t* Reader::RawArray(Table table, uint32_t field, uint32_t element_bytes) {
  const uint32_t position = InlineField(table, field, 4);
  if (position == 0) return kEmptyVector;
  const uint32_t start = position + Word(position);
  uint32_t bytes = 4;
  if (HoldsWord(start)) {
    // No file is 2^28 bytes long and no element wider than 8, so nothing here wraps.
    bytes += Word(start) >> 28 != 0 ? INT32_MAX : Word(start) * element_bytes;
    if (bytes <= size_ - start) return reinterpret_cast<const uint32_t*>(data_ + start);
  }
  Damage(start, bytes);
  return kEmptyVector;
}

bool Equals(Vector<char> text, const char* literal) {
  for (const char letter : text) {
    if (*literal == '\0' || *literal++ != letter) return false;
  }
  return *literal == '\0';
}

bool Equals(Vector<char> a, Vector<char> b) {
  if (a.size() != b.size()) return false;
  for (uint32_t i = 0; i < a.size(); ++i) {
    if (a[i] != b[i]) return false;
  }
  return true;
}

}  // namespace midge
