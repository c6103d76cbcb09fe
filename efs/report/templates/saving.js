// Saves figures.py's figures as one zip, in the report and in the dashboard alike.

// A journal's single and double columns. At these pixels, the lettering is about 7 points.
const COLUMNS = { single: { mm: 85, pixels: 440 }, double: { mm: 174, pixels: 900 } };
const DOTS_A_MM = 600 / 25.4;

async function saveFigures(Plotly, figures) {
  const text = (content) => new TextEncoder().encode(content);
  const members = [];
  for (const { name, figure, caption, numbers, wide } of figures) {
    const { data, layout } = JSON.parse(figure);
    const { mm, pixels } = wide ? COLUMNS.double : COLUMNS.single;
    const height = layout.height;
    const draw = (format, scale) => Plotly.toImage(
      { data, layout: { ...layout, paper_bgcolor: "white" } },
      { format, scale, width: pixels, height, imageDataOnly: true },
    );
    const size = `width="${mm}mm" height="${((mm * height) / pixels).toFixed(1)}mm"`;
    const svg = (await draw("svg", 1)).replace(/width="[\d.]+" height="[\d.]+"/, size);
    const png = Uint8Array.from(atob(await draw("png", (mm * DOTS_A_MM) / pixels)), (c) => c.charCodeAt(0));
    members.push(
      [`${name}.svg`, text(svg)], [`${name}.png`, withResolution(png)],
      [`${name}.txt`, text(`${caption}\n`)], [`${name}.csv`, text(numbers)],
    );
  }
  const href = URL.createObjectURL(zipped(members));
  Object.assign(document.createElement("a"), { href, download: "figures.zip" }).click();
}

// A pHYs chunk after the header, so that an editor opens it at the column's width.
function withResolution(png) {
  const dots = bytes(Math.round(1000 * DOTS_A_MM), 4).reverse();
  const chunk = [...new TextEncoder().encode("pHYs"), ...dots, ...dots, 1];
  const added = [0, 0, 0, 9, ...chunk, ...bytes(crc32(chunk), 4).reverse()];
  const result = new Uint8Array(png.length + added.length);
  result.set([...png.subarray(0, 33), ...added]);
  result.set(png.subarray(33), 33 + added.length);
  return result;
}

// Browsers have no zip writer, and the report may load no library. Nothing is compressed.
function zipped(members) {
  const parts = [];
  const directory = [];
  let offset = 0;
  for (const [name, content] of members) {
    const path = new TextEncoder().encode(name);
    const size = bytes(content.length, 4);
    const about = [20, 0, 0, 0, 0, 0, 0, 0, 33, 0, ...bytes(crc32(content), 4), ...size, ...size, ...bytes(path.length, 2), 0, 0];
    const header = Uint8Array.from([0x50, 0x4b, 3, 4, ...about, ...path]);
    directory.push(0x50, 0x4b, 1, 2, 20, 0, ...about, ...Array(10).fill(0), ...bytes(offset, 4), ...path);
    parts.push(header, content);
    offset += header.length + content.length;
  }
  const count = bytes(members.length, 2);
  const end = [0x50, 0x4b, 5, 6, 0, 0, 0, 0, ...count, ...count, ...bytes(directory.length, 4), ...bytes(offset, 4), 0, 0];
  return new Blob([...parts, Uint8Array.from([...directory, ...end])], { type: "application/zip" });
}

// The lowest first.
function bytes(number, count) {
  return Array.from({ length: count }, (_, place) => (number >>> (8 * place)) & 255);
}

function crc32(content) {
  let crc = -1;
  for (const byte of content) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (0xedb88320 & -(crc & 1));
  }
  return ~crc;
}
