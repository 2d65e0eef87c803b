// Chart draws rows on one time axis, which zooms.
class Chart {
  static NARROWEST_MS = 5;

  constructor(root) {
    this.root = root;
    this.axis = root.querySelector(".axis svg");
    this.plot = root.querySelector(".rows");
    this.brush = root.querySelector(".brush");
    const actions = {
      in: () => this.zoom(1 / 2), out: () => this.zoom(2), reset: () => this.reset(),
      earlier: () => this.pan(-1 / 4), later: () => this.pan(1 / 4), previous: () => this.step(-1), next: () => this.step(1),
    };
    for (const button of root.querySelectorAll("[data-action]")) button.onclick = actions[button.dataset.action];
    const keys = {"+": "in", "=": "in", "-": "out", 0: "reset", ArrowLeft: "earlier", ArrowRight: "later", p: "previous", n: "next"};
    root.addEventListener("keydown", event => {
      if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select, pre")) return;
      event.preventDefault();
      actions[keys[event.key]]();
    });
    this.plot.addEventListener("wheel", event => this.wheel(event), {passive: false});
    new ResizeObserver(() => this.width !== this.axis.clientWidth && this.draw()).observe(this.axis);
  }

  // show starts again with other rows. The axis counts from origin, and triggers get a line.
  show(rows, {from, to, origin, triggers}) {
    const margin = Math.max(to - from, 1000) / 20;
    Object.assign(this, {rows, origin, triggers, home: [from - margin, to + margin]});
    this.plot.replaceChildren(...rows.map(row => {
      row.svg = svg("svg", {height: row.height, "aria-hidden": true});
      row.svg.onpointerdown = event => this.press(event, row);
      return html("div", {class: row.lane ? "lane pod" : "lane"}, html("div", {class: "name"}, ...row.label), row.svg);
    }));
    this.reset();
  }

  reset() {
    this.look(...this.home);
  }

  look(from, to) {
    const [first, last] = this.home, length = Math.min(last - first, Math.max(Chart.NARROWEST_MS, to - from));
    this.from = Math.min(Math.max(from, first), last - length);
    this.to = this.from + length;
    this.draw();
  }

  zoom(factor, about = this.focus()) {
    factor = Math.max(factor, Chart.NARROWEST_MS / (this.to - this.from));
    this.look(about - (about - this.from) * factor, about + (this.to - about) * factor);
  }

  // focus is the chosen failure's end if that is in view, and else the middle.
  focus() {
    const at = story.failure?.end - this.rowOf(story.failure)?.shift;
    return at >= this.from && at <= this.to ? at : (this.from + this.to) / 2;
  }

  pan(share) {
    const by = share * (this.to - this.from);
    this.look(this.from + by, this.to + by);
  }

  rowOf(failure) {
    return failure && this.rows.find(row => row.lane === failure.lane);
  }

  holds(failure) {
    const at = failure.end - this.rowOf(failure)?.shift;
    return at >= this.home[0] && at <= this.home[1];
  }

  // step goes to the next or the previous failure.
  step(by) {
    const from = story.failure?.index ?? (by > 0 ? -1 : 0);
    for (let n = 1; n <= failures.length; n++) {
      const failure = failures.at((from + n * by) % failures.length);
      if (this.holds(failure)) return this.reveal(failure);
    }
  }

  reveal(failure) {
    const row = this.rowOf(failure), at = failure.end - row.shift, half = (this.to - this.from) / 2;
    if (at < this.from || at > this.to) this.look(at - half, at + half);
    story.tell(failure);
    row.svg.scrollIntoView({block: "nearest"});
  }

  timeAt(event) {
    return this.from + (event.clientX - this.axis.getBoundingClientRect().left) / this.width * (this.to - this.from);
  }

  wheel(event) {
    if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(Math.max(-50, Math.min(50, event.deltaY)) / 150), this.timeAt(event));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX / this.width);
    else return;
    event.preventDefault();
  }

  // A press becomes a click on a failure, or a drag over the span to zoom to.
  press(down, row) {
    if (down.button) return;
    const {svg: surface} = row, dragged = event => Math.abs(event.clientX - down.clientX);
    surface.setPointerCapture(down.pointerId);
    surface.onpointermove = event => {
      this.brush.hidden = dragged(event) < 5;
      this.brush.style.left = `${Math.min(event.clientX, down.clientX) - this.brush.parentNode.getBoundingClientRect().left}px`;
      this.brush.style.width = `${dragged(event)}px`;
    };
    surface.onpointerup = surface.onpointercancel = event => {
      surface.onpointermove = surface.onpointerup = surface.onpointercancel = null;
      this.brush.hidden = true;
      if (event.type === "pointercancel") return;
      if (dragged(event) >= 5) return this.look(...[this.timeAt(down), this.timeAt(event)].sort((a, b) => a - b));
      const box = surface.getBoundingClientRect();
      const failure = row.failureAt?.(this.scale(row.shift), event.clientX - box.left, event.clientY - box.top);
      if (failure) story.tell(failure);
    };
  }

  scale(shift = 0) {
    return newScale(this.from + shift, this.to + shift, this.width, this.origin + shift);
  }

  // ticks are at round times from the origin.
  ticks() {
    const least = (this.to - this.from) / Math.max(2, this.width / 80), power = 10 ** Math.floor(Math.log10(least));
    const gap = power * [1, 2, 5, 10].find(factor => power * factor >= least), all = [];
    for (let n = Math.ceil((this.from - this.origin) / gap); this.origin + n * gap <= this.to; n++) all.push(n * gap);
    return all;
  }

  draw() {
    this.width = this.axis.clientWidth;
    const {x} = this.scale(), ticks = this.ticks(), lines = moments => moments.map(at => `M${x(at)} 0v100`).join("");
    this.axis.replaceChildren(...ticks.map(after => svg("text", {x: x(this.origin + after), y: 15}, `${+(after / 1000).toFixed(4)} s`)));
    const grid = lines(ticks.map(after => this.origin + after)), triggers = lines(this.triggers);
    for (const row of this.rows) {
      row.svg.replaceChildren(svg("path", {class: "grid", d: grid}), svg("path", {class: "trigger", d: triggers}), ...row.draw(this.scale(row.shift)));
    }
  }
}
