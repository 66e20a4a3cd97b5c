// page.go writes `data` above this script, and says what its members are. All times are Unix times.
const one = selector => document.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const filter = one("#filter"), environment = one("#environment"), fromBox = one("#from"), untilBox = one("#until"), chart = one("#chart");
const minutesPerDay = 1440;

// Times as the timeline's zone shows them.

const offsetAt = time => (data.offsets.findLast(([start]) => start <= time) ?? data.offsets[0])[1];
const months = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const wallOf = time => new Date((time + offsetAt(time)) * 1000);
const dateText = time => `${wallOf(time).getUTCDate()} ${months[wallOf(time).getUTCMonth()]}`;

function clockText(time) {
  const text = wallOf(time).toISOString().slice(11, 19).replace(/:00$/, "");
  const offset = offsetAt(time), overlap = offsetAt(time - 86400) - offsetAt(time + 86400);
  const isRepeated = overlap > 0 && (offsetAt(time + overlap) === offset - overlap || offsetAt(time - overlap) === offset + overlap);
  return isRepeated ? `${text} (${offset < 0 ? "-" : "+"}${new Date(Math.abs(offset) * 1000).toISOString().slice(11, 16)})` : text;
}

// timesText gives the date wherever it changes, as chart.go does.
const timesText = times => times.map((time, i) => (i > 0 && dateText(time) === dateText(times[i - 1]) ? "" : dateText(time) + " ") + clockText(time));

// The starts of each row.

const days = (data.table.days ?? []).map(packed => {
  const bytes = atob(packed), minutes = [];
  for (let minute = 0; minute < minutesPerDay; minute++) {
    const hour = Math.floor(minute / 60), bit = minute % 60;
    if (bytes.charCodeAt(hour * 8 + (bit >> 3)) >> (bit & 7) & 1) minutes.push(minute);
  }
  return minutes;
});

// startsIn counts a series' starts from one time up to another, and lists the first few.
function startsIn(series, from, until) {
  const dayOf = time => Math.floor((time - data.table.origin) / 86400);
  const changeDays = Object.keys(series.except).map(minute => Math.floor(minute / minutesPerDay));
  const first = [];
  let count = 0;
  for (let day = Math.max(dayOf(from), 0); day <= dayOf(until - 1); day++) {
    const minutes = days[series.days[day]];
    if (first.length === data.listed && day > dayOf(from) && day < dayOf(until) && !changeDays.includes(day)) {
      count += minutes.length * series.seconds.length;
      continue;
    }
    for (const inDay of minutes) {
      const minute = day * minutesPerDay + inDay, start = data.table.origin + minute * 60;
      if (start + 60 <= from || start >= until) continue;
      const seconds = (series.except[minute] ?? series.seconds).filter(second => start + second >= from);
      count += seconds.length;
      for (const second of seconds.slice(0, data.listed - first.length)) first.push(start + second);
    }
  }
  return {count, first};
}

const rows = all(".row").map(element => {
  const index = Number(element.dataset.row), starts = element.querySelector(".starts"), note = element.querySelector(".note");
  const strokes = element.querySelector("path")?.getAttribute("d").matchAll(/M(\d+) 1h(\d+)/g) ?? [];
  return {
    element, index, starts,
    allStarts: starts?.textContent,
    words: element.firstElementChild.textContent + " " + (note?.textContent ?? ""),
    runs: [...strokes].map(([, first, length]) => [Number(first), Number(length)]),
  };
});

// startsOf returns a row's first start in a range, and a text that lists its starts or is empty.
function startsOf(row, {from, until}, known) {
  const series = data.table.rows[row.index], reach = Math.max(data.delays[row.index] - 1, 0), key = `${series} ${reach}`;
  if (!known.has(key)) {
    const {count, first} = startsIn(data.table.series[series], from - reach, until);
    const more = count > first.length ? [`and ${count - first.length} more`] : [];
    known.set(key, {first: first[0], text: [...timesText(first), ...more].join(", ")});
  }
  return known.get(key);
}

// What the reader has chosen, besides the filter and the environment.

let range = null;  // {from, until}
let pileUp = null; // the button, if the range is a pile-up's minute

const edge = column => Math.min(Math.max(data.origin + column * data.column, data.from), data.until);
const columnOf = time => Math.floor((time - data.origin) / data.column);
const clamp = column => Math.min(Math.max(column, 0), data.columns - 1);
const rangeOf = (a, b) => ({from: edge(Math.min(a, b)), until: edge(Math.max(a, b) + 1)});
const view = () => all(".view")[environment.selectedIndex];

function showRows() {
  const words = filter.value.toLowerCase().split(/\s+/), known = new Map();
  const inView = new Set(data.views[environment.selectedIndex].flatMap(([first, length]) => Array.from({length}, (_, i) => first + i)));
  const inPileUp = pileUp && new Set(pileUp.dataset.rows.split(" ").map(Number));
  const matching = [];
  for (const row of rows) {
    const {first, text: starts} = row.starts && range ? startsOf(row, range, known) : {first: 0, text: row.allStarts ?? ""};
    row.first = first;
    const text = `${row.words} ${starts}`.toLowerCase();
    const matches = inView.has(row.index) && words.every(word => text.includes(word));
    if (matches && row.starts) matching.push(row);
    row.element.hidden = !matches || row.starts !== null && (starts === "" || inPileUp !== null && !inPileUp.has(row.index));
    if (!row.element.hidden && row.starts && row.starts.textContent !== starts) row.starts.textContent = starts;
  }
  for (const section of all("#unknown, #idle")) {
    const shown = all(".row:not([hidden])", section).length;
    section.querySelector(".count").textContent = shown;
    section.hidden = shown === 0;
  }
  const shown = matching.filter(row => !row.element.hidden).sort((a, b) => a.first - b.first).map(row => row.element);
  if (all("#starting .row:not([hidden])").some((element, i) => element !== shown[i])) {
    for (const element of shown) one("#starting").append(element);
  }
  const count = `${shown.length} ${shown.length === 1 ? "schedule" : "schedules"}`;
  one("#status").textContent = pileUp ? `${count} in the pile-up at ${timesText([range.from])}` :
    range ? `${count} from ${timesText([range.from, range.until]).join(" to ")}` : `${count} in the whole window`;
  showBars(matching);
}

// showBars counts the jobs that start in each column, as Timeline.Starting does.
function showBars(matching) {
  const jobs = Array.from({length: data.columns}, () => new Set());
  for (const row of matching.filter(row => data.delays[row.index] === 0)) {
    for (const [first, length] of row.runs) {
      for (let column = first; column < first + length; column++) jobs[column].add(data.jobs[row.index]);
    }
  }
  const most = Math.max(...jobs.map(set => set.size)), height = Math.max(most, 1);
  one("#bars").setAttribute("viewBox", `0 ${-height} ${data.columns} ${height}`);
  one("#bars path").setAttribute("d", jobs.map((set, column) => `M${column} 0v${-set.size}h.9V0z`).join(""));
  one("#scale").textContent = `Up to ${most} ${most === 1 ? "job" : "jobs"}`;
}

function showRange() {
  const percent = time => `${100 * (time - data.origin) / (data.column * data.columns)}%`;
  document.body.style.setProperty("--from", percent(range?.from ?? data.origin));
  document.body.style.setProperty("--until", percent(range?.until ?? data.origin));
  for (const band of all(".band")) band.hidden = !range;
  fromBox.selectedIndex = columnOf(range?.from ?? data.from);
  untilBox.selectedIndex = columnOf((range?.until ?? data.until) - 1);
  one("#clear").disabled = !range;
  for (const button of all(".pile-up button")) button.setAttribute("aria-pressed", button === pileUp);
  for (const section of all(".view")) section.hidden = section !== view();
}

// The address holds every choice, so that Back, a reload or a link shows the same rows.

function choose(newRange, newPileUp = null) {
  range = newRange;
  pileUp = newPileUp;
  showRange();
  showRows();
  const choices = {filter: filter.value, env: environment.value, ...pileUp ? {pileup: range.from} : range};
  const address = new URLSearchParams(Object.entries(choices).filter(([, value]) => value !== "")).toString();
  if (address !== location.hash.slice(1)) history.replaceState(null, "", "#" + address);
}

const choosePileUp = button => choose({from: Number(button.dataset.at), until: Number(button.dataset.at) + 60}, button);

function restore() {
  const choices = new URLSearchParams(location.hash.slice(1));
  filter.value = choices.get("filter") ?? "";
  environment.selectedIndex = Math.max([...environment.options].findIndex(option => option.value === choices.get("env")), 0);
  const button = all("button", view()).find(button => button.dataset.at === choices.get("pileup"));
  const from = Number(choices.get("from") ?? NaN), until = Number(choices.get("until") ?? NaN);
  if (button) choosePileUp(button);
  else choose(data.from <= from && from < until && until <= data.until ? rangeOf(columnOf(from), columnOf(until - 1)) : null);
}

// The ways to choose.

for (let column = 0; column < data.columns; column++) {
  fromBox.add(new Option(timesText([edge(column)])));
  untilBox.add(new Option(timesText([edge(column + 1)])));
}
fromBox.onchange = () => choose(rangeOf(fromBox.selectedIndex, Math.max(fromBox.selectedIndex, untilBox.selectedIndex)));
untilBox.onchange = () => choose(rangeOf(Math.min(fromBox.selectedIndex, untilBox.selectedIndex), untilBox.selectedIndex));
filter.oninput = () => choose(range, pileUp);
environment.onchange = () => choose(pileUp ? null : range);
one("#clear").onclick = () => choose(null);
for (const button of all(".pile-up button")) button.onclick = () => button === pileUp ? choose(null) : choosePileUp(button);

// A range runs from the column where it was begun to the one that the pointer or the keys have reached.
let begun = 0, reached = 0, dragging = false;

function columnUnder(event) {
  const box = chart.getBoundingClientRect();
  return clamp(Math.floor((event.clientX - box.left) / box.width * data.columns));
}

chart.onpointerdown = event => {
  if (event.button !== 0) return;
  chart.setPointerCapture(event.pointerId);
  dragging = true;
  begun = columnUnder(event);
};
chart.onpointermove = event => {
  if (!dragging) return;
  range = rangeOf(begun, columnUnder(event));
  showRange();
};
chart.onpointerup = event => {
  if (!dragging) return;
  dragging = false;
  reached = columnUnder(event);
  choose(rangeOf(begun, reached));
};
chart.onpointercancel = () => { // the finger went on to scroll the page
  dragging = false;
  restore();
};

chart.onkeydown = event => {
  const step = {ArrowLeft: -1, ArrowRight: 1, PageUp: -12, PageDown: 12, Home: -data.columns, End: data.columns}[event.key];
  if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (!range) {
    begun = 0;
    reached = step > 0 ? -1 : 0;
  } else if (rangeOf(begun, reached).from !== range.from || rangeOf(begun, reached).until !== range.until) {
    begun = columnOf(range.from);
    reached = columnOf(range.until - 1);
  }
  reached = clamp(reached + step);
  if (!event.shiftKey) begun = reached;
  choose(rangeOf(begun, reached));
};

addEventListener("keydown", event => {
  if (event.key !== "Escape" || !range) return;
  event.preventDefault(); // or it would also empty the filter
  dragging = false;
  choose(null);
});
addEventListener("pageshow", restore);
addEventListener("hashchange", restore);
restore();
