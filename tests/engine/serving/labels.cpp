// A plugin that explains each item by its attributes and vector, as it was shown them at the fit or
// since.
#include <footpath/plugin.hpp>
#include <sstream>
#include <string>
#include <vector>

namespace {

// One line of JSON, in which the last attribute is the reason.
std::string explanation(const fp_item& item) {
  const std::span attributes(item.attributes, item.attribute_count);
  fp::Json json;
  json.begin_object().key("shown").begin_array();
  for (const fp_attribute& one : attributes) {
    json.begin_array()
        .value(one.name)
        .value(one.kind)
        .value(one.number)
        .value(one.text)
        .end_array();
  }
  std::vector<float> vector(fp::vector_size(item));
  fp::read_vector(item, vector);
  json.end_array().key("vector").begin_array();
  for (const double number : vector) json.value(number);
  json.end_array().field("known_vector", fp::has_known_vector(item));
  if (!attributes.empty()) {
    json.field("reason", "attribute").field("attribute", attributes.back().name);
    if (attributes.back().kind == FP_ATTRIBUTE_TEXT) json.field("value", attributes.back().text);
  }
  return json.end_object().take();
}

class Labels {
 public:
  static constexpr const char* kName = "labels";
  static constexpr const char* kDescription = "Tells each item's attributes";
  static constexpr bool kStandsAlone = true;

  static void fit(const fp::Host& /*host*/, const fp::View& view, const fp::Job& job) {
    for (std::uint32_t item = 0; item < view.item_count(); ++item) {
      const std::string line = explanation(view.item(item)) + "\n";
      job.model().write(job.model().context, line.data(), line.size());
    }
  }

  Labels(const fp::Host& /*host*/, fp::Bytes model) {
    std::istringstream lines(std::string(model.begin(), model.end()));
    for (std::string line; std::getline(lines, line);) explanations_.push_back(line);
  }

  void put_item(std::uint32_t item, const fp_item& content) {
    if (item >= explanations_.size()) explanations_.resize(std::size_t{item} + 1);
    explanations_[item] = explanation(content);
  }

  static void recommend(const fp::Query& query, fp::Hits& hits) {
    for (std::uint32_t item = 0; item < query.item_count() && !hits.full(); ++item) {
      if (query.allows(item)) hits.push(item, 1);
    }
  }

  void explain(const fp::Query& /*query*/, const fp::Hits& hits, fp::Json& json) const {
    for (std::uint32_t at = 0; at < hits.size(); ++at) json.raw(explanations_[hits[at].item]);
  }

  static void start_tail(const fp::Checkpoint& /*checkpoint*/) {}
  static void follow_event(const fp_event& /*event*/) {}
  static void save_tail(fp_writer /*saved*/) {}

 private:
  std::vector<std::string> explanations_;
};

}  // namespace

FP_PLUGIN(Labels)
