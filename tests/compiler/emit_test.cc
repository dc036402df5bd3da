#include "compiler/emit.h"

#include <gtest/gtest.h>

namespace midge::host {
namespace {

TEST(Emit, FindsTheHeaderOfEveryKernelThatAnOperatorNames) {
  constexpr std::string_view kMacro = "MIDGE_KERNEL(";
  const SourceTree library = SourceTree::Embedded();
  size_t kernels = 0;
  for (const std::string& path : library.List("src/ops/", ".cc")) {
    const std::string& text = library.Content(path);
    for (size_t at = 0; (at = text.find(kMacro, at)) != std::string::npos; ++kernels) {
      at += kMacro.size();
      EXPECT_NO_THROW(HeaderOf(text.substr(at, text.find(')', at) - at), library)) << path;
    }
  }
  EXPECT_GT(kernels, 100U);
}

TEST(Emit, NamesAreIdentifiers) {
  EXPECT_EQ(NameForFile("a/b/kws v2.int8.tflite"), "kws_v2_int8");
  EXPECT_EQ(NameForFile("midge.tflite"), "model_midge");
  EXPECT_EQ(NameForFile("--.tflite"), "model");
  EXPECT_NE(FaultOfName("a__b"), "");
}

TEST(Emit, FloatsAreValidLiterals) {
  EXPECT_EQ(FloatLiteral(0), "0.0f");
  EXPECT_EQ(FloatLiteral(0.1F), "0.1f");
  EXPECT_EQ(FloatLiteral(1e-30F), "1e-30f");
}

}  // namespace
}  // namespace midge::host
