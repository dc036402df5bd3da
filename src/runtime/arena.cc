#include "runtime/arena.h"

#include "kernels/fixed_point.h"
#include "kernels/portable/copy.h"
#include "ops/tensor.h"

namespace midge {

static_assert(sizeof(Buffer) % 8 == 0 && sizeof(TensorSlot) == 8 && sizeof(KernelSlot) == 8);

uint32_t AddBytes(uint32_t total, uint32_t bytes) {
  constexpr uint32_t kPastLimits = kMaxOffset + 1;
  return Min(total + Min(bytes, kPastLimits), kPastLimits);
}

uint32_t Arena::workspace_bytes() const {
  return (slot_count_ + kernel_count_) * 8 + buffer_count_ * uint32_t{sizeof(Buffer)};
}

bool Arena::Fits() {
  if (!has_workspace()) return false;
  if (stored_bytes_ + workspace_bytes() > size_) exhausted_ = true;
  return !exhausted_;
}

uint8_t* Arena::Allocate(uint32_t bytes, uint32_t alignment, bool read_back) {
  bytes = RoundUp(AddBytes(0, bytes), 4);
  // A bound cannot know the padding, which depends on what the other modes add.
  const uint32_t padded =
      has_workspace() ? RoundUp(plan_bytes_, alignment) : plan_bytes_ + alignment - 4;
  plan_bytes_ = AddBytes(padded, bytes);
  if (!building() && !read_back) return nullptr;

  const uint32_t end = stored_bytes_;
  const uint32_t offset = RoundUp(end, alignment);
  stored_bytes_ = AddBytes(offset, bytes);
  if (!Fits()) return nullptr;
  // Padding is zero, so that equal plans are equal byte for byte.
  portable::FillBytes(start_ + end, 0, offset - end);
  if (bytes != 0) At<uint32_t>(stored_bytes_ - 4) = 0;
  return start_ + offset;
}

Ref Arena::RefOf(const void* allocation) const {
  const auto* place = static_cast<const uint8_t*>(allocation);
  return MakeRef(kPlanSpace, place != nullptr ? static_cast<uint32_t>(place - start_) : 0);
}

void Arena::AddSlots(uint32_t count) {
  slot_count_ = count;
  if (Fits()) portable::FillBytes(slots(), 0, count * uint32_t{sizeof(TensorSlot)});
}

TensorSlot* Arena::slots() const {
  return has_workspace() ? reinterpret_cast<TensorSlot*>(start_ + size_) - slot_count_ : nullptr;
}

KernelSlot* Arena::kernels_end() const { return reinterpret_cast<KernelSlot*>(slots()); }

Buffers Arena::buffers() const {
  return {reinterpret_cast<Buffer*>(kernels_end() - kernel_count_), buffer_count_};
}

uint16_t Arena::AddKernel(Kernel kernel) {
  if (!Fits()) {
    // With no table to look in, every step counts as a new kernel; none has this many.
    constexpr uint16_t kMoreThanExist = 2048;
    if (kernel_count_ < kMoreThanExist) ++kernel_count_;
    return 0;
  }
  for (uint16_t number = 0; number < kernel_count_; ++number) {
    if ((kernels_end() - 1 - number)->kernel == kernel) return number;
  }
  const uint16_t number = kernel_count_++;
  if (!Fits()) return 0;
  uint8_t* records = start_ + size_ - workspace_bytes();
  portable::CopyBytes(records, records + sizeof(KernelSlot),
                      buffer_count_ * uint32_t{sizeof(Buffer)});
  KernelSlot& slot = *(kernels_end() - 1 - number);
  slot.padding = 0;
  slot.kernel = kernel;
  return number;
}

uint32_t Arena::StoreKernels() {
  auto* table = reinterpret_cast<KernelSlot*>(Allocate(kernel_count_ * 8U, 8, false));
  for (uint32_t number = 0; table != nullptr && number < kernel_count_; ++number) {
    table[number] = *(kernels_end() - 1 - number);
  }
  return OffsetOf(RefOf(table));
}

Buffer* Arena::AddBuffer(uint32_t bytes) {
  buffer_bytes_ = AddBytes(buffer_bytes_, bytes);
  ++buffer_count_;
  if (!Fits()) return nullptr;
  Buffer& buffer = buffers()[buffer_count_ - 1];
  portable::FillBytes(&buffer, 0, sizeof buffer);
  buffer.bytes = bytes;
  return &buffer;
}

}  // namespace midge
