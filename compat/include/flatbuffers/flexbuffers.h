// Reads a custom operator's options. Unlike the original it checks every offset: what lies outside
// the buffer reads as null.
#pragma once

#include "flatbuffers/flatbuffers.h"

namespace flexbuffers {

class Vector;
class Map;
class String;
using TypedVector = Vector;
using FixedTypedVector = Vector;
using Blob = String;

class Reference {
 public:
  Reference() = default;
  Reference(const uint8_t* buffer, size_t size, size_t position, uint8_t width, uint8_t packed_type)
      : buffer_(buffer),
        size_(size),
        position_(position),
        width_(width),
        packed_type_(packed_type) {}

  bool IsNull() const { return type() == kNull; }
  bool IsBool() const { return type() == kBool; }
  bool IsInt() const { return type() == kInt || type() == kIndirectInt; }
  bool IsUInt() const { return type() == kUInt || type() == kIndirectUInt; }
  bool IsIntOrUint() const { return IsInt() || IsUInt(); }
  bool IsFloat() const { return type() == kFloat || type() == kIndirectFloat; }
  bool IsNumeric() const { return IsIntOrUint() || IsFloat(); }
  bool IsString() const { return type() == kString; }
  bool IsMap() const { return type() == kMap; }
  bool IsVector() const { return type() == kVector || IsMap(); }
  bool IsTypedVector() const {
    return (type() > kVector && type() < kFirstFixed) || type() == kBools;
  }
  bool IsFixedTypedVector() const { return type() >= kFirstFixed && type() < kBlob; }
  bool IsBlob() const { return type() == kBlob; }

  // Each converts any number or bool, and gives 0 for anything else.
  int64_t AsInt64() const;
  double AsDouble() const;
  float AsFloat() const { return static_cast<float>(AsDouble()); }
  bool AsBool() const { return AsInt64() != 0; }
  int32_t AsInt32() const { return static_cast<int32_t>(AsInt64()); }
  int16_t AsInt16() const { return static_cast<int16_t>(AsInt64()); }
  int8_t AsInt8() const { return static_cast<int8_t>(AsInt64()); }
  uint64_t AsUInt64() const { return static_cast<uint64_t>(AsInt64()); }
  uint32_t AsUInt32() const { return static_cast<uint32_t>(AsInt64()); }
  uint16_t AsUInt16() const { return static_cast<uint16_t>(AsInt64()); }
  uint8_t AsUInt8() const { return static_cast<uint8_t>(AsInt64()); }

  // Each is empty for a value of another kind.
  Map AsMap() const;
  Vector AsVector() const;
  Vector AsTypedVector() const;
  Vector AsFixedTypedVector() const;
  String AsString() const;
  String AsBlob() const;
  const char* AsKey() const;

 private:
  friend class Vector;
  friend class Map;

  enum Kind : uint8_t {
    kNull,
    kInt,
    kUInt,
    kFloat,
    kKey,
    kString,
    kIndirectInt,
    kIndirectUInt,
    kIndirectFloat,
    kMap,
    kVector,
    kFirstFixed = 16,
    kBlob = 25,
    kBool,
    kBools = 36
  };

  uint8_t type() const { return packed_type_ >> 2; }
  uint8_t child_width() const { return static_cast<uint8_t>(1 << (packed_type_ & 3)); }
  bool Holds(size_t position, size_t bytes) const {
    return position <= size_ && bytes <= size_ - position;
  }
  uint64_t Bits(size_t position, uint8_t width) const;
  // Where the value's offset leads; past the end if that is nowhere.
  size_t Target() const;
  uint64_t NumberBits(uint8_t& width) const;

  const uint8_t* buffer_ = nullptr;
  size_t size_ = 0;
  size_t position_ = 0;
  uint8_t width_ = 1;
  uint8_t packed_type_ = 0;
};

class String {
 public:
  String(const char* letters, size_t length) : text_{letters, length} {}
  const char* c_str() const { return text_.letters; }
  const uint8_t* data() const { return reinterpret_cast<const uint8_t*>(text_.letters); }
  size_t size() const { return text_.length; }
  size_t length() const { return text_.length; }
  flatbuffers::String::Text str() const { return text_; }

 private:
  flatbuffers::String::Text text_;
};

class Vector {
 public:
  explicit Vector(const Reference& source);
  size_t size() const { return count_; }
  Reference operator[](size_t index) const;

 protected:
  Reference source_;
  size_t start_ = 0;
  size_t count_ = 0;
};

class Map : public Vector {
 public:
  explicit Map(const Reference& source) : Vector(source.IsMap() ? source : Reference()) {}
  Reference operator[](const char* key) const;
  Vector Values() const { return *this; }
  Vector Keys() const;
  bool IsTheEmptyMap() const { return count_ == 0; }
};

inline Map Reference::AsMap() const { return Map(*this); }
inline Vector Reference::AsVector() const { return Vector(*this); }
inline Vector Reference::AsTypedVector() const { return Vector(*this); }
inline Vector Reference::AsFixedTypedVector() const { return Vector(*this); }

Reference GetRoot(const uint8_t* buffer, size_t size);

}  // namespace flexbuffers
