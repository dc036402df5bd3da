// Turns a status into a sentence. Only a firmware that calls midge_describe carries these strings.
#include <string.h>

#include "midge/midge.h"
#include "ops/reason.h"
#include "ops/tensor.h"
#include "runtime/missing.h"
#include "runtime/resolver.h"
#include "runtime/text.h"

namespace midge {
namespace {

constexpr const char* kSentences[] = {
#define MIDGE_REASON(name, code, sentence) sentence,
#include "ops/reasons.def"
#undef MIDGE_REASON
};

// For a status that has no reason of its own.
const char* SentenceOfCode(const midge_status& status) {
  switch (status.code) {
    case MIDGE_OK:
      return "no error";
    case MIDGE_ARENA_TOO_SMALL:
      return "the memory has %f bytes, but %n are needed.";
    case MIDGE_MISUSE:
      return "the call broke a rule of the API. Its header gives the rules.";
    case MIDGE_BUSY:
      return "another task or an interrupt is using it. Try again when that has finished.";
    case MIDGE_PAUSED:
      return "the budget is spent. Call again with the same run to go on.";
    case MIDGE_CANCELLED:
      return status.detail != 0 ? "it was cancelled after it had reached the model's state. Reset "
                                  "the model before the next invoke."
                                : "it was cancelled.";
    case MIDGE_TIMED_OUT:
      return "the time ran out. Allow longer, or raise the priority.";
    case MIDGE_QUEUE_FULL:
      return "the queue was full. Submit less often, or enlarge the queue.";
    case MIDGE_MEMORY_DAMAGED:
      return "memory was damaged. Checked mode's report says where.";
    default:
      return "unknown failure";
  }
}

bool StartsWith(Vector<char> text, const char* prefix) {
  const size_t length = strlen(prefix);
  return text.size() >= length && memcmp(text.begin(), prefix, length) == 0;
}

void WriteRemedy(Text& text, const MissingOperator& missing) {
  const Vector<char> custom = missing.code.custom_name;
  const bool is_custom = missing.code.code == static_cast<int32_t>(BuiltinCode::CUSTOM);
  if (missing.signature != nullptr && missing.code.version > missing.signature->max_version) {
    text << "Midge knows versions up to " << int32_t{missing.signature->max_version}
         << ". Convert with an older converter, or register your own.";
  } else if (missing.form != nullptr) {
    text << "add midge::op::" << missing.name << missing.form << " to the resolver.";
  } else if (missing.signature != nullptr) {
    text << "Midge has no form for " << NameOf(missing.types[0]) << " with "
         << NameOf(missing.types[1]) << ". Convert the model to full int8 or float32.";
  } else if (is_custom && StartsWith(custom, "Flex")) {
    text << "a Flex operator needs the full TensorFlow runtime. Convert without SELECT_TF_OPS, "
            "and rewrite that layer with built-in operators.";
  } else if (is_custom && Equals(custom, "ethos-u")) {
    text << "it holds commands for an Ethos-U NPU, which Midge does not drive. Use the model as it "
            "was before Vela compiled it.";
  } else if (is_custom || BuiltinName(missing.code.code) != nullptr) {
    text << "Midge has no implementation. Register your own, or rewrite that layer.";
  } else {
    text << "the format defines no such operator. The model is damaged, or from a newer converter.";
  }
}

void WriteMissing(void* context, const MissingOperator& missing) {
  Text& text = *static_cast<Text*>(context);
  text << "\n  ";
  WriteOperatorName(text, missing.code);
  text << " version " << missing.code.version << ": ";
  WriteRemedy(text, missing);
}

class Describer {
 public:
  Describer(const midge_interpreter& interpreter, const midge_status& status, Text& text)
      : interpreter_(interpreter),
        status_(status),
        text_(text),
        model_(interpreter.spaces_[kModelSpace], interpreter.model_size_),
        tensor_(model_.At(model_.Tensors(static_cast<uint32_t>(status.subgraph)),
                          static_cast<uint32_t>(status.tensor))) {}

  void Write() {
    const bool missing = status_.reason == static_cast<uint16_t>(Reason::kMissingOperator);
    if (!missing) WritePlace();
    const uint32_t index = status_.reason >> kCodeBits;
    const char* sentence = index - 1 < sizeof kSentences / sizeof kSentences[0]
                               ? kSentences[index - 1]
                               : SentenceOfCode(status_);
    for (; *sentence != '\0'; ++sentence) {
      if (*sentence == '%' && sentence[1] != '\0') {
        WriteField(*++sentence);
      } else {
        text_ << *sentence;
      }
    }
    if (status_.code == MIDGE_INVALID_MODEL) {
      text_ << " Check that the file is whole, or convert the model again.";
    }
    if (!missing) return;
    VisitMissing(model_, interpreter_.resolver_, WriteMissing, &text_);
    if (model_.Metadata(kCompressionMetadata).data != nullptr &&
        FindDecompressor(interpreter_.resolver_) == nullptr) {
      text_ << "\n  compressed weights: add midge::op::CompressedWeights to the resolver.";
    }
  }

 private:
  void WritePlace() {
    if (status_.subgraph > 0) {
      text_ << "subgraph " << status_.subgraph << (status_.node >= 0 ? ", " : ": ");
    }
    if (status_.node < 0) return;
    text_ << "node " << status_.node;
    const Table node = model_.At(model_.Nodes(static_cast<uint32_t>(status_.subgraph)),
                                 static_cast<uint32_t>(status_.node));
    const auto code = model_.Scalar<uint32_t>(node, field::node::kOperatorCode);
    if (node != Table::kAbsent && code < model_.codes.size()) {
      text_ << " (";
      WriteOperatorName(text_, model_.Code(code));
      text_ << ')';
    }
    text_ << ": ";
  }

  void WriteTensor() {
    if (status_.tensor < 0) {
      text_ << "a tensor that is left out";
      return;
    }
    text_ << "tensor " << status_.tensor;
    const Vector<char> name = model_.Array<char>(tensor_, field::tensor::kName);
    if (name.size() != 0) text_ << ' ' << name;
  }

  void WriteArenaAdvice() {
    if (status_.detail == MIDGE_NEED_EXACT) {
      text_ << ". Enlarge it to that size.";
    } else if (status_.detail == MIDGE_NEED_BOUND) {
      text_ << " at most. That size works, and set-up in it reports the exact one.";
    } else {
      text_ << " by a rough estimate. Set up again with that size to learn the exact one.";
    }
  }

  void WriteField(char key) {
    switch (key) {
      case 'n':
        text_ << status_.needed;
        break;
      case 'f':
        text_ << status_.found;
        break;
      case 'a':
        text_ << int32_t{status_.detail};
        break;
      case 'N':
        text_ << NameOf(static_cast<Type>(status_.needed));
        break;
      case 'F':
        text_ << NameOf(static_cast<Type>(status_.found));
        break;
      case 't':
        WriteTensor();
        break;
      case 's':
        text_ << model_.Array<int32_t>(tensor_, field::tensor::kShape);
        break;
      case 'b':
        WriteArenaAdvice();
        break;
      case 'y':
        text_ << NameOf(tensor_ == Table::kAbsent
                            ? Type::kAbsent
                            : model_.Scalar<Type>(tensor_, field::tensor::kType));
        break;
      case 'r': {
        float real = 0;
        memcpy(&real, &status_.found, sizeof real);
        text_ << real;
        break;
      }
      case 'c': {
        const uint32_t letters[] = {4, static_cast<uint32_t>(status_.found)};
        text_ << Vector<char>(letters);
        break;
      }
      default:
        text_ << key;
    }
  }

  const midge_interpreter& interpreter_;
  const midge_status& status_;
  Text& text_;
  Model model_;
  Table tensor_;
};

}  // namespace
}  // namespace midge

size_t midge_describe(const midge_interpreter* interpreter, const midge_status* status, char* text,
                      size_t size) {
  midge::Text writer(text, size);
  midge::Describer(*interpreter, *status, writer).Write();
  return writer.length();
}
