#include "diagnose/checked/option_text.h"

#include <float.h>

namespace midge {
namespace {

const char* FieldsOf(OptionsType type) {
  switch (type) {
#define MIDGE_OPTIONS(name, fields) \
  case OptionsType::name:           \
    return fields;
#include "diagnose/checked/options.def"
#undef MIDGE_OPTIONS
    default:
      return "";
  }
}

template <size_t N>
void WriteEnum(Text& text, uint8_t value, const char* const (&names)[N]) {
  if (value < N) {
    text << names[value];
  } else {
    text << int32_t{value};
  }
}

void WriteValue(Text& text, Model& model, Table options, uint32_t field, char type) {
  static constexpr const char* kPaddings[] = {"SAME", "VALID"};
  static constexpr const char* kActivations[] = {"NONE",  "RELU", "RELU_N1_TO_1",
                                                 "RELU6", "TANH", "SIGN_BIT"};
  switch (type) {
    case 'i':
    case 'I':
      text << model.Scalar<int32_t>(options, field, type == 'I' ? 1 : 0);
      break;
    case 'b':
    case 'B':
      text << (model.Flag(options, field, type == 'B') ? "true" : "false");
      break;
    case 'f':
      WriteReal(text, model.Scalar<float>(options, field));
      break;
    case 'p':
      WriteEnum(text, model.Scalar<uint8_t>(options, field), kPaddings);
      break;
    case 'a':
      WriteEnum(text, model.Scalar<uint8_t>(options, field), kActivations);
      break;
    case 't':
      text << NameOf(model.Scalar<Type>(options, field));
      break;
    case 'l':
      WriteList(text, model.Array<int32_t>(options, field));
      break;
    case 's':
      text << model.Array<char>(options, field);
      break;
    default:
      text << int32_t{model.Scalar<uint8_t>(options, field)};
  }
}

void WriteCustomOptions(Text& text, Vector<uint8_t> bytes) {
  constexpr uint32_t kMostShown = 64;
  if (bytes.size() != 0) text << " custom_options=";
  for (uint32_t i = 0; i < bytes.size() && i < kMostShown; ++i) text << Hex{bytes[i], 2};
  if (bytes.size() > kMostShown) text << "...";
}

}  // namespace

void WriteOptions(Text& text, Model& model, Table node) {
  const Table options = model.Child(node, field::node::kOptions);
  const char* at = FieldsOf(model.Scalar<OptionsType>(node, field::node::kOptionsType));
  for (uint32_t field = 0; *at != '\0'; ++field) {
    const char type = *at;
    at += 2;
    if (type != '-') {
      text << ' ';
      for (; *at != ' ' && *at != '\0'; ++at) text << *at;
      text << '=';
      WriteValue(text, model, options, field, type);
    }
    if (*at == ' ') ++at;
  }
  WriteCustomOptions(text, model.Array<uint8_t>(node, field::node::kCustomOptions));
}

void WriteReal(Text& text, float value) {
  const float magnitude = value < 0 ? -value : value;
  if (!(magnitude > 0 && magnitude <= FLT_MAX)) {
    text << value;
    return;
  }
  constexpr int32_t kOne = 1000000;
  double scaled = magnitude;
  int32_t exponent = 0;
  for (; scaled < 1; --exponent) scaled *= 10;
  for (; scaled >= 9.9999995; ++exponent) scaled /= 10;
  int32_t digits = static_cast<int32_t>(scaled * 2 * kOne + 1) / 2;
  text << (value < 0 ? "-" : "") << digits / kOne << (digits % kOne != 0 ? "." : "");
  for (digits %= kOne; digits != 0; digits = digits * 10 % kOne) text << digits * 10 / kOne;
  if (exponent != 0) text << 'e' << exponent;
}

void WriteList(Text& text, Vector<int32_t> list) {
  constexpr uint32_t kMostShown = 24;
  text << '[';
  for (uint32_t i = 0; i < list.size() && i < kMostShown; ++i)
    text << (i != 0 ? "," : "") << list[i];
  text << (list.size() > kMostShown ? ",...]" : "]");
}

}  // namespace midge
