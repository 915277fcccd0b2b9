#include "kernels/packed_rows.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <footpath/plugin.hpp>
#include <footpath/random.hpp>

namespace kernels {
namespace {

// Row r has r entries, whose values span six powers of ten.
fp::Rows<float> staircase(std::uint32_t column_count) {
  fp::Random random(1);
  fp::Rows<float> rows;
  for (std::uint32_t row = 0; row < 40; ++row) {
    for (std::uint32_t at = 0; at < row; ++at) {
      rows.add(column_count - 1 - at, static_cast<float>(std::pow(10, 6 * random.uniform() - 3)));
    }
    rows.end_row();
  }
  return rows;
}

fp::Buffer written(const PackedRows& rows) {
  fp::Buffer bytes;
  fp::ModelWriter writer(bytes.writer(), "rows/1");
  rows.write(writer);
  return bytes;
}

TEST(PackedRows, KeepColumnsExactlyAndValuesAsPreciselyAsStated) {
  for (const auto& [column_count, error] :
       {std::pair(65'536U, 1 / 4000.0), {1'000'000U, 1 / 250.0}}) {
    const fp::Rows<float> plain = staircase(column_count);
    const fp::Buffer bytes = written(PackedRows(plain.view(), column_count));
    fp::ModelReader reader(bytes.bytes(), "rows/1");
    const PackedRows packed = PackedRows::read(reader, column_count);
    for (std::uint32_t row = 0; row <= plain.size(); ++row) {
      const fp::Row<float> found = packed[row];
      ASSERT_TRUE(std::ranges::equal(found.columns, plain[row].columns));
      for (std::size_t at = 0; at < found.size(); ++at) {
        EXPECT_NEAR(found.values[at] / plain[row].values[at], 1, error);
      }
    }
  }
}

TEST(PackedRows, OfDamagedBytesNameOnlyColumnsThatExist) {
  constexpr std::uint32_t kColumns = 50;
  const fp::Buffer sound = written(PackedRows(staircase(kColumns).view(), kColumns));
  std::size_t entries = 0;
  for (std::size_t place = 0; place < sound.bytes().size(); place += 3) {
    std::vector<std::uint8_t> bytes(sound.bytes().begin(), sound.bytes().end());
    bytes[place] = 0xff;
    try {
      fp::ModelReader reader(bytes, "rows/1");
      const PackedRows packed = PackedRows::read(reader, kColumns);
      for (std::uint32_t row = 0; row < packed.size(); ++row) {
        const fp::Items columns = packed[row].columns;
        ASSERT_TRUE(columns.empty() || std::ranges::max(columns) < kColumns) << place;
        entries += columns.size();
      }
    } catch (const fp::Failure&) {  // NOLINT(bugprone-empty-catch): refusing is as good
    }
  }
  EXPECT_GT(entries, 0U);
}

TEST(RowKernels, EveryBuildUnpacksAlike) {
  fp::Random random(3);
  std::vector<std::uint32_t> entries(37);
  for (std::uint32_t& entry : entries) entry = random.below(UINT32_MAX);
  const auto unpacked = [&](const RowKernels& build) {
    std::pair row(std::vector<std::uint32_t>(entries.size() + 16),
                  std::vector<float>(entries.size() + 16));
    build.unpack(entries, {.column_mask = 1023, .last_column = 999, .least_value = 100U << 23U},
                 row.first.data(), row.second.data());
    row.first.resize(entries.size());
    row.second.resize(entries.size());
    return row;
  };
  for (const RowKernels& build : row_kernels())
    EXPECT_EQ(unpacked(build), unpacked(row_kernels().back()));
}

TEST(RowKernels, EveryBuildAddsAsAPlainLoopDoes) {
  const std::array<std::uint32_t, 2> columns{7, 3};
  const std::array values{0.5F, 0.25F};
  const std::array<std::uint32_t, 2> found{1, 0};
  for (const RowKernels& build : row_kernels()) {
    std::array<fp_clue, 2> clues{fp_clue{3, 11, {2, 1, 1, 1, 1, 1}}, fp_clue{}};
    std::array strongest{2.0F, 0.0F};
    build.add({columns, values}, {1, 2, 0, 4, 0, 8}, 12,
              {.clues = clues.data(), .strongest = strongest.data(), .found = found.data()});
    EXPECT_THAT(clues[0], testing::FieldsAre(3, 11, testing::ElementsAre(2.25, 1.5, 1, 2, 1, 3)));
    EXPECT_THAT(clues[1], testing::FieldsAre(7, 12, testing::ElementsAre(0.5, 1, 0, 2, 0, 4)));
  }
}

}  // namespace
}  // namespace kernels
