#include "target/source_tree.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace midge::host {
namespace {

using testing::UnorderedElementsAre;

SourceTree SmallTree() {
  SourceTree tree;
  tree.Add("src/ops/add.cc", "#include <stdint.h>\n#include \"kernels/add.h\"\n");
  tree.Add("src/kernels/add.h", "#include \"midge/list.def\"\n#include \"kernels/add.h\"\n");
  tree.Add("src/kernels/add.cc", "#include \"add.h\"\n#include \"round.h\"\n#include \"gone.h\"\n");
  tree.Add("src/kernels/round.h", "");
  tree.Add("src/kernels/round.cc", "");
  tree.Add("src/kernels/round_up.cc", "");
  tree.Add("src/kernels/round_trip.h", "");
  tree.Add("src/kernels/round_trip.cc", "");
  tree.Add("src/kernels/unused.cc", "#include \"round.h\"\n");
  tree.Add("include/midge/list.def", "");
  return tree;
}

// An object is rebuilt when, and only when, one of these changes.
TEST(SourceTree, FindsWhatAFileIncludes) {
  EXPECT_THAT(
      SmallTree().WithIncludes("src/ops/add.cc"),
      UnorderedElementsAre("src/ops/add.cc", "src/kernels/add.h", "include/midge/list.def"));
}

TEST(SourceTree, FollowsHeadersToTheirSources) {
  EXPECT_THAT(SmallTree().WithImplementations({"src/ops/add.cc"}),
              UnorderedElementsAre("src/ops/add.cc", "src/kernels/add.cc", "src/kernels/round.cc",
                                   "src/kernels/round_up.cc"));
}

}  // namespace
}  // namespace midge::host
