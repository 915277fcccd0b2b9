/* A stranger's clusterer, from plugin.h alone: rows that have one column are set apart from the
 * rest. It can also show a test the vectors that it was given. */
#include <footpath/plugin.h>
#include <stdio.h>

static void echo(const fp_job* job, uint32_t row, uint32_t column, double value) {
  char line[96];
  (void)snprintf(line, sizeof line, "entry [%u, %u, %.7f]", row, column, value);
  job->warn(job->context, line);
}

static fp_status cluster(const fp_host* host, const fp_vectors* vectors, const fp_job* job,
                         uint32_t* labels, fp_error* error) {
  const uint32_t column = (uint32_t)host->setting_number(host, "column");
  int first_has_it = 0;
  if (column >= vectors->column_count) {
    (void)snprintf(error->message, sizeof error->message, "there is no column %u", column);
    return FP_FAILED;
  }
  for (uint32_t row = 0; row < vectors->row_count; ++row) {
    int has_it = 0;
    for (uint64_t at = vectors->starts[row]; at < vectors->starts[row + 1]; ++at) {
      has_it |= vectors->columns[at] == column;
      if (host->setting_number(host, "echo") != 0) {
        echo(job, row, vectors->columns[at], vectors->values[at]);
      }
    }
    if (row == 0) first_has_it = has_it;
    labels[row] = has_it == first_has_it ? 0 : (uint32_t)host->setting_number(host, "label");
  }
  return FP_OK;
}

const fp_plugin* footpath_plugin_entry(void) {
  static const fp_clusterer clusterer = {sizeof clusterer, cluster};
  static const fp_offer offers[] = {{FP_CLUSTERER, &clusterer}, {NULL, NULL}};
  static const fp_plugin plugin = {
      sizeof plugin,
      FP_ABI_VERSION,
      "by_column",
      "Splits rows by one column",
      "[{\"name\": \"column\", \"type\": \"integer\", \"default\": 0, \"help\": \"Which\"},"
      " {\"name\": \"label\", \"type\": \"integer\", \"default\": 1, \"help\": \"The second\"},"
      " {\"name\": \"echo\", \"type\": \"boolean\", \"default\": false, \"help\": \"Tell all\"}]",
      offers};
  return &plugin;
}
