// Plays back what a figure drew at each position of its sliders. frames.py describes a frame.

const BOX = { width: 1000, height: 600 };
const SHIFTS = { left: 0, right: -100, top: 0, bottom: -100, baseline: -80 };

async function playRecording(figure, packed) {
  const bytes = new Blob([Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0))]);
  const unpacked = bytes.stream().pipeThrough(new DecompressionStream("gzip"));
  const { sliders, frames } = await new Response(unpacked).json();

  const plot = new Plot(figure.querySelector("img").alt, frames);
  const controls = sliders.map(control);
  const back = Object.assign(element("button", "best"), { type: "button" });
  const top = frames.reduce((most, { score }) => Math.max(most, score ?? -Infinity), -Infinity);
  let best;

  function show() {
    const position = controls.map(({ input }) => input.valueAsNumber);
    const frame = frames[position.reduce((at, n, i) => at * sliders[i].values.length + n, 0)];
    controls.forEach(({ input, output }, i) => {
      output.value = input.ariaValueText = sliders[i].values[position[i]];
    });
    plot.show(frame);
    if ((frame.score ?? -Infinity) > (best?.score ?? -Infinity)) {
      best = { score: frame.score, position };
      const values = sliders.map(({ name }, i) => `${name} = ${controls[i].output.value}`);
      const words = frame.score === top ? "✓ The best on these sliders" : "Your best so far";
      back.textContent = `${words}: ${values.join(", ")}`;
    }
    back.hidden = !best;
  }

  back.onclick = () => {
    controls.forEach(({ input }, i) => (input.value = best.position[i]));
    show();
  };
  const panel = element("div", "controls", ...controls.map(({ label }) => label));
  figure.replaceChildren(plot.root, panel, back);
  figure.classList.add("live");
  figure.addEventListener("input", show);
  new ResizeObserver(show).observe(panel);
  show();
}

function control({ name, values, start }) {
  const input = element("input");
  Object.assign(input, { type: "range", max: values.length - 1, value: start, ariaLabel: name });
  const output = Object.assign(element("output"), { ariaHidden: true });
  output.style.minWidth = `${Math.max(...values.map((value) => `${value}`.length))}ch`;
  return { input, output, label: element("label", "", element("span", "", name), input, output) };
}

/** A canvas for the shapes, with all words as HTML, so that they keep their size on a phone. */
class Plot {
  constructor(alt, frames) {
    const names = ["title", "legend", "y-label", "x-label", "ticks", "texts", "picture", "failure"];
    const part = (this.parts = Object.fromEntries(names.map((name) => [name, element("div", name)])));
    this.canvas = Object.assign(element("canvas"), { role: "img", ariaLabel: alt });
    Object.assign(part.picture, { role: "img", ariaLabel: alt });
    part.title.ariaLive = "polite";
    part.ticks.ariaHidden = true;
    this.shown = {};
    const axes = element("div", "axes", this.canvas, part.ticks, part.texts, part.failure);
    this.drawn = element("div", "", part.title, part.legend, part["y-label"], axes, part["x-label"]);
    this.root = element("div", "", this.drawn, part.picture);
    const labels = frames.flatMap((frame) => frame.y?.ticks ?? []).map(([, html]) => html);
    const lengths = [...new Set(labels)].map(lettersIn);
    this.root.style.setProperty("--margin", `${Math.max(1, ...lengths) + 1}ch`);
  }

  show(frame) {
    const part = this.parts;
    part.failure.textContent = frame.error ? "There is no picture for these values." : "";
    if (frame.error) return;
    this.drawn.hidden = Boolean(frame.picture);
    part.picture.hidden = !frame.picture;
    if (frame.picture) {
      const { png, width, height } = frame.picture;
      part.picture.style.aspectRatio ||= `${width} / ${height}`;
      part.picture.style.backgroundImage = `url(data:image/png;base64,${png})`;
      return;
    }
    const width = this.canvas.clientWidth;
    if (width !== this.width) part.title.style.minHeight = part.legend.style.minHeight = "";
    this.width = width;
    // Laying out words costs more than painting, and most of them stay as they are.
    const update = (name, data, children) => {
      const key = JSON.stringify([data, width]);
      if (this.shown[name] !== key) part[name].replaceChildren(...children());
      this.shown[name] = key;
    };
    update("title", frame.title, () => [words(frame.title)]);
    update("x-label", frame.x.label, () => [words(frame.x.label)]);
    update("y-label", frame.y.label, () => [words(frame.y.label)]);
    update("legend", frame.legend, () => frame.legend.map(legendEntry));
    update("ticks", [frame.x, frame.y], () => ticks(frame, width));
    update("texts", frame.texts, () => frame.texts.map(text));
    paint(this.canvas, frame.shapes, width, (width * BOX.height) / BOX.width, width / BOX.width);
    // If the words above the axes took fewer lines, the slider would jump from under a finger.
    for (const each of [part.title, part.legend]) each.style.minHeight = `${each.offsetHeight}px`;
  }
}

function words(html, className = "") {
  return Object.assign(element("span", className), { innerHTML: html });
}

const lettersIn = (html) => html.replace(/<.*?>|&#?\w+/g, "").length;

function ticks({ x, y }, width) {
  const fit = x.ticks.reduce((sum, [, html]) => sum + lettersIn(html) + 1, 0) * 8 < width;
  return [
    ...x.ticks.map(([at, html], n) => placed("x-tick", fit || n % 2 === 0 ? html : "", [at, 0])),
    ...y.ticks.map(([at, html]) => placed("y-tick", html, [0, at])),
  ];
}

function placed(className, html, [x, y]) {
  const made = words(html, className);
  made.style.left = `${(100 * x) / BOX.width}%`;
  made.style.top = `${100 - (100 * y) / BOX.height}%`;
  return made;
}

function text({ html, at, align, angle, colour }) {
  const made = placed("", html, at);
  const [x, y] = align.map((side) => SHIFTS[side] ?? -50);
  Object.assign(made.style, { color: colour, translate: `${x}% ${y}%`, rotate: `${-angle}deg` });
  return made;
}

function legendEntry({ html, shapes }) {
  const swatch = element("canvas");
  paint(swatch, shapes, 26, 14, 1.2, [1, 2]);
  return element("span", "", swatch, words(html));
}

function pointsOf(steps) {
  const points = [];
  for (let n = 0, x = 0, y = 0; n < steps.length; n += 2) {
    points.push([(x += steps[n]), (y += steps[n + 1])]);
  }
  return points;
}

/** `scale` is in pixels to a unit. Lines and markers shrink less than the axes do. */
function paint(canvas, shapes, width, height, scale, [left, bottom] = [0, 0]) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, -devicePixelRatio, 0, canvas.height);
  pen.lineJoin = "round";
  const point = Math.min(0.7 + scale, 1.4); // in pixels
  for (const { style, lines, at } of shapes) {
    const size = at ? point / 8 : scale;
    const outlines = lines.map(pointsOf);
    pen.fillStyle = style.fill;
    pen.strokeStyle = style.stroke;
    pen.lineWidth = style.width * point;
    pen.setLineDash(style.dashes.map((dash) => dash * point));
    for (const [x0, y0] of pointsOf(at ?? [0, 0])) {
      pen.beginPath();
      for (const outline of outlines) {
        outline.forEach(([x, y], n) => {
          pen[n ? "lineTo" : "moveTo"]((left + x0) * scale + x * size, (bottom + y0) * scale + y * size);
        });
      }
      if (style.fill) pen.fill();
      if (style.stroke) pen.stroke();
    }
  }
}
