#include "support/text.h"

#include <gtest/gtest.h>

namespace midge::host {
namespace {

TEST(Printable, KeepsUtf8) { EXPECT_EQ(Printable("größe 层 😀"), "größe 层 😀"); }

TEST(Printable, EscapesControlsAndStrayBytes) {
  EXPECT_EQ(Printable("\x1b\n\x7f"), R"(\x1b\x0a\x7f)");
  EXPECT_EQ(Printable("\xc2\x9b"), R"(\xc2\x9b)");
  EXPECT_EQ(Printable("\xff\xe5\xb1"), R"(\xff\xe5\xb1)");
  EXPECT_EQ(Printable("\xed\xa0\x80"), R"(\xed\xa0\x80)");
}

TEST(Grouped, PadsInnerGroups) {
  EXPECT_EQ(Grouped(999), "999");
  EXPECT_EQ(Grouped(1002003), "1,002,003");
}

}  // namespace
}  // namespace midge::host
