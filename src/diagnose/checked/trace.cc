#include "diagnose/checked/trace.h"

#include <string.h>

#include "diagnose/checked/checker.h"
#include "runtime/crc32.h"
#include "runtime/text.h"

namespace midge {
namespace {

// Its own checksum lets a reader find a line in a noisy log, and refuse one that was garbled.
class Line {
 public:
  explicit Line(void* tracing) : tracing_(*static_cast<Tracing*>(tracing)) {
    text << "midge-trace/1 ";
  }

  void Print() {
    const uint32_t crc = Crc32(letters_, text.length());
    text << " #" << Hex{crc};
    tracing_.print(tracing_.context, letters_);
  }

 private:
  Tracing& tracing_;
  char letters_[160];

 public:
  Text text{letters_, sizeof letters_};
};

struct Summary {
  float least;
  float greatest;
  float sum;
};

template <typename Element, typename Sum>
Summary Summarise(const uint8_t* data, uint32_t bytes) {
  const auto* elements = reinterpret_cast<const Element*>(data);
  const uint32_t count = bytes / uint32_t{sizeof(Element)};
  if (count == 0) return {};
  Element least = elements[0];
  Element greatest = least;
  Sum sum = 0;
  for (uint32_t i = 0; i < count; ++i) {
    if (elements[i] < least) least = elements[i];
    if (elements[i] > greatest) greatest = elements[i];
    sum += elements[i];
  }
  return {static_cast<float>(least), static_cast<float>(greatest), static_cast<float>(sum)};
}

Summary Summarise(const FinishedTensor& tensor) {
  const uint32_t bytes = tensor.record.bytes;
  switch (tensor.record.type) {
    case MIDGE_FLOAT32:
      return Summarise<float, float>(tensor.data, bytes);
    case MIDGE_INT8:
      return Summarise<int8_t, int64_t>(tensor.data, bytes);
    case MIDGE_UINT8:
    case MIDGE_BOOL:
      return Summarise<uint8_t, int64_t>(tensor.data, bytes);
    case MIDGE_INT16:
      return Summarise<int16_t, int64_t>(tensor.data, bytes);
    case MIDGE_INT32:
      return Summarise<int32_t, int64_t>(tensor.data, bytes);
    default:
      return {};
  }
}

Hex BitsIn(float value) {
  uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return {bits};
}

void Begin(void* context) {
  Tracing& tracing = *static_cast<Tracing*>(context);
  tracing.lines = 0;
  Line line(context);
  line.text << "begin model=" << Hex{tracing.model_crc};
  line.Print();
}

void OnTensor(void* context, const FinishedTensor& tensor) {
  const Mapped& record = tensor.record;
  // These would differ from the host's with nothing wrong.
  if (record.has(Mapped::kVarying | Mapped::kNarrowed)) return;
  const Summary summary = Summarise(tensor);
  Line line(context);
  line.text << static_cast<Tracing*>(context)->lines++ << " subgraph=" << int32_t{record.subgraph}
            << " node=" << tensor.step.node << " tensor=" << record.tensor
            << " type=" << int32_t{record.type} << " bytes=" << static_cast<int32_t>(record.bytes)
            << " crc=" << Hex{Crc32(tensor.data, record.bytes)} << " min=" << BitsIn(summary.least)
            << " max=" << BitsIn(summary.greatest) << " sum=" << BitsIn(summary.sum);
  line.Print();
}

void End(void* context, const midge_status& status) {
  Line line(context);
  line.text << "end lines=" << static_cast<Tracing*>(context)->lines
            << " status=" << int32_t{status.code};
  line.Print();
}

constexpr Listener kTracer = {Begin, OnTensor, End};

}  // namespace

midge_status Trace(midge_interpreter& interpreter, midge_print_line print, void* context) {
  return Checker::Change(interpreter, [&](Checker& checker) {
    if (print == nullptr) {
      checker.Listen({});
      return;
    }
    // A layer above may not know the file's size.
    const bool has_file = interpreter.model_size_ != 0 && checker.layer() == nullptr;
    const uint32_t model_crc =
        has_file ? Crc32(interpreter.spaces_[kModelSpace], interpreter.model_size_)
                 : PlanOf(interpreter).source_crc;
    checker.tracing() = {print, context, model_crc, 0};
    checker.Listen({&kTracer, &checker.tracing(), 0});
  });
}

}  // namespace midge
