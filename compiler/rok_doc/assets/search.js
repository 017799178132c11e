// Searches SEARCH_INDEX, whose entries are [path, kind, address, summary]. Their text never becomes HTML.
"use strict";

const MAX_RESULTS = 100;
const input = document.getElementById("search");
const results = document.getElementById("results");
const content = document.getElementById("content");

// Lower is better, and undefined is no match. The last word is matched against the item's own name first.
function rank([path, , , summary], words) {
  const whole = path.toLowerCase();
  const name = whole.split("::").pop();
  const last = words[words.length - 1];
  if (words.every((word) => whole.includes(word))) {
    return [name === last, name.startsWith(last), name.includes(last), true].indexOf(true);
  }
  const text = `${whole} ${summary.toLowerCase()}`;
  return words.every((word) => text.includes(word)) ? 4 : undefined;
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function row([path, kind, address, summary]) {
  const link = element("a", path);
  link.href = document.body.dataset.root + address;
  return [element("dt", element("small", kind), " ", link), element("dd", summary)];
}

function search() {
  const words = input.value.toLowerCase().split(/[\s:.()]+/).filter(Boolean);
  results.hidden = words.length === 0;
  content.hidden = !results.hidden;
  if (results.hidden) return;
  const found = SEARCH_INDEX.map((entry) => ({ entry, rank: rank(entry, words) }))
    .filter((match) => match.rank !== undefined)
    .sort((a, b) => a.rank - b.rank || a.entry[0].length - b.entry[0].length);
  const shown = found.length > MAX_RESULTS ? `, of which these are the first ${MAX_RESULTS}` : "";
  const rows = found.slice(0, MAX_RESULTS).flatMap((match) => row(match.entry));
  const count = `${found.length} ${found.length === 1 ? "result" : "results"}${shown}`;
  results.replaceChildren(element("h2", count), element("dl", ...rows));
  window.scrollTo(0, 0);
}

function clear() {
  input.value = "";
  search();
}

input.addEventListener("input", search);
// The target of a link may be on this page, behind the results.
document.addEventListener("click", (event) => {
  if (event.target.closest("a") && !event.ctrlKey && !event.metaKey) clear();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== input) {
    event.preventDefault();
    input.focus();
  } else if (event.key === "Escape") {
    clear();
  } else if (event.key === "Enter" && event.target === input && !results.hidden) {
    results.querySelector("a")?.click();
  }
});

input.value = new URLSearchParams(location.search).get("search") ?? "";
search();
