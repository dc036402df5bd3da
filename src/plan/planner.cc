// An output that overlaps its input starts before it, so a chain of them drifts down through
// memory. Placing at the lowest address would leave it no room, so the planner measures offsets
// from the top, where the drift is upwards, and flips them at the end.
#include "plan/planner.h"

namespace midge {
namespace {

constexpr uint16_t kNone = UINT16_MAX;
constexpr uint32_t kUnplaced = UINT32_MAX;
constexpr uint32_t kFailed = kMaxPlanBytes + 1;
// A buffer with more neighbours than this goes on top of everything, which keeps the time linear.
constexpr uint32_t kMaxNeighbours = 64;
constexpr uint32_t kMaxVisits = 512;

// The search for a tighter plan is for graphs of the size of real networks.
constexpr uint32_t kMaxSearchedBuffers = 2048;

struct Search {
  uint32_t rounds;
  uint32_t depth;
  uint32_t retries_per_buffer;
  uint32_t grain;
  uint32_t tolerance_bits;  // It stops within this fraction of what it has failed to reach.
};

constexpr Search kBriefSearch = {4, 8, 2, 256, 5};
constexpr Search kLongSearch = {24, 14, 200, 16, 10};

enum class Fit : uint8_t { kLowest, kTightest, kHighest };
enum class Strategy : uint8_t { kBySize, kInTime, kBySizeTightest, kUnderCeiling };

// The offsets between these two, both left out, are taken.
struct Interval {
  int32_t low;
  int32_t high;
};

template <const Search& kSearch>
class Planner {
 public:
  explicit Planner(Buffers buffers) : buffers_(buffers) {}

  uint32_t Plan() {
    if (buffers_.size() == 0) return 0;
    LinkOutlivers();
    const uint32_t floor = LivePeak();
    Strategy best = Strategy::kBySize;
    Strategy latest = best;
    uint32_t bytes = Run(best, 0);
    for (uint32_t i = 1; i <= 2 && bytes > floor; ++i) {
      latest = static_cast<Strategy>(i);
      const uint32_t tried = Run(latest, 0);
      if (tried < bytes) {
        bytes = tried;
        best = latest;
      }
    }
    bool current = best == latest;

    uint32_t low = floor;
    uint32_t best_ceiling = 0;
    for (uint32_t round = 0; round < kSearch.rounds && buffers_.size() <= kMaxSearchedBuffers &&
                             bytes > low + (low >> kSearch.tolerance_bits) + kSearch.grain;
         ++round) {
      // Drift makes the floor itself rare, so the guesses lean towards it without starting there.
      const uint32_t ceiling = low + (bytes - low) / 4 / kSearch.grain * kSearch.grain;
      const uint32_t tried = Run(Strategy::kUnderCeiling, ceiling);
      current = tried < bytes;
      if (current) {
        bytes = tried;
        best = Strategy::kUnderCeiling;
        best_ceiling = ceiling;
      } else {
        low = ceiling + (bytes - ceiling) / 4 / kSearch.grain * kSearch.grain + kSearch.grain;
      }
    }
    if (bytes == kFailed) return bytes;
    if (!current) Run(best, best_ceiling);

    for (uint32_t i = 0; i < buffers_.size(); ++i) {
      Buffer& buffer = buffers_[i];
      if (buffer.bytes != 0) buffer.offset = bytes - buffer.offset - buffer.bytes;
    }
    return bytes;
  }

 private:
  // Points each buffer at the nearest earlier one that outlives it, so that a search for live
  // buffers can skip the dead ones between.
  void LinkOutlivers() {
    for (uint32_t i = 0; i < buffers_.size(); ++i) {
      auto earlier = static_cast<uint16_t>(i - 1);
      while (earlier != kNone && buffers_[earlier].last <= buffers_[i].last) {
        earlier = buffers_[earlier].outliver;
      }
      buffers_[i].outliver = earlier;
    }
  }

  [[nodiscard]] bool Trails(uint32_t output, uint32_t input) const {
    const Buffer& buffer = buffers_[output];
    return (output - input == buffer.trails[0] || output - input == buffer.trails[1]) &&
           buffers_[input].last == buffer.first;
  }

  // Lists the placed buffers whose lives meet this one's. False if there are too many.
  bool FindNeighbours(uint32_t number, bool later_too, uint16_t& list) const {
    const Buffer& buffer = buffers_[number];
    uint32_t other = number;
    while (later_too && other + 1 < buffers_.size() && buffers_[other + 1].first <= buffer.last) {
      if (++other - number > kMaxVisits) return false;
    }
    list = kNone;
    for (uint32_t visits = 0, listed = 0; other != kNone; ++visits) {
      if (visits > kMaxVisits || listed > kMaxNeighbours) return false;
      Buffer& candidate = buffers_[other];
      if (candidate.last < buffer.first) {
        other = candidate.outliver;
        continue;
      }
      if (other != number && candidate.bytes != 0 && candidate.offset != kUnplaced) {
        candidate.neighbour = list;
        list = static_cast<uint16_t>(other);
        ++listed;
      }
      other = static_cast<uint16_t>(other - 1);
    }
    return true;
  }

  // What a buffer adds at the moment that it is born, with its best overlap.
  [[nodiscard]] uint32_t BytesAtBirth(uint32_t number) const {
    const Buffer& buffer = buffers_[number];
    uint32_t bytes = buffer.bytes;
    for (const uint8_t distance : buffer.trails) {
      if (distance == 0 || !Trails(number, number - distance)) continue;
      const uint32_t input_bytes = buffers_[number - distance].bytes;
      const uint32_t rest = bytes > input_bytes ? bytes - input_bytes : 0;
      if (buffer.lead < bytes) bytes = rest > buffer.lead ? rest : buffer.lead;
    }
    return bytes;
  }

  // No plan is much smaller than this.
  [[nodiscard]] uint32_t LivePeak() const {
    uint32_t peak = 0;
    for (uint32_t i = 0; i < buffers_.size(); ++i) {
      if (buffers_[i].bytes == 0) continue;
      buffers_[i].offset = 0;
      uint16_t list = kNone;
      if (!FindNeighbours(i, false, list)) continue;
      uint32_t live = BytesAtBirth(i);
      for (; list != kNone && live < kFailed; list = buffers_[list].neighbour) {
        const Buffer& other = buffers_[list];
        live += other.first == buffers_[i].first ? BytesAtBirth(list) : other.bytes;
      }
      if (live > peak) peak = live;
    }
    return peak;
  }

  // The offsets that a placed neighbour denies to the buffer being placed.
  [[nodiscard]] Interval Taken(uint32_t neighbour) const {
    const Buffer& other = buffers_[neighbour];
    const Buffer& buffer = buffers_[placing_];
    const auto bytes = static_cast<int32_t>(buffer.bytes);
    const auto start = static_cast<int32_t>(other.offset);
    Interval taken = {start - bytes, start + static_cast<int32_t>(other.bytes)};
    if (Trails(placing_, neighbour) && buffer.lead < buffer.bytes) {
      taken.high -= static_cast<int32_t>(buffer.bytes - buffer.lead);
    } else if (Trails(neighbour, placing_) && other.lead < other.bytes) {
      taken.low += static_cast<int32_t>(other.bytes - other.lead);
    }
    return taken;
  }

  // A stable merge sort of the list through `order` (largest first) or `neighbour` (lowest first).
  [[nodiscard]] uint16_t Sort(uint16_t list, uint16_t Buffer::*link) const {
    const auto key = [&](uint32_t number) {
      const Buffer& buffer = buffers_[number];
      if (link == &Buffer::order) return -static_cast<int32_t>(buffer.bytes);
      // Taken().low, but for a constant. Only a buffer born as this one dies can trail it.
      const bool may_trail = buffer.first == buffers_[placing_].last;
      return may_trail ? Taken(number).low + static_cast<int32_t>(buffers_[placing_].bytes)
                       : static_cast<int32_t>(buffer.offset);
    };
    for (uint32_t run = 1;; run *= 2) {
      uint32_t left = list;
      uint16_t* tail = &list;
      uint32_t merges = 0;
      for (; left != kNone; ++merges) {
        uint32_t right = left;
        uint32_t left_count = 0;
        for (; left_count < run && right != kNone; ++left_count) right = buffers_[right].*link;
        for (uint32_t right_count = run; left_count != 0 || (right_count != 0 && right != kNone);) {
          const bool take_left =
              left_count != 0 && (right_count == 0 || right == kNone || key(left) <= key(right));
          *tail = static_cast<uint16_t>(take_left ? left : right);
          tail = &(buffers_[*tail].*link);
          if (take_left) {
            left = *tail;
            --left_count;
          } else {
            right = *tail;
            --right_count;
          }
        }
        left = right;
      }
      *tail = kNone;
      if (merges <= 1) return list;
    }
  }

  // False if the buffer would end above the ceiling.
  bool Place(uint32_t number, Fit fit, bool later_too) {
    Buffer& buffer = buffers_[number];
    if (buffer.bytes == 0) return true;
    placing_ = number;
    int32_t highest = static_cast<int32_t>(ceiling_) - static_cast<int32_t>(buffer.bytes);
    // Going high leaves room above for the next buffer if it is born at once, as scratch is.
    if (fit == Fit::kHighest && buffers_[number + 1].first == buffer.first) {
      highest -= static_cast<int32_t>(buffers_[number + 1].bytes);
    }
    uint16_t list = kNone;
    int32_t start = 0;
    if (FindNeighbours(number, later_too, list)) {
      if (list != kNone && buffers_[list].neighbour != kNone) list = Sort(list, &Buffer::neighbour);
    } else {
      list = kNone;
      start = static_cast<int32_t>(top_);
    }

    int32_t chosen = -1;
    int32_t least_room = INT32_MAX;
    while (start <= highest) {
      const Interval taken = list != kNone ? Taken(list) : Interval{highest, INT32_MAX};
      if (taken.low >= start) {
        if (fit == Fit::kHighest) {
          chosen = taken.low < highest ? taken.low : highest;
        } else if (taken.low - start < least_room) {
          chosen = start;
          least_room = fit == Fit::kLowest ? 0 : taken.low - start;
        }
      }
      if (taken.high > start) start = taken.high;
      if (list != kNone) list = buffers_[list].neighbour;
    }
    if (chosen < 0) return false;
    buffer.offset = static_cast<uint32_t>(chosen);
    if (buffer.offset + buffer.bytes > top_) top_ = buffer.offset + buffer.bytes;
    return true;
  }

  bool PlaceBySize(Fit fit) {
    for (uint32_t i = 0; i < buffers_.size(); ++i) {
      buffers_[i].order = i + 1 < buffers_.size() ? static_cast<uint16_t>(i + 1) : kNone;
    }
    for (uint32_t i = Sort(0, &Buffer::order); i != kNone; i = buffers_[i].order) {
      if (!Place(i, fit, true)) return false;
    }
    return true;
  }

  // Each buffer goes as low as it can. Where one does not fit, recent ones try going high instead,
  // which lets a chain that has drifted up start again from the bottom.
  bool PlaceInTime(uint32_t retries) {
    uint32_t furthest = 0;
    for (uint32_t i = 0; i < buffers_.size(); ++i) {
      buffers_[i].order = 0;
      if (i > furthest) furthest = i;
      if (Place(i, Fit::kLowest, false)) continue;
      do {
        if (i == 0 || furthest - i >= kSearch.depth || retries-- == 0) return false;
        --i;
      } while (buffers_[i].order != 0 || buffers_[i].bytes == 0 || !Place(i, Fit::kHighest, false));
      buffers_[i].order = 1;
    }
    return true;
  }

  uint32_t Run(Strategy strategy, uint32_t ceiling) {
    for (uint32_t i = 0; i < buffers_.size(); ++i) {
      if (buffers_[i].bytes != 0) buffers_[i].offset = kUnplaced;
    }
    top_ = 0;
    ceiling_ = kMaxPlanBytes;
    bool placed = false;
    if (strategy == Strategy::kInTime) {
      placed = PlaceInTime(0);
    } else if (strategy == Strategy::kUnderCeiling) {
      // Every offset stays aligned: the ceiling is the floor plus a multiple of the grain.
      ceiling_ = ceiling;
      placed = PlaceInTime((buffers_.size() + 16) * kSearch.retries_per_buffer);
    } else {
      placed = PlaceBySize(strategy == Strategy::kBySize ? Fit::kLowest : Fit::kTightest);
    }
    return placed ? top_ : kFailed;
  }

  Buffers buffers_;
  uint32_t placing_ = 0;
  uint32_t ceiling_ = 0;
  uint32_t top_ = 0;
};

}  // namespace

uint32_t PlanBuffers(Buffers buffers) { return Planner<kBriefSearch>(buffers).Plan(); }

uint32_t PlanBuffersAtLength(Buffers buffers) { return Planner<kLongSearch>(buffers).Plan(); }

}  // namespace midge
