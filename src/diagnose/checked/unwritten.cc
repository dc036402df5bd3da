// Invokes with two fill values. Each unwritten byte moves its tensor's sum by their difference.
#include "diagnose/checked/unwritten.h"

#include "diagnose/checked/checker.h"

namespace midge {
namespace {

constexpr uint8_t kFirstFill = 0x5A;
constexpr uint8_t kSecondFill = 0xA5;

struct Search {
  Checker* checker;
  uint8_t fill;
  midge_damage finding;
};

void Record(Search& search, const FinishedTensor& tensor, uint32_t difference) {
  uint32_t filled = 0;
  uint32_t longest = 0;
  uint32_t longest_start = 0;
  for (uint32_t i = 0, stretch = 0; i < tensor.record.bytes; ++i) {
    stretch = tensor.data[i] == kSecondFill ? stretch + 1 : 0;
    if (stretch != 0) ++filled;
    if (stretch <= longest) continue;
    longest = stretch;
    longest_start = i + 1 - stretch;
  }
  constexpr uint32_t kPerByte = kSecondFill - kFirstFill;
  const bool unwritten = difference % kPerByte == 0 && difference / kPerByte <= filled;
  midge_damage& finding = search.finding;
  finding.kind = unwritten ? MIDGE_LEFT_UNWRITTEN : MIDGE_READ_UNWRITTEN;
  finding.step = tensor.step;
  finding.in_invoke = true;
  finding.buffer = search.checker->Describe(tensor.record);
  if (!unwritten) return;
  finding.bytes = difference / kPerByte;
  finding.offset = longest_start;
}

// Of a tensor that a loop writes again and again, only the first value counts.
void OnTensor(void* context, const FinishedTensor& tensor) {
  Search& search = *static_cast<Search*>(context);
  const Mapped& record = tensor.record;
  const bool first_run = search.fill == kFirstFill;
  if (tensor.step.node < 0 || record.lasts() || record.has(Mapped::kVarying) ||
      (tensor.note == 0) != first_run || search.finding.kind != MIDGE_NO_DAMAGE) {
    return;
  }
  uint32_t sum = 1;
  for (uint32_t i = 0; i < record.bytes; ++i) sum += tensor.data[i];
  if (!first_run && sum != tensor.note) Record(search, tensor, sum - tensor.note);
  tensor.note = first_run ? sum : 0;
}

constexpr Listener kSearcher = {nullptr, OnTensor, nullptr};

}  // namespace

midge_status FindUnwritten(midge_interpreter& interpreter) {
  Search search = {nullptr, kFirstFill, NoDamage()};
  Checker::Listening before{};
  midge_status status = Checker::Change(interpreter, [&](Checker& checker) {
    search.checker = &checker;
    checker.ClearNotes();
    before = checker.Listen({&kSearcher, &search, search.fill});
  });
  if (status.code != MIDGE_OK) return status;

  Checker& checker = *search.checker;
  const auto reset = checker.layer() != nullptr ? checker.layer()->reset : Reset;
  // A fill may well make a later node fail, so the first run's status proves nothing.
  reset(interpreter);
  Invoke(interpreter);
  search.fill = kSecondFill;
  checker.Listen({&kSearcher, &search, search.fill});
  reset(interpreter);
  status = Invoke(interpreter);
  checker.Listen(before);
  reset(interpreter);

  checker.Note(search.finding);
  return checker.damage().kind != MIDGE_NO_DAMAGE ? StatusOfDamage(checker.damage()) : status;
}

}  // namespace midge
