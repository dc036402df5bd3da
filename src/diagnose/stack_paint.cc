#include "diagnose/stack_paint.h"

namespace midge {
namespace {

using StackWord = volatile uint32_t;

constexpr uint32_t kEachByte = 0x01010101;
constexpr uint32_t kDefaultPaint = MIDGE_STACK_DEFAULT_FILL * kEachByte;
constexpr uint32_t kFreeRtosPaint = 0xA5 * kEachByte;
// With CONFIG_STACK_SENTINEL, Zephyr keeps this in the lowest word.
constexpr uint32_t kZephyrSentinel = 0xF0F0F0F0;

StackWord* WordBelow(uintptr_t address) {
  return reinterpret_cast<StackWord*>(address & ~uintptr_t{3});
}

MIDGE_TOUCHES_UNUSED_STACK StackWord* FirstWord(const midge_stack& stack) {
  StackWord* first = WordBelow(reinterpret_cast<uintptr_t>(stack.limit) + 3);
  const bool has_sentinel = first < WordBelow(TopOf(stack)) && *first == kZephyrSentinel &&
                            stack.fill * kEachByte != kZephyrSentinel;
  return has_sentinel ? first + 1 : first;
}

MIDGE_TOUCHES_UNUSED_STACK uint32_t PaintOf(const midge_stack& stack) {
  if (stack.fill != 0) return stack.fill * kEachByte;
  StackWord* first = FirstWord(stack);
  return first < WordBelow(TopOf(stack)) && *first == kFreeRtosPaint ? kFreeRtosPaint
                                                                     : kDefaultPaint;
}

// It calls nothing, so all that lies below its own frame is free.
MIDGE_TOUCHES_UNUSED_STACK MIDGE_NOINLINE void Fill(StackWord* from, StackWord* end,
                                                    uint32_t paint) {
  auto* floor = reinterpret_cast<StackWord*>(StackFloor() & ~uintptr_t{3});
  if (floor >= from && floor < end) end = floor;
  while (from < end) *from++ = paint;
}

}  // namespace

MIDGE_TOUCHES_UNUSED_STACK void Repaint(const midge_stack& stack) {
  const size_t used = midge_stack_used(&stack);
  if (used == stack.bytes || !Holds(stack, StackFloor())) return;
  // From the first word, because an interrupt or this function may just have gone below `used`.
  Fill(FirstWord(stack), WordBelow(TopOf(stack)), PaintOf(stack));
}

MIDGE_TOUCHES_UNUSED_STACK void RestoreWatermark(const midge_stack& stack, size_t used) {
  // Only a word that still holds paint is written, and such a word is free.
  if (midge_stack_used(&stack) < used) *WordBelow(TopOf(stack) - used) = ~PaintOf(stack);
}

}  // namespace midge

void midge_stack_paint(const midge_stack* stack) {
  midge::Fill(midge::FirstWord(*stack), midge::WordBelow(midge::TopOf(*stack)),
              midge::PaintOf(*stack));
}

MIDGE_TOUCHES_UNUSED_STACK size_t midge_stack_used(const midge_stack* stack) {
  const uintptr_t top = midge::TopOf(*stack);
  const uint32_t paint = midge::PaintOf(*stack);
  midge::StackWord* const first = midge::FirstWord(*stack);
  midge::StackWord* const end = midge::WordBelow(top);
  midge::StackWord* at = first;
  while (at < end && *at == paint) ++at;
  return at == first ? stack->bytes : top - reinterpret_cast<uintptr_t>(at);
}

bool midge_stack_is_tight(const midge_stack* stack) {
  static_assert(MIDGE_STACK_WARNING_PERCENT == 80);
  return midge_stack_used(stack) * 5 > stack->bytes * 4;
}
