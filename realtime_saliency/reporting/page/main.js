import { showBoxes } from "./boxes.js";
import { showComparison } from "./comparison.js";
import { showRegions } from "./regions.js";
import { offerSaving } from "./saving.js";
import { inputs } from "./state.js";
import { showTimeline } from "./timeline.js";

for (const input of inputs) {
  showBoxes(input);
  showRegions(input);
  if (input.duration) showTimeline(input);
}
showComparison();
offerSaving();
await Promise.all(inputs.map((input) => input.changed()));
document.documentElement.classList.add("live");
