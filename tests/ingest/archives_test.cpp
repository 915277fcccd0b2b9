// Archives that are damaged anywhere, and valid ones that are unusual.
#include <cstdio>

#include "ingest/importing.hpp"
#include "ingest/packing.hpp"

namespace test {
namespace {

struct Archives : WithSite {
  static std::string sample(const std::string& name) {
    return read_file(TEST_SOURCE_DIR "/ingest/archives/" + name);
  }
  static std::string three_logs(const char* format) {
    return packed({{"a.log", numbered_log(0, 20)},
                   {"b.log", numbered_log(20, 40)},
                   {"c.log", numbered_log(40, 60)}},
                  format);
  }
  void expect_refused(const std::string& bytes, const std::string& name = "input") const {
    EXPECT_THAT(failure_of([&] { engine.import({folder.write(name, bytes)}); }),
                AllOf(StartsWith("bad_input: " + folder / name), HasSubstr("damaged")));
    EXPECT_EQ(count(), 0);
  }
};

std::string with_bit_flipped(std::string bytes, std::size_t at) {
  bytes.at(at) ^= 1;
  return bytes;
}

TEST_F(Archives, InZipFailWhereverAHeaderOrTheDirectoryIsDamaged) {
  expect_refused(sample("zip-second-header-damaged.zip"));
  const std::string zip = three_logs("zip");
  for (const char* mark : {"PK\3\4", "PK\1\2", "PK\5\6"}) {
    for (auto at = zip.find(mark); at != std::string::npos; at = zip.find(mark, at + 1)) {
      SCOPED_TRACE(at);
      expect_refused(with_bit_flipped(zip, at), "logs.zip");
      if (at > 0) expect_refused(zip.substr(0, at));
    }
  }
}

TEST_F(Archives, InTarFailIfCutBetweenMembersOrIfAHeaderIsLost) {
  const std::string tar = three_logs("gnutar");
  const std::size_t second = tar.find("b.log");
  expect_refused(tar.substr(0, second));
  expect_refused(compressed(tar.substr(0, second)));
  expect_refused(with_bit_flipped(tar, second));
  expect_refused(with_bit_flipped(tar, tar.find("ustar")));
  expect_refused(std::string(tar).replace(second, 1024, 1024, '\0'));
}

TEST_F(Archives, ThatWereJoinedFailIfALaterPartHasLostItsMark) {
  for (const char* filter : {"gzip", "zstd", "xz", "bzip2"}) {
    SCOPED_TRACE(filter);
    const std::string first = compressed(numbered_log(0, 20), filter);
    const std::string second = compressed(numbered_log(20, 40), filter);
    expect_refused(first + with_bit_flipped(second, 0));
    expect_refused(first + second.substr(0, 3));
  }
}

TEST_F(Archives, FailIfACompressedMemberIsDamaged) {
  const std::string member = compressed(numbered_log(20, 40));
  for (const char* format : {"zip", "pax"}) {
    expect_refused(packed(
        {{"a.log", numbered_log(0, 20)}, {"b.log.gz", with_bit_flipped(member, member.size() - 8)}},
        format));
  }
}

TEST_F(Archives, MayHoldLinksAndNamesBeyondAsciiOrHaveALongWindow) {
  for (const char* name : {"zip-symlink.zip", "zip-utf8-appledouble.zip", "zstd-long31.zst"}) {
    const Json report = Site().import(sample(name));
    EXPECT_EQ(report["events"], 300) << name;
    EXPECT_EQ(report["files"].size(), 1U) << name;
  }
  EXPECT_EQ(import(sample("zip-utf8-appledouble.zip"))["files"][0]["path"],
            folder / "input:accès.log");
}

TEST_F(Archives, InZipMayBeCompressedAgainOrPiped) {
  EXPECT_EQ(import(compressed(sample("zip-symlink.zip")))["events"], 300);
  ASSERT_NE(std::freopen(folder.write("piped", three_logs("zip")).c_str(), "rb", stdin), nullptr);
  EXPECT_EQ(engine.import({"-"})["events"], 60);
}

TEST_F(Archives, InZipMayMarkAMemberAsAPipeButNotAsASocket) {
  std::string zip = three_logs("zip");
  constexpr std::size_t file_type = 41;  // in an entry of the directory
  zip[zip.find("PK\1\2") + file_type] = '\xC1';
  expect_refused(zip);
  zip[zip.find("PK\1\2") + file_type] = 0x11;
  EXPECT_EQ(import(zip)["events"], 60);
}

TEST_F(Archives, WithoutMembersAreEmptyAndNotDamaged) {
  EXPECT_THAT(refusal(packed({}, "zip")), HasSubstr("it is empty"));
}

TEST_F(Archives, InTarMayBeJoined) {
  EXPECT_EQ(import(three_logs("pax") + packed({{"d.log", numbered_log(60, 70)}}, "pax"))["events"],
            70);
}

}  // namespace
}  // namespace test
