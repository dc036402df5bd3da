#include "fault/address_words.h"

#include <fmt/core.h>

#include "fault/processor_fault.h"
#include "kernels/call.h"
#include "support/text.h"

namespace midge::host::fault {
namespace {

using namespace crash;

// How far an address may lie from something, and still be told by it.
constexpr uint32_t kNearBytes = 256;

// Counts as a C programmer does: element [size] is 0 bytes past the end.
std::string Relative(uint32_t address, const Extent& extent) {
  const std::string name = fmt::format("{} ({})", extent.name, Counted(extent.bytes(), "byte"));
  if (address < extent.start) {
    return fmt::format("{} before {}", Counted(extent.start - address, "byte"), name);
  }
  if (extent.Holds(address)) {
    return fmt::format("{} into {}", Counted(address - extent.start, "byte"), name);
  }
  if (address == extent.end) return "just past the end of " + name;
  return fmt::format("{} past the end of {}", Counted(address - extent.end, "byte"), name);
}

Extent PartOf(const ModelState& state, size_t part) {
  constexpr const char* kNames[] = {"the model's file", "the plan", "the state", "the activations"};
  const Span& span = state.parts[part];
  const std::string name = part >= kFirstRegion ? fmt::format("region {}", part - kFirstRegion)
                           : part == kFile && state.source_crc != 0 ? "the weights"
                                                                    : kNames[part];
  return {{span.start, span.start + (span.bytes < kMaxOffset ? span.bytes : 0)}, name};
}

// The part that holds the address, or else the nearest one of the same arena.
std::optional<size_t> NearestPart(uint32_t address, const ModelState& state, const Firmware* code) {
  const std::optional<Extent> variable = code != nullptr ? code->VariableAt(address) : std::nullopt;
  std::optional<size_t> nearest;
  uint32_t least = UINT32_MAX;
  for (size_t part = 0; part < kPartCount; ++part) {
    const Extent extent = PartOf(state, part);
    if (extent.Holds(address)) return part;
    const bool in_arena = part >= kState || (part == kPlan && state.source_crc == 0);
    const uint32_t distance =
        address < extent.start ? extent.start - address : address - extent.end;
    const bool near = (variable && variable->Holds(extent.start)) || distance < kNearBytes;
    if (in_arena && extent.bytes() != 0 && near && distance < least) {
      nearest = part;
      least = distance;
    }
  }
  return nearest;
}

// Of the buffers that live during the step: those that hold the address, or the last before it.
void AddBuffers(uint32_t address, const MemoryKnowledge& known, AddressWords& words) {
  const ModelState& state = *known.state;
  if (known.model == nullptr) {
    words.caveat = "Give the right --model to learn which buffer that is.";
    return;
  }
  const std::optional<BufferMap> map = MapBuffers(*known.model, known.record, state, known.scratch);
  if (!map) {
    words.caveat =
        "The host could not repeat the device's plan, so it names no buffer. Checked mode does. If "
        "custom operators have scratch, give --scratch NAME=BYTES.";
    return;
  }
  if (!map->assumed.empty()) {
    std::vector<std::string> sizes;
    for (const auto& [name, bytes] : map->assumed)
      sizes.push_back(fmt::format("{}={}", Printable(name), bytes));
    words.caveat = fmt::format(
        "This assumes a plain set-up and --scratch {}, which fit the size of the activations.",
        Join(sizes, " "));
  }
  if (state.step >= map->step_times.size()) return;
  const uint32_t time = map->step_times[state.step];
  std::optional<Extent> nearest;
  for (const BufferFacts& buffer : map->buffers) {
    const auto start = static_cast<uint32_t>(state.parts[kActivations].start + buffer.offset);
    const Extent extent = {{start, static_cast<uint32_t>(start + buffer.bytes)},
                           Printable(buffer.use)};
    if (time < buffer.first_time || time > buffer.last_time || extent.bytes() == 0) continue;
    if (extent.Holds(address)) words.places.push_back(Relative(address, extent));
    const auto gap = [&](const Extent& other) {
      return std::pair(address < other.start, std::min(address - other.end, other.start - address));
    };
    if (!nearest || gap(extent) < gap(*nearest)) nearest = extent;
  }
  if (words.places.empty() && nearest) words.places.push_back(Relative(address, *nearest));
}

void AddPart(uint32_t address, const MemoryKnowledge& known, AddressWords& words) {
  const std::optional<size_t> part = NearestPart(address, *known.state, known.code);
  if (!part) return;
  const Extent extent = PartOf(*known.state, *part);
  words.area = !extent.Holds(address) ? Area::kBesideArena
               : *part == kPlan       ? Area::kPlan
                                      : Area::kOtherPart;
  if (*part == kActivations) AddBuffers(address, known, words);
  if (*part == kFile && known.model != nullptr && known.state->source_crc == 0) {
    const std::string constant = known.model->ConstantAt(address - extent.start);
    if (!constant.empty()) words.places.push_back(constant);
  }
  words.places.push_back(Relative(address, extent));
}

}  // namespace

AddressWords DescribeAddress(uint32_t address, const MemoryKnowledge& known) {
  AddressWords words;
  if (address < kNullBytes) return words;
  if (known.state != nullptr) AddPart(address, known, words);
  if (known.code == nullptr) return words;
  if (std::optional<Extent> variable = known.code->VariableAt(address, kNearBytes)) {
    variable->name = "the variable " + Printable(variable->name);
    words.places.push_back(Relative(address, *variable));
  } else if (const stack::Section* section = known.code->SectionAt(address)) {
    words.places.push_back("in the section " + Printable(section->name));
  } else if (words.places.empty()) {
    words.places.emplace_back("in no buffer, variable or section of the firmware");
  }
  return words;
}

}  // namespace midge::host::fault
