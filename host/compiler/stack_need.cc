#include "compiler/stack_need.h"

#include <algorithm>
#include <string_view>

namespace midge::host {
namespace {

constexpr size_t kLeanBytes = 512;
constexpr size_t kLeanScalarBytes = 768;  // Those kernels keep a row of sums on the stack.
constexpr size_t kAnyBytes = 1024;

// The kernels of ordinary int8 networks keep to the smaller figure.
bool IsLean(const ImageKernel& kernel) {
  constexpr std::string_view kWords[] = {"Int8", "LookUp", "Splice", "Copy", "Softmax"};
  const auto names = [&](std::string_view word) {
    return kernel.name.find(word) != std::string::npos;
  };
  return std::any_of(std::begin(kWords), std::end(kWords), names);
}

bool IsScalar(const ImageKernel& kernel) {
  return kernel.name.find("scalar::") != std::string::npos;
}

}  // namespace

size_t StackNeed(const Image& image) {
  const auto& kernels = image.kernels;
  if (!std::all_of(kernels.begin(), kernels.end(), IsLean)) return kAnyBytes;
  return std::any_of(kernels.begin(), kernels.end(), IsScalar) ? kLeanScalarBytes : kLeanBytes;
}

}  // namespace midge::host
