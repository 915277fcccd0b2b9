#include <fmt/core.h>
#include <yaml.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include "error/error.hpp"
#include "error/limits.hpp"
#include "ingest/pages/front_matter.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

// Aliases can repeat a long text under many keys.
constexpr std::size_t max_yaml_value_bytes = 4 << 20;

struct YamlNode {
  yaml_event_type_t type = YAML_NO_EVENT;  // of the event that began it; none for null
  std::string text;
  std::vector<YamlNode*> children;  // a mapping's keys and values take turns
  bool merged = false;
};

std::string_view yaml_text(const yaml_char_t* text) { return reinterpret_cast<const char*>(text); }

// An alias shares its anchor's node, so nothing unfolds. libyaml's own loader has no limit on
// depth, and takes quadratic time on deep nesting and on many anchors.
class YamlTree {
 public:
  explicit YamlTree(std::string_view yaml) {
    yaml_parser_t parser;
    if (yaml_parser_initialize(&parser) == 0) throw std::bad_alloc();
    const std::unique_ptr<yaml_parser_t, void (*)(yaml_parser_t*)> open(&parser,
                                                                        yaml_parser_delete);
    yaml_parser_set_input_string(&parser, reinterpret_cast<const yaml_char_t*>(yaml.data()),
                                 yaml.size());
    for (bool more = true; more;) {
      yaml_event_t event;
      if (yaml_parser_parse(&parser, &event) == 0) {
        if (parser.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
        const std::size_t line =
            parser.error == YAML_READER_ERROR
                ? std::ranges::count(yaml.substr(0, parser.problem_offset), '\n')
                : parser.problem_mark.line;
        refuse(line, parser.problem);
      }
      const std::unique_ptr<yaml_event_t, void (*)(yaml_event_t*)> held(&event, yaml_event_delete);
      take(event);
      more = event.type != YAML_STREAM_END_EVENT;
    }
  }

  [[nodiscard]] const std::vector<YamlNode*>& documents() const { return nodes_.front().children; }

 private:
  [[noreturn]] static void refuse(std::size_t line, std::string_view problem) {
    throw Error(Code::bad_input,
                fmt::format("its front matter is not YAML at line {}: {}", line + 1, problem));
  }

  YamlNode& add(yaml_event_type_t type, const yaml_char_t* anchor) {
    YamlNode& node = nodes_.emplace_back(YamlNode{type});
    open_.back()->children.push_back(&node);
    if (anchor != nullptr) anchors_[std::string(yaml_text(anchor))] = &node;
    return node;
  }

  void take(const yaml_event_t& event) {
    switch (event.type) {
      case YAML_SCALAR_EVENT: {
        const auto& scalar = event.data.scalar;
        const std::string_view text(reinterpret_cast<const char*>(scalar.value), scalar.length);
        const bool null = scalar.plain_implicit != 0 &&
                          (text.empty() || text == "~" || same_letters(text, "null"));
        add(null ? YAML_NO_EVENT : event.type, scalar.anchor).text = text;
        break;
      }
      case YAML_ALIAS_EVENT: {
        const auto anchor = anchors_.find(yaml_text(event.data.alias.anchor));
        if (anchor == anchors_.end()) refuse(event.start_mark.line, "found an undefined alias");
        open_.back()->children.push_back(anchor->second);
        break;
      }
      case YAML_MAPPING_START_EVENT:
        open_.push_back(&add(event.type, event.data.mapping_start.anchor));
        break;
      case YAML_SEQUENCE_START_EVENT:
        open_.push_back(&add(event.type, event.data.sequence_start.anchor));
        break;
      case YAML_MAPPING_END_EVENT:
      case YAML_SEQUENCE_END_EVENT:
        open_.pop_back();
        break;
      default:
        break;
    }
    if (open_.size() - 1 > max_json_depth) {
      throw Error(Code::limit,
                  fmt::format("its front matter is nested over {} deep", max_json_depth));
    }
  }

  std::deque<YamlNode> nodes_ = std::deque<YamlNode>(1);  // the first holds the documents
  std::vector<YamlNode*> open_{&nodes_.front()};
  std::map<std::string, YamlNode*, std::less<>> anchors_;
};

// A mapping's own keys beat those that it merges with <<, and an earlier merge beats a later one.
FrontMatter keys_of_mapping(YamlNode& root) {
  FrontMatter keys;
  std::size_t bytes = 0;
  for (std::vector<YamlNode*> waiting{&root}; !waiting.empty();) {
    YamlNode& node = *waiting.back();
    waiting.pop_back();
    if (std::exchange(node.merged, true)) continue;
    if (node.type == YAML_SEQUENCE_START_EVENT) {
      waiting.insert(waiting.end(), node.children.rbegin(), node.children.rend());
      continue;
    }
    FrontMatter own;
    for (std::size_t at = 0; at < node.children.size(); at += 2) {
      const std::string& key = node.children[at]->text;
      YamlNode* value = node.children[at + 1];
      bytes += key.size() + value->text.size();
      if (bytes > max_yaml_value_bytes) {
        throw Error(Code::limit, "the aliases in its front matter need too much memory");
      }
      if (key == "<<") {
        waiting.push_back(value);
      } else if (!keys.contains(lowered(key))) {
        own.emplace(lowered(key), value->type == YAML_SCALAR_EVENT ? value->text : "");
      }
    }
    keys.merge(own);
  }
  return keys;
}

}  // namespace

std::optional<FrontMatter> read_yaml(std::string_view yaml) {
  const YamlTree tree(yaml);
  if (tree.documents().empty()) return FrontMatter{};
  YamlNode& root = *tree.documents().front();
  if (tree.documents().size() > 1 || root.type != YAML_MAPPING_START_EVENT) return std::nullopt;
  return keys_of_mapping(root);
}

}  // namespace footpath::ingest
