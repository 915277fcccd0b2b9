#include "ingest/formats/plain_line.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <array>

#include "ingest/formats/formats.hpp"
#include "ingest/importing.hpp"

namespace test {
namespace {

// Each byte of two plain lines is replaced by, and preceded by, each piece.
Names altered_plain_lines() {
  const std::string common =
      R"(192.0.2.1 - - [05/Mar/2024:10:00:00 +0000] "GET /a.gif HTTP/1.1" 200 512)";
  const std::string combined =
      R"(host - - [05/Mar/2024:10:00:01 +0000] "GET /b?c=d HTTP/2.0" 304 - "/a" "Firefox")";
  Names lines{common, combined};
  for (const std::string& line : {common, combined}) {
    for (std::size_t at = 0; at <= line.size(); ++at) {
      lines.push_back(line.substr(0, at));
      for (const char* piece :
           {"", " ", "\"", "\\", "?", "#", ";", ",", ":", "-", "] \"", "7", "x"})
        for (const std::size_t replaced : {0, 1})
          lines.push_back(std::string(line).replace(at, replaced, piece));
    }
  }
  return lines;
}

std::string fields_of(const footpath::ingest::Row& row) {
  using footpath::ingest::Field;
  std::string text = fmt::format("{} {}", row.line_format, row.width);
  for (int number = 0; number < static_cast<int>(Field::none); ++number) {
    const auto field = static_cast<Field>(number);
    if (row.has(field)) text += fmt::format("\n{}={}", number, row[field]);
  }
  return text;
}

TEST(PlainLines, AreReadAsTheGeneralParserReadsThem) {
  using namespace footpath::ingest;
  int taken = 0;
  for (const std::string& line : altered_plain_lines()) {
    const std::string padded = line + '\n' + std::string(plain_line_padding - 1, '1');
    Row quick;
    PlainRequest request;
    if (!read_plain_line({padded.data(), line.size()}, quick, request)) continue;
    ++taken;
    Row general;
    ASSERT_EQ(parse_log_line(line, general), Parsed::row) << line;
    EXPECT_EQ(fields_of(quick), fields_of(general)) << line;
  }
  EXPECT_GT(taken, 1000);
}

// A leading space means nothing, and keeps a line from being plain.
TEST(PlainLines, GiveTheSameViewsAndCountsAsOtherLines) {
  std::string plain = numbered_log(0, 200);
  std::string indented = plain;
  for (const std::string& line : altered_plain_lines()) {
    plain += line + '\n';
    indented += ' ' + line + '\n';
  }
  const Site one;
  const Site other;
  EXPECT_EQ(one.import(plain)["skipped"], other.import(indented)["skipped"]);
  const Names keys{"time", "item", "bytes", "referrer"};
  std::array views{one.events(keys), other.events(keys)};
  for (Names& events : views) std::ranges::sort(events);
  EXPECT_GT(views[0].size(), 1000);
  EXPECT_EQ(views[0], views[1]);
}

}  // namespace
}  // namespace test
