#include "compiler/image_checks.h"

#include <cstring>

#include "compiler/image.h"
#include "diagnose/checked/model_lines.h"

namespace midge::host {
namespace {

template <typename Record>
void Append(std::vector<uint32_t>& words, const Record& record) {
  words.resize(words.size() + sizeof record / 4);
  std::memcpy(&words[words.size() - sizeof record / 4], &record, sizeof record);
}

bool IsNarrowed(const Mapped& record, const Lowered& compiled, const Lowered& original) {
  if (record.subgraph != 0) return false;
  const Lowered::RecordedTensor* before = original.FindTensor(record.tensor);
  return before != nullptr && before->shape != compiled.FindTensor(record.tensor)->shape;
}

// The records go in a row, behind their header.
void AddMap(Image& image, const Lowered& compiled, const Lowered& original,
            const std::vector<int32_t>& origins) {
  PlanHeader& header = image.header;
  std::vector<uint32_t>& words = image.checks.map;
  const auto end = [&] { return header.buffer_map + static_cast<uint32_t>(words.size() * 4); };
  header.buffer_map = header.kernels;

  const BufferMap& old = *MapOf(compiled.interpreter());
  BufferMap map = old;
  map.first = map.count != 0 ? end() + uint32_t{sizeof map} : 0;
  map.weights_offset = 0;
  map.weights_bytes = header.weight_bytes;
  Append(words, map);
  for (Mapped record : MappedList<Mapped>(compiled.interpreter().spaces_[kPlanSpace], old.first)) {
    if (record.next != 0) record.next = end() + uint32_t{sizeof record};
    // Constants have moved, and the dump's lines hold the shapes.
    if (compiled.ConstantAt(record.place) != nullptr) record.place = Ref::kAbsent;
    record.shape = Ref::kAbsent;
    if (IsNarrowed(record, compiled, original)) record.flags |= Mapped::kNarrowed;
    if (!origins.empty() && record.subgraph == 0 && record.node != Step::kNoNode) {
      record.node = static_cast<uint16_t>(origins[record.node]);
    }
    Append(words, record);
  }

  words.resize(words.size() + words.size() % 2);
  header.plan_bytes += end() - header.kernels;
  header.kernels = end();
  image.checks.checker_bytes = map.checker_bytes;
  header.arena_bytes = static_cast<uint32_t>(image.ram_bytes());
}

}  // namespace

void AddChecks(Image& image, const Lowered& compiled, const Lowered& original,
               const std::vector<int32_t>& origins) {
  AddMap(image, compiled, original, origins);
  for (const ImageStep& step : image.steps) {
    char name[kOperatorNameBytes];
    Text text(name, sizeof name);
    WriteOperatorOf(text, original.interpreter(), SeenStep(step.step, 0));
    image.checks.step_names.emplace_back(name);
  }
  const auto keep = [](void* checks, const DumpLine& line) {
    static_cast<ImageChecks*>(checks)->dump.push_back({line.text, line.subgraph, line.tensor});
  };
  VisitModelLines(original.interpreter(), keep, &image.checks);
}

}  // namespace midge::host
