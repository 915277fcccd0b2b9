// The W3C extended format, which IIS writes with spaces and CloudFront with tabs.
#include "ingest/formats/formats.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

constexpr std::string_view w3c_directive = "#Fields:";

class W3cParser final : public LineParser {
 public:
  explicit W3cParser(std::shared_ptr<const Vocabulary> vocabulary)
      : vocabulary_(std::move(vocabulary)) {}

  Parsed parse(std::string_view line, Row& row) override {
    if (line.starts_with('#')) {
      if (line.starts_with(w3c_directive)) name_fields(line.substr(w3c_directive.size()));
      return Parsed::not_data;
    }
    const Dialect dialect{line.find('\t') != npos ? "\t" : " "};
    if (fields_.empty() || !splitter_.split(line, dialect)) return Parsed::malformed;
    const auto& cells = splitter_.cells();
    if (cells.size() < fields_.size() || cells[fields_.size() - 1].empty())
      return Parsed::malformed;
    row.clear();
    row.escapes = escapes_;
    row.set(Field::status, "200");  // unless these #Fields have one; earlier ones do not matter
    for (std::size_t i = 0; i < fields_.size(); ++i) row.set(fields_[i], cells[i]);
    for (std::size_t i = 0; row.on_value && i < fields_.size(); ++i)
      row.on_value(names_[i], cells[i], fields_[i]);
    return Parsed::row;
  }

 private:
  void name_fields(std::string_view line) {
    std::vector<std::string_view> names;
    for (line = trimmed(line); !line.empty(); line = trimmed(line)) {
      names.push_back(line.substr(0, line.find_first_of(" \t")));
      line.remove_prefix(names.back().size());
    }
    fields_ = vocabulary_->bind(names);
    names_.assign(names.begin(), names.end());
    const bool cloudfront =
        std::ranges::any_of(names, [](auto name) { return name.starts_with("x-edge-"); });
    escapes_ = cloudfront ? Escapes::percent : Escapes::plus_for_space;
  }

  std::shared_ptr<const Vocabulary> vocabulary_;
  std::vector<Field> fields_;
  std::vector<std::string> names_;
  Escapes escapes_ = Escapes::none;
  CellSplitter splitter_;
};

}  // namespace

void add_w3c(std::vector<Format>& formats, const FileStart& start) {
  if (start.vocabulary->content() != Content::log || start.text.find(w3c_directive) == npos) return;
  const auto make_parser = [names = start.vocabulary] {
    return std::make_unique<W3cParser>(names);
  };
  formats.push_back({.name = start.text.find(" x-edge-") != npos ? "CloudFront" : "W3C",
                     .vocabulary = start.vocabulary,
                     .make_parser = make_parser,
                     .directive = w3c_directive});
}

}  // namespace footpath::ingest
