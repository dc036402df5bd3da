#include "stack/value.h"

#include <algorithm>

namespace midge::host::stack {
namespace {

constexpr size_t kMostAlternatives = 24;

using Maybe = std::optional<Alternative>;

Value Tidied(Value value) {
  std::sort(value.begin(), value.end());
  value.erase(std::unique(value.begin(), value.end()), value.end());
  return value.size() <= kMostAlternatives ? value : Value();
}

Maybe AddConstant(const Firmware& firmware, const Alternative& constant, const Maybe& other) {
  if (constant.kind == Alternative::kNumber && constant.number == 0) return other;
  if (other && (other->kind == Alternative::kStack || other->kind == Alternative::kInTable)) {
    return Alternative{other->kind, other->number + constant.number};
  }
  if (constant.kind != Alternative::kAddress) return std::nullopt;
  if (other && other->kind == Alternative::kTableEntry && other->number == constant.number) {
    return Alternative{Alternative::kTableOffset, constant.number};
  }
  if (firmware.SectionAt(constant.number) == nullptr) return std::nullopt;
  return Alternative{Alternative::kInTable, constant.number};
}

uint32_t Arithmetic(Effect::Kind operation, uint32_t a, uint32_t b) {
  switch (operation) {
    case Effect::kAdd:
      return a + b;
    case Effect::kSubtract:
      return a - b;
    case Effect::kShiftLeft:
      return b < 32 ? a << b : 0;
    case Effect::kAnd:
      return a & b;
    case Effect::kOr:
      return a | b;
    default:
      return (a & 0xFFFF) | b << 16;
  }
}

Maybe ComputeOne(const Firmware& firmware, Effect::Kind operation, const Maybe& a, const Maybe& b) {
  const bool a_constant = a && a->is_constant(), b_constant = b && b->is_constant();
  if (a_constant && b_constant) {
    const bool is_address = operation == Effect::kSetHighHalf || a->kind == Alternative::kAddress ||
                            b->kind == Alternative::kAddress;
    return Alternative{is_address ? Alternative::kAddress : Alternative::kNumber,
                       Arithmetic(operation, a->number, b->number)};
  }
  if (operation == Effect::kAdd && a_constant) return AddConstant(firmware, *a, b);
  if (!b_constant) return std::nullopt;
  if (operation == Effect::kAdd) return AddConstant(firmware, *b, a);
  if (operation == Effect::kSubtract)
    return AddConstant(firmware, {Alternative::kNumber, 0 - b->number}, a);
  if (!a) return std::nullopt;
  // Aligning a stack address lowers it by at most this much.
  constexpr uint32_t kLargestAlignment = 4096;
  if (operation == Effect::kAnd && a->kind == Alternative::kStack &&
      ~b->number < kLargestAlignment) {
    return Alternative{Alternative::kStack, a->number - (~b->number & ~3U)};
  }
  // Thumb's bit, on a label.
  const bool is_label = a->kind == Alternative::kTableEntry || a->kind == Alternative::kInTable;
  return operation == Effect::kOr && b->number == 1 && is_label ? a : std::nullopt;
}

// Numbers and stack addresses that differ are counters, and pointers into one object are a walk.
bool Widen(const Firmware& firmware, Value& value) {
  const auto object_of = [&](const Alternative& one) {
    const bool points = one.kind == Alternative::kAddress || one.kind == Alternative::kInTable;
    return points ? firmware.ObjectAround(one.number) : nullptr;
  };
  const Value before = value;
  for (Alternative& one : value) {
    if (one.kind == Alternative::kStack || (one.kind == Alternative::kNumber && one.number != 0)) {
      return false;
    }
    if (one.kind == Alternative::kAddress && firmware.SectionAt(one.number) == nullptr)
      return false;
    const Symbol* object = object_of(one);
    const auto shares = [&](const Alternative& other) { return object_of(other) == object; };
    if (object != nullptr && std::count_if(before.begin(), before.end(), shares) > 1) {
      one = {Alternative::kInTable, object->start};
    }
  }
  return true;
}

}  // namespace

std::optional<uint32_t> Only(const Value& value, Alternative::Kind kind) {
  return value.size() == 1 && value[0].kind == kind ? std::optional(value[0].number) : std::nullopt;
}

Value Cover(const Firmware& firmware, const Value& a, const Value& b) {
  if (a == b) return a;
  if (a.empty() || b.empty()) return {};
  Value both = a;
  both.insert(both.end(), b.begin(), b.end());
  both = Tidied(both);
  return Widen(firmware, both) ? Tidied(both) : Value();
}

Value Compute(const Firmware& firmware, Effect::Kind operation, const Value& a, const Value& b) {
  Value results;
  for (size_t i = 0; i < std::max<size_t>(a.size(), 1); ++i) {
    for (size_t k = 0; k < std::max<size_t>(b.size(), 1); ++k) {
      const Maybe result =
          ComputeOne(firmware, operation, a.empty() ? Maybe() : a[i], b.empty() ? Maybe() : b[k]);
      if (!result) return {};
      results.push_back(*result);
    }
  }
  return Tidied(results);
}

Value Load(const Firmware& firmware, const Value& address) {
  Value words;
  for (const Alternative& place : address) {
    const bool in_code = firmware.FunctionAround(place.number) != nullptr;
    const auto word = firmware.Read(place.number);
    if (!word || !(in_code || firmware.IsConstant(place.number))) return {};
    if (place.kind == Alternative::kInTable) {
      words.push_back({Alternative::kTableEntry, place.number});
    } else if (place.kind == Alternative::kAddress) {
      words.push_back({*word == 0 ? Alternative::kNumber : Alternative::kAddress, *word});
    } else {
      return {};
    }
  }
  return Tidied(words);
}

std::optional<std::vector<uint32_t>> FunctionsInTable(const Firmware& firmware, uint32_t address) {
  // A compiler may fold part of the index into the address, which then lies before the table.
  constexpr uint32_t kFoldedBytes = 64;
  // Anything this large that points nowhere in the firmware may be a function in ROM.
  constexpr uint32_t kLeastForeignPointer = 0x10000;
  std::vector<const Symbol*> tables;
  const Symbol* around = firmware.ObjectAround(address);
  if (around != nullptr) tables.push_back(around);
  const auto next = firmware.objects().upper_bound(address);
  if ((around == nullptr || around->start != address) && next != firmware.objects().end() &&
      next->first - address <= kFoldedBytes) {
    tables.push_back(&next->second);
  }

  std::vector<uint32_t> functions;
  for (const Symbol* table : tables) {
    for (uint32_t at = table->start; table->Holds(at + 3); at += 4) {
      const uint32_t word = firmware.Read(at).value_or(0);
      if (const Symbol* function = firmware.FunctionAtPointer(word)) {
        functions.push_back(function->start);
      } else if (table == around && word >= kLeastForeignPointer && !firmware.SectionAt(word) &&
                 (word & 1) == (firmware.is_arm() ? 1 : 0)) {
        return std::nullopt;
      }
    }
  }
  return functions.empty() ? std::nullopt : std::optional(functions);
}

}  // namespace midge::host::stack
