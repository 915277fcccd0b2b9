// What the imports skipped.

const SKIPPED = {
  asset: ["Assets", "Images, styles, scripts and other files that are not pages"],
  robot: ["Robots", "Crawlers and monitors"],
  status: ["Redirects and errors", "The server did not answer with the page"],
  method: ["Other methods", "Requests other than GET"],
  filtered: ["Filtered", "Left out by the import's settings"],
  no_item: ["No item", "Events that are about no page or product, such as a login"],
  erased: ["Erased", "Events of users who were forgotten"],
  malformed: ["Malformed", "Lines that could not be read"],
};

function importsSection({ imports, kept, skipped, problems }) {
  const reasons = Object.entries(skipped)
    .filter(([, count]) => count > 0)
    .sort((a, b) => b[1] - a[1]);
  const lines = kept + sum(Object.values(skipped));
  const entry = ([name, why], count) => {
    const row = shareRow(make("strong", name), count, lines);
    row.append(note(why));
    return row;
  };
  const rows = problems.map(([file, line, cause]) => [text(file), whole(line), cause]);
  const outcome = reasons.length > 0 ? `${whole(kept)} became events` : "none was skipped";
  return [
    lead(`Of ${counted(lines, "line")} in ${counted(imports, "import")}, ${outcome}.`),
    reasons.length > 0 &&
      card(
        null,
        make(
          "ul.ranked",
          reasons.map(([key, count]) => entry(SKIPPED[key] ?? [key, ""], count)),
        ),
        rows.length > 0 &&
          details("Some of the malformed lines", table(["File", "Line", "Cause"], rows, 3)),
      ),
  ];
}
