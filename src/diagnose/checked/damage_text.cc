#include "diagnose/checked/damage_text.h"

#include "runtime/text.h"

namespace midge {
namespace {

class Sentence {
 public:
  Sentence(const midge_damage& damage, Text& text) : damage_(damage), text_(text) {}

  void Write(const char* operator_name) {
    if (damage_.kind == MIDGE_NO_DAMAGE) {
      text_ << "no damage";
      return;
    }
    WriteCulprit(operator_name);
    WriteDeed();
    text_ << ". " << Remedy();
  }

 private:
  void WriteNode(int32_t subgraph, int32_t node) {
    text_ << "node " << node;
    if (subgraph > 0) text_ << " of subgraph " << subgraph;
  }

  void WriteBytes(uint32_t bytes) {
    text_ << static_cast<int32_t>(bytes) << (bytes == 1 ? " byte" : " bytes");
  }

  void WriteCulprit(const char* operator_name) {
    if (damage_.step.node >= 0) {
      WriteNode(damage_.step.subgraph, damage_.step.node);
      if (*operator_name != '\0') text_ << " (" << operator_name << ')';
    } else {
      text_ << (damage_.in_invoke ? "something during the invoke" : "the application");
    }
  }

  [[nodiscard]] bool IsOwn(const midge_buffer& buffer) const {
    return buffer.node >= 0 && buffer.node == damage_.step.node &&
           buffer.subgraph == damage_.step.subgraph;
  }

  void WriteTensor(const midge_buffer& buffer) {
    const int32_t port = buffer.input >= 0 ? buffer.input : buffer.output;
    const bool own = IsOwn(buffer) && buffer.kind == MIDGE_TENSOR_BUFFER;
    if (own) {
      text_ << "its output";
    } else if (port >= 0) {
      text_ << (buffer.input >= 0 ? "input " : "output ") << port;
    }
    if (buffer.tensor < 0) return;
    const bool named = own || port >= 0;
    text_ << (named ? " (" : "") << (buffer.kind == MIDGE_TENSOR_BUFFER ? "" : "variable ")
          << "tensor " << buffer.tensor;
    if (buffer.subgraph > 0) text_ << " of subgraph " << buffer.subgraph;
    if (named) text_ << ')';
  }

  void WriteBuffer(const midge_buffer& buffer) {
    if (buffer.kind == MIDGE_PLAN_BUFFER || buffer.kind == MIDGE_WEIGHTS_BUFFER) {
      text_ << (buffer.kind == MIDGE_PLAN_BUFFER ? "the plan" : "the weights");
    } else if (buffer.kind == MIDGE_TENSOR_BUFFER || buffer.tensor >= 0) {
      WriteTensor(buffer);
    } else {
      text_ << (IsOwn(buffer) ? "its " : "the ")
            << (buffer.kind == MIDGE_SCRATCH_BUFFER ? "scratch buffer" : "persistent data");
      if (IsOwn(buffer)) return;
      text_ << " of ";
      WriteNode(buffer.subgraph, buffer.node);
    }
  }

  void WriteWithReader(const midge_buffer& buffer) {
    WriteBuffer(buffer);
    const midge_step& reader = buffer.reader;
    const bool named_already = buffer.tensor < 0 && reader.node == buffer.node;
    if (reader.node < 0 || named_already) return;
    text_ << ", which ";
    WriteNode(reader.subgraph, reader.node);
    text_ << " reads";
  }

  void WriteBreach() {
    text_ << " wrote " << (damage_.at_least ? "at least " : "");
    WriteBytes(damage_.bytes);
    text_ << (damage_.kind == MIDGE_WROTE_PAST ? " past " : " before ");
    WriteBuffer(damage_.buffer);
    if (damage_.victim.kind != MIDGE_NO_BUFFER) {
      text_ << ", into ";
      WriteWithReader(damage_.victim);
    }
    text_ << ". The buffer has ";
    WriteBytes(damage_.buffer.bytes);
  }

  void WriteDeed() {
    switch (damage_.kind) {
      case MIDGE_WROTE_PAST:
      case MIDGE_WROTE_BEFORE:
        WriteBreach();
        return;
      case MIDGE_CHANGED:
        text_ << " changed ";
        WriteWithReader(damage_.buffer);
        return;
      case MIDGE_LEFT_UNWRITTEN:
        text_ << " left ";
        WriteBytes(damage_.bytes);
        text_ << " of ";
        WriteBuffer(damage_.buffer);
        text_ << " unwritten, the longest stretch from offset "
              << static_cast<int32_t>(damage_.offset);
        return;
      case MIDGE_READ_UNWRITTEN:
        text_ << " gave different values, from the same inputs, in ";
        break;
      case MIDGE_MISALIGNED:
        text_ << " set a misaligned address as the data of ";
        break;
      default:
        static constexpr const char* kFields[] = {"dims", "type", "bytes", "data"};
        text_ << " altered the " << kFields[(damage_.kind - MIDGE_ALTERED_DIMS) & 3] << " of ";
    }
    WriteBuffer(damage_.buffer);
  }

  [[nodiscard]] const char* Remedy() const {
    const bool by_node = damage_.step.node >= 0;
    switch (damage_.kind) {
      case MIDGE_WROTE_PAST:
      case MIDGE_WROTE_BEFORE:
        return !by_node ? "Check the size and element type of what is copied there."
               : damage_.buffer.kind == MIDGE_TENSOR_BUFFER
                   ? "Check the operator's indices against the tensor's shape and type."
                   : "Check the operator's indices, and the size that it asks for.";
      case MIDGE_CHANGED:
        return by_node ? "An operator may write only its outputs, scratch and own state. Look for "
                         "a const_cast or a stale pointer in it, or in an interrupt."
               : damage_.in_invoke
                   ? "Check the weights after each step (MIDGE_WEIGHTS_EACH_STEP) to learn the "
                     "node."
                   : "Look for a stray pointer, a DMA transfer, or a stack that grows into it.";
      case MIDGE_LEFT_UNWRITTEN:
        return "An operator must write every element.";
      case MIDGE_READ_UNWRITTEN:
        return "It reads an output or scratch before it writes it, or has state that a reset "
               "keeps.";
      case MIDGE_MISALIGNED:
      case MIDGE_ALTERED_DATA:
        return "Copy the values to or from the tensor's own memory instead.";
      default:
        return "It is fixed after set-up. For another shape or type, convert the model again.";
    }
  }

  const midge_damage& damage_;
  Text& text_;
};

}  // namespace

size_t DescribeDamage(const midge_damage& damage, const char* operator_name, char* text,
                      size_t size) {
  Text writer(text, size);
  Sentence(damage, writer).Write(operator_name);
  return writer.length();
}

}  // namespace midge
