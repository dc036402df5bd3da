#include "model/reader.h"

namespace midge {

bool Reader::Check(uint32_t position, uint32_t bytes, uint32_t alignment) {
  if (position <= size_ && bytes <= size_ - position && (position & (alignment - 1)) == 0) {
    return true;
  }
  const uint32_t end = position + bytes;
  if (damage_ == 0) damage_ = end > position ? end : UINT32_MAX;
  return false;
}

bool Reader::Contains(uint32_t position, uint32_t bytes) { return Check(position, bytes, 1); }

Table Reader::Follow(uint32_t position) {
  if (!Check(position, 4, 4)) return Table::kAbsent;
  const uint32_t table = position + Word(position);
  if (!Check(table, 4, 4)) return Table::kAbsent;
  const uint32_t vtable = table - Word(table);
  if (!Check(vtable, 4, 2)) return Table::kAbsent;
  const uint32_t vtable_bytes = *reinterpret_cast<const uint16_t*>(data_ + vtable);
  return Check(vtable, vtable_bytes, 2) ? static_cast<Table>(table) : Table::kAbsent;
}

uint32_t Reader::Field(Table table, uint32_t field, uint32_t bytes) {
  if (table == Table::kAbsent) return 0;
  const auto start = static_cast<uint32_t>(table);
  const auto* vtable = reinterpret_cast<const uint16_t*>(data_ + (start - Word(start)));
  const uint32_t slot = field + 2;
  if (slot >= vtable[0] / 2U || vtable[slot] == 0) return 0;
  const uint32_t position = start + vtable[slot];
  return Check(position, bytes, bytes < 4 ? bytes : 4) ? position : 0;
}

Table Reader::Child(Table table, uint32_t field) {
  const uint32_t position = Field(table, field, 4);
  return position != 0 ? Follow(position) : Table::kAbsent;
}

Table Reader::At(Tables tables, uint32_t index) {
  return index < tables.size() ? Follow(PositionOf(&tables[index])) : Table::kAbsent;
}

const uint32_t* Reader::RawArray(Table table, uint32_t field, uint32_t element_bytes) {
  const uint32_t position = Field(table, field, 4);
  if (position == 0) return kEmptyVector;
  const uint32_t start = position + Word(position);
  if (!Check(start, 4, 4)) return kEmptyVector;
  const uint32_t length = Word(start);
  // No file is 2^28 bytes long and no element wider than 8, so the product cannot wrap.
  const uint32_t bytes = length >> 28 != 0 ? UINT32_MAX : length * element_bytes;
  return Contains(start + 4, bytes) ? reinterpret_cast<const uint32_t*>(data_ + start)
                                    : kEmptyVector;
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
