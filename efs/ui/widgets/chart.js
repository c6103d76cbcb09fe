// The browser's side of chart.py. Streamlit calls the default export whenever the data change.

const STILL_MILLISECONDS = 80;
const PNG_SCALE = 3; // about 300 dots an inch across a page
const SLIDE = { width: 960, height: 540 };
const PHONE = 640; // pixels, under which Streamlit stacks its columns
const LEAST_HEIGHT = 300;
const SHARE_IN_SIGHT = 0.25; // of a picture, under which its run waits for the user to scroll to it
const MARKUP = `
  <div class="efs-plot"></div>
  <div class="efs-tools">
    <div class="efs-player" hidden>
      <button data-do="play" title="Play or pause the run">Play</button>
      <button data-do="back" title="One step back" aria-label="One step back">‹</button>
      <button data-do="forward" title="One step on" aria-label="One step on">›</button>
      <input type="range" min="0" aria-label="Replay" title="Drag to replay the run">
      <output></output>
    </div>
    <button data-do="svg" title="Save as a vector drawing, on white">Save SVG</button>
    <button data-do="png" title="Save as a picture at print resolution, on white">PNG</button>
  </div>`;

// Charts outlive their place on the page, so one that Streamlit moves is not drawn afresh.
const shared = (window.efsCharts ??= { charts: new Map(), plotly: null });

function loadPlotly(src) {
  return (shared.plotly ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src });
    script.onload = () => resolve(window.Plotly);
    script.onerror = (error) => { shared.plotly = null; reject(error); };
    document.head.append(script);
  }));
}

class Chart {
  constructor(name) {
    Object.assign(this, { name, stills: [], position: 0, playing: false });
    this.root = Object.assign(document.createElement("div"), { className: "efs-chart", innerHTML: MARKUP });
    this.root.dataset.name = name;
    for (const [part, selector] of Object.entries({
      plot: ".efs-plot", player: ".efs-player", slider: "input", caption: "output", button: "[data-do=play]",
    })) this[part] = this.root.querySelector(selector);

    const actions = {
      play: () => (this.playing ? this.seek(this.position) : this.play()),
      back: () => this.seek(this.position - 1),
      forward: () => this.seek(this.position + 1),
      svg: () => this.save("svg", 1),
      png: () => this.save("png", PNG_SCALE),
    };
    this.root.onclick = (event) => actions[event.target.dataset?.do]?.();
    this.slider.oninput = () => this.seek(Number(this.slider.value));
    new ResizeObserver(() => this.plot.clientWidth !== this.width && this.draw()).observe(this.plot);
    new IntersectionObserver((entries) => {
      this.inSight = entries.at(-1).intersectionRatio >= SHARE_IN_SIGHT;
      if (this.inSight && this.playing) this.draw();
    }, { threshold: SHARE_IN_SIGHT }).observe(this.plot);
    addEventListener("resize", () => this.given.leave && this.draw());
  }

  get last() { return this.stills.length - 1; }

  update(data) {
    const before = this.given ?? {};
    this.given = data;
    this.root.classList.toggle("efs-picks", data.picks);
    if (["figure", "stills", "run"].every((part) => data[part] === before[part])) {
      return this.plot.clientWidth === this.width || this.draw();
    }
    const isNewRun = data.run !== before.run;
    const wasAtEnd = this.position >= this.last;
    this.toReveal ||= isNewRun && data.reveal;
    this.figure = JSON.parse(data.figure);
    this.stills = JSON.parse(data.stills ?? "[]");
    this.plot.style.height ||= `${this.figure.layout.height ?? 380}px`;
    this.player.hidden = !this.stills.length;
    this.slider.max = this.last;
    if (isNewRun || wasAtEnd) {
      const stayStill = matchMedia("(prefers-reduced-motion: reduce)").matches;
      if (isNewRun || stayStill) this.position = stayStill ? this.last : 0;
      this.playing = !stayStill;
    }
    this.draw();
  }

  play() {
    if (this.position >= this.last) this.position = 0;
    this.playing = true;
    this.draw();
  }

  seek(position) {
    this.playing = false;
    this.position = Math.min(Math.max(position, 0), this.last);
    this.draw();
  }

  async draw() {
    const Plotly = await shared.plotly;
    this.width = this.plot.clientWidth;
    if (!this.width) return; // it is off the page or in a closed tab, and is drawn when it shows
    const began = performance.now();
    const still = this.stills[Math.min(this.position, this.last)] ?? { traces: {}, caption: "" };
    this.playing &&= this.position < this.last;
    this.slider.value = this.position;
    this.caption.value = still.caption;
    this.button.textContent = this.playing ? "Pause" : "Play";
    const traces = this.figure.data.map((trace, i) => ({ ...trace, ...still.traces[i] }));
    this.layout = { uirevision: this.given.run ?? this.name, height: 380, ...this.figure.layout, ...still.layout };
    const layout = this.fitted(traces);
    this.plot.style.height = `${layout.height}px`;
    Plotly.react(this.plot, traces, layout, { displayModeBar: false });
    this.plot.removeAllListeners("plotly_click");
    this.plot.on("plotly_click", ({ points }) => this.pick(points));
    if (this.toReveal && innerWidth < PHONE) this.root.scrollIntoView();
    this.toReveal = false;

    clearTimeout(this.timer);
    if (!this.playing || !this.inSight) return;
    // A slow machine skips stills, so that the run takes as long to watch everywhere.
    const spent = performance.now() - began;
    const stride = Math.max(1, Math.round((2 * spent) / STILL_MILLISECONDS));
    this.timer = setTimeout(() => {
      if (!this.playing) return;
      this.position = Math.min(this.position + stride, this.last);
      this.draw();
    }, Math.max(stride * STILL_MILLISECONDS - spent, 0));
  }

  // A copy, since Plotly writes the user's zoom into what it is given.
  fitted(traces) {
    const layout = { ...structuredClone(this.layout), width: this.width };
    const narrow = innerWidth < PHONE;
    if (narrow || matchMedia("(pointer: coarse)").matches) layout.dragmode = false; // so a swipe scrolls
    if (narrow) stack(layout, traces);
    else if (this.given.leave) {
      layout.height = Math.min(layout.height, Math.max(innerHeight - this.given.leave, LEAST_HEIGHT));
    }
    return layout;
  }

  pick(points) {
    const picks = points.map((point) => point.customdata ?? point.data.meta?.[point.pointIndex?.[0] ?? 0]);
    const pick = picks.find((each) => each !== undefined);
    if (this.given.picks && pick !== undefined) this.send("pick", pick);
  }

  save(format, scale) {
    const layout = { ...structuredClone(this.layout), ...SLIDE, paper_bgcolor: "white" };
    for (const [name, axis] of Object.entries(this.plot.layout)) {
      if (/^[xy]axis/.test(name) && axis.autorange === false) {
        layout[name] = { ...layout[name], range: axis.range, autorange: false };
      }
    }
    const text = [this.given.caption, this.caption.value].filter(Boolean).join("<br>");
    const place = { x: 0.01, y: 0.965, yref: "container", yanchor: "top" };
    layout.title = { text, font: { size: 13 }, ...place };
    // Above all that the margin holds on the page, such as a legend.
    const top = this.plot.querySelector(".nsewdrag")?.getAttribute("y") ?? 0;
    const lines = text.split("<br>").length;
    layout.margin = { ...layout.margin, t: Math.min(Number(top), 90) + 30 + 18 * lines };
    const options = { format, scale, filename: this.given.file, ...SLIDE };
    window.Plotly.downloadImage({ data: this.plot.data, layout }, options);
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const loaded = loadPlotly(data.plotly);
  if (data.figures && shared.request !== data.request) {
    shared.request = data.request;
    loaded.then((Plotly) => saveFigures(Plotly, data.figures));
  }
  if (!data.figure) return;
  if (!shared.charts.has(data.name)) shared.charts.set(data.name, new Chart(data.name));
  const chart = shared.charts.get(data.name);
  if (chart.root.parentNode !== parentElement) parentElement.append(chart.root);
  chart.send = setTriggerValue;
  chart.update(data);
}
