// On a phone, panels that lie side by side go one below the other, and long titles are broken.

const PANEL_GAP = 105; // pixels, for one panel's axis and the next one's heading

function stack(layout, traces) {
  const axisOf = (id) => (layout[id.replace(/^([xy])(\d*).*/, "$1axis$2")] ??= {});
  const xOf = new Map(traces.map((trace) => [trace.yaxis ?? "y", trace.xaxis ?? "x"]));
  const spans = new Map([...xOf.values()].map((x) => [x, axisOf(x).domain ?? [0, 1]]));
  const starts = [...new Set([...spans.values()].map(([start]) => start))].sort((a, b) => a - b);
  layout.font = { ...layout.font, size: 11 };
  for (const axis of [...spans.keys(), ...xOf.keys()].map(axisOf)) {
    const text = axis.title?.text?.replace(/([^<>]{26,}?) (?=[^<>]{12,}$)/, "$1<br>");
    Object.assign(axis, { autotickangles: [0, 90], title: { ...axis.title, text, font: { size: 12 } } });
  }
  if (starts.length < 2) return;

  const margin = layout.margin ?? {};
  const margins = (margin.t ?? 36) + Math.max(margin.b ?? 0, 50);
  const each = 0.85 * (layout.height - margins);
  const total = starts.length * (each + PANEL_GAP) - PANEL_GAP;
  const moved = (y, column) => (y * each + (starts.length - 1 - column) * (each + PANEL_GAP)) / total;
  const columnAt = (x) => Math.max(starts.findLastIndex((start) => start <= x), 0);
  layout.height = total + margins;

  for (const [y, x] of xOf) {
    const domain = (axisOf(y).domain ?? [0, 1]).map((end) => moved(end, columnAt(spans.get(x)[0])));
    Object.assign(axisOf(y), { domain, showticklabels: true });
  }
  for (const x of spans.keys()) axisOf(x).domain = [0, 1];
  for (const note of layout.annotations ?? []) {
    if (note.yref === "paper") Object.assign(note, { x: 0.5, y: moved(note.y, columnAt(note.x)) });
  }
  for (const shape of layout.shapes ?? []) {
    if (shape.yref !== "paper" || !spans.has(shape.xref)) continue;
    for (const end of ["y0", "y1"]) shape[end] = moved(shape[end], columnAt(spans.get(shape.xref)[0]));
  }
  if (layout.legend?.y > 1) layout.legend.y = 1 + ((layout.legend.y - 1) * each) / total;
}

