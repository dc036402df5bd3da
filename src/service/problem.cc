#include "service/problem.h"

#include "midge/port.h"

namespace midge::service {
namespace {

// Past all of the runtime's reasons, so that midge_describe gives the code's general sentence.
constexpr uint16_t kFirstReason = 0xFF00;

constexpr uint8_t kCodes[] = {
    MIDGE_OK,
#define MIDGE_PROBLEM(name, code, sentence) code,
#include "service/problems.def"
#undef MIDGE_PROBLEM
};

constexpr const char* kSentences[] = {
    "no error",
#define MIDGE_PROBLEM(name, code, sentence) sentence,
#include "service/problems.def"
#undef MIDGE_PROBLEM
};

}  // namespace

midge_status StatusOf(Problem problem, size_t needed, size_t found) {
  const auto index = static_cast<uint8_t>(problem);
  const auto reason = static_cast<uint16_t>(problem == Problem::kNone ? 0 : kFirstReason + index);
  return {kCodes[index],
          0,
          reason,
          -1,
          -1,
          -1,
          static_cast<int32_t>(needed),
          static_cast<int32_t>(found)};
}

}  // namespace midge::service

const char* midge_sharing_describe(const midge_status* status) {
  using namespace midge::service;
  const uint32_t index = Failed(*status) ? static_cast<uint32_t>(status->reason - kFirstReason) : 0;
  return index < sizeof kCodes ? kSentences[index] : nullptr;
}
