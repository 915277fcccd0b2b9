#include "text/terms.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <thread>
#include <vector>

#include "error/error.hpp"
#include "error/limits.hpp"
#include "text/ascii.hpp"

namespace footpath::text {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::IsSupersetOf;

std::vector<std::string> terms(std::string_view text, std::string_view language = "") {
  std::vector<std::string> found;
  for_each_term(text, language,
                [&](const std::string& term, const auto&) { found.push_back(term); });
  return found;
}

std::vector<std::string> written(std::string_view text) {
  std::vector<std::string> found;
  for_each_term(text, "", [&](const auto&, const std::string& word) { found.push_back(word); });
  return found;
}

TEST(Terms, EnglishIsFoldedAndStemmedButShownAsWritten) {
  EXPECT_THAT(terms("Running DOGS, connected."), ElementsAre("run", "dog", "connect"));
  EXPECT_THAT(written("Running DOGS, connected."), ElementsAre("Running", "DOGS", "connected"));
}

TEST(Terms, ApostrophesAndDecimalPointsStayInsideWords) {
  EXPECT_THAT(
      terms("don't don’t 3.14 snake_case e-mail end.Next 'quoted'", "none"),
      ElementsAre("don't", "don't", "3.14", "snake", "case", "e", "mail", "end", "next", "quoted"));
}

TEST(Terms, ProgrammingLanguagesKeepTheirSigns) {
  EXPECT_THAT(terms("C, C++ (C#) F# C++20 Ｃ＋＋"),
              ElementsAre("c", "c++", "c#", "f#", "c++", "20", "c++"));
  EXPECT_THAT(terms("学习C++和C#语言"), IsSupersetOf({"c++", "c#"}));
  EXPECT_THAT(terms("page#top a++b 1++"), ElementsAre("page", "top", "a", "b", "1"));
}

TEST(Terms, LanguagesWithoutSpacesAreBrokenByDictionary) {
  EXPECT_THAT(terms("北京大学生喜欢足球。"), IsSupersetOf({"北京", "喜欢", "足球"}));
  EXPECT_THAT(terms("私は東京で野球を見る"), IsSupersetOf({"東京", "野球"}));
  EXPECT_THAT(terms("ฉันชอบฟุตบอล"), ElementsAre("ฉัน", "ชอบ", "ฟุตบอล"));
}

TEST(Terms, CompatibleFormsAreOneTerm) {
  EXPECT_EQ(terms("ＧＤＰ ﬁlm STRASSE cafe\u0301 ｶﾒﾗ", "none"),
            terms("gdp film straße café カメラ", "none"));
}

TEST(Terms, ArabicAndPersianLettersAndDigitsAreOneTerm) {
  EXPECT_EQ(terms("\u0628\u0627\u0646\u0643 \u0645\u0644\u064A"),   // Arabic kaf and yeh
            terms("\u0628\u0627\u0646\u06A9 \u0645\u0644\u06CC"));  // Persian
  EXPECT_THAT(terms("۱۴۰۲ ١٤٠٢ 1402"), ElementsAre("1402", "1402", "1402"));
  EXPECT_EQ(terms("کت\u0640\u0640اب کِتاب"), terms("کتاب کتاب"));
}

TEST(Terms, APersianAffixMayBeJoinedInAnyOfThreeWays) {
  const auto joined = terms("میشود کتابها");
  EXPECT_EQ(joined.size(), 2U);
  EXPECT_EQ(terms("می\u200Cشود کتاب\u200Cها"), joined);
  EXPECT_EQ(terms("می شود کتاب ها"), joined);
}

TEST(Terms, ALanguageTakesItsOwnScriptAndLeavesTheOthers) {
  EXPECT_THAT(terms("Häusern книгами", "de"), ElementsAre("haus", "книг"));
  EXPECT_THAT(terms("dogs", "fa"), ElementsAre("dog"));
  EXPECT_THAT(terms("dogs", "pl"), ElementsAre("dogs"));  // Snowball has no Polish
  EXPECT_THAT(terms("dogs книгами", "none"), ElementsAre("dogs", "книгами"));
}

TEST(Terms, AnElidedWordIsLeftOutWithAnyApostrophe) {
  for (const char* language : {"", "none", "fr", "it", "ca"}) {
    EXPECT_EQ(terms("l'hôtel L’Hôtel lʼhôtel d‘été jusqu'à qu'il dell'arte Dell’Arte un'idea "
                    "quest'anno l'FBI d'història s'ha d'aujourd'hui",
                    language),
              terms("hôtel hôtel hôtel été à il arte arte idea anno FBI història ha aujourd'hui",
                    language))
        << language;
  }
  EXPECT_THAT(written("l'Hôtel dell’arte"), ElementsAre("Hôtel", "arte"));
}

TEST(Terms, ContractionsAndNamesAreNoElisions) {
  const std::vector<std::string> words{"don't", "John's", "O'Brien", "O'Hara", "o'clock", "DELL'S",
                                       "all's", "I'm",    "ma'am",   "y'all",  "s'more",  "Xi'an"};
  for (const std::string& word : words) {
    EXPECT_THAT(written(word), ElementsAre(word));
    EXPECT_THAT(terms(word, "none"), ElementsAre(lowered(word)));
  }
  EXPECT_EQ(terms("John's"), terms("John"));
}

TEST(Terms, ATurkishNameMatchesItselfUnderASuffix) {
  for (const char* language : {"", "tr"}) {
    EXPECT_EQ(terms("İstanbul'da Ankara’nın İzmir'e Dell'in Türkiye'deki ANKARA'YI", language),
              terms("istanbul Ankara İzmir Dell Türkiye Ankara", language))
        << language;
  }
}

TEST(Terms, TurkishCapitalsMatchTheirSmallLetters) {
  for (const char* language : {"", "none", "tr"}) {
    EXPECT_EQ(terms("Işık IŞIK İzmir İZMİR KAPILAR Intel", language),
              terms("ışık ışık izmir izmir kapılar intel", language))
        << language;
  }
  EXPECT_EQ(terms("IŞIKLARI KAPILARDAN", "tr"), terms("ışıklar kapılar", "tr"));
  EXPECT_NE(terms("kır", "tr"), terms("kir", "tr"));
}

TEST(Terms, RomanianCommasAndCedillasAreOneTerm) {
  EXPECT_EQ(terms("știință orașul", "ro"), terms("ştiinţă oraş", "ro"));
}

TEST(Terms, EverySnowballLanguageReachesItsStemmer) {
  struct Forms {
    const char* language;
    const char* one;
    const char* other;
  };
  for (const auto& [language, one, other] : std::vector<Forms>{{"ar", "الكتاب", "كتاب"},
                                                               {"ca", "muntanyes", "muntanya"},
                                                               {"da", "bilerne", "bilen"},
                                                               {"de", "Häusern", "Haus"},
                                                               {"el", "δρόμος", "δρόμου"},
                                                               {"en", "running", "run"},
                                                               {"es", "libros", "libro"},
                                                               {"eu", "liburuak", "liburuko"},
                                                               {"fi", "talossa", "talosta"},
                                                               {"fr", "chevaux", "cheval"},
                                                               {"ga", "bhfuinneog", "fuinneog"},
                                                               {"hi", "किताबें", "किताबों"},
                                                               {"hr", "knjigama", "knjiga"},
                                                               {"hu", "házban", "ház"},
                                                               {"hy", "աշակերտները", "աշակերտների"},
                                                               {"id", "bukunya", "buku"},
                                                               {"it", "libri", "libro"},
                                                               {"lt", "knygos", "knyga"},
                                                               {"nb", "bilene", "bilen"},
                                                               {"ne", "किताबहरू", "किताब"},
                                                               {"nl", "boeken", "boek"},
                                                               {"no", "bilene", "bilen"},
                                                               {"pt", "livros", "livro"},
                                                               {"ro", "orașului", "oraș"},
                                                               {"ru", "книгами", "книга"},
                                                               {"sr", "knjigama", "knjiga"},
                                                               {"sr", "књигама", "knjiga"},
                                                               {"sv", "bilarna", "bilar"},
                                                               {"ta", "புத்தகங்கள்", "புத்தகம்"},
                                                               {"tr", "kitaplar", "kitap"},
                                                               {"yi", "קינדער", "קינד"}}) {
    EXPECT_EQ(terms(one, language), terms(other, language)) << language;
  }
}

TEST(Terms, AnUnknownLanguageIsRefusedByName) {
  EXPECT_THAT([] { terms("dogs", "elvish"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("elvish")));
  EXPECT_THAT(terms("dogs"), ElementsAre("dog"));
}

TEST(Terms, TextWithoutWordsGivesNone) {
  for (const char* text : {"", " \n", "… — !", "🙂", "\u200C", "\u0640"}) {
    EXPECT_THAT(terms(text), IsEmpty()) << text;
  }
}

TEST(Terms, InvalidBytesAndEndlessWordsSpoilOnlyThemselves) {
  EXPECT_THAT(terms("cat\xFF\xC3 dog\xE4\xB8"), ElementsAre("cat", "dog"));
  EXPECT_THAT(terms("cat " + std::string(1 << 20, 'x') + " dog"), ElementsAre("cat", "dog"));
}

TEST(Terms, ALongRunOfChineseIsReadToItsEnd) {
  std::string text;
  for (int i = 0; i < 50'000; ++i) text += "足球";
  EXPECT_THAT(terms(text + "音乐"), Contains("音乐"));
}

TEST(Terms, AnyBytesGiveValidWordsFromTheText) {
  const std::vector<std::string> pieces{"a", "C",  "++", "#", "'",    ".",    " ",      "7", "足",
                                        "ฟ", "می", "ها", "é", "\xFF", "\xE4", "\u200C", "_"};
  std::mt19937 random(5);
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (int i = 0; i < 12; ++i) text += pieces[random() % pieces.size()];
    for_each_term(text, "", [&](const std::string& term, const std::string& word) {
      EXPECT_TRUE(!term.empty() && is_text(term) && is_text(word)) << text;
      EXPECT_NE(text.find(word), std::string::npos) << text;
    });
  }
}

TEST(Terms, ThreadsAndNestedCallsDoNotDisturbEachOther) {
  const auto work = [](const char* language, const char* expected) {
    for (int i = 0; i < 200; ++i) {
      for_each_term("dogs 足球", language, [&](const std::string& term, const std::string& word) {
        EXPECT_THAT(terms("Häusern 音乐", "de"), ElementsAre("haus", "音乐"));
        EXPECT_EQ(term, word == "dogs" ? expected : "足球");
      });
    }
  };
  const std::jthread other(work, "none", "dogs");
  work("en", "dog");
}

TEST(PathWords, APathGivesItsWordsWithoutFileTypeOrQuery) {
  EXPECT_EQ(path_words("/shuttle/missions/sts-71/launch_day.html?x=1"),
            "shuttle missions sts 71 launch day");
  EXPECT_EQ(path_words("https://example.org/docs/c%2B%2B/index.php"), "docs c++");
  EXPECT_EQ(path_words("/wiki/%E8%B6%B3%E7%90%83/caf%E9/100%"), "wiki 足球 caf 100");
  EXPECT_EQ(path_words("/releases/2.10"), "releases 2.10");
}

TEST(PathWords, AnIdThatIsNoPathGivesNothing) {
  for (const char* id : {"", "/", "sku-123", "a/b", "https://example.org"}) {
    EXPECT_EQ(path_words(id), "") << id;
  }
}

}  // namespace
}  // namespace footpath::text
