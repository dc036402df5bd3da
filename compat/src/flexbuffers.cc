#include "flatbuffers/flexbuffers.h"

namespace flexbuffers {
namespace {

bool IsWidth(uint64_t bytes) { return bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8; }

}  // namespace

// A buffer ends in its root's value, type and width.
Reference GetRoot(const uint8_t* buffer, size_t size) {
  if (buffer == nullptr || size < 3) return {};
  const uint8_t width = buffer[size - 1];
  if (!IsWidth(width) || width > size - 2) return {};
  return {buffer, size, size - 2 - width, width, buffer[size - 2]};
}

uint64_t Reference::Bits(size_t position, uint8_t width) const {
  uint64_t bits = 0;
  if (Holds(position, width)) memcpy(&bits, buffer_ + position, width);
  return bits;
}

size_t Reference::Target() const {
  const uint64_t offset = Bits(position_, width_);
  return offset <= position_ ? position_ - static_cast<size_t>(offset) : size_ + 1;
}

uint64_t Reference::NumberBits(uint8_t& width) const {
  const bool indirect = type() >= kIndirectInt && type() <= kIndirectFloat;
  width = indirect ? child_width() : width_;
  return Bits(indirect ? Target() : position_, width);
}

int64_t Reference::AsInt64() const {
  if (IsFloat()) {
    const double real = AsDouble();
    return real > -9.2e18 && real < 9.2e18 ? static_cast<int64_t>(real) : 0;
  }
  if (!IsIntOrUint() && !IsBool()) return 0;
  uint8_t width = 0;
  const uint64_t bits = NumberBits(width);
  const int spare = IsInt() ? 64 - 8 * width : 0;
  return static_cast<int64_t>(bits << spare) >> spare;
}

double Reference::AsDouble() const {
  if (!IsFloat())
    return IsUInt() ? static_cast<double>(AsUInt64()) : static_cast<double>(AsInt64());
  uint8_t width = 0;
  const uint64_t bits = NumberBits(width);
  // Widened whatever the width, because binutils 2.40 rejects a conditional VCVT for Helium cores.
  const volatile double widened = flatbuffers::ReadScalar<float>(&bits);
  return width == 8 ? flatbuffers::ReadScalar<double>(&bits) : widened;
}

String Reference::AsBlob() const {
  const size_t start = Target();
  if ((!IsBlob() && !IsString()) || start > size_) return {"", 0};
  const uint64_t length = Bits(start - child_width(), child_width());
  if (length > size_ - start) return {"", 0};
  return {reinterpret_cast<const char*>(buffer_ + start), static_cast<size_t>(length)};
}

const char* Reference::AsKey() const {
  const size_t start = Target();
  const bool ends = (type() == kKey || IsString()) && start < size_ &&
                    memchr(buffer_ + start, 0, size_ - start) != nullptr;
  return ends ? reinterpret_cast<const char*>(buffer_ + start) : "";
}

String Reference::AsString() const {
  const char* letters = AsKey();
  return IsString() && *letters != '\0' ? AsBlob() : String(letters, strlen(letters));
}

Vector::Vector(const Reference& source) : source_(source), start_(source.Target()) {
  const uint8_t width = source.child_width();
  uint64_t count = 0;
  if (source.IsFixedTypedVector()) {
    const int fixed_count = (source.type() - Reference::kFirstFixed) / 3 + 2;
    count = static_cast<uint64_t>(fixed_count);
  } else if (source.IsVector() || source.IsTypedVector()) {
    count = source.Bits(start_ - width, width);
  }
  // An untyped vector's elements are followed by a byte of type for each.
  const size_t bytes_each = width + (source.IsVector() ? 1U : 0U);
  if (start_ <= source.size_ && count <= (source.size_ - start_) / bytes_each) {
    count_ = static_cast<size_t>(count);
  }
}

Reference Vector::operator[](size_t index) const {
  if (index >= count_) return {};
  const uint8_t width = source_.child_width();
  const int kind = source_.type();
  const int element = kind == Reference::kBools      ? Reference::kBool
                      : source_.IsFixedTypedVector() ? (kind - Reference::kFirstFixed) % 3 + 1
                      : kind - Reference::kVector > Reference::kKey ? Reference::kKey
                                                                    : kind - Reference::kVector;
  const uint8_t packed_type = source_.IsVector() ? source_.buffer_[start_ + count_ * width + index]
                                                 : static_cast<uint8_t>(element << 2);
  return {source_.buffer_, source_.size_, start_ + index * width, width, packed_type};
}

// Before a map's length lie the offset of its keys, and their width.
Vector Map::Keys() const {
  const uint8_t width = source_.child_width();
  const uint64_t key_width = source_.Bits(start_ - 2U * width, width);
  if (count_ == 0 || start_ < 3U * width || !IsWidth(key_width)) return Vector(Reference());
  const int width_bits = key_width == 8 ? 3 : static_cast<int>(key_width / 2);
  return Vector({source_.buffer_, source_.size_, start_ - 3U * width, width,
                 static_cast<uint8_t>((Reference::kVector + Reference::kKey) << 2 | width_bits)});
}

Reference Map::operator[](const char* key) const {
  const Vector keys = Keys();
  for (size_t i = 0; i < keys.size(); ++i) {
    if (strcmp(keys[i].AsKey(), key) == 0) return Vector::operator[](i);
  }
  return {};
}

}  // namespace flexbuffers
