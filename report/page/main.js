const timeline = new Chart(document.getElementById("timeline")), charts = [timeline];
const chooser = document.getElementById("view");

function showView(index) {
  const view = data.views[index];
  const within = lane => lane.bands.some(band => band.from <= view.to && (band.to ?? Infinity) >= view.from) ||
    lane.failures.some(f => f.end >= view.from && f.end <= view.to) || !lane.bands.length && lane.served;
  chooser.value = index;
  timeline.show([...(data.traffic.sent.values ? graphRows() : data.listings.map(listingRow)), ...lanes.filter(within).map(lane => laneRow(lane))],
    {...view, origin: view.trigger, triggers: data.views.slice(1).map(step => step.trigger)});
}
chooser.append(...data.views.map((view, value) => html("option", {value}, view.name)));
chooser.onchange = () => showView(chooser.value);
showView(data.opening);

const stopped = lanes.filter(lane => lane.deleted !== null);
if (stopped.length) {
  let from = 0, to = 0;
  for (const lane of stopped) {
    // A deadline that is far off would squeeze all else into a corner.
    for (const mark of lane.marks) if (["exit", "routed", "kill"].includes(mark.shape)) to = Math.max(to, mark.at - lane.deleted);
    for (const f of lane.failures) if (f.end >= lane.deleted) [from, to] = [Math.min(from, f.start - lane.deleted), Math.max(to, f.end - lane.deleted)];
  }
  document.getElementById("deletions").hidden = false;
  charts.push(new Chart(document.getElementById("aligned")));
  charts[1].show(stopped.map(lane => laneRow(lane, lane.deleted)), {from, to: Math.max(to, 500), origin: 0, triggers: [0]});
}

story.onchange = () => charts.forEach(chart => chart.draw());
story.panel.querySelector("button").onclick = () => story.close();
document.addEventListener("keydown", event => event.key === "Escape" && story.close());

for (const card of document.querySelectorAll("[data-cause]")) {
  const first = failures.find(f => f.cause === card.dataset.cause), button = card.querySelector("button");
  button.hidden = !first;
  button.onclick = () => {
    if (!timeline.holds(first)) showView(0);
    timeline.root.focus({preventScroll: true});
    timeline.reveal(first);
  };
}
