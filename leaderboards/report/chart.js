// The curves that the reader has picked.

const data = JSON.parse(document.getElementById("data").textContent);
const picks = [...document.querySelectorAll("#picks input")];
const choice = (name) => document.getElementById(name).selectedIndex;

// From matplotlib's markers to plotly's.
const SYMBOLS = {
  o: "circle", s: "square", "^": "triangle-up", D: "diamond", v: "triangle-down", P: "cross", X: "x",
  "<": "triangle-left", ">": "triangle-right", p: "pentagon", "*": "star",
};

// Logarithmic, but with room for 0 and for negative regret.
const squeeze = (value) => (value === null ? null : Math.asinh(value));
// Plotly reads names as a kind of HTML.
const literal = (name) => name.replace(/[&<>]/g, (letter) => `&#${letter.charCodeAt(0)};`);

function squeezedAxis(title, values) {
  const most = Math.max(1, ...values);
  const least = Math.min(most, ...values.filter((value) => value !== null));
  const powers = Math.log10(Math.max(most, -least));
  const ticks = [0];
  const multiples = squeeze(most) - squeeze(least) < 5 ? [1, 2, 5] : [1];
  for (let power = 0; power <= powers; power += Math.ceil((powers + 1) / 8)) {
    for (const multiple of multiples) ticks.push(multiple * 10 ** power, -multiple * 10 ** power);
  }
  return {
    title: { text: title },
    tickvals: ticks.map(squeeze),
    ticktext: ticks.map((tick) => (Math.abs(tick) < 1e6 ? tick.toLocaleString("en") : tick.toExponential(0))),
    range: [squeeze(least) - 0.15, squeeze(most) * 1.02 + 0.1],
    zeroline: false,
  };
}

function traces({ name, color, marker, dashes }, curve, regret) {
  const x = curve.budget.map(squeeze);
  const band = (i) => (curve.damage_low[i] === null ? "" : ` (${curve.damage_low[i]} to ${curve.damage_high[i]})`);
  const line = {
    x,
    y: regret ? curve.robust_regret.map(squeeze) : curve.damage,
    mode: "lines+markers",
    line: { color, width: 2, dash: dashes.map((length) => `${2 * length}px`).join(",") || "solid" },
    marker: { symbol: SYMBOLS[marker], size: 7 },
    hoverinfo: "text",
    hovertext: curve.budget.map(
      (count, i) =>
        `<b>${literal(name)}</b><br>${count} outliers<br>damage ${curve.damage[i]}${band(i)}` +
        `<br>robust regret ${curve.regret_text[i]}`,
    ),
  };
  if (regret) return [line];
  const shade = {
    x: [...x, ...[...x].reverse()],
    y: [...curve.damage_high, ...[...curve.damage_low].reverse()],
    mode: "none", fill: "toself", fillcolor: `${color}22`, hoverinfo: "skip",
  };
  const ring = {
    x: [squeeze(curve.breakdown)], y: [data.threshold], mode: "markers",
    marker: { size: 10, color: "white", line: { color, width: 2 } },
    hoverinfo: "text", hovertext: `<b>${literal(name)}</b><br>breaks down at ${curve.breakdown} outliers`,
  };
  return [shade, line, ring];
}

function draw() {
  const regret = choice("measure") === 1;
  const shown = data.defenses
    .map((defense, d) => [defense, picks[d].checked && data.curves[`${choice("stream")} ${choice("attack")} ${d}`]])
    .filter(([, curve]) => curve)
    .reverse(); // the best is drawn last, on top
  const all = (column) => shown.flatMap(([, curve]) => curve[column]);
  const threshold = {
    type: "line", xref: "paper", x0: 0, x1: 1, y0: data.threshold, y1: data.threshold, layer: "below",
    line: { color: "#444", width: 1, dash: "dash" },
  };
  const layout = {
    xaxis: squeezedAxis("outliers", all("budget")),
    yaxis: regret
      ? squeezedAxis("robust regret", all("robust_regret"))
      : { title: { text: "damage" }, range: [-0.03, 1.03], dtick: 0.25, zeroline: false },
    shapes: regret ? [] : [threshold],
    margin: { l: 60, r: 16, t: 28, b: 44 },
    font: { family: "system-ui, sans-serif", size: 13 },
    hoverlabel: { bgcolor: "white", font: { color: "#1d2433" } },
    hovermode: "closest",
    showlegend: false,
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom", // a finger must still scroll the page
  };
  const config = { responsive: true, displaylogo: false, modeBarButtons: [["toImage", "resetScale2d"]] };
  Plotly.react("chart", shown.flatMap(([defense, curve]) => traces(defense, curve, regret)), layout, config);
}

document.getElementById("curves").addEventListener("change", draw);
for (const name of ["all", "none"]) {
  document.getElementById(name).addEventListener("click", () => {
    for (const pick of picks) pick.checked = name === "all";
    draw();
  });
}
draw();
