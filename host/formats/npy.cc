#include "formats/npy.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <optional>

#include "support/failure.h"
#include "support/text.h"

namespace midge::host {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kLengthOffset = kMagic.size() + 2;  // After the major and minor version.
constexpr size_t kMaxAxes = 64;                      // NumPy's own limit.

struct Header {
  Dtype dtype;
  bool big_endian = false;
  bool fortran_order = false;
  Extents shape;
};

// Parses the Python literal {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }.
class HeaderParser {
 public:
  HeaderParser(std::string_view text, std::string_view name) : rest_(text), name_(name) {}

  Header Parse() {
    std::optional<std::string_view> descr;
    std::optional<bool> fortran_order;
    std::optional<Extents> shape;
    Expect("{");
    while (!Accept("}")) {
      const std::string_view key = String();
      Expect(":");
      if (key == "descr") {
        if (Accept("[")) RefuseType("records");
        descr = String();
      } else if (key == "fortran_order") {
        fortran_order = Accept("True");
        if (!*fortran_order) Expect("False");
      } else if (key == "shape") {
        shape = Tuple();
      } else {
        Damaged("descr, fortran_order or shape");
      }
      Accept(",");
    }
    if (!descr || !fortran_order || !shape) Damaged("all of descr, fortran_order and shape");
    return {ParseDtype(*descr), StartsWith(*descr, ">"), *fortran_order, *shape};
  }

 private:
  [[noreturn]] void Damaged(std::string_view expected) const {
    Fail("{} has a damaged .npy header: expected {} but found \"{}\". Save it again.", name_,
         expected, Printable(rest_.substr(0, std::min(rest_.find('\n'), size_t{20}))));
  }

  [[noreturn]] void RefuseType(std::string_view found) const {
    Fail("{} holds {}; expected booleans, or numbers of up to 64 bits. Convert it with astype().",
         name_, found);
  }

  void SkipSpace() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool Accept(std::string_view token) {
    SkipSpace();
    if (!StartsWith(rest_, token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void Expect(std::string_view token) {
    if (!Accept(token)) Damaged(token);
  }

  std::string_view String() {
    const char quote = Accept("'") ? '\'' : Accept("\"") ? '"' : '\0';
    const size_t end = rest_.find(quote);
    if (quote == '\0' || end == std::string_view::npos) Damaged("a quoted string");
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  Extents Tuple() {
    Extents shape;
    Expect("(");
    while (!Accept(")")) {
      if (shape.size() == kMaxAxes) Damaged("at most 64 axes");
      size_t extent = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
      if (error != std::errc()) Damaged("the length of an axis");
      rest_.remove_prefix(static_cast<size_t>(end - rest_.data()));
      shape.push_back(extent);
      Accept("L");  // Python 2 wrote long integers so.
      Accept(",");
    }
    return shape;
  }

  Dtype ParseDtype(std::string_view descr) const {
    const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
    for (const std::string_view known :
         {"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8"}) {
      if (code == known) return {Dtype::Kind{code[0]}, static_cast<size_t>(code[1] - '0')};
    }
    RefuseType(fmt::format("elements of type '{}'", Printable(descr.substr(0, 20))));
  }

  std::string_view rest_;
  std::string_view name_;
};

void SwapBytes(Array& array) {
  const size_t width = array.dtype.size / (array.dtype.kind == Dtype::kComplex ? 2 : 1);
  for (size_t at = 0; at < array.data.size(); at += width) {
    std::reverse(&array.data[at], &array.data[at] + width);
  }
}

void ColumnMajorToRowMajor(Array& array) {
  const size_t rank = array.shape.size();
  Extents strides(rank, array.dtype.size), index(rank, 0);
  for (size_t axis = 1; axis < rank; ++axis) {
    strides[axis] = strides[axis - 1] * array.shape[axis - 1];
  }
  std::string ordered(array.data.size(), '\0');
  for (size_t to = 0, from = 0; to < ordered.size(); to += array.dtype.size) {
    std::memcpy(&ordered[to], &array.data[from], array.dtype.size);
    for (size_t axis = rank; axis-- > 0;) {
      from += strides[axis];
      if (++index[axis] < array.shape[axis]) break;
      from -= strides[axis] * index[axis];
      index[axis] = 0;
    }
  }
  array.data = std::move(ordered);
}

}  // namespace

bool HasNpyMagic(std::string_view file) { return StartsWith(file, kMagic); }

Array DecodeNpy(std::string_view file, std::string_view name) {
  const auto need = [&](size_t bytes) {
    if (file.size() >= bytes) return;
    Fail("{} is cut short: its .npy header needs {} bytes, but the file has {}. Save it again.",
         name, bytes, file.size());
  };
  if (!HasNpyMagic(file)) {
    Fail(
        "{} is not a .npy file: expected \\x93NUMPY at its start, but found {}. Save it with "
        "numpy.save(), or give raw bytes another extension.",
        name,
        file.empty()             ? "an empty file"
        : StartsWith(file, "PK") ? "a zip (.npz) archive"
                                 : "other bytes");
  }
  need(kLengthOffset);
  const int version = static_cast<unsigned char>(file[kMagic.size()]);
  if (version < 1 || version > 3) {
    Fail("{} is in .npy format version {}; expected version 1, 2 or 3.", name, version);
  }
  const size_t header_offset = kLengthOffset + (version == 1 ? 2 : 4);
  need(header_offset);
  uint32_t header_size = 0;
  std::memcpy(&header_size, &file[kLengthOffset], header_offset - kLengthOffset);
  need(header_offset + header_size);

  const Header header = HeaderParser(file.substr(header_offset, header_size), name).Parse();
  const std::string_view data = file.substr(header_offset + header_size);
  const size_t expected = ElementCount({ElementCount(header.shape), header.dtype.size});
  if (data.size() != expected) {
    Fail("{} is {}: {} of shape {} takes {} bytes, but {} follow the header. Save it again.", name,
         data.size() < expected ? "cut short" : "longer than one array", header.dtype.Name(),
         TupleText(header.shape), expected, data.size());
  }
  Array array = {header.dtype, header.shape, std::string(data)};
  if (header.big_endian) SwapBytes(array);
  if (header.fortran_order) ColumnMajorToRowMajor(array);
  return array;
}

std::string EncodeNpy(const Array& array) {
  constexpr size_t kHeaderOffset = kLengthOffset + 2, kAlignment = 64;
  std::string header =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': {},  ",
                  array.dtype.size == 1 ? '|' : '<', static_cast<char>(array.dtype.kind),
                  array.dtype.size, TupleText(array.shape));
  // NumPy pads after the brace. Padding before it is how Midge knows its own files.
  header.append(kAlignment - 1 - (kHeaderOffset + header.size() + 1) % kAlignment, ' ');
  header += "}\n";

  std::string file(kMagic);
  file += {1, 0, static_cast<char>(header.size() & 0xff), static_cast<char>(header.size() >> 8)};
  return file + header + array.data;
}

}  // namespace midge::host
