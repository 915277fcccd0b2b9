// Writes a model as a run of values and arrays, and reads it back in place. Everything is padded
// to 8 bytes and in the machine's byte order. The reader trusts nothing.
#pragma once

#include <footpath/plugin.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <footpath/data.hpp>
#include <footpath/failure.hpp>
#include <footpath/host.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace fp {

// A struct must have no padding: its bytes would differ from one fit to the next.
template <class T>
concept Storable = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> &&
                   !std::is_same_v<T, bool> && alignof(T) <= 8;

// Throws unless something holds that every sound model keeps.
inline void require(bool sound, const char* what = "a value is out of range") {
  if (!sound) throw Failure(std::string("the model is damaged: ") + what);
}

// Whether the host can keep parts for this job.
inline bool takes_parts(const Job& job) {
  return job.raw()->size > offsetof(fp_job, part) && job.raw()->part != nullptr;
}

enum class PartKind : std::uint32_t { kAbsent, kInline, kApart };  // NOLINT(performance-enum-size)

class ModelWriter {
 public:
  // `format` names the layout and its revision, such as "pino/1".
  ModelWriter(fp_writer writer, std::string_view format) : writer_(writer) { text(format); }

  template <Storable T>
  void value(const T& value) {
    padded(&value, sizeof value);
  }

  // Takes a vector, a span or any other contiguous range.
  template <class Range>
  void array(const Range& values) {
    static_assert(Storable<std::remove_cvref_t<decltype(*values.data())>>);
    value<std::uint64_t>(values.size());
    padded(values.data(), values.size() * sizeof *values.data());
  }

  void text(std::string_view text) { array(text); }

  // Has the host keep the bytes as a part of their own, if it can. No two parts share a name.
  void part(const Job& job, const std::string& name, Bytes bytes) {
    const fp_job& raw = *job.raw();
    const bool is_apart = takes_parts(job);
    value(is_apart ? PartKind::kApart : PartKind::kInline);
    if (!is_apart) return array(bytes);
    text(name);
    const fp_writer apart = raw.part(raw.context, name.c_str());
    if (!bytes.empty()) apart.write(apart.context, bytes.data(), bytes.size());
  }

  // Stands where a part could have been.
  void absent_part() {
    value(PartKind::kAbsent);
    array(Bytes());
  }

  // Writes several ranges as one array, without joining them first. get(part) gives a range.
  template <class Parts, class Get>
  void joined_array(const Parts& parts, const Get& get) {
    std::uint64_t count = 0;
    for (const auto& part : parts) count += get(part).size();
    value(count);
    std::uint64_t size = 0;
    for (const auto& part : parts) {
      const auto bytes = std::as_bytes(std::span(get(part)));
      put(bytes.data(), bytes.size());
      size += bytes.size();
    }
    pad(size);
  }

 private:
  void put(const void* data, std::uint64_t size) const {
    if (size > 0) writer_.write(writer_.context, data, size);
  }
  void pad(std::uint64_t size) const {
    const std::uint64_t zeros = 0;
    put(&zeros, (8 - size % 8) % 8);
  }
  void padded(const void* data, std::uint64_t size) const {
    put(data, size);
    pad(size);
  }

  fp_writer writer_;
};

// Arrays and text point into the bytes. Floating-point values and arrays are checked to be finite.
class ModelReader {
 public:
  ModelReader(Bytes bytes, std::string_view format) : ModelReader(bytes) {
    if (text() != format) {
      throw Failure("the model is not in the format " + std::string(format) + "; train it again");
    }
  }

  // For a plugin that reads several revisions of its format.
  static bool has_format(Bytes bytes, std::string_view format) {
    return ModelReader(bytes).text() == format;
  }

  template <Storable T>
  T value() {
    return take<T>(1).front();
  }

  template <Storable T>
  std::span<const T> array() {
    return take<T>(value<std::uint64_t>());
  }

  // An array that must have this many elements.
  template <Storable T>
  std::span<const T> array(std::uint64_t size) {
    const std::span<const T> values = array<T>();
    require(values.size() == size, "an array has the wrong length");
    return values;
  }

  // An array of item numbers or other indexes, each below `bound`.
  Items indexes(std::uint64_t bound) {
    const Items values = array<std::uint32_t>();
    bool inside = true;
    for (const std::uint32_t index : values) inside &= index < bound;
    require(inside, "an index is out of range");
    return values;
  }

  // It does not end with a zero byte.
  std::string_view text() {
    const auto letters = array<char>();
    return {letters.data(), letters.size()};
  }

  // The bytes last as long as the model's own, and the host.
  std::optional<Bytes> part(const Host& host) {
    const auto kind = value<PartKind>();
    const Bytes written = array<std::uint8_t>();
    if (kind == PartKind::kAbsent) return std::nullopt;
    if (kind == PartKind::kInline) return written;
    const fp_host* raw = host.raw();
    require(kind == PartKind::kApart && raw->size > offsetof(fp_host, part));
    const std::string name(written.begin(), written.end());
    fp_bytes bytes{};
    checked([&](fp_error* error) { return raw->part(raw, name.c_str(), &bytes, error); });
    return from_raw(bytes);
  }

  void finish() const { require(rest_.empty(), "bytes are left over"); }

 private:
  explicit ModelReader(Bytes bytes) : rest_(bytes) {
    require(reinterpret_cast<std::uintptr_t>(bytes.data()) % 8 == 0, "it is not aligned");
  }

  template <class T>
  std::span<const T> take(std::uint64_t count) {
    require(count <= rest_.size() / 8 * 8 / sizeof(T), "it is cut short");
    const std::span values(reinterpret_cast<const T*>(rest_.data()), count);
    rest_ = rest_.subspan((values.size_bytes() + 7) / 8 * 8);
    if constexpr (std::is_floating_point_v<T>) {
      bool finite = true;
      for (const T number : values) finite &= std::isfinite(number);
      require(finite, "a number is not finite");
    }
    return values;
  }

  Bytes rest_;
};

// Collects what is written to it, aligned for a ModelReader. Do not move it while it is written to.
class Buffer {
 public:
  fp_writer writer() {
    return {this, [](void* context, const void* data, std::uint64_t size) {
              auto& self = *static_cast<Buffer*>(context);
              const auto* first = static_cast<const std::uint8_t*>(data);
              try {
                self.bytes_.insert(self.bytes_.end(), first, first + size);
              } catch (...) {
                self.failed_ = true;
              }
            }};
  }

  Bytes bytes() const {
    if (failed_) throw std::bad_alloc();
    return bytes_;
  }

  std::vector<std::uint8_t> take() {
    if (failed_) throw std::bad_alloc();
    return std::move(bytes_);
  }

  std::string_view text() const {
    return {reinterpret_cast<const char*>(bytes().data()), bytes_.size()};
  }

 private:
  std::vector<std::uint8_t> bytes_;
  bool failed_ = false;
};

}  // namespace fp
