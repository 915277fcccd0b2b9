// The importer's specification in cases/, and real logs.
#include <filesystem>
#include <map>
#include <set>
#include <tuple>

#include "ingest/importing.hpp"

namespace test {
namespace {

const std::filesystem::path cases_folder = TEST_SOURCE_DIR "/ingest/cases";

std::string case_rows(const Engine& engine) {
  std::vector<std::tuple<std::string, std::string, std::string>> rows;
  for (const Json& row : engine.exported()) {
    rows.emplace_back(row.value("time", "").substr(0, 19), row.at("item"), row.at("user"));
  }
  std::ranges::sort(rows);
  std::map<std::string, std::size_t> visitors;
  std::string text;
  for (const auto& [time, item, user] : rows) {
    const std::size_t visitor = visitors.try_emplace(user, visitors.size() + 1).first->second;
    text += fmt::format("{}Z\t{}\t{}\n", time, item, visitor);
  }
  return text;
}

TEST(LogCases, GiveTheirExpectedRows) {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(cases_folder)) {
    std::filesystem::path file = entry.path();
    if (!std::set<std::string>{".log", ".csv", ".jsonl"}.contains(file.extension())) continue;
    SCOPED_TRACE(file);
    Json options;
    std::istringstream flags(read_file(file.replace_extension("flags")));
    for (std::string flag, value; flags >> flag >> value;) {
      std::ranges::replace(flag, '-', '_');
      options[flag.substr(2)] = value;
    }
    const Site site;
    site.engine.import({entry.path()}, options);
    EXPECT_EQ(case_rows(site.engine), read_file(file.replace_extension("expected.tsv")));
    EXPECT_EQ(site.engine.import({entry.path()}, options)["events"], 0);
    ++count;
  }
  EXPECT_EQ(count, 36);
}

TEST(LogCases, AreReportedUnderTheirFormatsNames) {
  for (const auto& [file, name] : {std::pair{"01-common.log", "Common"},
                                   {"21-syslog-wrapper.log", "Combined"},
                                   {"23-iis-w3c.log", "W3C"},
                                   {"25-cloudfront.log", "CloudFront"},
                                   {"26-aws-alb.log", "AWS load balancer"},
                                   {"27-caddy-json.log", "JSON log"},
                                   {"34-events-leading-zeros.csv", "CSV"},
                                   {"35-events-64-bit-ids.jsonl", "JSON Lines"}}) {
    EXPECT_EQ(Site().engine.import({cases_folder / file})["files"][0]["format"], name);
  }
}

using RealLogs = WithSite;

TEST_F(RealLogs, NasasGivesThePageViewsAndVisitorsOfAPlainReading) {
  SKIP_WITHOUT_DATA();
  engine.import({data_path("nasa-http/access_log_Jul95_first200k.gz")});
  EXPECT_NEAR(count("events"), 68'246, 682);
  EXPECT_NEAR(count("users"), 13'879, 138);
}

TEST_F(RealLogs, TheEpasHasUnderOneMalformedLineInAThousand) {
  SKIP_WITHOUT_DATA();
  const Json report = engine.import({data_path("epa-http/epa-http.txt.gz")},
                                    {{"log_start", "1995-08-01T00:00:00-04:00"}});
  EXPECT_EQ(report["lines"], 47'748);
  EXPECT_LT(report["skipped"]["malformed"].get<int>(), 47);
}

TEST_F(RealLogs, ElasticsHasOneMalformedLineAndNoFeedToRecommend) {
  SKIP_WITHOUT_DATA();
  const Json report = engine.import({data_path("elastic-apache/apache_logs.gz")});
  EXPECT_EQ(report["lines"], 10'000);
  EXPECT_THAT(report["files"][0]["malformed_lines"], ElementsAre(8899));
  engine.configure({{"min_page_visitors", 1}});
  engine.train("popular");
  const Names pages = engine.recommend({{"k", 1000}});
  EXPECT_GT(pages.size(), 100U);
  EXPECT_THAT(pages, testing::Each(testing::Not(HasSubstr("flav="))));
}

}  // namespace
}  // namespace test
