// What the client saw, for each outcome of timeline/request.go.
const endings = {
  "bad-status": f => `was answered with status ${f.status}`,
  "bad-content": () => "got an answer that failed its check",
  refused: () => "was refused",
  unreachable: () => "found no route",
  reset: () => "was reset",
  closed: () => "was closed with no answer",
  truncated: () => "was cut part-way through its answer",
  timeout: () => "timed out",
  "not-started": () => "was never started by the server",
  "stream-cut": () => "was cut with no orderly close",
  garbled: () => "got an answer in another protocol",
};

const relative = (ms, what) => `${span(Math.abs(ms))} ${ms < 0 ? "before" : "after"} ${what}`;

// departure places a failure's start in its pod's life or, failing that, in the run.
function departure({start, end, lane}) {
  if (lane.deleted !== null && end >= lane.deleted) return relative(start - lane.deleted, "the pod's deletion");
  if (lane.ready !== null) return relative(start - lane.ready, "the pod became ready");
  const step = data.views.slice(1).findLast(view => view.trigger <= start);
  return step ? relative(start - step.trigger, "the trigger") : relative(start, "the run began");
}

// landmark is the last step of the pod's stop that a failure can have met. Its time is seen a little late.
function landmark({start, end, outcome, lane}) {
  const at = ["refused", "unreachable"].includes(outcome) ? start : end, late = 50;
  const found = [
    [lane.killed, "the pod was killed"], [lane.exit, "the pod exited"], [lane.closed, "the listener closed"],
    [lane.signal, lane.inferred ? "the stop signal came (inferred)" : "the stop signal came"],
  ].find(([moment]) => moment !== null && moment <= at + late);
  if (!found) return "";
  return Math.abs(end - found[0]) < late ? `, just as ${found[1]}` : `, ${relative(end - found[0], found[1])}`;
}

function sentence(f) {
  const [what, how] = f.conn === "probe" ? ["A connect-only probe", ""]
    : [`${f.request} (${f.className})`, f.conn === "imported" ? "" : ` on a ${f.conn === "fresh" ? "new" : f.conn} connection`];
  const ending = endings[f.outcome]?.(f) ?? `ended as ${f.outcome}`;
  const pod = !f.lane.pod ? "no known pod" : data.podsInferred || f.conn === "imported" ? `${f.lane.pod} (inferred)` : f.lane.pod;
  return `${what} went to ${pod}${how}, ${departure(f)}; ${span(f.end - f.start)} later it ${ending}${landmark(f)}.`;
}

function logLines(lane) {
  if (!lane.pod) return [];
  if (!lane.logs.length) return [html("p", {class: "note"}, "No log lines were recorded for this pod.")];
  return lane.logs.flatMap(log => [html("p", {class: "note"}, `Last log lines of container ${log.container}`), html("pre", {tabindex: 0}, log.text)]);
}

function causeLine(f) {
  const finding = [...document.querySelectorAll("[data-cause]")].find(card => card.dataset.cause === f.cause);
  return html("p", {}, f.cause && "Cause: ", finding ? html("a", {href: `#${finding.id}`}, f.cause) : f.cause, f.cause && ". ",
    f.detail && `The client saw: ${f.detail}`);
}

// story is the panel that tells of one failure, or of one pod.
const story = {
  panel: document.getElementById("story"),
  failure: null,
  onchange() {},

  tell(f) {
    const badge = html("span", {class: `badge ${f.fate === "lost" ? "fail" : "warn"}`}, f.fate.toUpperCase());
    this.open(f, html("h3", {}, badge, ` Failure ${number(f.index + 1)} of ${number(failures.length)}`),
      html("p", {class: "sentence"}, sentence(f)), causeLine(f), ...logLines(f.lane));
  },

  tellPod(lane) {
    const origin = lane.deleted ?? data.views[0].trigger;
    const lines = lane.marks.toSorted((a, b) => a.at - b.at).map(mark => `${offset(mark.at - origin).padStart(11)}  ${markWords(mark)}`);
    const from = lane.deleted !== null ? "its deletion" : data.views.length > 1 ? "the first trigger" : "the run's start";
    this.open(null, html("h3", {}, lane.pod || "Requests whose pod is not known"),
      lines.length && html("p", {class: "note"}, `Events, timed from ${from}`), lines.length && html("pre", {tabindex: 0}, lines.join("\n")), ...logLines(lane));
  },

  open(failure, ...parts) {
    this.failure = failure;
    this.panel.querySelector("div").replaceChildren(...parts.filter(Boolean));
    this.panel.classList.toggle("open", parts.length > 0);
    this.onchange();
  },

  close() {
    this.open(null);
  },
};
