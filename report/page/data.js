// The chart of chart.go, and the words for its figures. Text reaches the page only as text nodes.
const data = JSON.parse(document.getElementById("data").textContent);
const lanes = data.lanes.map(lane => ({bands: [], marks: [], logs: [], ...lane, failures: []}));
const failures = data.failures.map(([start, end, lane, status, ...texts], index) => {
  const [fate, outcome, conn, cause, className, request, detail] = texts.map(i => data.texts[i]);
  return {index, start, end, lane: lanes[lane], status, fate, outcome, conn, cause, className, request, detail};
});
for (const failure of failures) failure.lane.failures.push(failure);

function fill(node, attributes, children) {
  for (const name in attributes) node.setAttribute(name, attributes[name]);
  node.append(...children.filter(Boolean));
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const grouped = new Intl.NumberFormat("en-US", {maximumFractionDigits: 0});
const number = n => grouped.format(n);
const span = ms => ms < 10 ? `${ms.toFixed(1)} ms` : ms < 999.5 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(ms < 10000 ? 2 : 1)} s`;
const offset = ms => `${ms < 0 ? "−" : "+"}${(Math.abs(ms) / 1000).toFixed(3)} s`;
const markWords = mark => mark.title + (mark.text ? `: ${data.texts[mark.text]}` : "");
