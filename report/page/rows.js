// A row has a label and a height. Its draw takes a scale and gives shapes.
const FAILURE_TRACKS = 7;

// A scale maps the times from..to onto 0..width. Those outside are held just off the edge.
function newScale(from, to, width, origin) {
  const x = ms => Math.round(10 * Math.min(width + 20, Math.max(-20, (ms - from) / (to - from) * width))) / 10;
  return {from, to, width, origin, x, shows: ms => ms >= from && ms <= to};
}

// bins joins the buckets in view until each is some pixels wide.
function bins(series, scale, pixels, join) {
  const values = series.values ?? [], all = [];
  if (!values.length) return all;
  const size = Math.ceil(pixels * (scale.to - scale.from) / scale.width / series.every);
  const first = Math.max(series.first, Math.floor(scale.from / series.every));
  const end = Math.min(series.first + values.length, Math.ceil(scale.to / series.every));
  for (let bucket = first - first % size; bucket < end; bucket += size) {
    let value = 0;
    for (let i = bucket; i < bucket + size; i++) value = join(value, values[i - series.first] ?? 0);
    all.push({from: bucket * series.every, to: (bucket + size) * series.every, value});
  }
  return all;
}

function rates(series, scale, pixels) {
  return bins(series, scale, pixels, (a, b) => a + b).map(bin => ({...bin, value: 1000 * bin.value / (bin.to - bin.from)}));
}

const peakOf = steps => steps.reduce((peak, step) => Math.max(peak, step.value), 0);

function outline(steps, scale, floor, height) {
  const peak = peakOf(steps);
  if (!peak) return "";
  const y = value => value ? (floor - Math.max(1.5, height * value / peak)).toFixed(1) : floor;
  return `M${scale.x(steps[0].from)} ${floor}${steps.map(step => `V${y(step.value)}H${scale.x(step.to)}`).join("")}V${floor}`;
}

function graphRow(name, style, stepsIn, words) {
  const note = html("small", {});
  return {
    label: [html("span", {}, name), note], height: 36,
    draw(scale) {
      const steps = stepsIn(scale);
      note.textContent = words(peakOf(steps), steps);
      return [svg("path", {class: `graph ${style}`, d: outline(steps, scale, 36, 30)})];
    },
  };
}

function listingRow({name, changes}) {
  const steps = changes.map(([from, value], i) => ({from, to: changes[i + 1]?.[0] ?? Infinity, value})).filter(step => step.to > step.from);
  return graphRow(name, "listing", scale => steps.filter(step => step.to > scale.from && step.from < scale.to), (peak, shown) => {
    const least = shown.reduce((least, step) => Math.min(least, step.value), peak);
    return least === peak ? number(peak) : `between ${number(least)} and ${number(peak)}`;
  });
}

function graphRows() {
  const {sent, failed, slowest = []} = data.traffic;
  const perSecond = peak => peak ? `up to ${number(Math.ceil(peak))} a second` : "none";
  return [
    ...data.listings.map(listingRow),
    graphRow("Requests", "rate", scale => rates(sent, scale, 6), perSecond),
    graphRow("Errors", "errors", scale => rates(failed, scale, 6), perSecond),
    ...slowest.map(series => graphRow(`Latency: ${series.name}`, "latency", scale => bins(series, scale, 6, Math.max),
      peak => peak ? `slowest ${span(peak)}` : "no answers")),
  ];
}

const trackY = i => 34 + 5 * (i % FAILURE_TRACKS);
const failureEnds = {lost: "m-3-3l6 6m0-6l-6 6", retryable: "m0-4l4 4-4 4-4-4z"};

// Failures that would cover each other are drawn once.
function failureShapes(lane, scale) {
  const paths = {lost: new Set(), retryable: new Set()};
  lane.failures.forEach((f, i) => {
    if (f.end < scale.from || f.start > scale.to) return;
    paths[f.fate].add(`M${Math.round(scale.x(f.start))} ${trackY(i)}H${Math.round(scale.x(f.end))}${failureEnds[f.fate]}`);
  });
  return Object.entries(paths).filter(([, parts]) => parts.size).map(([fate, parts]) => svg("path", {class: fate, d: [...parts].join("")}));
}

function chosenShapes(lane, scale) {
  const f = story.failure;
  if (f?.lane !== lane) return [];
  const x = scale.x(f.start), y = trackY(lane.failures.indexOf(f));
  return [svg("rect", {class: "chosen", x: x - 6, y: y - 6, width: scale.x(f.end) - x + 12, height: 12, rx: 6})];
}

function bandShape(band, scale) {
  const x = scale.x(band.from), until = band.to === null ? "" : ` to ${offset(band.to - scale.origin)}`;
  return svg("rect", {class: band.phase, x, y: 12, width: scale.x(band.to ?? Infinity) - x, height: 16},
    svg("title", {}, `${band.phase} from ${offset(band.from - scale.origin)}${until}`));
}

function markShapes(mark, lane, scale) {
  const x = scale.x(mark.at);
  const shape = svg("use", {href: `#${mark.shape}`, x}, svg("title", {}, `${offset(mark.at - scale.origin)} ${markWords(mark)}`));
  if (mark.shape !== "exit") return [shape];
  // At the right edge, the words go before the exit and before the kill that caused it.
  const before = Math.min(x, scale.x(lane.killed ?? mark.at)) - 10;
  return [shape, svg("text", x > scale.width - 60 ? {x: before, y: 9, "text-anchor": "end"} : {x: x + 9, y: 24}, mark.title)];
}

// shift is the moment of the lane's life that its chart calls 0.
function laneRow(lane, shift = 0) {
  const name = html("button", {type: "button"}, lane.pod || "no pod known");
  name.onclick = () => story.tellPod(lane);
  const counts = html("small", {}, lane.role && `${lane.role} · `, `${number(lane.served)} served`,
    lane.lost && ", ", lane.lost && html("b", {class: "fail"}, `${number(lane.lost)} lost`), data.views.length > 2 && " in all steps");
  const height = Math.max(42, trackY(Math.min(lane.failures.length, FAILURE_TRACKS) - 1) + 10);
  return {
    lane, shift, label: [name, counts], height,
    draw: scale => [
      svg("path", {class: "density", d: outline(rates(lane.density, scale, 4), scale, height, 11)}),
      ...lane.bands.filter(band => band.from < scale.to && (band.to ?? Infinity) > scale.from).map(band => bandShape(band, scale)),
      ...lane.marks.filter(mark => mark.shape && scale.shows(mark.at)).flatMap(mark => markShapes(mark, lane, scale)),
      ...failureShapes(lane, scale), ...chosenShapes(lane, scale),
    ],
    failureAt(scale, x, y) {
      let nearest, least = 12;
      lane.failures.forEach((f, i) => {
        const end = scale.x(f.end), beside = Math.max(0, scale.x(f.start) - x, x - end);
        // Of lines that overlap, the one whose end is nearest is meant.
        const distance = Math.hypot(beside, y - trackY(i)) + Math.abs(x - end) / 1000;
        if (distance < least) [nearest, least] = [f, distance];
      });
      return nearest;
    },
  };
}
