// Exceptions inside a plugin, statuses at its boundary.
#pragma once

#include <footpath/plugin.h>

#include <cstdio>
#include <new>
#include <stdexcept>
#include <string>

namespace fp {

// Any exception becomes FP_FAILED with its message. This one can carry another status.
class Failure : public std::runtime_error {
 public:
  explicit Failure(const std::string& message, fp_status status = FP_FAILED)
      : std::runtime_error(message), status_(status) {}
  fp_status status() const { return status_; }

 private:
  fp_status status_;
};

// Ends an update that cannot be exact. The host then fits in full, and shows the reason.
[[noreturn]] inline void refit(const std::string& reason) { throw Failure(reason, FP_REFIT); }

// Refuses a setting's value for a reason that its declaration cannot state.
[[noreturn]] inline void bad_setting(const std::string& reason) {
  throw Failure(reason, FP_BAD_SETTING);
}

// Runs `body`, and turns what it throws into a status.
template <class Body>
fp_status guard(fp_error* error, const Body& body) noexcept {
  const auto failed = [error](fp_status status, const char* message) {
    std::snprintf(error->message, sizeof error->message, "%s", message);
    return status;
  };
  try {
    body();
    return FP_OK;
  } catch (const Failure& failure) {
    return failed(failure.status(), failure.what());
  } catch (const std::bad_alloc&) {
    return failed(FP_FAILED, "out of memory");
  } catch (const std::exception& exception) {
    return failed(FP_FAILED, exception.what());
  } catch (...) {
    return failed(FP_FAILED, "an unknown exception");
  }
}

// A plugin need not have ended its message, or written one.
inline const char* reason_in(fp_error& error) {
  error.message[sizeof error.message - 1] = '\0';
  return error.message[0] == '\0' ? "it gave no reason" : error.message;
}

// The reverse of guard(): runs call(fp_error*), and throws unless it returns FP_OK.
template <class Call>
void checked(const Call& call) {
  fp_error error;
  error.message[0] = '\0';
  if (const fp_status status = call(&error); status != FP_OK) {
    throw Failure(reason_in(error), status);
  }
}

}  // namespace fp
