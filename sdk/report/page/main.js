// Fills each section, or says which command would.

const orCommand = (build) => (section) =>
  section.command ? [empty(section.reason, section.command)] : build(section);

const SECTIONS = {
  traffic: orCommand(trafficSection),
  busiest: orCommand(busiestSection),
  paths: orCommand(pathsSection),
  recommendations: explorerSection,
  placements: orCommand(placementsSection),
  experiments: orCommand(experimentsSection),
  index_pages: orCommand(indexPagesSection),
  segments: orCommand(segmentsSection),
  interests: orCommand(interestsSection),
  users: orCommand(usersSection),
  comparison: orCommand(comparisonSection),
  blend: orCommand(blendSection),
  imports: orCommand(importsSection),
};

for (const [name, build] of Object.entries(SECTIONS)) {
  document.getElementById(name).append(...build(data[name]).filter(Boolean));
}
drawCharts();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawCharts);
if (places.size > 0) {
  followAddress();
  addEventListener("hashchange", followAddress);
}
