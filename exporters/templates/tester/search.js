// {{ MARK }}
"use strict";
const MOST = 200;
const panel = document.getElementById("search");
const field = panel.querySelector("input");
const results = document.getElementById("results");

function plain(text) {
  try { return decodeURIComponent(text).toLowerCase(); } catch { return text.toLowerCase(); }
}

// A pasted URL should be found whatever its scheme, and a host in its own script.
function spellings(word) {
  const bare = text => plain(text).replace(/^[a-z]+:\/\/(www\.)?/, "").replace(/(.)\/$/, "$1");
  try { return [bare(word), bare(new URL(word.includes("://") ? word : "http://" + word).href)]; } catch { return [bare(word)]; }
}

function element(tag, className, text, href) {
  return Object.assign(document.createElement(tag), { className, textContent: text }, href && { href });
}

const rows = self.webrefs.flat().map(([id, url, issue, tone, href]) => (
  { id, url, issue, tone, href, text: plain(url) + " " + issue.toLowerCase() }
));

function line(row) {
  const made = element("p", "line", ""), state = element("span", "", "");
  state.append(element("span", "badge " + row.tone, row.issue));
  made.append(element("a", "id", row.id, row.href), element("a", "url", row.url, row.href), state);
  return made;
}

function show() {
  const query = field.value.trim();
  const id = Number(/^(?:\+?W|#)?(\d+)(?:W\+)?$/i.exec(query)?.[1]);
  const words = query.split(/\s+/).map(spellings);
  const matches = row => row.id !== id && words.every(word => word.some(each => row.text.includes(each)));
  const found = query ? [...rows.filter(row => row.id === id), ...rows.filter(matches)] : [];
  results.replaceChildren(...found.slice(0, MOST).map(line));
  results.hidden = !found.length;
  panel.querySelector("[role=status]").textContent = !query ? "" :
    `${found.length.toLocaleString("en")} found${found.length > MOST ? `; these are the first ${MOST}` : ""}.`;
}

field.value ||= new URLSearchParams(location.search).get("q") ?? "";
field.addEventListener("input", show);
panel.hidden = false;
field.focus();
show();
