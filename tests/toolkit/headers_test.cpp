// The C++ conveniences that plugins share.
#include <gmock/gmock.h>

#include <footpath/counting.hpp>

#include "support/rig.hpp"

namespace counting_test {
namespace {

TEST(Scores, GiveTheSameBestAsAFullSortWithTiesByItem) {
  fp::Random random(3);
  for (const std::size_t count : {0, 1, 7, 100, 5000}) {
    fp::Scores scores(2000);
    std::map<std::uint32_t, float> sums;
    for (int step = 0; step < 3000; ++step) {
      const std::uint32_t item = random.below(2000);
      const float amount = static_cast<float>(random.below(9)) - 4;
      scores.add(item, amount);
      sums[item] += amount;
    }
    std::vector<std::pair<float, std::uint32_t>> expected;
    for (const auto& [item, sum] : sums) {
      if (item % 3 != 0) expected.emplace_back(-sum, item);
    }
    std::sort(expected.begin(), expected.end());
    expected.resize(std::min(count, expected.size()));
    std::vector<std::pair<float, std::uint32_t>> actual;
    for (const fp::Ranked entry : scores.best(count, [](auto item) { return item % 3 != 0; })) {
      actual.emplace_back(-entry.score(), entry.item());
    }
    EXPECT_EQ(actual, expected) << count;
  }
}

TEST(Scores, NameTheLargestAdditionAsTheCause) {
  fp::Scores scores(4);
  scores.add(2, 1, 10, 20);
  scores.add(2, 3, 11, 21);
  scores.add(2, 2, 12, 22);
  EXPECT_EQ(scores[2], 6);
  EXPECT_EQ(scores.cause(2), 11U);
  EXPECT_EQ(scores.group(2), 21U);
}

TEST(Scores, AreSeparateWhileAliveAndCleanAfterwards) {
  {
    fp::Scores outer(3);
    outer.add(1, 5);
    for (int repeat = 0; repeat < 9; ++repeat) outer.add(2, std::nanf(""));
    const fp::Scores inner(3);
    EXPECT_EQ(inner[1], 0);
    EXPECT_EQ(outer.best(3).size(), 1U);
  }
  const fp::Scores next(3);
  EXPECT_EQ(next[1], 0);
  EXPECT_EQ(next[2], 0);
}

TEST(ModelBytes, ComeBackInPlaceAndAligned) {
  fp::Buffer buffer;
  fp::ModelWriter writer(buffer.writer(), "test/1");
  writer.text("odd");
  writer.array(std::vector{1.5, 2.5});
  writer.value<std::uint16_t>(7);

  fp::ModelReader reader(buffer.bytes(), "test/1");
  EXPECT_EQ(reader.text(), "odd");
  const auto numbers = reader.array<double>();
  EXPECT_EQ(numbers[1], 2.5);
  EXPECT_EQ(static_cast<const void*>(numbers.data()), buffer.bytes().data() + 40);
  EXPECT_THROW(reader.finish(), fp::Failure);
  EXPECT_EQ(reader.value<std::uint16_t>(), 7);
  EXPECT_THROW(reader.value<char>(), fp::Failure);
  EXPECT_THROW(fp::ModelReader(buffer.bytes(), "test/2"), fp::Failure);
}

TEST(ModelBytes, RefuseALengthWhoseSizeOverflows) {
  fp::Buffer buffer;
  fp::ModelWriter(buffer.writer(), "test/1").value(std::uint64_t{1} << 61U);
  EXPECT_THROW(fp::ModelReader(buffer.bytes(), "test/1").array<double>(), fp::Failure);
}

TEST(SparseRows, RefuseWrongStartsColumnsAndValues) {
  const auto reread = [](const fp::Rows<float>& rows) {
    fp::Buffer buffer;
    fp::ModelWriter writer(buffer.writer(), "");
    rows.write(writer);
    fp::ModelReader reader(buffer.bytes(), "");
    return fp::RowsView<float>::read(reader, 3).size();
  };
  EXPECT_EQ(reread({{0, 1, 2}, {2, 0}, {1, 1}}), 2U);
  EXPECT_THROW(reread({{0, 3, 2}, {2, 0}, {1, 1}}), fp::Failure);
  EXPECT_THROW(reread({{0, 1, 2}, {3, 0}, {1, 1}}), fp::Failure);
  EXPECT_THROW(reread({{0, 1, 2}, {2, 0}, {1}}), fp::Failure);
  EXPECT_THROW(reread({{0, 1, 2}, {2, 0}, {1, std::nanf("")}}), fp::Failure);
}

TEST(Host, AnExceptionInAParallelLoopBecomesTheCallsStatus) {
  const Rig rig("popular", Json::object(), 3);
  fp_error error;
  const fp_status status = fp::guard(&error, [&] {
    fp::Host(rig.host()).parallel_for(100, [](std::uint64_t index, std::uint32_t) {
      if (index == 50) fp::refit("halfway");
    });
  });
  EXPECT_EQ(status, FP_REFIT);
  EXPECT_STREQ(error.message, "halfway");
}

TEST(JsonWriter, WritesWhatAParserReadsBack) {
  fp::Json json;
  json.begin_object().field("a\"\\\n", "\x01路\x1F.").key("list").begin_array();
  json.value(-3).value(0.1).value(true).value(std::nan("")).begin_object().end_object();
  json.end_array().end_object();
  EXPECT_EQ(Json::parse(json.text()),
            (Json{{"a\"\\\n", "\x01路\x1F."}, {"list", {-3, 0.1, true, nullptr, Json::object()}}}));
}

TEST(Random, GivesSplitMix64sPublishedSequence) {
  fp::Random random(1234567);
  EXPECT_EQ(random.next(), 6457827717110365317U);
  EXPECT_EQ(random.next(), 3203168211198807973U);
  EXPECT_NE(fp::Random(1234567, 1).next(), 6457827717110365317U);
}

}  // namespace
}  // namespace counting_test
