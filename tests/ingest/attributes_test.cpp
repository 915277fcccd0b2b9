// Columns of item files that are no field, and the ratings and quantities of event files.
#include "ingest/importing.hpp"
#include "support/sql.hpp"

namespace test {
namespace {

struct AttributeFiles : WithSite {
  Json import_items(std::string_view content, const char* columns = "") const {
    return import(content, {{"kind", "items"}, {"columns", columns}});
  }
  // By item.
  [[nodiscard]] Json stored() const {
    std::string text = Sql(folder / "site.db")(
        "SELECT json_group_object(name, json(coalesce(attributes, '{}'))) FROM items");
    text.pop_back();
    return Json::parse(text);
  }
};

TEST_F(AttributeFiles, GiveEachColumnOneTypeFromAllItsCells) {
  struct Case {
    Names cells;
    const char* values;
    const char* warning;
  };
  const std::vector<Case> cases{
      {{"5", "", " 19.99 ", "N/A", "-0.5", "1.5E+3"}, "[5,null,19.99,null,-0.5,1500]", ""},
      {{"5.00 USD", "USD 1,299.50"}, "[5,1299.5]", ""},
      {{"$5", "-$2.50", "$1,200", "7"}, "[5,-2.5,1200,7]", ""},
      {{"1.200 €", "4,50\u00A0€"}, "[1200,4.5]", ""},
      {{"R$ 5", "£6"}, "[5,6]", "none is converted"},
      {{"1,200", "950"}, "[1200,950]", "read as 1200"},
      {{"5", "call us", "7", "Call us"}, "[5,null,7,null]", "\"call us\" on line 3"},
      {{"5.50", "#DIV/0!", "7"}, "[5.5,null,7]", "is no value"},
      {{"38", "40", "42", "S", "M"}, R"(["38","40","42","S","M"])", "is text"},
      {{"10", "12", "10A"}, R"(["10","12","10A"])", "\"10A\" on line 4"},
      {{"10115", "01067"}, R"(["10115","01067"])", ""},
      {{"1", "12345678901234567"}, R"(["1","12345678901234567"])", ""},
      {{"12E3", "PEN12", "5 PCS"}, R"(["12E3","PEN12","5 PCS"])", ""},
      {{"Acme", "Zed", "3"}, R"(["Acme","Zed","3"])", ""},
      {{"TRUE", "no", "Yes", "False"}, "[true,false,true,false]", ""},
      {{R"(["a", "b"])", R"(['12" pan', 38])", "[]", "c"},
       R"([["a","b"],["12\" pan","38"],[],["c"]])",
       ""}};
  int columns = 0;
  for (const auto& [cells, values, warning] : cases) {
    const std::string name = fmt::format("x{}", ++columns);
    std::string file = "item\t" + name + "\n";
    for (std::size_t at = 0; at < cells.size(); ++at)
      file += fmt::format("{}\t{}\n", at, cells[at]);
    const auto warnings = import_items(file)["warnings"].get<Names>();
    const Json items = stored();
    Json found;
    for (std::size_t at = 0; at < cells.size(); ++at)
      found.push_back(items.at(std::to_string(at)).value(name, Json()));
    EXPECT_EQ(found, Json::parse(values)) << file;
    EXPECT_EQ(warnings.size(), *warning == 0 ? 0U : 1U) << file;
    EXPECT_THAT(warnings, testing::Each(HasSubstr(warning)));
  }
}

TEST_F(AttributeFiles, TakeTheDecimalMarkFromAnotherColumn) {
  const Json report = import_items("item;Price;kg\na;1.200;0,5\n");
  EXPECT_EQ(stored()["a"], Json::parse(R"({"Price": 1200, "kg": 0.5})"));
  EXPECT_THAT(report["warnings"], IsEmpty());
}

TEST_F(AttributeFiles, InJsonKeepTheirTypesAndNames) {
  const Json report = import_items(
      R"([{"item": "a", "title": "A", "name": "b", "Unit price": 5, "zip": "5", "new": true, )"
      R"("tags": [ "x", "it's" ], "attributes": {"brand": "Z"}, "stock": NaN}])");
  EXPECT_EQ(stored()["a"], Json::parse(R"({"name": "b", "Unit price": 5, "zip": "5", "new": true,
                                           "tags": ["x", "it's"], "brand": "Z"})"));
  EXPECT_EQ(report["attributes"], Json::parse(R"({"name": "text", "Unit price": "number",
      "zip": "text", "new": "boolean", "tags": "list", "brand": "text"})"));
}

TEST_F(AttributeFiles, InJsonWarnOfAnAttributeWithTwoTypes) {
  const Json report = import_items(R"([{"item": "a", "price": 5}, {"item": "b", "price": "n/a"}])");
  EXPECT_THAT(report["warnings"].get<Names>(), ElementsAre(HasSubstr("number and text")));
}

TEST_F(AttributeFiles, ChangeOnlyWhatTheyName) {
  import_items("item,title,price,in_stock\na,Pan,5,yes\nb,Pot,6,yes\nc,Lid,7,yes\n");
  import_items("item,price\na,4\nb,\n");
  import_items(R"({"item": "c", "in_stock": null})");
  EXPECT_EQ(stored(), Json::parse(R"({"a": {"price": 4, "in_stock": true}, "b": {"in_stock": true},
                                      "c": {"price": 7}})"));
  EXPECT_EQ(Sql(folder / "site.db")("SELECT title FROM item_texts ORDER BY item"), "Pan|Pot|Lid|");
}

TEST_F(AttributeFiles, KeepTheTypesThatAreStored) {
  import_items("item,price,in_stock,code,sizes\na,5,yes,A1,[38]\nb,6,no,B2,\"[38.5, 39]\"\n");
  EXPECT_THAT(import_items("item,in_stock,code\na,0,12\nb,1,13\n")["warnings"], IsEmpty());
  EXPECT_THAT(import_items("item,price,sizes\na,call us,40\n")["warnings"].get<Names>(),
              ElementsAre(HasSubstr("is no value")));
  EXPECT_EQ(stored(), Json::parse(R"({"a": {"in_stock": false, "code": "12", "sizes": ["40"]},
      "b": {"price": 6, "in_stock": true, "code": "13", "sizes": ["38.5", "39"]}})"));
}

TEST_F(AttributeFiles, WarnWhenTheyCannotKeepAStoredType) {
  import_items("item,zip\na,10115\n");
  EXPECT_THAT(import_items("item,zip\nb,01067\n")["warnings"].get<Names>(),
              ElementsAre(HasSubstr("stored with the type number")));
  EXPECT_EQ(stored()["b"]["zip"], "01067");
}

TEST_F(AttributeFiles, LeaveOutWhatColumnsSays) {
  const Json report = import_items("item,Unit Cost,description,name,price\na,1,Long,Pan,5\n",
                                   "unit_cost=,text=,name=,prise=");
  EXPECT_EQ(stored()["a"], Json::parse(R"({"price": 5})"));
  EXPECT_THAT(report["warnings"].get<Names>(), ElementsAre(HasSubstr("no column \"prise\"")));
}

TEST_F(AttributeFiles, PassOverWhatCannotBeAnAttributeAndKeepTheRow) {
  const std::vector<std::pair<std::string, std::string>> causes{
      {",item,price,\n0,a,5,\n", "no name"},
      {"item,price,price\na,5,6\n", "two columns"},
      {"item,price,$size\na,5,L\n", "reserved"},
      {"item,price,maker\na,5,Caf\xE9\n", "--encoding"},
      {"item,price," + std::string(300, 'x') + "\na,5,1\n", "too long"},
      {"item,price,html\na,5," + std::string(2 << 20, 'x'), "8 KiB"},
      {R"({"item": "a", "size": {"eu": [38]}, "price": 5})", "not a number, a boolean"},
      {R"({"item": "a", "price": 5, "point": [[0.5], 1]})", "not a number, a boolean"},
      {R"({"item": "a", "price": 5, "note": "\ud800"})", "not a number, a boolean"}};
  for (const auto& [file, cause] : causes) {
    EXPECT_THAT(import_items(file)["warnings"].get<Names>(), ElementsAre(HasSubstr(cause)));
    EXPECT_EQ(stored(), Json::parse(R"({"a": {"price": 5}})")) << cause;
  }
}

TEST_F(AttributeFiles, OfAnyWidthAreImported) {
  std::string header = "item";
  std::string row = "\na";
  for (int column = 0; column < 1200; ++column) {
    header += fmt::format(",c{}", column);
    row += "," + std::string(2000, 'x');
  }
  EXPECT_EQ(import_items(header + row)["items"], 1);
  EXPECT_TRUE(stored()["a"].contains("c0"));
}

TEST_F(AttributeFiles, DoNotWarnOfAnObjectThatHoldsAField) {
  const Json report = import_items(R"({"product": {"id": "a"}, "price": 5})", "item=product.id");
  EXPECT_THAT(report["warnings"], IsEmpty());
  EXPECT_EQ(stored(), Json::parse(R"({"a": {"price": 5}})"));
}

using FeedbackFiles = WithSite;

TEST_F(FeedbackFiles, TellAZeroFromAnEmptyCell) {
  import("user;item;Stars;weight\nu;a;4,5;\nu;b;0;0\nu;c;;2\n");
  EXPECT_THAT(events({"item", "rating", "weight"}), ElementsAre("a 4.5 -", "b 0 0", "c - 2"));
}

TEST_F(FeedbackFiles, TakeAnUntypedQuantityForAPurchaseOrAReturn) {
  import("user,item,qty,type\nu,a,6,\nu,a,-1,\nu,b,2,cart\nu,c,,\nu,d,0,\n");
  EXPECT_THAT(events({"type", "quantity", "weight"}),
              ElementsAre("purchase 6 -", "return -1 -", "cart 2 -", "- - -", "- - 0"));
}

TEST_F(FeedbackFiles, MayWriteAReturnAsAccountsDo) {
  import("user,item,quantity\nu,a,(2)\nu,b,3-\n");
  EXPECT_THAT(events({"type", "quantity"}), ElementsAre("return -2", "return -3"));
}

TEST_F(FeedbackFiles, ReadAQuantityAsOneEvenIfItIsCalledTheWeight) {
  const Json report = import("user,item,Quantity\nu,a,80\n", {{"columns", "weight=Quantity"}});
  EXPECT_THAT(events({"quantity", "weight"}), ElementsAre("80 -"));
  EXPECT_THAT(report["warnings"].get<Names>(), ElementsAre(HasSubstr("not a weight")));
}

TEST_F(FeedbackFiles, PassOverAColumnOfWordsButNotAWordAmongNumbers) {
  EXPECT_THAT(import("user,item,rating\nu,a,PG-13\nu,b,R\n")["warnings"].get<Names>(),
              ElementsAre(HasSubstr("ratings are not numbers")));
  const Json report = import("user,item,rating\nu,c,good\nu,d,1.5\n");
  EXPECT_THAT(report["files"][0]["malformed_lines"], ElementsAre(2));
  EXPECT_THAT(events({"item", "rating"}), ElementsAre("a -", "b -", "d 1.5"));
}

TEST_F(FeedbackFiles, InOnlineRetailsLayoutNeedNoColumns) {
  import(
      "InvoiceNo,StockCode,Description,Quantity,InvoiceDate,UnitPrice,CustomerID,Country\n"
      "500001,10001A,RED MUG,6,12/13/2025 8:26,2.5,11111,UK\n");
  EXPECT_THAT(events({"session", "item", "type", "quantity", "time", "user"}),
              ElementsAre("500001 10001A purchase 6 2025-12-13T08:26:00Z 11111"));
}

}  // namespace
}  // namespace test
