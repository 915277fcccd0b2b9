// The columns of one file of items that are no field, as the items' attributes.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "ingest/formats/formats.hpp"
#include "ingest/report.hpp"
#include "ingest/values/column_types.hpp"
#include "ingest/variants.hpp"
#include "store/attributes.hpp"
#include "store/records.hpp"

namespace footpath::ingest {

// By attribute.
using KnownTypes = std::map<std::string, KnownColumn>;

KnownTypes usual_types(const store::AttributeCounts& stored);

// What cannot be an attribute is passed over with a warning, and never spoils its row.
class AttributeColumns {
 public:
  // A table's new attributes join `known`, for the files after it.
  AttributeColumns(const Format& format, FileReport& report, KnownTypes& known)
      : format_(format), report_(report), known_(known) {}

  // `change` is the row's place among the changes, which an earlier row may have too.
  void add(const Row& row, std::uint64_t line, std::size_t change);

  // Called after the last row, since a column's type rests on all its cells.
  void finish(std::span<store::ItemChange> changes, std::span<const Variation> variations);

  // Takes the name as the file spells it.
  [[nodiscard]] bool reads(std::string_view name) const;

  // A mistyped name would leave in what was to stay out.
  void warn_of_unmet(const ColumnChoices& choices);

 private:
  struct Column {
    bool is_read = false;
    const char* problem = nullptr;  // with its name; told once it has a value
    bool has_warned = false;
    std::vector<Cell> cells;  // as JSON, if the file is
    std::vector<std::size_t> changes;
    std::size_t last_line = 0;
    std::string_view separators;  // if its cells are lists
    bool is_price = false;

    Cell* cell_of(std::size_t change);
    void merge(Cell& cell, std::string_view value) const;
  };

  [[nodiscard]] bool is_table() const { return !format_.dialect.delimiter.empty(); }
  Column& column_named(std::string_view spelled);
  void split_lists(Column& column) const;
  void type_columns();
  void warn(std::string_view name, std::string_view text);

  const Format& format_;
  FileReport& report_;
  KnownTypes& known_;
  std::map<std::string, Column, std::less<>> columns_;
  std::size_t warnings_ = 0;
};

}  // namespace footpath::ingest
