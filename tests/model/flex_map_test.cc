#include "model/flex_map.h"

#include <flatbuffers/flexbuffers.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

namespace midge {
namespace {

using Buffer = std::vector<uint8_t>;

template <typename Fill>
Buffer MapOf(Fill fill) {
  flexbuffers::Builder builder;
  builder.Map([&] { fill(builder); });
  builder.Finish();
  return builder.GetBuffer();
}

FlexMap Open(const Buffer& buffer) { return {buffer.data(), static_cast<uint32_t>(buffer.size())}; }

Buffer EveryKind() {
  return MapOf([](flexbuffers::Builder& map) {
    map.Int("size", -300);
    map.UInt("size_limit", 200);
    map.Bool("on", true);
    map.Float("ratio", 2.75F);
    map.IndirectInt("far", -70000);
    map.IndirectFloat("far_ratio", 0.5F);
    map.Null("nothing");
    map.String("name", "text");
  });
}

TEST(FlexMap, ReadsEachKindOfNumberAsAnyOther) {
  const Buffer buffer = EveryKind();
  FlexMap map = Open(buffer);
  EXPECT_EQ(map.Int("size"), -300);
  EXPECT_EQ(map.Float("size"), -300.0F);
  EXPECT_EQ(map.Int("size_limit"), 200);
  EXPECT_TRUE(map.Flag("on"));
  EXPECT_EQ(map.Float("ratio"), 2.75F);
  EXPECT_EQ(map.Int("ratio"), 2);
  EXPECT_EQ(map.Int("far"), -70000);
  EXPECT_EQ(map.Float("far_ratio"), 0.5F);
  EXPECT_FALSE(map.damaged());
}

TEST(FlexMap, MissingAndNullKeysGiveTheDefault) {
  const Buffer buffer = EveryKind();
  FlexMap map = Open(buffer);
  for (const char* key : {"siz", "size_", "size_limits", "", "nothing"}) {
    EXPECT_FALSE(map.Has(key)) << key;
    EXPECT_EQ(map.Int(key, 7), 7) << key;
  }
  EXPECT_TRUE(map.Has("name"));
  EXPECT_FALSE(map.damaged());
}

TEST(FlexMap, ReadsIntegersOfEveryWidthAndSaturates) {
  for (const int64_t value : {int64_t{-1}, int64_t{127}, int64_t{-32768}, int64_t{INT32_MIN},
                              int64_t{1} << 31, -(int64_t{1} << 40)}) {
    const Buffer buffer = MapOf([&](flexbuffers::Builder& map) {
      map.Int("value", value);
      map.Int("minus_two", -2);
    });
    EXPECT_EQ(Open(buffer).Int("value"), std::clamp<int64_t>(value, INT32_MIN, INT32_MAX));
    EXPECT_EQ(Open(buffer).Int("minus_two"), -2);
  }
}

TEST(FlexMap, ReadsDoubles) {
  const Buffer buffer = MapOf([](flexbuffers::Builder& map) {
    map.Double("tenth", 0.1);
    map.Double("huge", 1e30);
  });
  EXPECT_EQ(Open(buffer).Float("tenth"), 0.1F);
  EXPECT_EQ(Open(buffer).Int("huge"), INT32_MAX);
}

TEST(FlexMap, NoBytesAreAnEmptyMap) {
  for (const Buffer& buffer : {Buffer{}, MapOf([](flexbuffers::Builder&) {})}) {
    FlexMap map = Open(buffer);
    EXPECT_EQ(map.Int("size", 3), 3);
    EXPECT_FALSE(map.damaged());
  }
}

TEST(FlexMap, TextInPlaceOfANumberIsDamage) {
  const Buffer buffer = EveryKind();
  FlexMap map = Open(buffer);
  EXPECT_EQ(map.Int("name", 3), 3);
  EXPECT_TRUE(map.damaged());
}

TEST(FlexMap, ARootThatIsNoMapIsDamage) {
  flexbuffers::Builder builder;
  builder.Vector([&] { builder.Int(1); });
  builder.Finish();
  EXPECT_TRUE(Open(builder.GetBuffer()).damaged());
}

TEST(FlexMap, TheNumberOfEntriesIsLimited) {
  for (const uint32_t count : {FlexMap::kMaxEntries, FlexMap::kMaxEntries + 1}) {
    const Buffer buffer = MapOf([&](flexbuffers::Builder& map) {
      for (uint32_t i = 0; i < count; ++i) map.UInt(std::to_string(i).c_str(), i);
    });
    EXPECT_EQ(Open(buffer).Int("99", -1), count == FlexMap::kMaxEntries ? 99 : -1);
  }
}

// The sanitizers catch any read outside the buffer.
TEST(FlexMap, ADamagedMapGivesOnlyDefaults) {
  const Buffer intact = EveryKind();
  int damaged = 0;
  const auto check = [&](const Buffer& buffer) {
    FlexMap map = Open(buffer);
    for (const char* key : {"size", "ratio", "far", "far_ratio", "missing"}) {
      const int32_t value = map.Int(key, 12345);
      if (map.damaged()) {
        EXPECT_EQ(value, 12345);
      }
    }
    damaged += map.damaged();
  };
  for (auto cut = intact.begin(); cut != intact.end(); ++cut) {
    check(Buffer(intact.begin(), cut));
    check(Buffer(cut, intact.end()));
  }
  for (size_t position = 0; position < intact.size(); ++position) {
    Buffer buffer = intact;
    for (int value = 0; value < 256; ++value) {
      buffer[position] = static_cast<uint8_t>(value);
      check(buffer);
    }
  }
  EXPECT_GT(damaged, 1000);
}

}  // namespace
}  // namespace midge
