// Regions of one name, side by side.

import { fill, fromTemplate } from "./dom.js";
import { verdictOn } from "./measures.js";
import { drawBar } from "./regions.js";
import { colourOf, inputs } from "./state.js";
import { percent, signedPoints } from "./text.js";

export function showComparison() {
  let timer;
  for (const input of inputs) {
    input.addEventListener("change", () => {
      clearTimeout(timer); // Hundreds of inputs may change at once.
      timer = setTimeout(drawContests);
    });
  }
}

/** By name, an entry for each input. All but the first differ from it, as in results.py. */
export function contests() {
  const found = new Map();
  for (const input of inputs) {
    for (const [name, { numbers }] of input.regions) {
      const [first] = found.get(name) ?? [];
      if (first) found.get(name).push({ input, numbers, ...against(first, input, numbers) });
      else found.set(name, [{ input, numbers }]);
    }
  }
  return found;
}

function against(first, input, numbers) {
  const errors = [first.input.error, input.error];
  const error = errors.includes(null) ? null : Math.max(...errors);
  const difference = numbers.share - first.numbers.share;
  const isBlank = [numbers.verdict, first.numbers.verdict].includes("blank");
  const verdict = isBlank ? "blank" : verdictOn(difference, error);
  return { against: first.input.name, difference, verdict };
}

function drawContests() {
  const tables = [...contests()].filter(([, entries]) => entries.length > 1).map(contestTable);
  document.getElementById("contests").replaceChildren(...tables);
  document.getElementById("comparison").hidden = !tables.length;
}

function contestTable([name, entries]) {
  const table = fromTemplate("contest");
  const peak = Math.max(...entries.flatMap(({ numbers }) => [numbers.share, numbers.expected]));
  table.style.setProperty("--colour", colourOf(name));
  table.caption.textContent = name;
  if (entries.length > 2) entries.sort((a, b) => b.numbers.share - a.numbers.share);
  for (const { input, numbers, difference, verdict } of entries) {
    const row = table.tBodies[0].appendChild(fromTemplate("entry"));
    const words = { more: "does better", less: "does worse" }[verdict] ?? verdict;
    drawBar(row, numbers, Math.max(peak, 0.2));
    row.querySelector(".verdict").dataset.verdict = verdict ?? "";
    fill(row, {
      th: input.name,
      ".share": percent(numbers.share),
      ".verdict": verdict ? `${signedPoints(difference)}: ${words}` : "the reference",
    });
  }
  return table;
}
