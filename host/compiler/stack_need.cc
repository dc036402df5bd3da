#include "compiler/stack_need.h"

#include <algorithm>
#include <string_view>

namespace midge::host {
namespace {

constexpr size_t kLeanBytes = 512;
constexpr size_t kAnyBytes = 1024;

// The kernels of ordinary int8 networks keep to the smaller figure.
bool IsLean(const ImageKernel& kernel) {
  constexpr std::string_view kWords[] = {"Int8", "LookUp", "Splice", "Copy", "Softmax"};
  const auto names = [&](std::string_view word) {
    return kernel.name.find(word) != std::string::npos;
  };
  return std::any_of(std::begin(kWords), std::end(kWords), names);
}

}  // namespace

size_t StackNeed(const Image& image) {
  return std::all_of(image.kernels.begin(), image.kernels.end(), IsLean) ? kLeanBytes : kAnyBytes;
}

}  // namespace midge::host
