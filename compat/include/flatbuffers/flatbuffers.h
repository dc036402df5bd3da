// The read-only part of FlatBuffers that programs use to walk a model. Like the original, it checks
// nothing: verify a model of unknown origin first.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define MIDGE_TFLM_FLATBUFFERS 1

namespace flatbuffers {

using uoffset_t = uint32_t;
using soffset_t = int32_t;
using voffset_t = uint16_t;

template <typename T>
T ReadScalar(const void* place) {
  T value;
  memcpy(&value, place, sizeof value);
  return value;
}

template <typename T>
const T* GetRoot(const void* buffer) {
  const auto* bytes = static_cast<const uint8_t*>(buffer);
  return reinterpret_cast<const T*>(bytes + ReadScalar<uoffset_t>(bytes));
}

inline bool BufferHasIdentifier(const void* buffer, const char* identifier) {
  return memcmp(static_cast<const char*>(buffer) + 4, identifier, 4) == 0;
}

// The element of a vector of tables or strings.
template <typename T>
struct Offset {
  uoffset_t o;
};

template <typename T>
struct Element {
  using Value = T;
  static Value Read(const uint8_t* place) { return ReadScalar<T>(place); }
};

template <typename T>
struct Element<Offset<T>> {
  using Value = const T*;
  static Value Read(const uint8_t* place) { return GetRoot<T>(place); }
};

template <typename T>
class Vector {
 public:
  using return_type = typename Element<T>::Value;

  class const_iterator {
   public:
    explicit const_iterator(const uint8_t* place) : place_(place) {}
    return_type operator*() const { return Element<T>::Read(place_); }
    return_type operator->() const { return **this; }
    const_iterator& operator++() {
      place_ += sizeof(T);
      return *this;
    }
    const_iterator operator++(int) {
      const const_iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const_iterator other) const { return place_ == other.place_; }
    bool operator!=(const_iterator other) const { return place_ != other.place_; }

   private:
    const uint8_t* place_;
  };

  Vector(const Vector&) = delete;

  uoffset_t size() const { return ReadScalar<uoffset_t>(this); }
  uoffset_t Length() const { return size(); }
  bool empty() const { return size() == 0; }
  const uint8_t* Data() const { return reinterpret_cast<const uint8_t*>(this) + sizeof(uoffset_t); }
  const T* data() const { return reinterpret_cast<const T*>(Data()); }
  return_type Get(uoffset_t index) const { return Element<T>::Read(Data() + index * sizeof(T)); }
  return_type operator[](uoffset_t index) const { return Get(index); }
  const_iterator begin() const { return const_iterator(Data()); }
  const_iterator end() const { return const_iterator(Data() + size() * sizeof(T)); }
};

struct String : Vector<char> {
  const char* c_str() const { return data(); }

  // Converts to std::string, without this header's needing <string>.
  struct Text {
    template <typename Target, typename = typename Target::traits_type>
    operator Target() const {
      return Target(letters, length);
    }
    const char* c_str() const { return letters; }
    bool operator==(const char* other) const { return strcmp(letters, other) == 0; }
    bool operator!=(const char* other) const { return !(*this == other); }

    const char* letters;
    size_t length;
  };
  Text str() const { return {c_str(), size()}; }
};

// A field is named by its place in the vtable: 4, 6, 8 and so on.
class Table {
 public:
  Table(const Table&) = delete;

  template <typename T>
  T GetField(voffset_t field, T absent) const {
    const uint8_t* place = Find(field);
    return place != nullptr ? ReadScalar<T>(place) : absent;
  }

  template <typename Pointer>
  Pointer GetPointer(voffset_t field) const {
    const uint8_t* place = Find(field);
    return place != nullptr ? reinterpret_cast<Pointer>(GetRoot<uint8_t>(place)) : nullptr;
  }

 private:
  const uint8_t* Find(voffset_t field) const {
    const auto* table = reinterpret_cast<const uint8_t*>(this);
    const uint8_t* vtable = table - ReadScalar<soffset_t>(table);
    if (field >= ReadScalar<voffset_t>(vtable)) return nullptr;
    const auto offset = ReadScalar<voffset_t>(vtable + field);
    return offset != 0 ? table + offset : nullptr;
  }
};

// Carries a buffer to tflite::VerifyModelBuffer.
class Verifier {
 public:
  Verifier(const uint8_t* buffer, size_t size) : buffer_(buffer), size_(size) {}
  const uint8_t* buffer() const { return buffer_; }
  size_t size() const { return size_; }

 private:
  const uint8_t* buffer_;
  size_t size_;
};

}  // namespace flatbuffers
