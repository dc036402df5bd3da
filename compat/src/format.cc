#include "format.h"

#include <stdint.h>
#include <string.h>

#include "kernels/fixed_point.h"
#include "runtime/text.h"

namespace midge::tflm {
namespace {

struct Spec {
  bool left = false;
  bool zeros = false;
  bool alternate = false;
  const char* plus = "";
  int width = 0;
  int precision = -1;
  int longs = 0;  // Each h counts as -1.
};

// Text that grows at its front.
class Digits {
 public:
  void Put(char letter) { letters_[--start_] = letter; }
  void Put(uint64_t number, unsigned base, int least, char ten = 'a') {
    for (least = Min(least, kMostPadded); number != 0 || least > 0; number /= base, --least) {
      const auto digit = static_cast<int>(number % base);
      Put(static_cast<char>(digit < 10 ? '0' + digit : ten + digit - 10));
    }
  }
  [[nodiscard]] const char* text() const { return letters_ + start_; }
  [[nodiscard]] int size() const { return kRoom - start_; }

 private:
  static constexpr int kRoom = 48;
  static constexpr int kMostPadded = 32;

  char letters_[kRoom];
  int start_ = kRoom;
};

// Divides a finite number by a power of ten, to leave one digit before the point.
int Normalize(double& real) {
  int exponent = 0;
  for (; real >= 10; ++exponent) real /= 10;
  for (; real != 0 && real < 1; --exponent) real *= 10;
  return exponent;
}

uint64_t PowerOfTen(int exponent) {
  uint64_t power = 1;
  for (; exponent > 0; --exponent) power *= 10;
  return power;
}

struct Decimal {
  uint64_t whole;
  uint64_t fraction;
};

// Halves go to the even digit.
Decimal Round(double real, int places) {
  const uint64_t unit = PowerOfTen(places);
  Decimal result = {static_cast<uint64_t>(real), 0};
  const double scaled = (real - static_cast<double>(result.whole)) * static_cast<double>(unit);
  result.fraction = static_cast<uint64_t>(scaled);
  const double rest = scaled - static_cast<double>(result.fraction);
  const bool odd = ((places == 0 ? result.whole : result.fraction) & 1) != 0;
  if ((rest > 0.5 || (rest == 0.5 && odd)) && ++result.fraction == unit)
    return {result.whole + 1, 0};
  return result;
}

void PutReal(Digits& digits, double real, int places, char style) {
  const bool general = (style | 0x20) == 'g';
  if (general) places = Max(places, 1) - 1;
  double mantissa = real;
  int exponent = Normalize(mantissa);
  Decimal decimal = Round(mantissa, places);
  if (decimal.whole == 10) {
    decimal.whole = 1;
    ++exponent;
  }
  const bool plain =
      general ? exponent >= -4 && exponent <= places : (style | 0x20) == 'f' && exponent < 19;
  if (plain) {
    if (general) places = Min(places - exponent, 18);
    decimal = Round(real, places);
  } else {
    digits.Put(static_cast<uint64_t>(exponent < 0 ? -exponent : exponent), 10, 2);
    digits.Put(exponent < 0 ? '-' : '+');
    digits.Put(style < 'a' ? 'E' : 'e');
  }
  for (; general && places > 0 && decimal.fraction % 10 == 0; --places) decimal.fraction /= 10;
  if (places > 0) {
    digits.Put(decimal.fraction, 10, places);
    digits.Put('.');
  }
  digits.Put(decimal.whole, 10, 1);
}

class Formatter {
 public:
  Formatter(Text& text, const char* format, va_list arguments) : text_(text), at_(format) {
    va_copy(arguments_, arguments);
  }
  Formatter(const Formatter&) = delete;
  ~Formatter() { va_end(arguments_); }

  void Run() {
    while (*at_ != '\0') {
      if (!Skip('%')) {
        text_ << *at_++;
        continue;
      }
      ReadSpec();
      if (*at_ != '\0') Convert(*at_++);
    }
  }

 private:
  bool Skip(char letter) { return *at_ == letter && ++at_ != nullptr; }

  int ReadNumber() {
    constexpr int kWidest = 4096;
    if (Skip('*')) return Clamp(va_arg(arguments_, int), -kWidest, kWidest);
    int number = 0;
    for (; *at_ >= '0' && *at_ <= '9'; ++at_) number = Min(number * 10 + (*at_ - '0'), kWidest);
    return number;
  }

  void ReadSpec() {
    spec_ = {};
    for (; *at_ != '\0' && strchr("-0#+ ", *at_) != nullptr; ++at_) {
      spec_.left |= *at_ == '-';
      spec_.zeros |= *at_ == '0';
      spec_.alternate |= *at_ == '#';
      if (*at_ == '+' || (*at_ == ' ' && *spec_.plus == '\0')) spec_.plus = *at_ == '+' ? "+" : " ";
    }
    spec_.width = ReadNumber();
    if (spec_.width < 0) {
      spec_.left = true;
      spec_.width = -spec_.width;
    }
    if (Skip('.')) spec_.precision = ReadNumber();
    while (Skip('h')) --spec_.longs;
    while (Skip('l')) ++spec_.longs;
    if (Skip('j')) spec_.longs = 2;
    if (Skip('z') || Skip('t')) spec_.longs = sizeof(size_t) == sizeof(long) ? 1 : 2;
  }

  void Repeat(char letter, int count) {
    for (; count > 0; --count) text_ << letter;
  }

  void Write(const char* prefix, const char* body, int size) {
    const int padding = spec_.width - size - static_cast<int>(strlen(prefix));
    if (!spec_.left && !spec_.zeros) Repeat(' ', padding);
    text_ << prefix;
    if (!spec_.left && spec_.zeros) Repeat('0', padding);
    for (int i = 0; i < size; ++i) text_ << body[i];
    if (spec_.left) Repeat(' ', padding);
  }

  int64_t NextSigned() {
    if (spec_.longs > 1) return va_arg(arguments_, long long);
    if (spec_.longs == 1) return va_arg(arguments_, long);
    const int value = va_arg(arguments_, int);
    return spec_.longs == 0    ? value
           : spec_.longs == -1 ? static_cast<int16_t>(value)
                               : static_cast<int8_t>(value);
  }

  uint64_t NextUnsigned() {
    if (spec_.longs > 1) return va_arg(arguments_, unsigned long long);
    if (spec_.longs == 1) return va_arg(arguments_, unsigned long);
    return va_arg(arguments_, unsigned) & (spec_.longs == 0    ? ~0U
                                           : spec_.longs == -1 ? 0xFFFF
                                                               : 0xFF);
  }

  void WriteInteger(const char* prefix, uint64_t magnitude, unsigned base, char ten = 'a') {
    Digits digits;
    digits.Put(magnitude, base, spec_.precision < 0 ? 1 : spec_.precision, ten);
    spec_.zeros &= spec_.precision < 0;
    Write(prefix, digits.text(), digits.size());
  }

  void WriteReal(char style) {
    const double real = va_arg(arguments_, double);
    uint64_t bits = 0;
    memcpy(&bits, &real, sizeof bits);
    const char* sign = bits >> 63 != 0 ? "-" : spec_.plus;
    if ((bits >> 52 & 0x7FF) == 0x7FF) {
      spec_.zeros = false;
      const char* names = style < 'a' ? "INFNAN" : "infnan";
      return Write(sign, names + (bits << 12 != 0 ? 3 : 0), 3);
    }
    Digits digits;
    PutReal(digits, real < 0 ? -real : real, spec_.precision < 0 ? 6 : Min(spec_.precision, 17),
            style);
    Write(sign, digits.text(), digits.size());
  }

  void WriteString() {
    const char* words = va_arg(arguments_, const char*);
    if (words == nullptr) words = "(null)";
    int size = 0;
    while (size != spec_.precision && words[size] != '\0') ++size;
    Write("", words, size);
  }

  void Convert(char style) {
    if (style == 'd' || style == 'i') {
      const int64_t value = NextSigned();
      const auto bits = static_cast<uint64_t>(value);
      WriteInteger(value < 0 ? "-" : spec_.plus, value < 0 ? -bits : bits, 10);
    } else if (style == 'u' || style == 'o') {
      WriteInteger("", NextUnsigned(), style == 'u' ? 10 : 8);
    } else if (style == 'x' || style == 'X') {
      const uint64_t value = NextUnsigned();
      const char* prefix = !spec_.alternate || value == 0 ? "" : style == 'x' ? "0x" : "0X";
      WriteInteger(prefix, value, 16, style == 'x' ? 'a' : 'A');
    } else if (style == 'p') {
      WriteInteger("0x", reinterpret_cast<uintptr_t>(va_arg(arguments_, void*)), 16);
    } else if (strchr("fFeEgG", style) != nullptr) {
      WriteReal(style);
    } else if (style == 's') {
      WriteString();
    } else {
      const char letter = style == 'c' ? static_cast<char>(va_arg(arguments_, int)) : style;
      Write("", &letter, 1);
    }
  }

  Text& text_;
  const char* at_;
  va_list arguments_;
  Spec spec_;
};

}  // namespace

int Format(char* buffer, size_t size, const char* format, va_list arguments) {
  Text text(buffer, size);
  Formatter(text, format, arguments).Run();
  return static_cast<int>(text.length());
}

}  // namespace midge::tflm
