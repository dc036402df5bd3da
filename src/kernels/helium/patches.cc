#include "kernels/helium/patches.h"

#include "kernels/helium/assembly.h"

namespace midge::helium {
namespace {

struct Repeat {
  uint32_t count;
  uint32_t to_step;
  uint32_t from_step;
};

// Copies `bytes` bytes, `repeat.count` times; both are at least 1.
MIDGE_INLINE void CopyPieces(uintptr_t to, uintptr_t from, uint32_t bytes, Repeat repeat) {
#if MIDGE_HAS_HELIUM
  if (bytes <= 16) {
    __asm__ volatile(
        "vctp.8 %[bytes]\n"
        "dls lr, %[count]\n"
        "1: vpstt\n"
        "vldrbt.u8 q0, [%[from]]\n"
        "vstrbt.8 q0, [%[to]]\n"
        "add %[from], %[from_step]\n"
        "add %[to], %[to_step]\n"
        "le lr, 1b\n"
        : [to] "+&r"(to), [from] "+&r"(from)
        : [bytes] "r"(bytes), [count] "r"(repeat.count), [to_step] "r"(repeat.to_step),
          [from_step] "r"(repeat.from_step)
        : "lr", "q0", MIDGE_HELIUM_PREDICATE, "memory");
    return;
  }
  const uint32_t passed = (bytes + 15) & ~15U;
  __asm__ volatile(
      "1: dlstp.8 lr, %[bytes]\n"
      "2: vldrb.u8 q0, [%[from]], #16\n"
      "vstrb.8 q0, [%[to]], #16\n"
      "letp lr, 2b\n"
      "add %[from], %[from_skip]\n"
      "add %[to], %[to_skip]\n"
      "subs %[count], #1\n"
      "bne 1b\n"
      : [to] "+&r"(to), [from] "+&r"(from), [count] "+&r"(repeat.count)
      : [bytes] "r"(bytes), [to_skip] "r"(repeat.to_step - passed),
        [from_skip] "r"(repeat.from_step - passed)
      : "lr", "q0", "cc", "memory");
#else
  NeedsHelium(to, from, bytes, repeat);
#endif
}

// The longer of the two repeats goes inside.
MIDGE_INLINE void CopyGrid(uintptr_t to, uintptr_t from, uint32_t bytes, Repeat outer,
                           Repeat inner) {
  if (outer.count > inner.count) {
    const Repeat longer = outer;
    outer = inner;
    inner = longer;
  }
  for (; outer.count != 0; --outer.count, to += outer.to_step, from += outer.from_step) {
    CopyPieces(to, from, bytes, inner);
  }
}

}  // namespace

void Fill(void* to, int32_t byte, uint32_t bytes) {
#if MIDGE_HAS_HELIUM
  __asm__ volatile(
      "vdup.8 q0, %[byte]\n"
      "dlstp.8 lr, %[bytes]\n"
      "1: vstrb.8 q0, [%[to]], #16\n"
      "letp lr, 1b\n"
      : [to] "+&r"(to)
      : [byte] "r"(byte), [bytes] "r"(bytes)
      : "lr", "q0", "memory");
#else
  NeedsHelium(to, byte, bytes);
#endif
}

void GatherPatches(WindowRuns& runs, uint32_t count, int32_t padding, uint8_t* patches) {
  const auto height = static_cast<uint32_t>(runs.window().y.taps);
  const auto width = static_cast<uint32_t>(runs.window().x.taps);
  const uint32_t row_bytes = width * runs.pixel_bytes();
  const uint32_t patch_bytes = height * row_bytes;
  do {
    const WindowRun& run = runs.Take(count);
    if (run.rows.count != height || run.columns.count != width) {
      Fill(patches, padding, run.pixels * patch_bytes);
    }
    uintptr_t to = reinterpret_cast<uintptr_t>(patches) + run.rows.first * row_bytes +
                   run.columns.first * runs.pixel_bytes();
    uintptr_t from = run.start;
    // Without dilation, a row of taps is one piece.
    const uint32_t joined = runs.window().x.dilation == 1 ? run.columns.count : 1;
    for (uint32_t columns = run.columns.count; columns != 0; columns -= joined) {
      CopyGrid(to, from, joined * runs.pixel_bytes(), {run.rows.count, row_bytes, runs.row_step()},
               {run.pixels, patch_bytes, runs.pixel_step()});
      to += runs.pixel_bytes();
      from += runs.column_step();
    }
    patches += run.pixels * patch_bytes;
    count -= run.pixels;
  } while (count != 0);
}

}  // namespace midge::helium
