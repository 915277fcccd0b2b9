// Small catalogues of titles in several languages, under the default settings.
#include <ostream>
#include <sstream>
#include <string>
#include <vector>

#include "site.hpp"

namespace test {
namespace {

struct Shelf : InterestSite {
  // `titles` has them between bars. Returns the language that was found. "u" reads every item.
  std::string stock(const std::string& titles, const Json& settings = Json::object()) {
    Names items;
    std::istringstream stream(titles);
    for (std::string title; std::getline(stream, title, '|');) {
      publish({{items.emplace_back(std::to_string(items.size())), title}});
    }
    const std::string report = engine.train("interest", settings).dump();
    add_session("u", items);
    const std::string key = R"("language":")";
    const std::size_t at = report.find(key);
    return at == std::string::npos ? "" : report.substr(at + key.size(), 2);
  }

  [[nodiscard]] Names words_in_names() const {
    Names words;
    for (const auto& [name, interest] : classes("u")) {
      std::istringstream stream(name);
      for (std::string word; std::getline(stream >> std::ws, word, ',');) words.push_back(word);
    }
    return words;
  }

  Names found_by(const char* text) {
    search(text, text);
    return offers(text);
  }
};

struct Catalogue {
  const char* name;
  const char* stemmer;
  const char* titles;
  Names function_words;
  Names subjects;
};

std::ostream& operator<<(std::ostream& out, const Catalogue& one) { return out << one.name; }

struct InAnyLanguage : Shelf, testing::WithParamInterface<Catalogue> {};

TEST_P(InAnyLanguage, FunctionWordsAreInNoNameOrProfileAndSubjectsStay) {
  EXPECT_EQ(stock(GetParam().titles), GetParam().stemmer);
  const Interests shown = terms("u");
  for (const std::string& word : GetParam().function_words) {
    EXPECT_FALSE(shown.contains(word)) << word;
    EXPECT_THAT(words_in_names(), testing::Not(testing::Contains(word)));
  }
  for (const std::string& word : GetParam().subjects) EXPECT_TRUE(shown.contains(word)) << word;
}

INSTANTIATE_TEST_SUITE_P(
    Titles, InAnyLanguage,
    testing::Values(
        Catalogue{"Portuguese",
                  "pt",
                  "Bolo de milho com coco|Frango com arroz e feijão|Como comer bem em Lisboa|"
                  "Praias e trilhas em Salvador|Pão com chá|Onde morar em Lisboa com crianças|"
                  "Sopa de feijão para o inverno|Hotéis e praias no Algarve",
                  {"com", "e", "em", "de", "para", "o", "Como"},
                  {"comer", "morar", "chá"}},
        Catalogue{"PortugueseInCapitals",
                  "",
                  "CAMISA DE LINHO COM BOLSO|SAIA DE SEDA COM FENDA|BOTA EM COURO|MALA EM COURO",
                  {"DE", "COM", "EM"},
                  {"COURO"}},
        Catalogue{
            "German",
            "de",
            "Kuchen mit Äpfeln und Zimt|Die besten Radwege für Familien|Suppe mit Öl und Brot|"
            "Wandern in den Alpen|Der Garten im Herbst|Zelte für die Alpen|Brot aus dem Ofen",
            {"mit", "und", "Die", "die", "für", "den", "Der", "im"},
            {"Öl", "Brot"}},
        Catalogue{
            "Spanish",
            "es",
            "Pollo con arroz y ajo|Las playas del sur|Té para el invierno|Rutas por la sierra|"
            "Sopa de ajo con pan|Qué ver en Sevilla|Los museos de Madrid y Sevilla",
            {"con", "y", "Las", "del", "para", "el", "la", "de", "en"},
            {"Té", "sur", "pan"}},
        Catalogue{
            "French",
            "fr",
            "Tarte aux pommes et au miel|L'hôtel de la plage|Un thé pour l'hiver|"
            "Les plages du Nord en été|Dormir dans un hôtel à Paris|Soupe à l'oignon et au vin",
            {"aux", "et", "au", "de", "la", "pour", "Les", "à"},
            {"thé", "été", "hiver"}},
        Catalogue{
            "Italian",
            "it",
            "Storia dell'arte a Roma|Pasta con le sarde|Il vino della Toscana|Gite per il lago|"
            "Torta di mele e noci|I musei di Roma|Risotto alla zucca con il vino",
            {"con", "le", "il", "della", "per", "di", "e", "alla"},
            {"arte", "vino"}},
        Catalogue{"Russian",
                  "",
                  "Пирог с яблоками и мёдом|Чай для зимы|Отдых на море с детьми|Как выбрать дом|"
                  "Музеи в Москве и Казани|Суп из грибов|Палатки для похода в горы",
                  {"с", "и", "для", "на", "Как", "в", "из"},
                  {"Чай", "дом"}},
        Catalogue{"Turkish",
                  "tr",
                  "Kış için çay ve kahve|Bal ile elma tatlısı|Çocuklar için bir masal|Et ve pilav|"
                  "Tren ile Ankara ve Konya|Bahçe için ışık",
                  {"için", "ve", "ile", "bir"},
                  {"çay", "Et", "ışık"}},
        Catalogue{"Polish",
                  "",
                  "Zupa z grzybami i koprem|Namiot dla dzieci|Wakacje w górach|Buty na zimę|"
                  "Ciasto z jabłkami na święta|Muzea w Krakowie dla dzieci",
                  {"z", "dla", "w", "na"},
                  {"Zupa"}},
        Catalogue{"EnglishThatLooksForeign",
                  "",
                  "straw hat in red|die cast van|pour over coffee pod|pro camper van door|"
                  "Flights to Los Angeles|an e-bike for a son|wool hat|pod rack per door|dove pin",
                  {"in", "to", "an"},
                  {"hat", "die", "van", "pour", "pod", "pro", "Los", "son"}}),
    testing::PrintToStringParamName());

TEST_F(Shelf, ALanguageWithoutAListNamesNoClassByItsShortestWords) {
  stock("Cawl gyda bara ac wy|Bara ac wy yn y bore|Caws ac afal yn y fasged|Cawl ac afal yn y bore",
        {{"class_count", 1}});
  EXPECT_THAT(words_in_names(), testing::Each(testing::SizeIs(testing::Gt(2U))));
}

TEST_F(Shelf, ASearchFindsAWordBehindAnElisionOrInAnotherCase) {
  stock("L’hôtel rouge|Storia dell'arte|Işık festivali|Garden tools");
  EXPECT_THAT(found_by("hôtel"), testing::Contains("0"));
  EXPECT_THAT(found_by("arte"), testing::Contains("1"));
  EXPECT_THAT(found_by("ışık"), testing::Contains("2"));
}

TEST_F(Shelf, LatinSerbianIsFoundAndStemmed) {
  EXPECT_EQ(stock("Priče o knjigama za decu|Kako se pravi supa od povrća|Odmor na moru sa decom|"
                  "Šta je novo u gradu|Kolač sa jabukama za praznike"),
            "sr");
  EXPECT_THAT(found_by("knjiga"), testing::Contains("0"));
}

TEST_F(Shelf, YiddishIsFoundAndStemmed) {
  EXPECT_EQ(stock("די קינדער אין שול|דער גאָרטן און דאָס הויז|ברויט מיט פּוטער|לידער פֿון דער שטאָט"),
            "yi");
  EXPECT_THAT(found_by("קינד"), testing::Contains("0"));
}

TEST_F(Shelf, AGivenLanguageNeedsNoEvidenceAndFunctionWordsCanBeKept) {
  stock("Tee mit Honig|Brot", {{"language", "de"}});
  EXPECT_FALSE(terms("u").contains("mit"));
  engine.train("interest", {{"language", "de"}, {"drop_function_words", false}});
  search("other", "mit");
  EXPECT_TRUE(terms("other").contains("mit"));
}

}  // namespace
}  // namespace test
